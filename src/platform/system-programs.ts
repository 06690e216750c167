/** Runs the programs that macOS answers questions through. macOS gives a child no descriptor unasked, so no pty leaks. */
import {execFile, spawnSync} from 'node:child_process';

/** Both methods return what the program printed, whatever its exit status, or undefined if it did not run to its end. */
export interface SystemPrograms {
  run(file: string, args: string[]): Promise<Buffer | undefined>;
  runSync(file: string, args: string[]): Buffer | undefined;
}

/** The user's locale and time zone would change how dates are printed, and their variables what perl loads. */
const OPTIONS = {env: {TZ: 'UTC'}, encoding: 'buffer', maxBuffer: Infinity, timeout: 10_000} as const;

export const systemPrograms: SystemPrograms = {
  run: (file, args) =>
    new Promise<Buffer | undefined>(resolve => {
      execFile(file, args, OPTIONS, (error, stdout) =>
        resolve(!error || (typeof error.code === 'number' && !error.killed) ? stdout : undefined),
      );
    }).catch(() => undefined),

  runSync(file, args) {
    const {status, stdout} = spawnSync(file, args, OPTIONS);
    return status === null ? undefined : stdout;
  },
};
