/**
 * Parsing would be half of the time that a process takes to start. So the build leaves V8's bytecode beside each large
 * bundle, in a `.cache` file that begins with a stamp. A bundle is one function, which takes the URL that it would have
 * had as a module.
 */
import {existsSync, readFileSync, statSync} from 'node:fs';
import {Script} from 'node:vm';
import {crc32} from 'node:zlib';

const STAMP_BYTES = 4;

export interface Bundle {
  url: string;
  source: string;
  cachedData: Buffer | undefined;
}

export const cacheOf = (bundle: URL): URL => new URL(`${bundle.href}.cache`);

/** V8 checks neither the bytecode nor its source, and would crash on that of another build of the same Node. */
export function stampOf(source: Buffer, bytecode: Buffer): Buffer {
  const node = `${process.version} ${process.arch} ${statSync(process.execPath).size}`;
  const stamp = Buffer.alloc(STAMP_BYTES);
  stamp.writeUInt32LE(crc32(bytecode, crc32(source, crc32(node))));
  return stamp;
}

export function readBundle(url: URL): Bundle {
  const source = readFileSync(url);
  const cache = existsSync(cacheOf(url)) ? readFileSync(cacheOf(url)) : Buffer.alloc(0);
  const bytecode = cache.subarray(STAMP_BYTES);
  const fits = stampOf(source, bytecode).equals(cache.subarray(0, STAMP_BYTES));
  return {url: url.href, source: source.toString(), cachedData: fits ? bytecode : undefined};
}

export function runBundle({url, source, cachedData}: Bundle): Promise<void> {
  const run = new Script(source, {filename: url, cachedData}).runInThisContext() as (
    url: string,
  ) => Promise<void>;
  return run(url);
}
