import {spawnSync} from 'node:child_process';
import {Failure} from '../base/failure.js';

/** Runs the `keyCommand` setting on the user's terminal, where it may ask for a passphrase. */
export function runKeyCommand(command: string): string {
  const {status, signal, stdout, error} = spawnSync('/bin/sh', ['-c', command], {
    stdio: ['inherit', 'pipe', 'inherit'],
  });
  if (error) throw new Failure(`keyCommand failed: ${error.message}`);
  if (status !== 0) throw new Failure(`keyCommand ended with ${signal ?? `status ${String(status)}`}`);
  // Latin-1 keeps every byte of a secret that is not text.
  return stdout.toString('latin1');
}
