/** What Claude Code's rows say of tokens and of failures. Each block of a reply is a row, with the whole reply's usage. */
import {countIn, type ModelRequest, resetTimeIn, type Tokens} from '../../base/usage.js';
import {textOf} from '../parsing/format.js';
import type {Facts} from '../recap.js';
import type {Row} from './rows.js';

export function requestIn({type, message, uuid, forkedFrom}: Row): ModelRequest | undefined {
  if (type !== 'assistant' || !message?.usage || message.model === '<synthetic>') return undefined;
  const id = message.id ?? uuid ?? '';
  // A branch's copy of a reply cost nothing.
  return forkedFrom ? {id: `copy of ${id}`, ...tokensIn({})} : {id, ...tokensIn(message.usage)};
}

function tokensIn(usage: Record<string, unknown>): Tokens {
  const cached = countIn(usage['cache_read_input_tokens']);
  return {
    input: countIn(usage['input_tokens']) + countIn(usage['cache_creation_input_tokens']) + cached,
    cached,
    output: countIn(usage['output_tokens']),
  };
}

function failureIn({message, quotaLimits, apiError}: Row): Facts['ending'] {
  // A plain rate limit has the same `error`, and neither of these.
  const isLimit = quotaLimits?.status === 'rejected' || apiError === 'usage_limit_reached';
  return {
    status: 'error',
    message: textOf(message?.content),
    limit: isLimit ? {resetsAt: resetTimeIn(quotaLimits?.resetsAt)} : undefined,
  };
}

export function factsOf(row: Row): Facts | undefined {
  const {type, subtype, message, isSidechain, compactMetadata, customTitle, aiTitle} = row;
  if (isSidechain) return undefined;
  if (row.isApiErrorMessage) return {ending: failureIn(row)};
  if (subtype === 'compact_boundary') return {used: countIn(compactMetadata?.postTokens)};
  if (type === 'assistant' && message?.usage) return {used: tokensIn(message.usage).input || undefined};
  return {title: customTitle ?? aiTitle};
}
