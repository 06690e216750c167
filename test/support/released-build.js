// Reprise 0.1.0 as it was released, built from the repository's history with today's packages.
import {execFileSync, spawnSync} from 'node:child_process';
import {mkdtempSync, realpathSync, rmSync, symlinkSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {fileURLToPath} from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const COMMIT = '22bca5b98f904125a84c638a7ad8121a7366d364';
const PARTS = ['src', 'scripts', 'hooks', 'layouts', 'agents.json', 'package.json', 'tsconfig.json'];

/** A shallow clone lacks it, and so does a copy of the sources. */
export const hasReleasedCommit = spawnSync('git', ['cat-file', '-e', COMMIT], {cwd: ROOT}).status === 0;

let root;

/** The folder of the installation. It is built on first use, and lasts as long as this process. */
export function releasedBuild() {
  if (root) return root;
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'reprise-released-')));
  process.on('exit', () => rmSync(folder, {recursive: true, force: true}));
  const input = execFileSync('git', ['archive', COMMIT, ...PARTS], {cwd: ROOT, maxBuffer: Infinity});
  execFileSync('tar', ['-xf', '-'], {cwd: folder, input});
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  execFileSync(process.execPath, ['scripts/compile.js'], {cwd: folder});
  return (root = folder);
}
