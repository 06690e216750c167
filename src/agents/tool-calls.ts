/** Finds a tool call that the last turn left without a result: it may have had its effects all the same. */
import {printable, shortened} from '../base/printable.js';
import {parseRecord, readEnd} from './file-ends.js';
import type {TurnEvent} from './parsing/format.js';
import {eventsIn} from './parsing/rows.js';
import {type AgentStore, transcriptOf} from './store.js';

export interface ToolCall {
  id: string | undefined;
  name: string | undefined;
  input: unknown;
}

const MAX_INPUT_LENGTH = 100;

/** Reads only the transcript's end, as it runs on the event loop. `eventsOf` is the agent's reader of one record. */
export async function unfinishedIn(
  id: string,
  store: AgentStore,
  eventsOf: (record: never) => TurnEvent[],
): Promise<ToolCall | undefined> {
  const path = await transcriptOf(store, id);
  const lines = (path ? await readEnd(path) : '').split('\n');
  const open = new Map<string, ToolCall>();
  const answered = new Set<string>();
  for (const event of lines.flatMap(line => eventsIn(parseRecord(line) as never, eventsOf))) {
    if (event.kind === 'prompt' && !event.joins) open.clear();
    else if (event.kind === 'call') open.set(event.id, {id: event.id, name: event.name, input: event.input});
    else if (event.kind === 'result') answered.add(event.id);
  }
  return [...open.values()].findLast(call => !answered.has(call.id ?? ''));
}

export function describeCall({name = 'a tool', input}: ToolCall): string {
  const values: unknown[] = typeof input === 'object' && input !== null ? Object.values(input) : [input];
  const text = printable(values.find(value => typeof value === 'string') ?? '').trim();
  return printable(name) + (text && ` (${shortened(text, MAX_INPUT_LENGTH)})`);
}
