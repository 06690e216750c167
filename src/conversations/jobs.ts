/** The work that reads or writes transcripts. It blocks, so each job runs in a worker and yields its results. */
import type {Place} from '../agents/store.js';
import {type Branching, fileSources, loadTranscripts, type Source} from '../agents/transcripts/format.js';
import {type About, turnsOf} from '../agents/transcripts/turns.js';
import type {Turn} from '../model/turn.js';
import {rethrowMissingPart} from '../storage/installation.js';
import {hasAnchor, withoutCarried} from './anchor.js';
import {type Chronicle, type Period, readChronicle} from './chronicle.js';
import {type KeyedTurn, type Reading, readOn} from './following.js';
import {looseSources} from './loose-files.js';
import {fileHolds, patternsOf, turnHolds} from './search.js';
import type {Thumbnail} from './thumbnail.js';
import {titleFrom} from './turn-text.js';

/** A conversation, and the launch of its agent that finds it. */
export interface Located {
  place: Place;
  source: Source;
}

/** Where conversations lie: in the agent's store, as its sub-threads there, or as files anywhere under the place's home. */
export interface Shelf {
  place: Place;
  holds: 'conversations' | 'subthreads' | 'files';
}

/** What is learned by reading a conversation through. With no turns, the file is not one. */
export interface Digest {
  cwd: string;
  title: string;
  turns: number;
}

async function* read(
  {place, source}: Located,
  about: About = {},
  options?: {whole: boolean},
): AsyncGenerator<Turn> {
  yield* turnsOf((await loadTranscripts(place.agent)).steps(source, place), about, options);
}

async function sourcesIn(place: Place, id?: string): Promise<Source[]> {
  const transcripts = await loadTranscripts(place.agent);
  return transcripts.sources ? transcripts.sources(place, id) : fileSources(place, id);
}

async function sourcesOn({place, holds}: Shelf, id?: string): Promise<Source[]> {
  if (holds === 'conversations') return sourcesIn(place, id);
  return holds === 'files'
    ? looseSources(place)
    : ((await (await loadTranscripts(place.agent)).subthreads?.(place)) ?? []);
}

async function anchorIn(located: Located, tokens: readonly string[]): Promise<string | undefined> {
  if (!(await mayHold(located, new RegExp(tokens.join('|'))))) return undefined;
  let found: string | undefined;
  // The latest counts, since an earlier one may be of a conversation that this one was branched from.
  for await (const {prompt} of read(located)) found = tokens.find(token => hasAnchor(prompt, token)) ?? found;
  return found;
}

async function digestOf(located: Located): Promise<Digest> {
  const about: About = {};
  let [turns, first] = [0, ''];
  for await (const {number, prompt} of read(located, about))
    [turns, first] = [number, first || titleFrom(withoutCarried(prompt) || 'Carried from Atlas')];
  return {
    cwd: typeof about.cwd === 'string' ? about.cwd : '',
    title: titleFrom(typeof about.title === 'string' ? about.title : first),
    turns,
  };
}

/** Most files do not hold the words at all, and a scan of their bytes says so far sooner than a parse. */
async function mayHold({place, source}: Located, inFile: RegExp): Promise<boolean> {
  const transcripts = await loadTranscripts(place.agent);
  const files = transcripts.filesOf ? await transcripts.filesOf(source, place) : [source.path];
  return files?.some(path => fileHolds(path, inFile)) ?? true;
}

async function holds(located: Located, query: string): Promise<boolean> {
  const {inFile, inText} = patternsOf(query);
  if (!(await mayHold(located, inFile))) return false;
  for await (const turn of read(located, {}, {whole: true})) if (turnHolds(turn, inText)) return true;
  return false;
}

function noSources(error: unknown): Source[] {
  rethrowMissingPart(error);
  return [];
}

/** One conversation that cannot be read must not hide the others. */
export const JOBS = {
  async *sources(places: Place[]): AsyncGenerator<Source[]> {
    for (const place of places) yield await sourcesIn(place).catch(noSources);
  },

  async *shelves(shelves: Shelf[]): AsyncGenerator<Source[]> {
    for (const shelf of shelves) yield await sourcesOn(shelf).catch(noSources);
  },

  async *anchors({all, tokens}: {all: Located[]; tokens: string[]}): AsyncGenerator<string | undefined> {
    for (const located of all) yield await anchorIn(located, tokens).catch(() => undefined);
  },

  /** For each: its turns one by one, since they may be many, and then the rest of its reading, or undefined if it is missing. */
  async *follow(
    wanted: (Shelf & {id: string} & Parameters<typeof readOn>[1])[],
  ): AsyncGenerator<KeyedTurn | Reading | undefined> {
    for (const each of wanted) {
      const source = (await sourcesOn(each, each.id).catch(noSources)).find(({id}) => id === each.id);
      const reading = source && (await readOn({place: each.place, source}, each).catch(() => undefined));
      yield* reading?.turns ?? [];
      yield (
        reading && {
          ...reading,
          turns: [],
          title: reading.title === undefined ? undefined : titleFrom(reading.title),
        }
      );
    }
  },

  async *thumbnails(paths: string[]): AsyncGenerator<Thumbnail | undefined> {
    for (const path of paths)
      yield await import('./thumbnail.js').then(({thumbnailOf}) => thumbnailOf(path)).catch(() => undefined);
  },

  async *digests(all: Located[]): AsyncGenerator<Digest | undefined> {
    for (const located of all) yield await digestOf(located).catch(() => undefined);
  },

  async *search({all, query}: {all: Located[]; query: string}): AsyncGenerator<boolean> {
    for (const located of all) yield await holds(located, query).catch(() => false);
  },

  /** With `last`, only that many, of those before the turn `before`. */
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
    for await (const turn of read(located)) {
      if (turn.number >= before) break;
      if (last === undefined) yield turn;
      else if (kept.push(turn) > last) kept.shift();
    }
    yield* kept;
  },

  /** Yields nothing if the conversation is not stored. */
  async *chronicle({place, id, ...period}: {place: Place; id: string} & Period): AsyncGenerator<Chronicle> {
    const source = (await sourcesIn(place, id)).find(source => source.id === id);
    if (source) yield await readChronicle(source, place, period);
  },

  async *branch({place, source, ...branching}: Located & Branching): AsyncGenerator<string> {
    yield await (await loadTranscripts(place.agent)).branch(source, place, branching);
  },
};
