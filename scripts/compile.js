// Turns src/ into dist/, without checking types. Each module gets its own file, for tests and scripts to import,
// except that a module which starts a process or a thread is replaced by a bundle of all that it imports.
import {readdirSync} from 'node:fs';
import {fileURLToPath} from 'node:url';
import {build} from 'esbuild';
import {bundle} from './compile/bundle.js';
import {licences} from './compile/licences.js';
import {precompile, precompileByStarting} from './compile/precompile.js';
import {syncFolder} from './compile/sync-folder.js';

/**
 * A process must load all of its files as it starts, since an upgrade may replace them later. So what is imported on
 * demand is in the bundle, and only runs on demand. Those that Node starts are CommonJS, since its loader of modules
 * would take as long as all else that they do. The large ones are functions, which src/storage/precompiled.ts loads. One that
 * `isOfStart` gets the bytecode of just what a start runs.
 */
const ENTRY_POINTS = [
  {path: 'cli.ts', format: 'cjs'},
  {path: 'hook.ts', format: 'cjs'},
  {path: 'server/main.ts', format: 'cjs'},
  {path: 'server/program.ts', format: 'function', isOfStart: true},
  {path: 'transcripts/worker.ts', format: 'function'},
  {path: 'client/attach-entry.ts', format: 'function', isOfStart: true},
  {path: 'client/shell-entry.ts', format: 'function'},
  {path: 'client/syntax-entry.ts', format: 'esm'},
  {path: 'client/completions-entry.ts', format: 'function'},
  {path: 'client/doctor-entry.ts', format: 'function'},
  {path: 'client/host-entry.ts', format: 'function'},
  {path: 'client/relay-entry.ts', format: 'function'},
];

const root = fileURLToPath(new URL('..', import.meta.url));
const agentModules = readdirSync(`${root}src/agents`, {recursive: true})
  .flatMap(path => /^(.+\/(?:driver|transcripts))\.ts$/.exec(path)?.[1] ?? [])
  .sort();
const options = {
  absWorkingDir: root,
  outbase: 'src',
  outdir: 'dist',
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  define: {AGENT_MODULES: JSON.stringify(agentModules.join(' '))},
  // As literals, string-width's patterns of every emoji would be checked whenever their bundle is loaded.
  supported: {'regexp-set-notation': false},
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
const files = new Map([...modules.outputFiles, ...bundles].map(({path, text}) => [path, text]));
const inputs = bundles.flatMap(({inputs}) => inputs);
files.set(`${root}dist/licences.txt`, licences(root, inputs));
const declare = (folder, type) => files.set(`${root}dist/${folder}package.json`, `{"type": "${type}"}\n`);
declare('', 'commonjs');
for (const entry of readdirSync(`${root}src`, {withFileTypes: true}))
  if (entry.isDirectory()) declare(`${entry.name}/`, 'module');
// Older releases start the server by this path, so its entry point stays among modules, and Node tells the two apart.
files.set(`${root}dist/server/package.json`, '{}\n');
syncFolder(`${root}dist`, files);
const built = ({path}) => `${root}dist/${path.replace(/ts$/, 'js')}`;
await precompileByStarting(ENTRY_POINTS.filter(({isOfStart}) => isOfStart).map(built));
for (const entry of ENTRY_POINTS) if (entry.format === 'function') await precompile(built(entry));
