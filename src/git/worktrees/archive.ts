/**
 * What is kept of the worktrees that were removed, in `reprise/removed` within the repository's own folder. Each has:
 *
 *   files/          all that git could not give back: changed, untracked and ignored files, and submodules
 *   git/            the worktree's own part of the repository, with its index and its submodules' clones
 *   unchanged.json  the other files, whose very bytes the repository has: the name, the id and the permissions of each
 *   record.json     written last, so a folder without one is a removal that never began
 *
 * A ref of the same name keeps its commits and all that it had staged from `git gc`.
 */
import {readdir, readFile, rm} from 'node:fs/promises';
import {join, resolve} from 'node:path';
import * as v from 'valibot';
import {codeOf} from '../../base/failure.js';
import {writeDurably} from '../../storage/durable-file.js';
import type {UserGit} from '../user-git.js';
import {removeTree} from './kept-files.js';

export const KEPT_DAYS = 90;

const record = v.object({
  version: v.literal(1),
  how: v.picklist(['discarded', 'landed']),
  time: v.number(),
  path: v.string(),
  branch: v.optional(v.string()),
  head: v.optional(v.string()),
  /** Where the worktree's own part of the repository was. It is absent if the worktree's folder was gone already. */
  gitFolder: v.optional(v.string()),
  /** The branch's section of git's settings. It is absent if the branch was left in place. */
  settings: v.optional(v.array(v.tuple([v.string(), v.string()]))),
  notKept: v.array(v.string()),
  /** The worktree may still be there, whole or in part. */
  isRemoving: v.boolean(),
  /** A recovery to this place has begun. With `isNew`, it makes the branch. */
  recovery: v.optional(v.object({path: v.string(), branch: v.optional(v.string()), isNew: v.boolean()})),
});

export type Removed = v.InferOutput<typeof record>;

export class Archive {
  constructor(
    /** It runs in the main work tree. */
    readonly git: UserGit,
    readonly id: string,
    readonly folder: string,
  ) {}

  static async folderOf(git: UserGit): Promise<string> {
    return resolve(git.folder, await git.reader.text(['rev-parse', '--git-common-dir']), 'reprise/removed');
  }

  /** The latest comes first. */
  static async all(git: UserGit): Promise<{archive: Archive; removed: Removed | undefined}[]> {
    const folder = await Archive.folderOf(git);
    const ids = (await readdir(folder).catch(() => [])).filter(name => /^\d+-\w+$/.test(name));
    const archives = ids
      .sort()
      .reverse()
      .map(id => new Archive(git, id, join(folder, id)));
    const read = await Promise.allSettled(
      archives.map(async archive => ({archive, removed: await archive.#read()})),
    );
    // One whose record cannot be read is left as it is, since its files may be all that remains of some work.
    return read.flatMap(result => (result.status === 'fulfilled' ? result.value : []));
  }

  get ref(): string {
    return `refs/reprise/removed/${this.id}`;
  }

  part(name: 'files' | 'git' | 'unchanged.json' | 'record.json'): string {
    return join(this.folder, name);
  }

  write(removed: Removed): Promise<void> {
    return writeDurably(this.part('record.json'), `${JSON.stringify(removed, undefined, 1)}\n`);
  }

  async delete(): Promise<void> {
    await rm(this.part('record.json'), {force: true});
    await this.git.change(['update-ref', '-d', this.ref]);
    await removeTree(this.folder);
  }

  async #read(): Promise<Removed | undefined> {
    try {
      return v.parse(record, JSON.parse(await readFile(this.part('record.json'), 'utf8')));
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      throw error;
    }
  }
}
