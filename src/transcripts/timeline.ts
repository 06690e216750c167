/** Reads what checkpoints need to know of a conversation: its turns, and when its tool calls and its subagents' ran. */
import {loadTranscripts, type Source, type Step} from '../agents/parsing/format.js';
import {type About, turnsOf} from '../agents/parsing/turns.js';
import type {AgentStore} from '../agents/store.js';
import {titleFrom} from '../base/turn-text.js';
import type {ToolSpan, Turn, TurnMark} from '../base/turn.js';

export interface TurnTimeline {
  title: string;
  turns: TurnMark[];
  spans: ToolSpan[];
  /** If the last turn has no end yet, this is the latest time in its prompt and its spans. Otherwise it is Infinity. */
  knownUntil: number;
  /** A call that began after this time may have been missing when the transcript was read. */
  completeUntil: number;
  /** The position of the last turn's last event shows whether the transcript has grown. */
  endAt: number;
  /** The agent has started a subagent, or left a command running, so files may change between its turns. */
  worksInBackground: boolean;
}

export interface Period {
  /** The calls that had ended by this time are left out. */
  since: number;
  /** The agent was started at this time. An earlier call that has no end died with an earlier process. */
  launched?: number;
}

async function subagentSpans(steps: Iterable<Step>, {cwd}: About): Promise<ToolSpan[]> {
  const spans: ToolSpan[] = [];
  for await (const turn of turnsOf(steps, {cwd})) spans.push(...turn.spans);
  return spans.flatMap(span => {
    if (span.to < Infinity) return span;
    // A command is at work before it has a result, and any other call has done nothing that is known.
    return span.command === undefined ? [] : {...span, kind: 'command' as const};
  });
}

function lastKnownTime({time, conclusion, interrupted, tools, spans}: Turn): number {
  // A call with no result makes a turn count as interrupted, though the result may only be late.
  if ((conclusion !== '' || interrupted) && tools.every(({result}) => result !== null)) return Infinity;
  return spans.reduce(
    (last, {from, to, background}) => Math.max(last, to < Infinity && !background ? to : from),
    Date.parse(time ?? '') || 0,
  );
}

export async function readTimeline(source: Source, store: AgentStore, period: Period): Promise<TurnTimeline> {
  const {since, launched = since} = period;
  const transcripts = await loadTranscripts(store.agent);
  const completeUntil = transcripts.lagMs ? Date.now() - transcripts.lagMs : Infinity;
  const about: About = {};
  const turns: TurnMark[] = [];
  let [spans, endless, hasSubagents]: [ToolSpan[], ToolSpan[], boolean] = [[], [], false];
  let [knownUntil, endAt] = [Infinity, 0];
  for await (const turn of turnsOf(transcripts.steps(source, store), about)) {
    const {number, id, time, at} = turn;
    turns.push({number, id, time, at, prompt: titleFrom(turn.prompt)});
    [knownUntil, endAt] = [lastKnownTime(turn), turn.endAt];
    hasSubagents ||= turn.subthreads.length > 0;
    // A detached command learns of its end from a later turn, so it is sifted once all are read.
    spans.push(...turn.spans.filter(({to, background}) => background ?? (to >= since && to < Infinity)));
    // A call with no known end was over by the next prompt.
    const unended = turn.spans.filter(({to, background}) => to === Infinity && !background);
    endless = Date.parse(time ?? '') > since ? [...endless, ...unended] : unended;
  }

  const waits = [...spans, ...endless].filter(({kind}) => kind === 'opaque');
  const isAwaited = ({from, to}: ToolSpan): boolean =>
    to < Infinity && waits.some(wait => wait.from <= from && to <= wait.to);
  const subagents =
    since < Infinity ? await transcripts.subagents?.(source, store, Math.min(since, launched)) : undefined;
  for (const steps of subagents ?? [])
    for (const span of await subagentSpans(steps, about))
      spans.push(isAwaited(span) ? span : {background: 'subagent', ...span});
  spans = spans.filter(({from, to}) => (to < Infinity ? to >= since : from >= launched));

  const title = [source.title, about.title].find(title => typeof title === 'string');
  return {
    title: titleFrom(title ?? turns.find(({prompt}) => prompt !== '')?.prompt ?? ''),
    turns,
    spans: [...spans, ...endless],
    knownUntil,
    completeUntil,
    endAt,
    worksInBackground: hasSubagents || Boolean(subagents?.length) || spans.some(({background}) => background),
  };
}
