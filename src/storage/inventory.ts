/** The names that a folder is known to hold, to tell when something other than the server has deleted any. */
import {lstatSync, readdirSync, statSync} from 'node:fs';
import {codeOf} from '../base/failure.js';

/** A folder can change twice within one tick of its file system's clock, and on some a tick is this long. */
const CLOCK_TICK_MS = 2000;

const saysAbsent = (error: unknown): boolean => ['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '');

/** Returns false for a path that merely cannot be reached at present. */
export function isGone(path: string): boolean {
  try {
    return !lstatSync(path, {throwIfNoEntry: false});
  } catch (error) {
    return saysAbsent(error);
  }
}

export class Inventory {
  readonly #known = new Set<string>();
  /** The server is deleting these names, which a listing may still show. */
  readonly #leaving = new Set<string>();
  /** The folder had this inode and time of change when it last held every known name. */
  #stamp: string | undefined;

  /** Names that match `pattern` are picked up from the folder, now and at each call of `missing`. */
  constructor(
    private readonly folder: () => string,
    private readonly pattern: RegExp,
  ) {
    this.missing();
  }

  get isEmpty(): boolean {
    return this.#known.size === 0;
  }

  has(name: string): boolean {
    return this.#known.has(name);
  }

  /** Call this once the file is written. */
  add(name: string): void {
    if (!this.#known.has(name)) this.#stamp = undefined;
    this.#known.add(name);
    this.#leaving.delete(name);
  }

  /** Call this before deleting the file, so that it does not count as missing. */
  forget(name: string): void {
    this.#known.delete(name);
    this.#leaving.add(name);
  }

  forgetAll(): void {
    for (const name of this.#known) this.forget(name);
  }

  /** This costs one `stat` while the folder has not changed. A folder that cannot be read has nothing missing. */
  missing(): string[] {
    let [names, stamp] = [new Set<string>(), undefined as string | undefined];
    try {
      const stats = statSync(this.folder(), {throwIfNoEntry: false});
      if (stats && Date.now() - stats.ctimeMs > CLOCK_TICK_MS) stamp = `${stats.ino} ${stats.ctimeMs}`;
      if (stamp !== undefined && stamp === this.#stamp) return [];
      if (stats) names = new Set(readdirSync(this.folder()));
    } catch (error) {
      if (!saysAbsent(error)) return [];
    }
    for (const name of this.#leaving) if (!names.has(name)) this.#leaving.delete(name);
    for (const name of names) if (this.pattern.test(name) && !this.#leaving.has(name)) this.#known.add(name);
    const missing = [...this.#known].filter(name => !names.has(name));
    this.#stamp = missing.length === 0 ? stamp : undefined;
    return missing;
  }

  /** Returns the missing names, and expects them no longer. */
  takeMissing(): string[] {
    const missing = this.missing();
    for (const name of missing) this.#known.delete(name);
    return missing;
  }
}
