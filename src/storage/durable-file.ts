import {randomBytes} from 'node:crypto';
import {link, open, rename, rm} from 'node:fs/promises';
import {dirname} from 'node:path';
import {FILE_MODE} from './paths.js';

export async function syncFolder(path: string): Promise<void> {
  const folder = await open(path, 'r');
  await folder.sync().finally(() => folder.close());
}

export interface WriteOptions {
  mode?: number;
  /** Fail with EEXIST rather than replace a file. */
  exclusive?: boolean;
  /** Runs once the new content is safe on disk, just before it takes the file's name. */
  beforeReplace?: () => Promise<void>;
}

/** After a crash or a power cut, the file has either all of its old content or all of the new. */
export async function writeDurably(
  path: string,
  data: string | Uint8Array,
  options: WriteOptions = {},
): Promise<void> {
  const temporary = `${path}.${randomBytes(6).toString('hex')}.tmp`;
  try {
    const file = await open(temporary, 'wx', options.mode ?? FILE_MODE);
    try {
      await file.writeFile(data);
      await file.sync();
    } finally {
      await file.close();
    }
    await options.beforeReplace?.();
    await (options.exclusive ? link : rename)(temporary, path);
  } finally {
    await rm(temporary, {force: true});
  }
  await syncFolder(dirname(path));
}
