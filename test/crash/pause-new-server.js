// Loaded into a server ahead of its own code. In a restart it stands still at each moment that has a file in ~/pause,
// writes its pid and the moment there, and goes on once the file is gone. The moments are told by its calls to `fs`.
import fs from 'node:fs';
import {syncBuiltinESMExports} from 'node:module';
import {join} from 'node:path';

const STDIN = 0;
const {existsSync, writeFileSync, readSync, writeSync, symlinkSync} = fs;
const {readFile} = fs.promises;

const folder = join(process.env.HOME, 'pause');
/** Read only now, since the files that come later are for the server that replaces this one. */
const moments = new Set(existsSync(folder) ? fs.readdirSync(folder) : []);

function pause(moment) {
  if (!moments.delete(moment)) return;
  const file = join(folder, moment);
  writeFileSync(file, `${process.pid} ${moment}`);
  while (existsSync(file)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
}

if (process.argv.includes('--inherit')) {
  fs.readSync = (fd, ...rest) => {
    const count = readSync(fd, ...rest);
    if (fd === STDIN) pause('receiving');
    return count;
  };
  fs.promises.readFile = (path, ...rest) => {
    if (String(path).endsWith('workspaces.json')) pause('loading');
    return readFile(path, ...rest);
  };
  fs.writeSync = (fd, ...rest) => {
    if (fd === STDIN) pause('ready');
    const count = writeSync(fd, ...rest);
    if (fd === STDIN) pause('answered');
    return count;
  };
  fs.symlinkSync = (target, path) => {
    if (path.includes('/lock/')) pause('locking');
    symlinkSync(target, path);
  };
  syncBuiltinESMExports();
  pause('starting');
}
