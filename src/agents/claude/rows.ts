/** The rows of Claude Code's transcript. */
import {textOf, typeSet} from '../parsing/format.js';

export interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: unknown;
  is_error?: boolean;
}

/** These fields say who sent a message in the user's role. Older releases write none of them. */
export interface Provenance {
  isMeta?: boolean;
  origin?: {kind?: string} | null;
  turnOrigin?: string;
  promptSource?: string;
  rowSource?: string;
  commandMode?: string;
}

export interface Row extends Provenance {
  type: string;
  subtype?: string;
  uuid?: string;
  parentUuid?: string | null;
  logicalParentUuid?: string;
  compactMetadata?: {
    postTokens?: number;
    preservedSegment?: {headUuid?: string; tailUuid?: string};
    preservedMessages?: {uuids?: string[]};
  };
  sessionId?: string;
  agentId?: string;
  teamName?: string;
  isSidechain?: boolean;
  isCompactSummary?: boolean;
  isApiErrorMessage?: boolean;
  apiError?: string;
  quotaLimits?: {status?: string; resetsAt?: number} | null;
  /** A branch has this on each row that it copied. */
  forkedFrom?: {sessionId?: string; messageUuid?: string};
  sourceToolUseID?: string;
  cwd?: string;
  timestamp?: string;
  aiTitle?: string;
  customTitle?: string;
  leafUuid?: string | null;
  explicit?: boolean;
  data?: {type?: string} | null;
  attachment?: {type: string; prompt?: unknown} & Provenance;
  toolUseResult?: {status?: string; agentId?: string; backgroundTaskId?: string; task_id?: string} | null;
  message?: {id?: string; model?: string; content?: string | Block[]; usage?: Record<string, unknown>} | null;
}

const TREE_TYPES = new Set(['user', 'assistant', 'system', 'attachment', 'progress']);

/** Rows outside the tree that say what the model is sent, or what the conversation may do. A branch needs them. */
export const STATE_TYPES = typeSet(`
  agent-setting atis-latch call-started content-replacement data-flow-incomplete data-flow-records
  declined-call derived-from ended-by-model history-suppression host-row hybrid-organization isolation-latch
  marble-origami-commit marble-origami-reset marble-origami-snapshot memory-mode mode repl-mode
  session-owner tools-used`);

/** Rows outside the tree that are logs, or belong to the one conversation: its name, links, backups, costs and setup. */
export const OWN_TYPES = typeSet(`
  agent-color agent-name ai-title api-request api-request-blob api-request-resumed api-request-route
  api-request-shape artifact-autoreact-ledger artifact-comment-monitor attribution-snapshot bridge-session
  continued-in cost-state custom-title dev-mods file-history-delta file-history-snapshot fork-context-ref
  frame-link last-prompt observer-ref permission-mode pr-link queue-operation relocated resume-head-vouch
  speculation-accept summary tag task-summary worktree-state`);

export const isKnown = ({type}: Row): boolean =>
  TREE_TYPES.has(type) || STATE_TYPES.has(type) || OWN_TYPES.has(type);

export const blocksOf = ({message}: Row): Block[] =>
  Array.isArray(message?.content) ? message.content.filter(Boolean) : [];

/** The first releases do not mark the summary. */
export const isSummary = (row: Row): boolean =>
  row.type === 'user' &&
  (row.isCompactSummary ??
    (!row.origin &&
      textOf(row.message?.content).startsWith(
        'This session is being continued from a previous conversation',
      )));

/** A teammate runs as a conversation of its own, whose first message is from its leader. A leader's summary may quote one. */
export const startsTeammate = (row: Row): boolean =>
  row.teamName !== undefined && !isSummary(row) && /^<teammate-message/m.test(textOf(row.message?.content));
