import {randomBytes} from 'node:crypto';
import {link, open, readdir, rename, rm, writeFile} from 'node:fs/promises';
import {basename, dirname, join} from 'node:path';
import {codeOf, Failure, messageOf, ServerStopped} from '../base/failure.js';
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

/** Removes what writes to `path` left when a crash cut them short. None may be under way. Failing costs only space. */
export async function removeDrafts(path: string): Promise<void> {
  const names = await readdir(dirname(path)).catch(() => []);
  const drafts = names.filter(name => name.startsWith(`${basename(path)}.`) && name.endsWith('.tmp'));
  await Promise.allSettled(drafts.map(name => rm(join(dirname(path), name))));
}

const writes = new Set<Promise<void>>();
let isClosed = false;

/** Waits for the writes under way and refuses any more, so that the server can give up its lock. */
export async function endWriting(): Promise<void> {
  isClosed = true;
  await Promise.allSettled(writes);
}

/** After a crash or a power cut, the file has either all of its old content or all of the new. */
export async function writeDurably(...given: Parameters<typeof write>): Promise<void> {
  if (isClosed) throw new ServerStopped();
  const writing = write(...given);
  writes.add(writing);
  await writing.finally(() => writes.delete(writing));
}

/** Writes a file that the user has named, and never replaces one. */
export async function writeNew(path: string, text: string): Promise<void> {
  await writeDurably(path, text, {exclusive: true}).catch((error: unknown) => {
    const reasons: Record<string, string> = {
      EEXIST: 'it exists already; give a new name',
      ENOENT: 'there is no such folder',
    };
    throw new Failure(`cannot write ${path}: ${reasons[codeOf(error) ?? ''] ?? messageOf(error)}`);
  });
}

async function write(
  path: string,
  data: string | Uint8Array | Iterable<string | Uint8Array>,
  options: WriteOptions = {},
): Promise<void> {
  const temporary = `${path}.${randomBytes(6).toString('hex')}.tmp`;
  let isLeft = true;
  try {
    const file = await open(temporary, 'wx', options.mode ?? FILE_MODE);
    try {
      // The umask would narrow a mode that is being kept.
      if (options.mode !== undefined) await file.chmod(options.mode);
      await writeFile(file, data);
      await file.sync();
    } finally {
      await file.close();
    }
    await options.beforeReplace?.();
    await (options.exclusive ? link : rename)(temporary, path);
    isLeft = options.exclusive ?? false;
  } finally {
    if (isLeft) await rm(temporary, {force: true});
  }
  await syncFolder(dirname(path));
}
