import type {HookInput} from '../hook-input.js';

/** Copilot's hooks only report a status, so all that counts in their JSON is the conversation. Undefined for another agent's. */
export const decodeCopilotHook = ({sessionId}: Record<string, unknown>): HookInput | undefined =>
  typeof sessionId === 'string' ? {conversation: sessionId} : undefined;
