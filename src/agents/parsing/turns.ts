/** Folds any agent's events into turns, one turn in memory at a time. */
import {resolve} from 'node:path';
import type {ToolSpan, ToolUse, Turn} from '../../base/turn.js';
import {commandIn, folderIn, kindOfTool, pathsIn} from '../tool-kinds.js';
import type {Step, Time, TurnEvent} from './format.js';

export interface About {
  cwd?: string;
  title?: string;
  /** Counts the rows, or parts of rows, that were not understood, by their type. */
  unknown?: Map<string, number>;
  /** Some of the rows that were not understood may hold what was said. */
  hasGaps?: boolean;
  /** The file begins with a summary of turns that it does not hold. */
  startsCompacted?: true;
}

const MAX_TOOL_TEXT = 2000;
/** A turn waits this many later ones for its subagent's report. */
const MAX_HELD_TURNS = 50;
/** A format whose types are not names, such as ids, must not fill the index with them. */
const MOST_UNKNOWN = {types: 20, length: 60};
const READS = /^(read|view)/i;

/** The cut text is copied, since a slice would keep the whole text alive. */
const shortened = (text: string): string =>
  text.length > MAX_TOOL_TEXT ? `${Buffer.from(text.slice(0, MAX_TOOL_TEXT)).toString()}… [truncated]` : text;

const joined = (before: string, text: string): string => [before, text.trim()].filter(Boolean).join('\n\n');

const msOf = (time: Time | undefined): number => new Date(time ?? 0).getTime() || 0;

/** A transcript may hold anything where a reader expects a name. */
function withTextFields(event: TurnEvent): TurnEvent {
  const odd = Object.entries(event).filter(
    ([key, value]) => /^(id|name|cwd|title)$/.test(key) && typeof value !== 'string',
  );
  const blank =
    event.kind === 'call' || event.kind === 'result' || event.kind === 'subthread' ? '' : undefined;
  return odd.length === 0 ? event : {...event, ...Object.fromEntries(odd.map(([key]) => [key, blank]))};
}

function newTurn(number: number, at: number, {text, id, time}: TurnEvent & {kind: 'prompt'}): Turn {
  const date = new Date(time ?? NaN);
  return {
    number,
    id: id ?? null,
    time: Number.isNaN(date.getTime()) ? null : date.toISOString(),
    prompt: text,
    answer: '',
    conclusion: '',
    tools: [],
    spans: [],
    files: [],
    written: [],
    subthreads: [],
    compacted: false,
    interrupted: false,
    at,
    endAt: at,
  };
}

class TurnBuilder {
  readonly held: Turn[] = [];
  #current: Turn | undefined;
  #count = 0;
  /** Each call with no result yet is kept with the files that it will have touched, if it succeeds. */
  readonly #open = new Map<string, {tool: ToolUse; turn: Turn; paths: string[]}>();
  readonly #spans = new Map<string, ToolSpan>();
  #lastEnded: ToolSpan | undefined;
  /** The commands that ran on after their calls. One that has ended stays, with no span, so that it is not begun again. */
  readonly #jobs = new Map<string, ToolSpan | undefined>();
  /** This is the agent's current folder, which after a move to a worktree is not where the conversation began. */
  #cwd: string | undefined;
  /** A command that becomes a turn if the model answers it. */
  #unanswered: {prompt: TurnEvent & {kind: 'prompt'}; at: number} | undefined;
  /** A failed request alone has interrupted this turn, so it counts as whole again if the model goes on. */
  #failed: Turn | undefined;
  #lastCall: {message: string | undefined; at: number} | undefined;

  constructor(
    private readonly about: About,
    private readonly whole: boolean,
  ) {}

  add(event: TurnEvent, at: number): void {
    if (event.kind === 'about') {
      Object.assign(this.about, {cwd: this.about.cwd ?? event.cwd, title: event.title ?? this.about.title});
      this.#cwd = event.cwd ?? this.#cwd;
    } else if (event.kind === 'unknown') this.#countUnknown(event);
    else if (event.kind === 'prompt' && event.ifAnswered) this.#unanswered = {prompt: event, at};
    // What is typed during the reply to an earlier turn's subagent comes after the turns in between.
    else if (event.kind === 'prompt' && !(event.joins && this.#isInLatestTurn)) this.#begin(event, at);
    else {
      if (event.kind === 'call' || (event.kind === 'answer' && event.text.trim() !== ''))
        this.#ensureTurn(event.time, at);
      if ((event.kind === 'interruption' || event.kind === 'failure') && this.#unanswered)
        this.#ensureTurn(undefined, at);
      if (event.kind === 'compaction' || (event.kind === 'report' && event.takesOver))
        this.#unanswered = undefined;
      if (this.#current) this.#addTo(this.#current, event, at);
      else if (event.kind === 'compaction') this.about.startsCompacted = true;
    }
  }

  get #isInLatestTurn(): boolean {
    return this.#current !== undefined && this.#current === this.held.at(-1) && !this.#unanswered;
  }

  #begin(prompt: TurnEvent & {kind: 'prompt'}, at: number): void {
    this.held.push((this.#current = newTurn(++this.#count, at, prompt)));
    this.#unanswered = undefined;
    this.#open.clear();
    this.#spans.clear();
  }

  /** Makes sure that the model's words have a turn. In a file that begins in the middle of one, that turn has no prompt. */
  #ensureTurn(time: Time | undefined, at: number): void {
    if (this.#unanswered) this.#begin(this.#unanswered.prompt, this.#unanswered.at);
    else if (!this.#current) this.#begin({kind: 'prompt', text: '', time}, at);
  }

  #countUnknown({type, isAside}: TurnEvent & {kind: 'unknown'}): void {
    const counts = (this.about.unknown ??= new Map<string, number>());
    const given = type.slice(0, MOST_UNKNOWN.length);
    const name = counts.has(given) || counts.size < MOST_UNKNOWN.types ? given : 'others';
    counts.set(name, (counts.get(name) ?? 0) + 1);
    this.about.hasGaps ||= !isAside;
  }

  #addTo(turn: Turn, event: TurnEvent, at: number): void {
    if (event.kind === 'answer' || event.kind === 'call') {
      turn.endAt = at;
      if (turn === this.#failed) [turn.interrupted, this.#failed] = [false, undefined];
    }
    switch (event.kind) {
      case 'prompt':
        turn.prompt = joined(turn.prompt, event.text);
        break;
      case 'answer':
        turn.answer = joined(turn.answer, event.text);
        turn.conclusion = joined(turn.conclusion, event.text);
        break;
      case 'call':
        this.#call(turn, event, at);
        break;
      case 'result':
        this.#result(event);
        break;
      case 'files':
        for (const path of event.paths) this.#touch(turn, path, event.written);
        break;
      case 'detached':
        this.#detach(turn, event.job);
        break;
      case 'job-ended':
        Object.assign(this.#jobs.get(event.job) ?? {}, {to: msOf(event.time)});
        this.#jobs.set(event.job, undefined);
        break;
      case 'subthread':
        if (!turn.subthreads.some(({id}) => id === event.id))
          turn.subthreads.push({id: event.id, report: null});
        break;
      case 'report':
        this.#report(event);
        break;
      case 'compaction':
        turn.compacted = true;
        break;
      case 'failure':
        if (!turn.interrupted) [turn.interrupted, this.#failed] = [true, turn];
        break;
      default:
        [turn.interrupted, this.#failed] = [true, undefined];
    }
  }

  #kept(text: string): string {
    return this.whole ? text : shortened(text);
  }

  #call(turn: Turn, call: TurnEvent & {kind: 'call'}, at: number): void {
    const {id, name, input, replaces = '', message, time} = call;
    const together =
      message !== undefined && message === this.#lastCall?.message ? this.#lastCall.at : undefined;
    const text = typeof input === 'string' ? input : JSON.stringify(input ?? null);
    const wrapper = this.#open.get(replaces)?.tool;
    const tool = {
      id,
      name,
      input: this.#kept(text),
      result: null,
      error: false,
      truncated: text.length > MAX_TOOL_TEXT,
      at: together ?? [...this.#open.values()].find(open => open.turn === turn)?.tool.at ?? at,
    };
    this.#lastCall = {message, at: tool.at};
    if (wrapper) turn.tools = turn.tools.filter(other => other !== wrapper);
    turn.tools.push(tool);
    turn.conclusion = '';
    this.#open.set(id, {tool, turn, paths: pathsIn(input)});
    const outer = this.#spans.get(replaces);
    // Until a call has a result, nothing is known of what it did.
    const span: ToolSpan = {kind: 'opaque', from: msOf(time) || (outer?.from ?? 0), to: Infinity, paths: []};
    if (kindOfTool(name) === 'command')
      Object.assign(span, {
        command: commandIn(input),
        cwd: outer?.cwd ?? this.#resolve(folderIn(input) ?? '.'),
      });
    if (wrapper) turn.spans = turn.spans.filter(other => other !== outer);
    if (kindOfTool(name)) turn.spans.push(span);
    this.#spans.set(id, span);
  }

  #result({id, text, error = false, time}: TurnEvent & {kind: 'result'}): void {
    const {tool, turn, paths = []} = this.#open.get(id) ?? {};
    if (!tool || !turn) return;
    this.#open.delete(id);
    Object.assign(tool, {
      result: this.#kept(text),
      error,
      truncated: tool.truncated || text.length > MAX_TOOL_TEXT,
    });
    const kind = kindOfTool(tool.name);
    this.#lastEnded = this.#spans.get(id);
    if (this.#lastEnded && kind) Object.assign(this.#lastEnded, {kind, to: msOf(time) || Infinity});
    if (!error && (kind === 'edit' || READS.test(tool.name)))
      for (const path of paths) this.#touch(turn, path, kind === 'edit');
  }

  #detach(turn: Turn, job: string): void {
    const call = this.#lastEnded;
    if (call?.kind !== 'command' || this.#jobs.has(job)) return;
    const span: ToolSpan = {...call, to: Infinity, background: 'detached'};
    turn.spans.push(span);
    this.#jobs.set(job, span);
  }

  #report({id, text, takesOver}: TurnEvent & {kind: 'report'}): void {
    const waiting = this.held.flatMap(turn => turn.subthreads.map(subthread => ({turn, subthread})));
    const {turn, subthread} =
      waiting.find(({subthread}) => (id === undefined ? subthread.report === null : subthread.id === id)) ??
      {};
    if (subthread) subthread.report = this.#kept(text);
    if (takesOver) this.#current = turn ?? this.held.at(-1);
  }

  #resolve(path: string): string {
    return resolve(this.#cwd ?? this.about.cwd ?? '/', path);
  }

  #touch(turn: Turn, given: string, written: boolean): void {
    const path = this.#resolve(given);
    for (const list of written ? [turn.files, turn.written, this.#lastEnded?.paths ?? []] : [turn.files])
      if (!list.includes(path)) list.push(path);
  }
}

function finished(turn: Turn): Turn {
  turn.interrupted ||= turn.tools.some(({result}) => result === null);
  return turn;
}

/** Fills in `about` as it goes. With `whole`, tools' inputs and results are not cut. */
export async function* turnsOf(
  steps: AsyncIterable<Step> | Iterable<Step>,
  about: About,
  {whole = false} = {},
): AsyncGenerator<Turn> {
  const builder = new TurnBuilder(about, whole);
  const {held} = builder;
  for await (const {at, events} of steps) {
    const count = held.length;
    for (const event of events) {
      try {
        if (!('text' in event) || typeof event.text === 'string') builder.add(withTextFields(event), at);
      } catch {
        builder.add({kind: 'unknown', type: `${event.kind} of another shape`}, at);
      }
    }
    if (held.length === count) continue;
    while (
      held.length > 1 &&
      (held.length > MAX_HELD_TURNS || held[0]?.subthreads.every(({report}) => report !== null))
    )
      yield* held.splice(0, 1).map(finished);
  }
  yield* held.map(finished);
}
