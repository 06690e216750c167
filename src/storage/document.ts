/**
 * A JSON document on lowdb. Its own file adapter neither syncs nor keeps the file's mode, so this
 * one does, and keeps the previous generation beside it for when the current one is unreadable.
 */
import {readFile, rename} from 'node:fs/promises';
import {type Adapter, Low} from 'lowdb';
import {codeOf, Failure} from '../base/failure.js';
import {Serial} from '../base/serial.js';
import {removeDrafts, writeDurably} from './durable-file.js';
import {isGone} from './inventory.js';

export interface DocumentFormat<T> {
  version: number;
  /** Throws if the value has the wrong shape. */
  parse: (value: unknown) => T;
  empty: () => T;
}

const textOf = (data: unknown): string => `${JSON.stringify(data, undefined, 1)}\n`;

class DurableAdapter<T> implements Adapter<T> {
  /** Set to a message for the user if the last read found damage. */
  damage: string | undefined;
  /** The data as last read or written, and the file then. They differ where parsing tidied it. */
  #known: {text: string; file: string} | undefined;

  constructor(
    public path: string,
    readonly format: DocumentFormat<T>,
  ) {}

  get knownFile(): string | undefined {
    return this.#known?.file;
  }

  forgetFile(): void {
    this.#known = undefined;
  }

  async read(): Promise<T | null> {
    const current = await this.#readGeneration(this.path);
    if (current) return current;
    const previous = await this.#readGeneration(`${this.path}.previous`);
    if (this.damage) this.damage += previous ? '; the previous save was loaded' : '; starting empty';
    return previous;
  }

  async write(data: T): Promise<void> {
    const text = textOf(data);
    // Something else may have damaged or deleted the file since.
    if (
      text === this.#known?.text &&
      (await readFile(this.path, 'utf8').catch(() => '')) === this.#known.file
    )
      return;
    // A crash between the two renames leaves only the previous generation, which read() then takes.
    const keepPrevious = (): Promise<void> =>
      rename(this.path, `${this.path}.previous`).catch((error: unknown) => {
        if (codeOf(error) !== 'ENOENT') throw error;
      });
    await writeDurably(this.path, text, {beforeReplace: keepPrevious});
    this.#known = {text, file: text};
  }

  async #readGeneration(path: string): Promise<T | null> {
    const text = await readFile(path, 'utf8').catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT') throw error;
    });
    if (text === undefined) return null;
    try {
      const value = JSON.parse(text) as {version?: unknown};
      if (typeof value.version === 'number' && value.version > this.format.version) {
        throw new Failure(`${path} was written by a newer Reprise; upgrade to open it`);
      }
      const data = this.format.parse(value);
      if (path === this.path) this.#known = {text: textOf(data), file: text};
      return data;
    } catch (error) {
      if (error instanceof Failure) throw error;
      const kept = `${path}.damaged-${Date.now()}`;
      await rename(path, kept);
      this.damage ??= `Saved state was damaged and is kept as ${kept}`;
      return null;
    }
  }
}

export class Document<T> {
  readonly #writes = new Serial();
  #next: Promise<void> | undefined;

  private constructor(
    private readonly low: Low<T>,
    private readonly adapter: DurableAdapter<T>,
    readonly damage: string | undefined,
  ) {}

  static async open<T>(path: string, format: DocumentFormat<T>): Promise<Document<T>> {
    const adapter = new DurableAdapter(path, format);
    const low = new Low(adapter, format.empty());
    await low.read();
    await removeDrafts(path);
    return new Document(low, adapter, adapter.damage);
  }

  get data(): T {
    return this.low.data;
  }

  get isSaving(): boolean {
    return this.#writes.isBusy;
  }

  /** Whether the document had a file, which is gone. A save has none between its two renames, and that does not count. */
  get isMissing(): boolean {
    return !this.isSaving && this.adapter.knownFile !== undefined && isGone(this.adapter.path);
  }

  /** Tells whether the file is still the one that this document wrote, once the saves under way have ended. */
  async compare(): Promise<'ours' | 'other' | 'missing'> {
    await this.#writes.settled;
    const {path, knownFile} = this.adapter;
    if (isGone(path)) return 'missing';
    return (await readFile(path, 'utf8')) === knownFile ? 'ours' : 'other';
  }

  /** Stops the file from counting as missing, and makes the next save write it. */
  forgetFile(): void {
    this.adapter.forgetFile();
  }

  /** Points later saves at another path, and moves no file. */
  moveTo(path: string): void {
    this.adapter.path = path;
  }

  /** Resolves once every change made before the call is on disk. Calls that overlap share a write. */
  save(): Promise<void> {
    return (this.#next ??= this.#writes.run(() => {
      this.#next = undefined;
      return this.low.write();
    }));
  }
}
