/** What Gemini's messages say of tokens and of failures. A message is written again each time that it changes. */
import {countIn, type ModelRequest} from '../../base/usage.js';
import type {Facts} from '../recap.js';
import {type Message, textIn} from './messages.js';

export type UsageRow = Message & {
  tokens?: Partial<Record<'input' | 'cached' | 'output' | 'thoughts', number>> | null;
  $set?: {summary?: string};
};

export function requestIn({id, type, tokens}: UsageRow): ModelRequest | undefined {
  if (type !== 'gemini' || !tokens) return undefined;
  const output = countIn(tokens.output) + countIn(tokens.thoughts);
  return {id, input: countIn(tokens.input), cached: countIn(tokens.cached), output};
}

export function factsOf(row: UsageRow): Facts {
  if (row.type !== 'error') return {used: requestIn(row)?.input || undefined, title: row.$set?.summary};
  return {ending: {status: 'error', message: textIn(row.content).replace(/^\[(.*)\]$/s, '$1')}};
}
