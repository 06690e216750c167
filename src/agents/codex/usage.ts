/** What Codex's rows say of tokens, quotas and failures. */
import {
  countIn,
  type ModelRequest,
  type Quota,
  resetTimeIn,
  type Tokens,
  windowName,
} from '../../base/usage.js';
import {parseRecord} from '../file-ends.js';
import type {Facts} from '../recap.js';

type Usage = Partial<Record<`${'input' | 'cached_input' | 'output' | 'total'}_tokens`, number>>;

interface Window {
  used_percent?: number;
  window_minutes?: number;
  resets_at?: number;
}

interface Failure {
  message?: string;
  codex_error_info?: unknown;
}

export interface UsageLine {
  timestamp?: string;
  type?: string;
  payload?:
    | (Failure & {
        type?: string;
        response_id?: string;
        usage?: Usage;
        model_context_window?: number;
        info?: {total_token_usage?: Usage; last_token_usage?: Usage; model_context_window?: number} | null;
        rate_limits?: {limit_id?: string | null; primary?: Window | null; secondary?: Window | null} | null;
        error?: Failure | null;
      })
    | null;
}

const tokensIn = (usage: Usage): Tokens => ({
  input: countIn(usage.input_tokens),
  cached: countIn(usage.cached_input_tokens),
  output: countIn(usage.output_tokens),
});

/** A thread's id is a UUID of version 7, which starts with the time at which it was made. */
const madeAt = (id: string): number =>
  parseInt(/^([0-9a-f]{8}-[0-9a-f]{4})-7/.exec(id)?.[1]?.replace('-', '') ?? '0', 16);

/** Returns the reader of one of a thread's files. Older releases have only `token_count`, which repeats itself at a refusal. */
export function requestReader(thread: string): (line: UsageLine) => ModelRequest | undefined {
  let hasRecords = false;
  const requestIn = ({type, payload}: UsageLine): ModelRequest | undefined => {
    if (type === 'token_usage_record' && payload?.usage) {
      hasRecords = true;
      return {id: payload.response_id || JSON.stringify(payload), ...tokensIn(payload.usage)};
    }
    const {total_token_usage: total, last_token_usage: last} = payload?.info ?? {};
    if (hasRecords || payload?.type !== 'token_count' || !last?.input_tokens) return undefined;
    return {id: JSON.stringify([total, last]), ...tokensIn(last)};
  };
  return line => {
    const request = requestIn(line);
    // A row that is older than its thread is a branch's copy, which cost nothing.
    const isCopy = Date.parse(line.timestamp ?? '') < madeAt(thread);
    return request && isCopy ? {id: `copy of ${request.id}`, ...tokensIn({})} : request;
  };
}

function quotasIn(limits: NonNullable<UsageLine['payload']>['rate_limits']): Quota[] {
  // Some models have windows of their own, beside those that all share.
  const owner = (limits?.limit_id ?? 'codex') === 'codex' ? '' : ` ${limits?.limit_id ?? ''}`;
  return (['primary', 'secondary'] as const).flatMap(name => {
    const {used_percent: used, window_minutes: minutes, resets_at: reset} = limits?.[name] ?? {};
    if (typeof used !== 'number') return [];
    const window = (countIn(minutes) > 0 ? windowName(countIn(minutes)) : name) + owner;
    return {window, usedPercent: countIn(used), resetsAt: resetTimeIn(reset)};
  });
}

/** For a refusal that it does not know, Codex gives the whole body of the reply as the message. */
function reasonIn({message = ''}: Failure): string {
  const body: {error?: {message?: unknown}} | undefined = parseRecord(message);
  return typeof body?.error?.message === 'string' ? body.error.message : message;
}

/** Returns the reader of one file. A limit's row has no time, which is that of the full windows in the row before it. */
export function factsReader(): (line: UsageLine) => Facts | undefined {
  let quotas: Quota[] = [];
  let failure: Failure | undefined;
  const failed = (given: Failure): Facts => {
    const resets = quotas.flatMap(({usedPercent, resetsAt}) => (usedPercent >= 100 && resetsAt) || []);
    const resetsAt = resets.length > 0 ? Math.max(...resets) : null;
    const limit = given.codex_error_info === 'usage_limit_exceeded' ? {resetsAt} : undefined;
    return {ending: {status: 'error', message: reasonIn(given), limit}};
  };
  return ({type, payload}) => {
    // The count of tokens follows only once the calls of a reply have ended, which may take an approval.
    if (type === 'token_usage_record') return {used: countIn(payload?.usage?.total_tokens) || undefined};
    switch (payload?.type) {
      case 'task_started':
        failure = undefined;
        return {size: countIn(payload.model_context_window)};
      case 'token_count':
        if (payload.rate_limits) quotas = quotasIn(payload.rate_limits);
        return {
          used: countIn(payload.info?.last_token_usage?.total_tokens) || undefined,
          size: countIn(payload.info?.model_context_window),
          quotas: payload.rate_limits ? quotas : undefined,
        };
      // Older releases record a failure in a row of its own, before the turn's end.
      case 'error':
        failure = payload;
        return undefined;
      case 'task_complete':
        failure = payload.error ?? failure;
        return failure ? failed(failure) : {ending: {status: 'done'}};
      default:
        return undefined;
    }
  };
}
