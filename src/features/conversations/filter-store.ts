/**
 * Every conversation's text filter, on disk, by an id that its digest holds. A search keeps none of them, so they cost
 * an idle server nothing. They are spread over several files, so that a new turn rewrites little. They are only a
 * cache: a conversation that has none is scanned.
 */
import {randomInt} from 'node:crypto';
import {mkdir, rm} from 'node:fs/promises';
import {join} from 'node:path';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {codeOf} from '../../base/failure.js';
import {Serial} from '../../base/serial.js';
import type {Sealer} from '../../storage/sealed.js';
import {markupTest} from '../../transcripts/search.js';
import {probesOf, type TextFilter} from '../../transcripts/text-filter.js';
import {FilterFile} from './filter-file.js';

/** Where a conversation's filter says that a phrase may be. `outside-markup` is anywhere but in JSON's keys and labels. */
export type Verdict = 'nowhere' | 'outside-markup' | 'anywhere';

const FILES = 16;
/** More than this is written out before indexing goes on, since the server would not give back the memory of more. */
const MAX_UNSAVED_BYTES = 1024 * 1024;

export class FilterStore {
  /** The last save did not reach the disk. */
  hasFailed = false;
  #unsaved = new Map<number, TextFilter>();
  #unsavedBytes = 0;
  #changedFiles = new Set<number>();
  /** New conversations' filters all go to one file until the next save, which then rewrites only that. */
  #filling = randomInt(FILES);
  readonly #writes = new Serial();

  /** `context` is authenticated with each sealed record, so that a file copied elsewhere does not open. */
  constructor(
    private readonly folder: string,
    private readonly context: string,
  ) {}

  get isFull(): boolean {
    return this.#unsavedBytes > MAX_UNSAVED_BYTES;
  }

  /** Returns a new id, so that no digest is ever paired with an older filter. The filter goes in the file of `replaces`. */
  add(filter: TextFilter, replaces = this.#filling): number {
    const id = randomInt(2 ** 44) * FILES + (replaces % FILES);
    this.#unsaved.set(id, filter);
    this.#unsavedBytes += filter.bits.length;
    this.#changedFiles.add(id % FILES);
    return id;
  }

  /** Has the next save go through the file of a filter that is no longer wanted, or with no id through every file. */
  tidy(id?: number): void {
    for (let file = 0; file < FILES; file++)
      if (id === undefined || id % FILES === file) this.#changedFiles.add(file);
  }

  /** A file that is written keeps only the filters that are `wanted`. */
  save(sealer: Sealer, wanted: ReadonlySet<number | undefined>): Promise<unknown> {
    const [added, changed] = [[...this.#unsaved], this.#changedFiles];
    if (changed.size === 0) return this.#writes.settled;
    [this.#unsaved, this.#unsavedBytes, this.#changedFiles] = [
      new Map<number, TextFilter>(),
      0,
      new Set<number>(),
    ];
    this.#filling = (this.#filling + 1) % FILES;
    const write = async (): Promise<void> => {
      // The data folder itself is not made, since one that was deleted must stay so.
      await mkdir(this.folder, {mode: 0o700}).catch((error: unknown) => {
        if (codeOf(error) !== 'EEXIST') throw error;
      });
      for (const number of changed) {
        const file = this.#file(number, sealer);
        const kept = [...file.filters(), ...added].filter(([id]) => id % FILES === number && wanted.has(id));
        await (kept.length === 0 ? rm(file.path, {force: true}) : file.write(new Map(kept)));
      }
    };
    return this.#writes.run(() =>
      write().then(
        () => void (this.hasFailed = false),
        () => void (this.hasFailed = true),
      ),
    );
  }

  /** Returns the verdict of each saved filter, by its id. */
  async verdicts(phrase: string, sealer: Sealer): Promise<Map<number, Verdict>> {
    const [probes, isInMarkup] = [probesOf(phrase), markupTest(phrase)];
    const verdicts = new Map<number, Verdict>();
    await this.#writes.settled;
    const note = (id: number, passes: boolean, markup: string | null): void => {
      if (!passes) verdicts.set(id, 'nowhere');
      else verdicts.set(id, markup === null || isInMarkup(markup) ? 'anywhere' : 'outside-markup');
    };
    for (let number = 0; number < FILES; number++) {
      this.#file(number, sealer).probe(probes, note);
      await nextTurn();
    }
    return verdicts;
  }

  #file(number: number, sealer: Sealer): FilterFile {
    return new FilterFile(join(this.folder, String(number)), `${this.context} filters ${number}`, sealer);
  }
}
