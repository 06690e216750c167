/**
 * What was learned from reading each conversation, so that it is read again only when it changes. It holds
 * titles, so on disk it is one sealed record. It is only a cache: one that cannot be opened is rebuilt.
 */
import {readFile} from 'node:fs/promises';
import {join} from 'node:path';
import {writeDurably} from '../storage/durable-file.js';
import type {Sealer} from '../storage/sealed.js';
import {inWorker} from './in-worker.js';
import type {Digest, Located} from './jobs.js';

type Entries = Map<string, Digest & {stamp: string}>;

/** The version is part of the seal, so another version's index does not open. */
const CONTEXT = 'conversation index 1';

const keyOf = ({place, source}: Located): string => `${place.agent.id} ${source.id} ${source.path}`;

export class DigestIndex {
  readonly #path: string;
  #entries: Promise<Entries> | undefined;

  constructor(dataDir: string, name: string) {
    this.#path = join(dataDir, `${name}.index`);
  }

  /** In the order given; undefined for one that cannot be read. With `complete`, any that is not given is forgotten. */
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
    const entries = await (this.#entries ??= this.#read(sealer));
    const stale = all.filter(located => entries.get(keyOf(located))?.stamp !== located.source.stamp);
    const current = new Set(all.map(keyOf));
    const gone = complete ? [...entries.keys()].filter(key => !current.has(key)) : [];
    for (const key of [...gone, ...stale.map(keyOf)]) entries.delete(key);
    // Another call may change the entries while this one waits.
    const known = new Map(all.map(located => [located, entries.get(keyOf(located))]));
    let done = 0;
    try {
      for await (const digest of stale.length > 0 ? inWorker('digests', stale, signal) : []) {
        const located = stale[done++];
        if (located && digest) {
          const entry = {...digest, stamp: located.source.stamp};
          entries.set(keyOf(located), entry);
          known.set(located, entry);
        }
        progress?.(done, stale.length);
      }
    } finally {
      // What an interrupted first run has read is kept too.
      if (sealer && done + gone.length > 0)
        await writeDurably(this.#path, sealer.seal(JSON.stringify([...entries]), CONTEXT)).catch(
          () => undefined,
        );
    }
    return all.map(located => known.get(located));
  }

  async #read(sealer: Sealer | undefined): Promise<Entries> {
    const sealed = await readFile(this.#path).catch(() => undefined);
    return new Map(JSON.parse((sealed && sealer?.open(sealed, CONTEXT)) ?? '[]') as Entries);
  }
}
