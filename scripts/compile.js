// Turns src/ into dist/, without checking types. Each module gets its own file, for tests and scripts to import,
// except that a module which starts a process or a thread is replaced by a bundle of all that it imports.
import {readdirSync} from 'node:fs';
import {fileURLToPath} from 'node:url';
import {build} from 'esbuild';
import {bundle} from './compile/bundle.js';
import {licences} from './compile/licences.js';
import {syncFolder} from './compile/sync-folder.js';

/**
 * With `splitting`, what is imported on demand stays in files of its own, and is not even parsed before then.
 * So do the entry points that one is `leaving` out. Those that run and end at once are CommonJS,
 * since Node's loader of modules would be a seventh of their time.
 */
const ENTRY_POINTS = [
  {path: 'cli.ts', format: 'cjs', leaving: ['client/larger.js']},
  {path: 'client/larger.ts', splitting: true},
  {path: 'hook.ts', format: 'cjs'},
  {path: 'server/main.ts'},
  {path: 'conversations/worker.ts'},
];

const root = fileURLToPath(new URL('..', import.meta.url));
const options = {
  absWorkingDir: root,
  outbase: 'src',
  outdir: 'dist',
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  write: false,
  metafile: true,
};

const [modules, ...bundles] = await Promise.all([
  build({...options, entryPoints: ['src/**/*.ts']}),
  ...ENTRY_POINTS.map(entry => bundle(entry, options)),
]).catch(error => {
  // esbuild has printed these.
  if (error.errors) process.exit(1);
  throw error;
});
const files = new Map(
  [modules, ...bundles].flatMap(({outputFiles}) => outputFiles.map(({path, text}) => [path, text])),
);
const inputs = bundles.flatMap(({metafile}) => Object.keys(metafile.inputs));
files.set(`${root}dist/licences.txt`, licences(root, inputs));
const declare = (folder, type) => files.set(`${root}dist/${folder}package.json`, `{"type": "${type}"}\n`);
declare('', 'commonjs');
for (const entry of readdirSync(`${root}src`, {withFileTypes: true}))
  if (entry.isDirectory()) declare(`${entry.name}/`, 'module');
syncFolder(`${root}dist`, files);
