import {decodeClaudeHook, encodeClaudeReply} from './claude/hook-codec.js';
import {decodeCopilotHook} from './copilot/hook-codec.js';
import type {HookInput} from './hook-input.js';

/** A running agent's hook does not say whose it is, so the form of its event decides. */
export const decodeHook = (event: Record<string, unknown>, hook: {isTurn: boolean}): HookInput => ({
  ...decodeClaudeHook(event, hook),
  ...decodeCopilotHook(event),
});

/** Every agent that takes a reply takes it in the one form, which `reprise report --event` therefore prints. */
export const encodeHookReply = encodeClaudeReply;
