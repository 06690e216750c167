/** What Qwen Code's rows say of tokens and of failures. Its telemetry rows repeat the counts of its replies. */
import {countIn, type ModelRequest} from '../../base/usage.js';
import type {Facts} from '../recap.js';
import type {Entry} from './events.js';

export type UsageRow = Entry & {
  usageMetadata?: Partial<Record<`${'prompt' | 'cachedContent' | 'candidates'}TokenCount`, number>> | null;
  contextWindowSize?: number;
  systemPayload?: {
    uiEvent?: {'event.name'?: string; error_message?: string; prompt_id?: string; subagent_name?: string};
  };
};

export function requestIn({type, uuid = '', usageMetadata: usage}: UsageRow): ModelRequest | undefined {
  if (type !== 'assistant' || !usage) return undefined;
  return {
    id: uuid,
    input: countIn(usage.promptTokenCount),
    cached: countIn(usage.cachedContentTokenCount),
    output: countIn(usage.candidatesTokenCount),
  };
}

export function factsOf(row: UsageRow): Facts | undefined {
  if (row.isSidechain) return undefined;
  const event = row.systemPayload?.uiEvent;
  // Only the requests of a turn have such an id. Those that Qwen makes on the side may fail without harm.
  const isOfTurn = /########\d+$/.test(event?.prompt_id ?? '') && !event?.subagent_name;
  return event?.['event.name'] === 'qwen-code.api_error' && isOfTurn
    ? {ending: {status: 'error', message: event.error_message}}
    : {used: requestIn(row)?.input || undefined, size: countIn(row.contextWindowSize)};
}
