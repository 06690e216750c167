import {readFileSync} from 'node:fs';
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

/** Leaves a bundle's bytecode beside it, unless it is there already. */
export async function precompile(path) {
  // This is built only just now.
  const {cacheOf, readBundle, stampOf} = await import('../../dist/base/precompiled.js');
  const url = pathToFileURL(path);
  const {source, cachedData} = readBundle(url);
  if (cachedData) return;
  const bytecode = bytecodeOf(source, url.href);
  replaceFile(fileURLToPath(cacheOf(url)), Buffer.concat([stampOf(readFileSync(url), bytecode), bytecode]));
}
