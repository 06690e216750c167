// Compiles, and then checks the types of what changed.
import {spawnSync} from 'node:child_process';
import {fileURLToPath} from 'node:url';
import './compile.js';

const {status} = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', '--noEmit'], {
  cwd: fileURLToPath(new URL('..', import.meta.url)),
  stdio: 'inherit',
});
process.exit(status ?? 1);
