/**
 * A pane's history on disk, in `scrollback/<pane number>/<key id>/`:
 *
 *   <first line>.seg   append-only; each record is a 32-bit length and a sealed run of lines
 *   tail               one sealed record, replaced whole: the lines that can still change
 *
 * Between two writes of the tail, what changes goes to the journal that all panes share.
 *
 * Every record names its first line, so a line that is in both a segment and an older tail is read
 * once. Each key has its own folder, so what another key wrote is never overwritten.
 */
import {constants, existsSync, fstatSync, readdirSync, readFileSync, statSync} from 'node:fs';
import {open, rm} from 'node:fs/promises';
import {basename, dirname, join} from 'node:path';
import {isTooManyFiles} from '../base/failure.js';
import {removeDrafts, syncFolder, writeDurably} from '../storage/durable-file.js';
import {Inventory, isGone} from '../storage/inventory.js';
import {FILE_MODE, makePrivateFolder} from '../storage/paths.js';
import type {Sealer} from '../storage/sealed.js';
import {AmendedTail, type Amendment, type Tail, withAmendments} from './amended-tail.js';
import type {Run} from './batch.js';
import type {Journal} from './journal.js';

const LENGTH_BYTES = 4;
/** A sealed record ends in its tag, which tells it from any other. */
const TAG_BYTES = 16;
/** Each step of a save waits for a turn of the event loop, and those are long in a flood. This spares the step of syncing. */
const APPEND_DURABLY = constants.O_WRONLY | constants.O_APPEND | constants.O_DSYNC;

export const scrollbackFolder = (dataDir: string): string => join(dataDir, 'scrollback');

export function paneFolder(dataDir: string, pane: string): string {
  return join(scrollbackFolder(dataDir), pane.replace('%', ''));
}

export function entriesOf(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}

export class HistoryFiles {
  #folder: string;
  readonly #inventory: Inventory;
  #isFolderNew = false;
  /** The tail that this server last wrote, and the context in which its amendments are sealed. */
  #written: {tail: AmendedTail; context: string} | undefined;

  constructor(
    dataDir: string,
    private readonly pane: string,
    private readonly sealer: Sealer,
    private readonly journal: Journal,
  ) {
    this.#folder = join(paneFolder(dataDir, pane), sealer.keyId);
    this.#inventory = new Inventory(() => this.#folder, /^(\d+\.seg|tail)$/);
  }

  get areMissing(): boolean {
    return this.#inventory.missing().length > 0;
  }

  /** This check is cheap enough to make before every save. */
  get isTailMissing(): boolean {
    return this.#inventory.has('tail') && isGone(join(this.#folder, 'tail'));
  }

  /** Returns the segments that something else has deleted. They can be written anew from then on. */
  takeMissing(): number[] {
    return this.#inventory.takeMissing().flatMap(name => (name === 'tail' ? [] : parseInt(name, 10)));
  }

  /** Call this before deleting the folder, so that its files do not count as missing. */
  forgetAll(): void {
    this.#inventory.forgetAll();
  }

  moveTo(dataDir: string): void {
    this.#folder = join(paneFolder(dataDir, this.pane), this.sealer.keyId);
  }

  segments(): {first: number; bytes: number}[] {
    return entriesOf(this.#folder)
      .filter(name => /^\d+\.seg$/.test(name))
      .map(name => ({first: parseInt(name, 10), bytes: statSync(join(this.#folder, name)).size}))
      .sort((a, b) => a.first - b.first);
  }

  /** Whether a newer Reprise wrote here. Whatever it saved is in the tail, or starts the last segment. */
  areNewer(): boolean {
    const last = this.segments().at(-1);
    const records = [this.#read('tail'), last && this.#read(`${last.first}.seg`)?.subarray(LENGTH_BYTES)];
    return records.some(record => record && this.sealer.isNewer(record));
  }

  /** Returns the records that are whole, and skips any that is damaged. */
  readSegment(first: number): Run[] {
    const data = this.#read(`${first}.seg`) ?? Buffer.alloc(0);
    const runs: Run[] = [];
    for (let start = LENGTH_BYTES; start < data.length;) {
      const end = start + data.readUInt32BE(start - LENGTH_BYTES);
      const bytes = this.sealer.openBytes(data.subarray(start, end), `${this.pane} segment ${first}`);
      if (!bytes) start = this.sealer.findRecord(data, start + 1);
      else {
        const newline = bytes.indexOf('\n');
        runs.push({first: Number(bytes.toString('latin1', 0, newline)), lines: bytes.subarray(newline + 1)});
        start = end + LENGTH_BYTES;
      }
    }
    return runs;
  }

  readTail(): Tail | 'damaged' | undefined {
    const data = this.#read('tail');
    if (!data) return undefined;
    const text = this.sealer.open(data, `${this.pane} tail`);
    if (text === undefined) return 'damaged';
    const amendments = this.journal
      .recordsOf(this.#nameInJournal)
      .flatMap(record => this.sealer.open(record, this.#contextAfter(data)) ?? []);
    return withAmendments(
      JSON.parse(text) as Tail,
      amendments.map(json => JSON.parse(json) as Amendment),
    );
  }

  get canAmend(): boolean {
    return !this.journal.isUnread;
  }

  /** Changes the tail that was last written, from `ending.first` on. Resolves once the journal has that. */
  async amendTail(ending: Tail): Promise<void> {
    if (!this.#written) throw new Error('no tail has been written');
    const {tail, context} = this.#written;
    const seal = (amendment: Amendment): Buffer => this.sealer.seal(JSON.stringify(amendment), context);
    const amendment = tail.amend(ending);
    if (amendment) await this.journal.add(this.#nameInJournal, seal(amendment), () => seal(tail.whole));
  }

  /** Returns the size of the segment's file. */
  async append(segment: number, runs: readonly Run[]): Promise<number> {
    const records = runs.flatMap(({first, lines}) => {
      const record = this.sealer.seal(
        Buffer.concat([Buffer.from(`${first}\n`), lines]),
        `${this.pane} segment ${segment}`,
      );
      const length = Buffer.alloc(LENGTH_BYTES);
      length.writeUInt32BE(record.length);
      return [length, record];
    });
    this.#makeFolder();
    const name = `${segment}.seg`;
    // Making a deleted segment again would hide that its earlier lines are gone.
    const flags = APPEND_DURABLY | (this.#inventory.has(name) ? 0 : constants.O_CREAT);
    const file = await open(join(this.#folder, name), flags, FILE_MODE);
    this.#inventory.add(name);
    try {
      await file.appendFile(Buffer.concat(records));
      return fstatSync(file.fd).size;
    } finally {
      file.close().catch(() => undefined);
    }
  }

  /** Also makes the names of new segments durable, as it syncs their folder. Returns the tail's size. */
  async writeTail(tail: Tail): Promise<number> {
    const record = this.sealer.seal(JSON.stringify(tail), `${this.pane} tail`);
    this.#makeFolder();
    await writeDurably(join(this.#folder, 'tail'), record);
    this.#inventory.add('tail');
    this.#written = {tail: new AmendedTail(tail), context: this.#contextAfter(record)};
    if (tail.supersedes) await this.journal.forget(this.#nameInJournal);
    else this.journal.release(this.#nameInJournal);
    // The new folders are synced last, since only a power cut needs that, and a pane's first output would wait for it.
    if (this.#isFolderNew) {
      const pane = dirname(this.#folder);
      await Promise.all([pane, dirname(pane)].map(syncFolder));
      this.#isFolderNew = false;
    }
    return record.length;
  }

  async removeSegment(first: number): Promise<void> {
    this.#inventory.forget(`${first}.seg`);
    await rm(join(this.#folder, `${first}.seg`), {force: true});
  }

  /** Removes the drafts of a tail that a crash interrupted. */
  async removeDrafts(): Promise<void> {
    await removeDrafts(join(this.#folder, 'tail'));
  }

  get #nameInJournal(): string {
    return `${basename(dirname(this.#folder))}/${this.sealer.keyId}`;
  }

  #contextAfter(tailRecord: Buffer): string {
    return `${this.pane} amendment ${tailRecord.subarray(-TAG_BYTES).toString('hex')}`;
  }

  /** A missing folder that had files is being deleted by someone, so it is not made again. */
  #makeFolder(): void {
    if (!this.#inventory.isEmpty || existsSync(this.#folder)) return;
    makePrivateFolder(this.#folder);
    this.#isFolderNew = true;
  }

  #read(name: string): Buffer | undefined {
    try {
      return readFileSync(join(this.#folder, name));
    } catch (error) {
      // Taking the file for empty would lose its lines at the next save.
      if (isTooManyFiles(error)) throw error;
      // Lines that cannot be read for any other cause show as a gap.
      return undefined;
    }
  }
}
