/**
 * Stores files that may be changing. Git maps a file into memory and reads it twice, so it dies if the file shrinks, gives up
 * if it changes, and waits for ever if a pipe takes its place. Here Reprise reads each file, and git is given a copy.
 */
import {writeFile} from 'node:fs/promises';
import {join} from 'node:path';
import {listOf} from '../git.js';
import {inBatches, type NoFile, type Reading, readOnce} from './disk.js';
import {idOf, type Repository} from './repository.js';

export type Copy = {version: string} | NoFile;

const READINGS = 4;
/** Few files are copied at once, since each is held in memory whole. */
const AT_ONCE = 4;

/** Returns content that the file really had at some moment, and never a mix of two versions. */
async function readSteady(root: string, path: string, mostBytes: number): Promise<Reading | NoFile> {
  let earlier: Reading | undefined;
  for (let count = 0; count < READINGS; count++) {
    const reading = await readOnce(root, path, mostBytes);
    if (reading === 'changing') continue;
    if (typeof reading === 'string' || reading.isSteady) return reading;
    // A log that only grows never stands still, but it keeps what it had.
    const {content} = earlier ?? {};
    if (earlier && content?.length && reading.content.subarray(0, content.length).equals(content))
      return earlier;
    earlier = reading;
  }
  return 'changing';
}

/** Stores files as they are now, ignored or not. Resolves to each one's version, or to why it has none. */
export async function saveCopies(
  repository: Repository,
  paths: readonly string[],
  mostBytes: number,
): Promise<Map<string, Copy>> {
  if (paths.length === 0) return new Map();
  return repository.inScratch(async scratch => {
    const fresh = new Set<string>();
    const copy = async (path: string): Promise<[string, Copy]> => {
      const reading = await readSteady(repository.root, path, mostBytes);
      if (typeof reading === 'string') return [path, reading];
      const id = idOf(reading.content, repository.hash);
      if (!fresh.has(id) && !repository.hasLoose(id)) {
        fresh.add(id);
        await writeFile(join(scratch, id), reading.content);
      }
      return [path, {version: `${reading.mode} ${id}`}];
    };
    const copies = new Map(await inBatches(paths, copy, AT_ONCE));
    // Unlike hash-object, update-index syncs all its objects at once.
    if (fresh.size > 0)
      await repository.git.run(['update-index', '--add', '-z', '--stdin'], {
        cwd: scratch,
        env: {GIT_WORK_TREE: scratch, GIT_INDEX_FILE: join(scratch, 'index')},
        input: listOf([...fresh]),
      });
    return copies;
  });
}
