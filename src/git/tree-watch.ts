/** Tells when the files or the HEAD of a work tree may have changed, so that git need not be asked until they have. */
import {type FSWatcher, watch} from 'node:fs';
import {readdir} from 'node:fs/promises';
import {join} from 'node:path';
import {inBatches} from './snapshots/disk.js';

/** The system limits a user's watches, and their editor needs some too. The folders nearest to the top get these. */
const MOST_FOLDERS = 2000;

/** What git writes, in a work tree's own part of the repository, when its branch, commit or index changes. */
const GIT_FILES = /^(HEAD|index|tables\.list)$/;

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

  /** Watches every folder that is not among `ignored`, which are absolute paths. */
  async cover(gitFolder: string, ignored: ReadonlySet<string>): Promise<void> {
    [this.isOutdated, this.isPartial, this.#ignored] = [false, false, ignored];
    const ofGit = ['', 'logs', 'reftable'].map(name => join(gitFolder, name));
    for (const folder of ofGit) this.#watch(folder, name => GIT_FILES.test(name));
    const wanted = new Set(ofGit);
    for (let level = [this.top]; level.length > 0 && !this.#isClosed;) {
      const fitting = level.slice(0, Math.max(0, MOST_FOLDERS - wanted.size));
      this.isPartial ||= fitting.length < level.length;
      const inside = await inBatches(fitting, async folder => {
        wanted.add(folder);
        // The watch comes before the listing, so that no folder can appear between the two unseen.
        if (!this.#watch(folder, name => name !== '.git' && !this.#ignored.has(join(folder, name))))
          this.isPartial = true;
        const entries = await readdir(folder, {withFileTypes: true}).catch(() => []);
        return entries.flatMap(entry =>
          entry.isDirectory() && entry.name !== '.git' ? join(folder, entry.name) : [],
        );
      });
      level = inside.flat().filter(folder => !ignored.has(folder));
    }
    for (const folder of this.#watchers.keys()) if (!wanted.has(folder)) this.#drop(folder);
  }

  close(): void {
    this.#isClosed = true;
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
      if (event === 'rename' || name === '.gitignore') this.isOutdated = true;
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
