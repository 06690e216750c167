import {Failure, messageOf} from '../base/failure.js';
import {type Loader, readBundle, runBundle} from '../storage/precompiled.js';
import {failed} from './exit-status.js';

export type EntryName = 'shell' | 'attach' | 'completions' | 'doctor' | 'host' | 'relay';

/** An entry point reports its own failures, and sets the exit status. */
export async function runEntry(name: EntryName, given?: Pick<Loader, 'serverStart'>): Promise<void> {
  const file = `${name}-entry.js`;
  try {
    await runBundle(readBundle(new URL(file, import.meta.url)), given);
  } catch (error) {
    process.exitCode = failed(
      new Failure(`client/${file} cannot be loaded (${messageOf(error)}); install Reprise again`),
    );
  }
}
