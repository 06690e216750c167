/** Runs `relay`. It is a bundle of its own, since only a host needs it. */
import {parseCommand} from '../protocol/parse-command.js';
import {failed} from './exit-status.js';
import {relay} from './local/hosts/relay.js';

process.exitCode = await relay(parseCommand(process.argv.slice(2)).operands[0]).then(() => 0, failed);
