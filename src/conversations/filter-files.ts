/**
 * Every conversation's text filter, on disk. A search reads them through and keeps none, so they cost an idle server
 * nothing. They are spread over many sealed files, so that a new turn rewrites little, and so that opening one does not
 * hold up the event loop. They are only a cache: a conversation that has none is scanned.
 *
 *   length of the list (4 bytes) | JSON list of [key, stamp, markup, length of bits] | the bits of each
 */
import {mkdir, readFile, rm} from 'node:fs/promises';
import {join} from 'node:path';
import {codeOf} from '../model/failure.js';
import {writeDurably} from '../storage/durable-file.js';
import type {Sealer} from '../storage/sealed.js';
import {markupTest} from './search.js';
import {filterTest, type TextFilter} from './text-filter.js';

type Stamped = TextFilter & {stamp: string};

/** What a conversation's filter says of a phrase, for as long as the conversation has this stamp. */
export interface Verdict {
  stamp: string;
  mayHold: boolean;
  /** A match cannot be in what the file has as JSON's keys and labels. */
  outsideMarkup: boolean;
}

const FILES = 64;
const READ_AHEAD = 8;
/** More than this is written out before the first indexing goes on. */
const MAX_UNSAVED_BYTES = 32 * 1024 * 1024;

function fileOf(key: string): number {
  let hash = 0;
  for (let at = 0; at < key.length; at++) hash = (hash * 31 + key.charCodeAt(at)) % 65_521;
  return hash % FILES;
}

function encode(filters: [string, Stamped][]): Buffer {
  const list = Buffer.from(
    JSON.stringify(filters.map(([key, {stamp, markup, bits}]) => [key, stamp, markup, bits.length])),
  );
  const length = Buffer.alloc(4);
  length.writeUInt32BE(list.length);
  return Buffer.concat([length, list, ...filters.map(([, {bits}]) => bits)]);
}

function decode(bytes: Buffer): [string, Stamped][] {
  let at = 4 + bytes.readUInt32BE();
  const list = JSON.parse(bytes.toString('utf8', 4, at)) as [string, string, string | null, number][];
  return list.map(([key, stamp, markup, length]) => [
    key,
    {stamp, markup, bits: bytes.subarray(at, (at += length))},
  ]);
}

export class FilterFiles {
  /** The last save did not reach the disk. */
  hasFailed = false;
  /** Undefined is a filter that is to be deleted. */
  #unsaved = new Map<string, Stamped | undefined>();
  #unsavedBytes = 0;
  #saving: Promise<void> = Promise.resolve();

  /** `context` is part of each file's seal. */
  constructor(
    private readonly folder: string,
    private readonly context: string,
  ) {}

  get isFull(): boolean {
    return this.#unsavedBytes > MAX_UNSAVED_BYTES;
  }

  set(key: string, filter: Stamped | undefined): void {
    this.#unsaved.set(key, filter);
    this.#unsavedBytes += filter?.bits.length ?? 0;
  }

  /** With `isWanted`, every file is gone through, and loses the filters that are not wanted. */
  save(sealer: Sealer, isWanted?: (key: string) => boolean): Promise<void> {
    const changes = new Map<number, [string, Stamped | undefined][]>(
      Array.from({length: isWanted ? FILES : 0}, (_, file) => [file, []]),
    );
    for (const change of this.#unsaved) {
      const file = fileOf(change[0]);
      if (!changes.get(file)?.push(change)) changes.set(file, [change]);
    }
    [this.#unsaved, this.#unsavedBytes] = [new Map<string, Stamped>(), 0];
    if (changes.size === 0) return this.#saving;
    const write = async (): Promise<void> => {
      // The data folder itself is not made, since one that was deleted must stay so.
      await mkdir(this.folder, {mode: 0o700}).catch((error: unknown) => {
        if (codeOf(error) !== 'EEXIST') throw error;
      });
      for (const [file, changed] of changes) {
        const kept = [...new Map([...this.#open(file, await this.#read(file), sealer), ...changed])].filter(
          (entry): entry is [string, Stamped] => entry[1] !== undefined && (isWanted?.(entry[0]) ?? true),
        );
        await (kept.length === 0
          ? rm(this.#pathOf(file), {force: true})
          : writeDurably(this.#pathOf(file), sealer.seal(encode(kept), `${this.context} ${file}`)));
      }
    };
    return (this.#saving = this.#saving.then(write).then(
      () => void (this.hasFailed = false),
      () => void (this.hasFailed = true),
    ));
  }

  /** By key. It stops short if `signal` aborts. */
  async verdicts(phrase: string, sealer: Sealer, signal: AbortSignal): Promise<Map<string, Verdict>> {
    const [passes, isInMarkup] = [filterTest(phrase), markupTest(phrase)];
    const verdicts = new Map<string, Verdict>();
    await this.#saving;
    const judge = async (first: number): Promise<void> => {
      for (let file = first; file < FILES && !signal.aborted; file += READ_AHEAD)
        for (const [key, {stamp, bits, markup}] of this.#open(file, await this.#read(file), sealer)) {
          const mayHold = passes(bits);
          verdicts.set(key, {
            stamp,
            mayHold,
            outsideMarkup: mayHold && markup !== null && !isInMarkup(markup),
          });
        }
    };
    await Promise.all(Array.from({length: READ_AHEAD}, (_, first) => judge(first)));
    return verdicts;
  }

  #pathOf(file: number): string {
    return join(this.folder, String(file));
  }

  #read(file: number): Promise<Buffer | undefined> {
    return readFile(this.#pathOf(file)).catch(() => undefined);
  }

  #open(file: number, sealed: Buffer | undefined, sealer: Sealer): [string, Stamped][] {
    const bytes = sealed && sealer.openBytes(sealed, `${this.context} ${file}`);
    return bytes ? decode(bytes) : [];
  }
}
