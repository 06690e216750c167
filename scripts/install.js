import {spawnSync} from 'node:child_process';
import {statSync} from 'node:fs';
import {join} from 'node:path';

const modified = path => statSync(path, {throwIfNoEntry: false})?.mtimeMs ?? 0;

/** Runs npm in a folder, unless what is installed there is newer than its lock file. */
export function install(folder, command) {
  if (
    modified(join(folder, 'node_modules/.package-lock.json')) >= modified(join(folder, 'package-lock.json'))
  )
    return;
  const {status} = spawnSync('npm', [...command, '--no-audit', '--no-fund', '--loglevel=error'], {
    cwd: folder,
    stdio: 'inherit',
  });
  if (status !== 0) process.exit(status ?? 1);
}
