/** The work that reads or writes transcripts. It blocks, so each job runs in a worker and yields its results. */
import {type Branching, loadTranscripts, type Source, type Transcripts} from '../agents/parsing/format.js';
import type {Agent} from '../agents/registry.js';
import type {AgentStore} from '../agents/store.js';
import {titleFrom} from '../base/turn-text.js';
import type {Turn} from '../base/turn.js';
import type {Tokens} from '../base/usage.js';
import {hasAnchor} from './anchor.js';
import {type Digested, digestOf} from './digest.js';
import {type KeyedTurn, type Reading, readFromBookmark} from './following.js';
import {type Listing, listingOf, sourcesIn} from './listing.js';
import {type Located, readTurns, unreadable, type Unreadable} from './located.js';
import {looseSources} from './loose-files.js';
import {filePatterns, filesMatch, phrasePattern, textsOf} from './search.js';
import type {Thumbnail} from './thumbnail.js';
import {type Period, readTimeline, type TurnTimeline} from './timeline.js';
import {type Conversation, tokensOf} from './tokens.js';

export type {Located};

/** Conversations lie in the agent's store, as its sub-threads there, or as loose files anywhere under its `home`. */
export interface SourceLocation {
  agentStore: AgentStore;
  holds: 'conversations' | 'subthreads' | 'files';
}

/** `scan` is how much of its files must be scanned to rule the phrase out. With `none`, no scan can, so it is parsed. */
export type Candidate = Located & {scan?: 'whole' | 'outside-markup' | 'none'};

async function sourcesAt({agentStore, holds}: SourceLocation, id?: string): Promise<Source[]> {
  if (holds === 'conversations') return sourcesIn(agentStore, id);
  return holds === 'files'
    ? looseSources(agentStore)
    : ((await (await loadTranscripts(agentStore.agent)).subthreads?.(agentStore)) ?? []);
}

const listingAt = ({agentStore, holds}: SourceLocation, id?: string): Promise<Listing> =>
  listingOf(agentStore, agentStore => sourcesAt({agentStore, holds}, id));

/** Resolves to undefined if the conversation's text is not in text files. */
const filesOf = async (
  {agentStore, source}: Located,
  transcripts: Transcripts,
): Promise<string[] | undefined> =>
  transcripts.filesOf ? transcripts.filesOf(source, agentStore) : [source.path];

async function anchorIn(located: Located, tokens: readonly string[]): Promise<string | undefined> {
  const files = await filesOf(located, await loadTranscripts(located.agentStore.agent));
  if (files && !filesMatch(files, [new RegExp(tokens.join('|'))])) return undefined;
  let found: string | undefined;
  // The latest counts, since an earlier one may be of a conversation that this one was branched from.
  for await (const {prompt} of readTurns(located))
    found = tokens.find(token => hasAnchor(prompt, token)) ?? found;
  return found;
}

function searchFor(query: string): (candidate: Candidate) => Promise<boolean> {
  const phrase = phrasePattern(query);
  const [anywhere, outsideMarkup] = [filePatterns(query), filePatterns(query, {outsideMarkup: true})];
  // Even a module that is loaded already takes longer to import than a small file takes to scan.
  const readers = new Map<Agent, Transcripts>();
  return async candidate => {
    const {agent} = candidate.agentStore;
    const transcripts = readers.get(agent) ?? (await loadTranscripts(agent));
    readers.set(agent, transcripts);
    const files = candidate.scan === 'none' ? undefined : await filesOf(candidate, transcripts);
    // In a file of plain text, what looks like a key is part of what was said.
    const skipsMarkup =
      candidate.scan === 'outside-markup' && files?.every(path => /\.jsonl?(\.zst)?$/.test(path));
    if (files && !filesMatch(files, skipsMarkup ? outsideMarkup : anywhere)) return false;
    for await (const turn of readTurns(candidate, {}, {whole: true}))
      if (textsOf(turn).some(text => phrase.test(text))) return true;
    return false;
  };
}

/** A conversation or a store that cannot be read gives the reason as its result, and the others go on. */
export const JOBS = {
  async *sources(agentStores: AgentStore[]): AsyncGenerator<Listing> {
    for (const store of agentStores) yield await listingOf(store, sourcesIn);
  },

  async *locations(locations: SourceLocation[]): AsyncGenerator<Listing> {
    for (const location of locations) yield await listingAt(location);
  },

  async *anchors({
    all,
    tokens,
  }: {
    all: Located[];
    tokens: string[];
  }): AsyncGenerator<string | Unreadable | undefined> {
    for (const located of all) yield await anchorIn(located, tokens).catch(unreadable);
  },

  /** Yields each conversation's turns one by one, then the rest of its reading, or undefined if it is missing. */
  async *follow(
    wanted: (SourceLocation & {id: string} & Parameters<typeof readFromBookmark>[1])[],
  ): AsyncGenerator<KeyedTurn | Reading | Unreadable | undefined> {
    for (const each of wanted) {
      const listing = await listingAt(each, each.id);
      const source = listing.find(({id}) => id === each.id);
      const reading =
        source && (await readFromBookmark({agentStore: each.agentStore, source}, each).catch(unreadable));
      if (!reading) yield listing.unreadable === undefined ? undefined : {unreadable: listing.unreadable};
      else if ('unreadable' in reading) yield reading;
      else {
        yield* reading.turns;
        yield {
          ...reading,
          turns: [],
          title: reading.title === undefined ? undefined : titleFrom(reading.title),
        };
      }
    }
  },

  async *thumbnails(paths: string[]): AsyncGenerator<Thumbnail | undefined> {
    for (const path of paths)
      yield await import('./thumbnail.js').then(({thumbnailOf}) => thumbnailOf(path)).catch(() => undefined);
  },

  async *digests(all: Located[]): AsyncGenerator<Digested> {
    for (const located of all) yield await digestOf(located);
  },

  async *search({all, query}: {all: Candidate[]; query: string}): AsyncGenerator<boolean | Unreadable> {
    const holds = searchFor(query);
    for (const candidate of all) yield await holds(candidate).catch(unreadable);
  },

  /** Yields the turns before number `before`, and with `last` only that many of the latest. */
  async *turns({
    located,
    last,
    before = Infinity,
  }: {
    located: Located;
    last?: number;
    before?: number;
  }): AsyncGenerator<Turn> {
    const kept: Turn[] = [];
    for await (const turn of readTurns(located)) {
      if (turn.number >= before) break;
      if (last === undefined) yield turn;
      else if (kept.push(turn) > last) kept.shift();
    }
    yield* kept;
  },

  /** Yields nothing if the conversation is not stored. */
  async *timeline({
    agentStore,
    id,
    ...period
  }: {agentStore: AgentStore; id: string} & Period): AsyncGenerator<TurnTimeline> {
    const source = (await sourcesIn(agentStore, id)).find(source => source.id === id);
    if (source) yield await readTimeline(source, agentStore, period);
  },

  async *tokens(all: (Conversation | undefined)[]): AsyncGenerator<Tokens | Unreadable | undefined> {
    const counted = new Set<string>();
    for (const conversation of all)
      yield conversation && (await tokensOf(conversation, counted).catch(unreadable));
  },

  async *branch({agentStore, source, ...branching}: Located & Branching): AsyncGenerator<string> {
    yield await (await loadTranscripts(agentStore.agent)).branch(source, agentStore, branching);
  },
};
