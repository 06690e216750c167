import {existsSync, mkdirSync, readFileSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {fileURLToPath} from 'node:url';
import {quote} from 'shlex';
import {needing} from '../../support/needing.js';
import {isAlive, killFamily} from '../../support/sandbox.js';
import serial from '../../support/serial.js';

const pathOf = file => fileURLToPath(new URL(file, import.meta.url));

/** `test`, for one that runs Reprise as on macOS. */
export const testAsDarwin = process.platform === 'linux' ? needing('perl', 'lsof') : serial.skip;

/** Has a sandbox's `reprise`, and its server, run under as-darwin.cjs. Call it before either has run. */
export function asDarwin(box) {
  const folder = join(box.root, 'darwin');
  const words = [process.execPath, `--require=${pathOf('as-darwin.cjs')}`, pathOf('../../../dist/cli.js')];
  mkdirSync(folder);
  rmSync(join(box.bin, 'reprise'));
  box.install('reprise', `#!/bin/sh\nAS_DARWIN=${quote(folder)} exec ${words.map(quote).join(' ')} "$@"\n`);
  return Object.assign(box, {
    /** Where as-darwin.cjs looks for what the system has. */
    system: folder,
    /** Every program that Reprise has run, as its argv. */
    calls: () => readFileSync(join(folder, 'system-calls.log'), 'utf8').trim().split('\n').map(JSON.parse),
    /** The test's own process is on Linux, and cannot match the lock's claim. */
    async crash() {
      const note = join(box.dataDir, 'lock.json');
      const pid = existsSync(note) && parseInt(JSON.parse(readFileSync(note, 'utf8')).claim, 10);
      if (pid && isAlive(pid) && readFileSync(`/proc/${pid}/cmdline`).includes(box.dataDir))
        await killFamily(pid);
    },
  });
}
