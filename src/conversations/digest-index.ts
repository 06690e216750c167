/**
 * What was learned from reading each conversation, so that it is read again only when it changes. It holds
 * titles, so on disk it is one sealed record, with the text filters in a folder beside it. It is only a cache:
 * one that cannot be opened is rebuilt.
 */
import {readFile} from 'node:fs/promises';
import {join} from 'node:path';
import {writeDurably} from '../storage/durable-file.js';
import type {Sealer} from '../storage/sealed.js';
import {acrossWorkers} from './across-workers.js';
import type {Digest, Digested} from './digest.js';
import {FilterFiles, type Verdict} from './filter-files.js';
import type {Located} from './located.js';

/** The stamp is empty for one that is to be read again, though it has not changed. */
type Entry = Digest & {stamp: string};

/** The version is part of the seal, so another version's index does not open. It goes up when a reader reads otherwise. */
const CONTEXT = 'conversation index 2';

export const keyOf = ({place, source}: Located): string => `${place.agent.id} ${source.id} ${source.path}`;

/** What made a reader throw may pass, as a lock or a permission does. Meanwhile the conversation keeps its folder and its title. */
function entryOf({digest, filter}: Digested, stamp: string, earlier: Entry | undefined): Entry {
  if (digest.unreadable === undefined) return {...digest, stamp};
  const [cwd, title] = [digest.cwd || (earlier?.cwd ?? ''), digest.title || (earlier?.title ?? '')];
  return {...digest, cwd, title, stamp: filter ? stamp : ''};
}

export class DigestIndex {
  readonly #path: string;
  readonly #filters: FilterFiles;
  #loading: Promise<void> | undefined;
  #entries = new Map<string, Entry>();
  #isChanged = false;
  /** The index did not open, so there may be filters of conversations that it does not know to be gone. */
  #hasStrayFilters = false;
  #saving: Promise<unknown> = Promise.resolve();

  constructor(dataDir: string, name: string) {
    this.#path = join(dataDir, `${name}.index`);
    this.#filters = new FilterFiles(join(dataDir, `${name}.filters`), CONTEXT);
  }

  /** Those of the conversations that it knows. */
  get folders(): string[] {
    return Array.from(this.#entries.values(), ({cwd}) => cwd);
  }

  load(sealer: Sealer | undefined): Promise<void> {
    return (this.#loading ??= readFile(this.#path)
      .catch(() => undefined)
      .then(sealed => {
        const text = sealed && sealer?.open(sealed, CONTEXT);
        this.#entries = new Map(JSON.parse(text ?? '[]') as [string, Entry][]);
        this.#hasStrayFilters = text === undefined;
      }));
  }

  /** In the order given. With `complete`, any that is not given is forgotten. Call `save` afterwards, even if it throws. */
  async digests(
    all: readonly Located[],
    {
      sealer,
      complete,
      signal,
      progress,
    }: {
      sealer: Sealer | undefined;
      complete: boolean;
      signal: AbortSignal;
      progress?: (done: number, of: number) => void;
    },
  ): Promise<(Digest | undefined)[]> {
    await this.load(sealer);
    const keys = all.map(keyOf);
    // Another call may change the entries while this one waits.
    const known = keys.map(key => this.#entries.get(key));
    const stale = all.flatMap(({place, source}, at) =>
      known[at]?.stamp === source.stamp ? [] : {place, source, at},
    );
    if (complete && this.#entries.size > known.filter(Boolean).length) this.#forgetAllBut(new Set(keys));
    let done = 0;
    for await (const [located, digested] of acrossWorkers('digests', stale, {
      inputOf: some => some,
      signal,
    })) {
      const [key, {stamp}] = [keyOf(located), located.source];
      const entry = entryOf(digested, stamp, known[located.at]);
      this.#isChanged ||= JSON.stringify(entry) !== JSON.stringify(known[located.at]);
      this.#entries.set(key, (known[located.at] = entry));
      if (sealer && digested.filter) this.#filters.set(key, {...digested.filter, stamp});
      if (sealer && this.#filters.isFull) await this.#filters.save(sealer);
      progress?.(++done, stale.length);
    }
    return known;
  }

  /** What each conversation's filter says of a phrase, by its key. */
  async verdicts(
    phrase: string,
    sealer: Sealer | undefined,
    signal: AbortSignal,
  ): Promise<Map<string, Verdict>> {
    if (!sealer) return new Map();
    const loaded = this.load(sealer).then(() => (this.#isChanged ? [] : [...this.#entries]));
    const [saved, verdicts] = await Promise.all([loaded, this.#filters.verdicts(phrase, sealer, signal)]);
    // A filter that was lost is made again by the next listing.
    if (!signal.aborted && !this.#filters.hasFailed)
      for (const [key, entry] of saved)
        if (entry.stamp !== '' && !verdicts.has(key)) [entry.stamp, this.#isChanged] = ['', true];
    return verdicts;
  }

  /** A write that fails costs only the time of reading the conversations again. */
  async save(sealer: Sealer | undefined): Promise<void> {
    if (sealer && this.#isChanged) {
      const isWanted = this.#hasStrayFilters ? (key: string) => this.#entries.has(key) : undefined;
      [this.#isChanged, this.#hasStrayFilters] = [false, false];
      this.#saving = Promise.all([this.#saving, this.#filters.save(sealer, isWanted)])
        .then(() => writeDurably(this.#path, sealer.seal(JSON.stringify([...this.#entries]), CONTEXT)))
        .catch(() => undefined);
    }
    await this.#saving;
  }

  #forgetAllBut(kept: ReadonlySet<string>): void {
    for (const key of this.#entries.keys()) {
      if (kept.has(key)) continue;
      this.#entries.delete(key);
      this.#filters.set(key, undefined);
      this.#isChanged = true;
    }
  }
}
