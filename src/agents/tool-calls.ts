/** Finds a tool call that the last turn left without a result: it may have had its effects all the same. */
import {printable} from '../model/printable.js';
import {parseRecord, readEnd} from './file-ends.js';
import {type Place, transcriptOf} from './store.js';

export interface ToolCall {
  id: string | undefined;
  name: string | undefined;
  input: unknown;
}

/** What one record of a transcript adds. */
export interface Step {
  startsTurn?: boolean;
  calls?: ToolCall[];
  results?: (string | undefined)[];
}

const MAX_INPUT_LENGTH = 100;

/** `stepOf` gets each record of the transcript's end, as the agent's own type. One that it throws on is skipped. */
export async function unfinishedIn(
  id: string,
  place: Place,
  stepOf: (record: never) => Step,
): Promise<ToolCall | undefined> {
  const path = await transcriptOf(place, id);
  const answered = new Set<string | undefined>();
  for (const line of (path ? await readEnd(path) : '').split('\n').reverse()) {
    let step: Step;
    try {
      step = stepOf(parseRecord(line) as never);
    } catch {
      continue;
    }
    for (const result of step.results ?? []) answered.add(result);
    const open = step.calls?.findLast(call => !answered.has(call.id));
    if (open ?? step.startsTurn) return open;
  }
  return undefined;
}

export function describeCall({name = 'a tool', input}: ToolCall): string {
  const values: unknown[] = typeof input === 'object' && input !== null ? Object.values(input) : [input];
  const text = printable(values.find(value => typeof value === 'string') ?? '').trim();
  return (
    printable(name) +
    (text && ` (${text.length > MAX_INPUT_LENGTH ? `${text.slice(0, MAX_INPUT_LENGTH)}…` : text})`)
  );
}
