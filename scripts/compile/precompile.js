import {spawnSync} from 'node:child_process';
import {existsSync, mkdtempSync, readFileSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {basename, join} from 'node:path';
import {fileURLToPath, pathToFileURL} from 'node:url';
import {setFlagsFromString} from 'node:v8';
import {Script} from 'node:vm';
import {replaceFile} from './sync-folder.js';

/** Left alone, V8 would compile a function only when it is first called. */
function bytecodeOf(source, filename) {
  setFlagsFromString('--no-lazy');
  const script = new Script(source, {filename});
  // The bytecode records the flags, and is taken only by a process that has the same.
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

/** That module is built only just before this is called. */
const precompiled = () => import('../../dist/storage/precompiled.js');

async function hasBytecode(path) {
  const {cacheOf, fittingBytecode} = await precompiled();
  return fittingBytecode(cacheOf(pathToFileURL(path)), readFileSync(path)) !== undefined;
}

/** Leaves the bytecode of all of a bundle's functions beside it, unless it has some already. */
export async function precompile(path) {
  if (await hasBytecode(path)) return;
  const source = readFileSync(path, 'latin1');
  const bytecode = bytecodeOf(source, pathToFileURL(path).href);
  replaceFile(`${path}.cache`, (await precompiled()).stamped(source, bytecode));
}

/**
 * Starts Reprise once in an empty home, and leaves the bytecode that it keeps there beside these bundles. Where it
 * cannot start, they are left with none.
 */
export async function precompileByStarting(paths) {
  if ((await Promise.all(paths.map(hasBytecode))).every(Boolean)) return;
  const home = mkdtempSync(join(tmpdir(), 'reprise-build-'));
  const kept = paths.map(path => join(home, '.cache/reprise', `${basename(path)}.cache`));
  const script = name => fileURLToPath(new URL(name, import.meta.url));
  for (const path of paths) rmSync(`${path}.cache`, {force: true});
  const start = [process.execPath, script('first-start.js'), ...kept];
  spawnSync(process.execPath, [script('../own-pids.js'), '--no-network', ...start], {
    cwd: home,
    env: {HOME: home, PATH: '/usr/bin:/bin', SHELL: '/bin/sh', TERM: 'xterm-256color', LANG: 'C.UTF-8'},
    stdio: 'ignore',
  });
  for (const [at, path] of paths.entries())
    if (existsSync(kept[at])) replaceFile(`${path}.cache`, readFileSync(kept[at]));
  rmSync(home, {recursive: true, force: true, maxRetries: 5});
}
