/** Runs a command from a shell on a host. It is a bundle of its own, so that local commands load none of this. */
import {parseCommand} from '../protocol/parse-command.js';
import {failed} from './exit-status.js';
import {doctorOfHost} from './local/doctor/host.js';
import {installCommand} from './local/hosts/install.js';
import {runOnHost} from './local/hosts/one-shot.js';

function run(words: string[]): Promise<void> {
  const invocation = parseCommand(words);
  const {name, flags} = invocation;
  const {host = ''} = flags;
  if (name === 'doctor') return doctorOfHost(host, {isJson: 'json' in flags});
  return name === 'install' ? installCommand(host, {isAgreed: 'yes' in flags}) : runOnHost(host, invocation);
}

process.exitCode = await run(process.argv.slice(2)).then(() => 0, failed);
