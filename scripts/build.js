// Compiles src/ into dist/. The compiler is incremental, so this is quick when nothing changed.
import {spawnSync} from 'node:child_process';
import {chmodSync} from 'node:fs';
import {fileURLToPath} from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const {status} = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], {
  cwd: root,
  stdio: 'inherit',
});
if (status !== 0) process.exit(status ?? 1);
chmodSync(`${root}dist/cli.js`, 0o755);
