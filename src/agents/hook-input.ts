/** What an agent tells a hook and is told back, in Reprise's terms. Each agent's own spelling is in its folder. */
import type {Quota} from '../base/usage.js';

export interface HookedCall {
  id?: string;
  name?: string;
  paths: string[];
  command?: string;
  question?: string;
  cwd?: string;
  subagent?: boolean;
  failed?: boolean;
}

/** What `report --facts` takes. */
export interface HookFacts {
  prompt?: string;
  /** The prompt is the one with which the agent goes on by itself once its usage limit has reset. */
  isRetry?: boolean;
  answer?: string;
  error?: string;
  contextSize?: number;
  quotas?: Quota[];
  /** What the turn that has just ended leaves behind, and the end of the agent's process would cut off. */
  leaves?: 'work' | 'wake-up' | 'nothing';
}

export interface HookInput {
  conversation: string | undefined;
  /** A subagent's turn is not the pane's. */
  isSubagent?: boolean;
  /** A turn has not ended while work that will report back to it goes on. A command that is left running is none. */
  leavesWork?: boolean;
  /** The prompt asks for the conversation to be opened in Atlas. */
  opensAtlas?: boolean;
  answer?: string;
  call?: HookedCall;
  facts?: HookFacts;
}

export type HookReply =
  /** Is added to the prompt that starts the turn. */
  | {type: 'context'; text: string}
  /** The turn is not to end, and the agent is told why. */
  | {type: 'go-on'; text: string}
  /** The prompt is not to be sent, and the user is told why. */
  | {type: 'drop-prompt'; text: string};

/** Matches the prompt that runs Reprise's own command, as Claude Code and Codex each write it. */
export const opensAtlas = (prompt: string): boolean =>
  /^(\[?[$/]reprise(\]\(.*\))?|!\s*reprise atlas open .*)$/.test(prompt.trim());
