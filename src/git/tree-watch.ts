/** Tells when the files or the HEAD of a work tree may have changed, so that git need not be asked until they have. */
import {type FSWatcher, watch} from 'node:fs';
import {readdir} from 'node:fs/promises';
import {join, resolve} from 'node:path';
import {textOf} from './git-folder.js';
import {inBatches} from './snapshots/disk.js';
import {textOf as decoded} from './snapshots/names.js';
import {gitFolderOf} from './worktrees/checkouts.js';

/** The system limits a user's watches, and their editor needs some too. The folders nearest to the top get these. */
const MOST_FOLDERS = 2000;

/**
 * What is written in a repository when a work tree's branch, commit, index or ignored files change. `git init` may make
 * `objects` and `refs` after `HEAD`, and there is no repository without them.
 */
const GIT_FILES = /^(HEAD|index|tables\.list|packed-refs|exclude|objects|refs)$/;

export class TreeWatch {
  readonly #watchers = new Map<string, FSWatcher>();
  #ignored: ReadonlySet<string> = new Set();
  #isClosed = false;
  /** A name has come or gone since the last `cover`, and it may be a folder's. */
  isOutdated = true;
  /** Some folder is not watched, so a change there goes unnoticed. */
  isPartial = false;

  constructor(
    private readonly top: string,
    private readonly changed: () => void,
  ) {}

  /** Watches every folder that is not among the ignored ones, as git names them. */
  async cover(names: readonly string[]): Promise<void> {
    const ignored = new Set(names.map(name => resolve(this.top, decoded(name))));
    [this.isOutdated, this.isPartial, this.#ignored] = [false, false, ignored];
    const wanted = new Set(this.#watchGit());
    for (let level = [this.top]; level.length > 0 && !this.#isClosed;) {
      const fitting = level.slice(0, Math.max(0, MOST_FOLDERS - wanted.size));
      this.isPartial ||= fitting.length < level.length;
      const inside = await inBatches(fitting, async folder => {
        wanted.add(folder);
        // The watch comes before the listing, so that no folder can appear between the two unseen.
        if (!this.#watch(folder, name => !this.#ignored.has(join(folder, name)))) this.isPartial = true;
        const entries = await readdir(folder, {withFileTypes: true}).catch(() => []);
        return entries.flatMap(entry =>
          entry.isDirectory() && entry.name !== '.git' ? join(folder, entry.name) : [],
        );
      });
      level = inside.flat().filter(folder => !ignored.has(folder));
    }
    for (const folder of this.#watchers.keys()) if (!wanted.has(folder)) this.#drop(folder);
  }

  /** For a folder that is no work tree, it watches only for a repository to appear. */
  awaitRepository(): void {
    this.#dropAll();
    this.isOutdated = true;
    // The top comes first, so that no `.git` can appear between the two unseen.
    this.#watch(`${this.top}/`, name => name === '.git');
    this.#watchGit();
  }

  close(): void {
    this.#isClosed = true;
    this.#dropAll();
  }

  /** A linked worktree's lines are counted from its base, so every branch matters to it. Returns the folders. */
  #watchGit(): string[] {
    const own = gitFolderOf({path: this.top});
    const common = resolve(own, textOf(join(own, 'commondir')) ?? '.');
    const folders = [own, common].flatMap(folder =>
      ['', 'logs', 'reftable', 'info'].map(name => join(folder, name)),
    );
    for (const folder of folders) this.#watch(folder, name => GIT_FILES.test(name));
    if (common === own) return folders;
    this.#watch(join(common, 'refs/heads'), name => !name.endsWith('.lock'));
    return [...folders, join(common, 'refs/heads')];
  }

  #dropAll(): void {
    for (const folder of this.#watchers.keys()) this.#drop(folder);
  }

  #drop(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
  }

  /** Returns whether the folder is watched. */
  #watch(folder: string, matters: (name: string) => boolean): boolean {
    if (this.#watchers.has(folder) || this.#isClosed) return true;
    const heard = (event: string, name: string | null): void => {
      if (!matters(name ?? '')) return;
      if (event === 'rename' || name === '.gitignore' || name === 'exclude') this.isOutdated = true;
      // A watch stays with a folder that is deleted or moved, and would miss another that takes its name.
      if (event === 'rename' && name && this.#watchers.has(join(folder, name)))
        for (const path of this.#watchers.keys())
          if (`${path}/`.startsWith(`${join(folder, name)}/`)) this.#drop(path);
      this.changed();
    };
    try {
      const watcher = watch(folder, {persistent: false}, heard).on('error', () => this.#drop(folder));
      this.#watchers.set(folder, watcher);
      return true;
    } catch {
      return false; // It has gone, or the system has no watch left.
    }
  }
}
