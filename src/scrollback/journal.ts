/**
 * One file, `scrollback/journal`, in which the small changes of all panes are committed together, with one sync.
 *
 * Each line is `FOLDER RECORD`: the folder of a pane's history, and a sealed record in base64 that amends the tail
 * there (see amended-tail.ts). So the file can be read past a torn write, and a pane's records dropped, with no key. It
 * only grows until it is written anew, with one record for each tail. A record of a tail that has since been replaced
 * no longer opens, and counts for nothing.
 */
import {constants, existsSync} from 'node:fs';
import {open, readFile, rm} from 'node:fs/promises';
import {join} from 'node:path';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {codeOf} from '../base/failure.js';
import {Serial} from '../base/serial.js';
import {removeDrafts, writeDurably} from '../storage/durable-file.js';
import {isGone} from '../storage/inventory.js';

/** The file is written anew once it is this long, and this many times what it began with. */
const REWRITE = {bytes: 512 * 1024, growth: 4};

interface Owner {
  /** The `scrollback` folder, which can move. */
  folder(): string;
  /** Every write waits for this, and says whether the file was deleted. */
  beforeWriting(isMissing: boolean): Promise<void>;
}

const lineOf = (folder: string, record: Buffer): string => `${folder} ${record.toString('base64')}\n`;

export class Journal {
  /** For each folder, what gives the records that a new file must hold. */
  readonly #held = new Map<string, () => Buffer[]>();
  /** The folders that may have records in the file, wanted or not. */
  #inFile = new Set<string>();
  #unwritten = '';
  /** It is undefined while there is no file. */
  #file: {bytes: number; firstBytes: number} | undefined;
  #isRewriteDue = false;
  #isUnread = false;
  readonly #writes = new Serial();
  #next: Promise<void> | undefined;

  constructor(private readonly owner: Owner) {}

  get isWriting(): boolean {
    return this.#writes.isBusy;
  }

  /** A file that could not be read is left for the next server, since a pane that is not running may need it. */
  get isUnread(): boolean {
    return this.#isUnread;
  }

  /** Something other than this server has deleted the file, and some of it was needed. */
  get isMissing(): boolean {
    return this.#file !== undefined && this.#held.size > 0 && isGone(this.#path);
  }

  /** Takes up what an earlier server left. A pane's records are kept until it is revived and saved, or deleted. */
  async load(): Promise<void> {
    if (!existsSync(this.owner.folder())) return;
    this.#isUnread = existsSync(this.#path);
    await removeDrafts(this.#path);
    if (!this.#isUnread) return;
    const text = await readFile(this.#path, 'latin1');
    // Nothing is appended to a line that a crash may have torn.
    [this.#file, this.#isRewriteDue, this.#isUnread] = [{bytes: 0, firstBytes: 0}, true, false];
    const found = new Map<string, Buffer[]>();
    for (const [, folder = '', record = ''] of text.matchAll(/^(\d+\/[\da-f]+) (\S+)$/gm)) {
      if (!found.has(folder)) found.set(folder, []);
      found.get(folder)?.push(Buffer.from(record, 'base64'));
    }
    for (const [folder, records] of found) this.#held.set(folder, () => records);
    this.#inFile = new Set(found.keys());
  }

  recordsOf(folder: string): Buffer[] {
    return this.#held.get(folder)?.() ?? [];
  }

  /** Resolves once the record is on disk. `whole` gives one record that can take the place of all the folder's so far. */
  add(folder: string, record: Buffer, whole: () => Buffer): Promise<void> {
    this.#held.set(folder, () => [whole()]);
    this.#inFile.add(folder);
    this.#unwritten += lineOf(folder, record);
    return this.#commit();
  }

  /** The folder's tail has been replaced, so its records are not needed any more. */
  release(folder: string): void {
    this.#held.delete(folder);
  }

  /** Like `release`, for records that may hold lines which a program has erased. Resolves once they are off the disk. */
  async forget(folder: string): Promise<void> {
    this.release(folder);
    if (this.#inFile.has(folder)) await this.#rewrite();
  }

  /** Resolves once the file has no record of this pane, under any key, or with no pane of any. An unread file goes whole. */
  async erase(pane?: string): Promise<void> {
    const folders = [...this.#inFile].filter(folder => !pane || folder.startsWith(`${pane.slice(1)}/`));
    for (const folder of folders) this.release(folder);
    if (folders.length > 0 || this.#isRewriteDue || this.#isUnread) await this.#rewrite();
  }

  /** Removes the file if no record in it is needed. */
  async tidy(): Promise<void> {
    if (this.#held.size === 0 && this.#file) await this.#rewrite();
  }

  /** Writes the file again if it was deleted. */
  async saveAgain(): Promise<void> {
    if (!this.#file || !isGone(this.#path)) return;
    this.#file = undefined;
    await this.#rewrite();
  }

  get #path(): string {
    return join(this.owner.folder(), 'journal');
  }

  #rewrite(): Promise<void> {
    this.#isRewriteDue = true;
    return this.#commit();
  }

  /** Calls in one turn of the event loop share a write, as do those that come during another. */
  #commit(): Promise<void> {
    return (this.#next ??= this.#writes.run(async () => {
      try {
        await nextTurn();
        await this.owner.beforeWriting(this.isMissing);
      } finally {
        this.#next = undefined;
      }
      const [file, text, isDue] = [this.#file, this.#unwritten, this.#isRewriteDue];
      const isLong = file && file.bytes > Math.max(REWRITE.bytes, file.firstBytes * REWRITE.growth);
      [this.#unwritten, this.#isRewriteDue] = ['', false];
      await (!file || isDue || isLong ? this.#writeAnew() : this.#append(file, text)).catch(
        (error: unknown) => {
          this.#isRewriteDue = true;
          throw error;
        },
      );
    }));
  }

  async #append(file: {bytes: number}, text: string): Promise<void> {
    // A file that was deleted is not made again here, since it would lack the earlier records.
    const handle = await open(this.#path, constants.O_WRONLY | constants.O_APPEND);
    try {
      await handle.appendFile(text, 'latin1');
      await handle.datasync();
      file.bytes += text.length;
    } finally {
      handle.close().catch(() => undefined);
    }
  }

  async #writeAnew(): Promise<void> {
    for (const folder of this.#held.keys())
      if (isGone(join(this.owner.folder(), folder))) this.release(folder);
    const kept = [...this.#held.keys()];
    const text = kept
      .flatMap(folder => this.recordsOf(folder).map(record => lineOf(folder, record)))
      .join('');
    if (text !== '') await writeDurably(this.#path, text);
    else
      await rm(this.#path).catch((error: unknown) => {
        if (codeOf(error) !== 'ENOENT') throw error;
      });
    this.#file = text === '' ? undefined : {bytes: text.length, firstBytes: text.length};
    this.#isUnread = false;
    const added = this.#unwritten.match(/^\S+/gm) ?? [];
    this.#inFile = new Set([...kept, ...added]);
  }
}
