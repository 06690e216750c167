/**
 * What was learned from reading each conversation, so that it is read again only when it changes. It holds
 * titles, so on disk it is one sealed record, with the text filters in a folder beside it. It is only a cache:
 * one that cannot be opened is rebuilt.
 */
import {readFile} from 'node:fs/promises';
import {join} from 'node:path';
import type {Source} from '../../agents/parsing/format.js';
import {Serial} from '../../base/serial.js';
import {writeDurably} from '../../storage/durable-file.js';
import type {Sealer} from '../../storage/sealed.js';
import {acrossWorkers} from '../../transcripts/across-workers.js';
import type {Digest, Digested} from '../../transcripts/digest.js';
import {type Located, sourceKey} from '../../transcripts/located.js';
import {FilterStore, type Verdict} from './filter-store.js';

export interface Entry extends Digest {
  agent: string;
  /** An empty stamp has the conversation read again, though it has not changed. */
  stamp: string;
  /** The filter store holds the conversation's text filter under this id. */
  filter?: number;
  /** The conversation may have grown with no change of its stamp, so its filter rules nothing out. */
  isUnsettled?: true;
}

/** A database's stamp may stand still while a message grows, so its conversation is read once more after this long. */
const LONGEST_MESSAGE_MS = 60 * 60 * 1000;

const mayGrowUnseen = ({bytes, updatedAt}: Source): boolean =>
  bytes === undefined && updatedAt > Date.now() - LONGEST_MESSAGE_MS;

const isCurrent = (entry: Entry | undefined, source: Source): boolean =>
  entry?.stamp === source.stamp && (!entry.isUnsettled || mayGrowUnseen(source));

/** The version is part of the seal, so another version's index does not open. Raise it when a reader's results change. */
const CONTEXT = 'conversation index 2';

/** A reader's error may be temporary, as a lock is, so the conversation keeps its earlier folder and title. */
function entryOf(
  {digest, filter}: Digested,
  {agentStore, source}: Located,
  earlier: Entry | undefined,
): Entry {
  const own: Entry = {...digest, agent: agentStore.agent.id, stamp: source.stamp};
  if (mayGrowUnseen(source)) own.isUnsettled = true;
  if (digest.unreadable === undefined) return own;
  const [cwd, title] = [digest.cwd || (earlier?.cwd ?? ''), digest.title || (earlier?.title ?? '')];
  return {...own, cwd, title, stamp: filter ? own.stamp : ''};
}

export class DigestIndex {
  readonly #path: string;
  readonly #filters: FilterStore;
  #loading: Promise<void> | undefined;
  #entries = new Map<string, Entry>();
  #isChanged = false;
  readonly #writes = new Serial();

  constructor(dataDir: string, name: string) {
    this.#path = join(dataDir, `${name}.index`);
    this.#filters = new FilterStore(join(dataDir, `${name}.filters`), CONTEXT);
  }

  /** Lists the working folder of each indexed conversation. */
  get folders(): string[] {
    return Array.from(this.#entries.values(), ({cwd}) => cwd);
  }

  load(sealer: Sealer | undefined): Promise<void> {
    return (this.#loading ??= readFile(this.#path)
      .catch(() => undefined)
      .then(sealed => {
        const text = sealed && sealer?.open(sealed, CONTEXT);
        this.#entries = new Map(JSON.parse(text ?? '[]') as [string, Entry][]);
        // Without the index, nothing says whose filters they are.
        if (text === undefined) this.#filters.tidy();
      }));
  }

  /**
   * Returns the entries in the order given, and forgets the others of each agent that `isComplete`. Call `save`
   * afterwards, even if it throws.
   */
  async digests(
    all: readonly Located[],
    {
      sealer,
      isComplete,
      signal,
      progress,
    }: {
      sealer: Sealer | undefined;
      isComplete?: (agent: string) => boolean;
      signal: AbortSignal;
      progress?: (done: number, of: number) => void;
    },
  ): Promise<(Entry | undefined)[]> {
    await this.load(sealer);
    const keys = all.map(({source}) => sourceKey(source));
    // Another call may change the entries while this one waits.
    const known = keys.map(key => this.#entries.get(key));
    const stale: (Located & {at: number})[] = [];
    all.forEach(
      ({agentStore, source}, at) => isCurrent(known[at], source) || stale.push({agentStore, source, at}),
    );
    if (isComplete && this.#entries.size > known.filter(Boolean).length)
      this.#forgetAllBut(new Set(keys), isComplete);
    let done = 0;
    for await (const [located, digested] of acrossWorkers('digests', stale, {
      inputOf: some => some,
      signal,
    })) {
      const earlier = known[located.at];
      const entry = entryOf(digested, located, earlier);
      if (sealer && digested.filter) entry.filter = this.#filters.add(digested.filter, earlier?.filter);
      else if (earlier?.filter !== undefined) this.#filters.tidy(earlier.filter);
      this.#isChanged ||= JSON.stringify(entry) !== JSON.stringify(earlier);
      this.#entries.set(sourceKey(located.source), (known[located.at] = entry));
      if (sealer && this.#filters.isFull) await this.#saveFilters(sealer);
      progress?.(++done, stale.length);
    }
    return known;
  }

  /** Returns what each filter says of a phrase, by the filter's id. */
  async verdicts(phrase: string, sealer: Sealer | undefined): Promise<Map<number, Verdict>> {
    if (!sealer) return new Map();
    await this.load(sealer);
    const saved = this.#isChanged ? [] : [...this.#entries.values()];
    const verdicts = await this.#filters.verdicts(phrase, sealer);
    // A filter that was lost is made again by the next listing, unless it could not be saved then either.
    for (const entry of this.#filters.hasFailed ? [] : saved)
      if (entry.stamp !== '' && !verdicts.has(entry.filter ?? -1))
        [entry.stamp, this.#isChanged] = ['', true];
    return verdicts;
  }

  /** A write that fails costs only the time of reading the conversations again. */
  async save(sealer: Sealer | undefined): Promise<void> {
    if (sealer && this.#isChanged) {
      this.#isChanged = false;
      const filters = this.#saveFilters(sealer);
      this.#writes
        .run(async () => {
          await filters;
          await writeDurably(this.#path, sealer.seal(JSON.stringify([...this.#entries]), CONTEXT));
        })
        .catch(() => undefined);
    }
    await this.#writes.settled;
  }

  #saveFilters(sealer: Sealer): Promise<unknown> {
    return this.#filters.save(sealer, new Set(Array.from(this.#entries.values(), ({filter}) => filter)));
  }

  #forgetAllBut(kept: ReadonlySet<string>, isComplete: (agent: string) => boolean): void {
    for (const [key, {agent, filter}] of this.#entries) {
      if (kept.has(key) || !isComplete(agent)) continue;
      this.#entries.delete(key);
      if (filter !== undefined) this.#filters.tidy(filter);
      this.#isChanged = true;
    }
  }
}
