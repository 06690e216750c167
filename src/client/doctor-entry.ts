/** Runs `doctor`. It is a bundle of its own, since it needs much of the server's code. */
import {parseCommand} from '../protocol/parse-command.js';
import {failed} from './exit-status.js';
import {doctor} from './local/doctor/doctor.js';

process.exitCode = await doctor(parseCommand(process.argv.slice(2))).then(() => 0, failed);
