/**
 * The rows of a rollout. A `response_item` is what the model was sent or gave, and an `event_msg` is what the user was
 * shown, so most things are written twice. Until September 2025 a rollout had only the former, with no wrapper.
 */

/** How a rollout writes what the user was shown. Items took the place of events in August 2026. */
export type Form = 'item' | 'event';

/** Codex reports a step that has ended as an item, or in older rollouts as an event of the step's own type. */
export interface Item {
  type?: string;
  id?: string;
  call_id?: string;
  kind?: string;
  content?: unknown;
  text?: string;
  status?: unknown;
  success?: boolean | null;
  source?: unknown;
  command?: string | string[];
  parsed_cmd?: {type: string; path?: string}[];
  process_id?: string | null;
  exit_code?: number | null;
  aggregated_output?: string | null;
  stdout?: string;
  stderr?: string;
  changes?: Record<string, {move_path?: string | null} | null>;
  tool?: string;
  arguments?: unknown;
  invocation?: {tool?: string; arguments?: unknown};
  result?: {Err?: unknown; Ok?: {isError?: boolean}; isError?: boolean; content?: unknown} | string | null;
  error?: unknown;
  query?: string;
  action?: unknown;
  path?: string;
  prompt?: string | null;
  revised_prompt?: string | null;
  revisedPrompt?: string | null;
  agent_thread_id?: string;
  agent_path?: string;
  user_facing_hint?: string;
  target?: {instructions?: string};
  review_output?: {overall_explanation?: string; findings?: {title?: string; body?: string}[]} | null;
}

export interface Header {
  id?: string;
  /** In a subagent's header, this is the id of the top-level conversation. */
  session_id?: string;
  timestamp?: string;
  cwd?: string;
  source?: unknown;
  model_provider?: string | null;
  thread_source?: string;
  parent_thread_id?: string | null;
  forked_from_id?: string | null;
  history_base?: {thread_id: string; end_byte_offset: number} | null;
  subagent_history_start_ordinal?: number | null;
}

export interface Payload extends Item, Header {
  turn_id?: string;
  item?: Item;
  role?: string;
  message?: string;
  images?: unknown[] | null;
  local_images?: unknown[];
  author?: string;
  name?: string;
  input?: string;
  output?: unknown;
  tools?: {name?: string}[];
  thread_name?: string | null;
  num_turns?: number;
  goal?: {objective?: string; status?: string; tokensUsed?: number};
  codex_error_info?: unknown;
  /** This says where each part of a message came from, such as `user.text`. */
  internal_chat_message_metadata_passthrough?: {content_item_kinds?: string[]} | null;
}

export interface Line {
  type?: string;
  timestamp?: string;
  ordinal?: number;
  payload?: Payload | null;
}

const BARE_ITEM = /^(message|reasoning)$|_call(_output)?$/;
const BARE_HEADER_FIELDS = ['instructions', 'git'];

/** Gives a row of the first format the wrapper that it would have now. Any other row is returned itself. */
export function wrapped(record: Line): Line {
  if (record.payload !== undefined) return record;
  const {type, timestamp} = record;
  const payload = record as Payload;
  if (type !== undefined) return BARE_ITEM.test(type) ? {type: 'response_item', timestamp, payload} : record;
  if ('record_type' in record && record.record_type === 'state') return {type: 'state'};
  const isHeader =
    typeof payload.id === 'string' &&
    timestamp !== undefined &&
    (BARE_HEADER_FIELDS.some(field => field in record) || Object.keys(record).length === 2);
  return isHeader ? {type: 'session_meta', timestamp, payload} : record;
}

/**
 * When Codex migrates an old rollout, it writes the events again as items, and makes up the tasks and the ids that the
 * rollout lacks.
 */
export const isMadeUp = (id: string | undefined): boolean => /^(rollout|item)-\d+$/.test(id ?? '');

export function headerIn(record: Line): Header | undefined {
  const {type, payload} = wrapped(record);
  return type === 'session_meta' ? (payload ?? undefined) : undefined;
}

/** Returns undefined for a conversation of the user's, and '' for a sub-thread that does not name its parent. */
export function parentIn(header: Header | undefined): string | undefined {
  const {subagent, internal} = (header?.source ?? {}) as {
    subagent?: {thread_spawn?: {parent_thread_id?: string}} | null;
    internal?: unknown;
  };
  const isSide =
    Boolean(subagent ?? internal) || /side_chat|subagent|guardian|memory/.test(header?.thread_source ?? '');
  return header?.parent_thread_id ?? subagent?.thread_spawn?.parent_thread_id ?? (isSide ? '' : undefined);
}
