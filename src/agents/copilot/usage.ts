/** What Copilot's events say of tokens and of failures. */
import {countIn, type ModelRequest} from '../../base/usage.js';
import type {Facts} from '../recap.js';
import {type Event, isFailedRequest, isSubagents} from './events.js';

export type UsageRow = Event & {
  data?: {
    message?: string;
    usage?: Partial<Record<`${'input' | 'cacheRead' | 'output' | 'maxPrompt'}Tokens`, number>> & {
      apiCallId?: string;
      interactionType?: string;
    };
  };
};

export function requestIn({type, id, data}: UsageRow): ModelRequest | undefined {
  if (type !== 'session.usage_record' || !data?.usage) return undefined;
  const {apiCallId, inputTokens, cacheReadTokens, outputTokens} = data.usage;
  return {
    id: apiCallId ?? id,
    input: countIn(inputTokens),
    cached: countIn(cacheReadTokens),
    output: countIn(outputTokens),
  };
}

export function factsOf(row: UsageRow): Facts | undefined {
  if (isSubagents(row)) return undefined;
  if (isFailedRequest(row)) return {ending: {status: 'error', message: row.data?.message}};
  const {interactionType = 'conversation-agent', maxPromptTokens} = row.data?.usage ?? {};
  // A request of another type, such as one for a summary, has a context of its own.
  if (interactionType !== 'conversation-agent') return undefined;
  return {used: requestIn(row)?.input || undefined, size: countIn(maxPromptTokens)};
}
