/** What pi's rows say of tokens and of failures. Its count of input leaves out what the cache read or wrote. */
import {countIn, type ModelRequest} from '../../base/usage.js';
import type {Facts} from '../recap.js';
import type {Entry} from './entries.js';

export type UsageRow = Entry & {
  message?: {
    usage?: Partial<Record<'input' | 'cacheRead' | 'cacheWrite' | 'output', number>> | null;
    errorMessage?: string;
  };
};

export function requestIn({id = '', timestamp = '', message}: UsageRow): ModelRequest | undefined {
  if (message?.role !== 'assistant' || !message.usage) return undefined;
  const {input, cacheRead, cacheWrite, output} = message.usage;
  return {
    // An id is short, and the first format has none.
    id: `${id} ${timestamp}`,
    input: countIn(input) + countIn(cacheRead) + countIn(cacheWrite),
    cached: countIn(cacheRead),
    output: countIn(output),
  };
}

export function factsOf(row: UsageRow): Facts {
  const {type, name, message} = row;
  if (message?.stopReason === 'error') return {ending: {status: 'error', message: message.errorMessage}};
  return {used: requestIn(row)?.input || undefined, title: type === 'session_info' ? name : undefined};
}
