/**
 * Qwen Code records a slash command, and the files that a prompt names, in rows before the prompt's own, which then has
 * the expanded text. Such a turn starts at the first of those rows, so that a branch keeps none of them.
 */
import type {Step} from '../parsing/format.js';
import {eventsIn, type Row} from '../parsing/rows.js';
import {type Entry, eventsOf} from './events.js';

/** Older releases do not say whether a command went to the model. Nobody types a prompt this soon after one. */
const EXPANSION_MS = 1000;

interface Command {
  text: string;
  at: number;
  isSent: boolean | undefined;
  endedAt: number;
}

const timeOf = ({timestamp}: Entry): number => Date.parse(timestamp ?? '');

function commandAfter(last: Command | undefined, entry: Entry, at: number): Command | undefined {
  const {phase, rawCommand: text, sentToModel: isSent, outputHistoryItems} = entry.systemPayload ?? {};
  if (typeof text !== 'string') return last;
  if (phase === 'invocation') return {text, at, isSent, endedAt: timeOf(entry)};
  if (last?.text !== text) return last;
  return {
    ...last,
    isSent: last.isSent ?? (outputHistoryItems?.length ? false : undefined),
    endedAt: timeOf(entry),
  };
}

function isExpansion(entry: Entry, {text, isSent, endedAt}: Command): boolean {
  if (entry.subtype === 'goal_runtime') return /^\/goal\s/.test(text);
  return entry.subtype === undefined && (isSent ?? timeOf(entry) - endedAt < EXPANSION_MS);
}

/** Yields nothing for a conversation that another one started, which its first rows show. */
export function* stepsIn(rows: Iterable<Row<Entry>>): Generator<Step> {
  let command: Command | undefined;
  let filesAt: number | undefined;
  let [isIdle, hasBegun] = [true, false];
  for (const {record, offset, at = offset} of rows) {
    const {type, subtype} = record;
    if (subtype === 'parent_session' && !hasBegun) return;
    if (subtype === 'slash_command') command = commandAfter(command, record, at);
    if (subtype === 'at_command') filesAt ??= at;
    const typed = type === 'user' && command && isExpansion(record, command) ? command : undefined;
    const start = type === 'user' ? (typed?.at ?? filesAt ?? at) : at;
    const events = eventsIn(record, entry => eventsOf(entry, {command: typed?.text, isIdle}));
    if (events.length > 0) yield {at: start, events};
    if (type !== 'user' && type !== 'assistant') continue;
    [command, filesAt, hasBegun] = [undefined, undefined, true];
    isIdle = type === 'assistant' && !events.some(({kind}) => kind === 'call');
  }
}
