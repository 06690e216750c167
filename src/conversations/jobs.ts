/** The work that reads or writes transcripts. It blocks, so each job runs in a worker and yields its results. */
import type {Place} from '../agents/store.js';
import {type Branching, fileSources, loadTranscripts, type Source} from '../agents/transcripts/format.js';
import {type About, turnsOf} from '../agents/transcripts/turns.js';
import {printable} from '../model/printable.js';
import type {ToolSpan, Turn, TurnMark} from '../model/turn.js';
import {fileHolds, patternsOf, turnHolds} from './search.js';

/** A conversation, and the launch of its agent that finds it. */
export interface Located {
  place: Place;
  source: Source;
}

/** What is learned by reading a conversation through. With no turns, the file is not one. */
export interface Digest {
  cwd: string;
  title: string;
  turns: number;
}

/** What checkpoints need to know of a conversation. */
export interface Chronicle {
  title: string;
  turns: TurnMark[];
  spans: ToolSpan[];
}

const MAX_TITLE_LENGTH = 100;

export const titleFrom = (text: string): string =>
  Array.from(printable(text.slice(0, 1000)).trim())
    .slice(0, MAX_TITLE_LENGTH)
    .join('');

async function* read(
  {place, source}: Located,
  about: About = {},
  options?: {whole: boolean},
): AsyncGenerator<Turn> {
  yield* turnsOf((await loadTranscripts(place.agent)).steps(source, place), about, options);
}

async function sourcesIn(place: Place): Promise<Source[]> {
  const transcripts = await loadTranscripts(place.agent);
  return transcripts.sources ? transcripts.sources(place) : fileSources(place);
}

async function digestOf(located: Located): Promise<Digest> {
  const about: About = {};
  let [turns, first] = [0, ''];
  for await (const {number, prompt} of read(located, about))
    [turns, first] = [number, first || titleFrom(prompt)];
  return {
    cwd: typeof about.cwd === 'string' ? about.cwd : '',
    title: titleFrom(typeof about.title === 'string' ? about.title : first),
    turns,
  };
}

async function holds(located: Located, query: string): Promise<boolean> {
  const {place, source} = located;
  const {inFile, inText} = patternsOf(query);
  const transcripts = await loadTranscripts(place.agent);
  const files = transcripts.filesOf ? await transcripts.filesOf(source, place) : [source.path];
  // Most files do not hold the words at all, and a scan of their bytes says so far sooner than a parse.
  if (files && !files.some(path => fileHolds(path, inFile))) return false;
  for await (const turn of read(located, {}, {whole: true})) if (turnHolds(turn, inText)) return true;
  return false;
}

/** One conversation that cannot be read must not hide the others. */
export const JOBS = {
  async *sources(places: Place[]): AsyncGenerator<Source[]> {
    for (const place of places) yield await sourcesIn(place).catch(() => []);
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

  /** Yields nothing if the conversation is not stored. Its spans are those that had not ended by `since`. */
  async *chronicle({place, id, since}: {place: Place; id: string; since: number}): AsyncGenerator<Chronicle> {
    const source = (await sourcesIn(place)).find(source => source.id === id);
    if (!source) return;
    const about: About = {};
    const [turns, spans]: [TurnMark[], ToolSpan[]] = [[], []];
    let endless: ToolSpan[] = [];
    for await (const turn of read({place, source}, about)) {
      turns.push({
        number: turn.number,
        id: turn.id,
        time: turn.time,
        at: turn.at,
        prompt: titleFrom(turn.prompt),
      });
      spans.push(...turn.spans.filter(({to}) => to >= since && to < Infinity));
      // A call with no known end was over by the next prompt.
      const unended = turn.spans.filter(({to}) => to === Infinity);
      endless = Date.parse(turn.time ?? '') > since ? [...endless, ...unended] : unended;
    }
    const title = [source.title, about.title].find(title => typeof title === 'string');
    yield {title: titleFrom(title ?? turns[0]?.prompt ?? ''), turns, spans: [...spans, ...endless]};
  },

  async *branch({place, source, ...branching}: Located & Branching): AsyncGenerator<string> {
    yield await (await loadTranscripts(place.agent)).branch(source, place, branching);
  },

  async *policy({place, source}: Located): AsyncGenerator<string[]> {
    yield (await (await loadTranscripts(place.agent)).policy?.(source, place)) ?? [];
  },
};
