/**
 * Some conversations' text filters, in one file. Each filter's bytes are dealt out over the pages in turn, so a byte
 * of one place is on the same page in all of them, and a search decrypts only the few pages that its phrase needs.
 *
 *   bytes of the list (4) | bytes of a page (4) | sealed JSON list of [id, bytes of the filter, markup] | sealed pages
 */
import {closeSync, openSync, readSync} from 'node:fs';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {writeDurably} from '../../storage/durable-file.js';
import type {Sealer} from '../../storage/sealed.js';
import type {Probe, TextFilter} from '../../transcripts/text-filter.js';

type List = [id: number, length: number, markup: string | null][];

/** The number of pages must be a power of two, and no more than the bytes of the smallest filter. */
const PAGES = 128;
/** Each page halves the conversations that are left, so reading more would rule out nothing. */
const MOST_PAGES_READ = 8;
const HEADER_BYTES = 8;
/** The header is not sealed, so a damaged one could ask for any amount of memory. */
const MAX_RECORD_BYTES = 32 * 1024 * 1024;

export class FilterFile {
  /** `context` is authenticated with each sealed record, so that a file copied elsewhere does not open. */
  constructor(
    readonly path: string,
    private readonly context: string,
    private readonly sealer: Sealer,
  ) {}

  /** Returns the filters by id, or none if the file is missing or damaged. */
  filters(): Map<number, TextFilter> {
    const {list, pages} = this.#read(Array.from({length: PAGES}, (_, page) => page));
    const all = new Uint8Array(list.reduce((sum, [, length]) => sum + length, 0));
    for (const [page, bytes] of pages)
      for (let at = 0; at < bytes.length; at++) all[at * PAGES + page] = bytes[at] ?? 0;
    let end = 0;
    return new Map(
      list.map(([id, length, markup]) => [id, {markup, bits: all.subarray(end, (end += length))}]),
    );
  }

  /** Tells `each` of every filter, and whether it has the bits that are probed for. */
  probe(probes: readonly Probe[], each: (id: number, passes: boolean, markup: string | null) => void): void {
    const {list, pages} = this.#read(
      [...new Set(probes.map(({at}) => at % PAGES))].slice(0, MOST_PAGES_READ),
    );
    const tests = probes.flatMap(({at, bits}) => {
      const page = pages.get(at % PAGES);
      return page ? {page, at, bits} : [];
    });
    let start = 0;
    for (const [id, length, markup] of list) {
      const passes =
        length === 0 ||
        tests.every(
          ({page, at, bits}) => ((page[start + Math.floor((at % length) / PAGES)] ?? 0) & bits) === bits,
        );
      each(id, passes, markup);
      start += length / PAGES;
    }
  }

  async write(filters: ReadonlyMap<number, TextFilter>): Promise<void> {
    const list: List = [...filters].map(([id, {bits, markup}]) => [id, bits.length, markup]);
    const all = Buffer.concat([...filters.values()].map(({bits}) => bits));
    const bytes = Buffer.alloc(all.length / PAGES);
    const records = [this.sealer.seal(JSON.stringify(list), this.context)];
    for (let page = 0; page < PAGES; page++) {
      for (let at = 0; at < bytes.length; at++) bytes[at] = all[at * PAGES + page] ?? 0;
      records.push(this.sealer.seal(bytes, `${this.context} page ${page}`));
      await nextTurn();
    }
    const header = Buffer.alloc(HEADER_BYTES);
    header.writeUInt32BE(records[0]?.length ?? 0);
    header.writeUInt32BE(records[1]?.length ?? 0, 4);
    await writeDurably(this.path, Buffer.concat([header, ...records]));
  }

  /** The read blocks, since a page is a few kilobytes, and awaiting each in turn would take most of a search's time. */
  #read(wanted: readonly number[]): {list: List; pages: Map<number, Buffer>} {
    let file: number | undefined;
    try {
      return this.#records((file = openSync(this.path, 'r')), wanted);
    } catch {
      // The file is only a cache, and what it lacks is made again.
      return {list: [], pages: new Map()};
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }

  #records(file: number, wanted: readonly number[]): {list: List; pages: Map<number, Buffer>} {
    const bytesAt = (position: number, length: number): Buffer => {
      const buffer = Buffer.allocUnsafe(length);
      return buffer.subarray(0, readSync(file, buffer, 0, length, position));
    };
    const opened = (position: number, length: number, context: string): Buffer => {
      const bytes = length < MAX_RECORD_BYTES && this.sealer.openBytes(bytesAt(position, length), context);
      if (!bytes) throw new Error('damaged');
      return bytes;
    };
    const header = bytesAt(0, HEADER_BYTES);
    const [listBytes, pageBytes] = [header.readUInt32BE(), header.readUInt32BE(4)];
    const pageAt = (page: number): [number, Buffer] => [
      page,
      opened(HEADER_BYTES + listBytes + page * pageBytes, pageBytes, `${this.context} page ${page}`),
    ];
    const list = JSON.parse(opened(HEADER_BYTES, listBytes, this.context).toString()) as List;
    return {list, pages: new Map(wanted.map(pageAt))};
  }
}
