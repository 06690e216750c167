/**
 * Parsing would be half of the time that a process takes to start. So V8's bytecode lies beside each large bundle, in a
 * `.cache` file that begins with a stamp. A bundle is one function, which takes the URL that it would have had as a
 * module, and a `Loader`.
 *
 * Bytecode fits only the Node that made it. Under another, a process keeps its own in the user's cache folder.
 */
import {existsSync, readFileSync, renameSync, statSync, writeFileSync} from 'node:fs';
import {basename, join} from 'node:path';
import {Script} from 'node:vm';
import {crc32} from 'node:zlib';
import {cacheDir, FILE_MODE, makePrivateFolder} from './paths.js';

const STAMP_BYTES = 4;

export interface Bundle {
  url: string;
  source: string;
  cachedData: Buffer | undefined;
}

/** An entry point that is built as a function has this as `LOADER`. */
export interface Loader {
  /**
   * Keeps the bytecode of the functions that have run so far, if the bundle had none. That loads in a third of the
   * time of all the functions' bytecode. V8's flags must be at their defaults.
   */
  keepBytecode(): void;
  /** A server was started before the bundle was loaded. It resolves to why that server cannot run, or to ''. */
  serverStart?: Promise<string>;
}

export const cacheOf = (bundle: URL): URL => new URL(`${bundle.href}.cache`);
const usersCacheOf = (url: string): string => join(cacheDir(), `${basename(url)}.cache`);

/** V8 checks neither the bytecode nor its source, and would crash on that of another build of the same Node. */
function stampOf(source: Buffer | string, bytecode: Buffer): Buffer {
  const node = `${process.version} ${process.arch} ${statSync(process.execPath).size}`;
  const stamp = Buffer.alloc(STAMP_BYTES);
  stamp.writeUInt32LE(crc32(bytecode, crc32(source, crc32(node))));
  return stamp;
}

export const stamped = (source: string, bytecode: Buffer): Buffer =>
  Buffer.concat([stampOf(source, bytecode), bytecode]);

export function fittingBytecode(path: URL | string, source: Buffer): Buffer | undefined {
  if (!existsSync(path)) return undefined;
  try {
    const cache = readFileSync(path);
    const bytecode = cache.subarray(STAMP_BYTES);
    return stampOf(source, bytecode).equals(cache.subarray(0, STAMP_BYTES)) ? bytecode : undefined;
  } catch {
    // A cache that another user made, as under sudo, must not stop this one from starting.
    return undefined;
  }
}

export function readBundle(url: URL): Bundle {
  const source = readFileSync(url);
  const cachedData = fittingBytecode(cacheOf(url), source) ?? fittingBytecode(usersCacheOf(url.href), source);
  // The build escapes all that is not ASCII.
  return {url: url.href, source: source.toString('latin1'), cachedData};
}

function keep(path: string, cache: Buffer): void {
  try {
    makePrivateFolder(cacheDir());
    writeFileSync(`${path}.new`, cache, {mode: FILE_MODE});
    renameSync(`${path}.new`, path);
  } catch {
    // The next start is only slower.
  }
}

export function runBundle(
  {url, source, cachedData}: Bundle,
  given?: Pick<Loader, 'serverStart'>,
): Promise<void> {
  const script = new Script(source, {filename: url, cachedData});
  const keepBytecode = cachedData
    ? () => undefined
    : () => keep(usersCacheOf(url), stamped(source, script.createCachedData()));
  const run = script.runInThisContext() as (url: string, loader: Loader) => Promise<void>;
  return run(url, {...given, keepBytecode});
}
