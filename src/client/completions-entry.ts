/** Runs `completions`. It is a bundle of its own, since it reads the table of agents and the saved state. */
import {parseCommand} from '../protocol/parse-command.js';
import {failed} from './exit-status.js';
import {completions} from './local/completions.js';

try {
  process.stdout.write(completions(parseCommand(process.argv.slice(2))));
} catch (error) {
  process.exitCode = failed(error);
}
