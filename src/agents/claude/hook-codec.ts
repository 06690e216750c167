/** The JSON of Claude Code's hooks. Codex uses the same, and a user's own agent is expected to. */
import {type HookInput, type HookReply, opensAtlas} from '../hook-input.js';
import {commandIn, pathsIn} from '../tool-kinds.js';

const textIn = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export function decodeClaudeHook(event: Record<string, unknown>, {isTurn}: {isTurn: boolean}): HookInput {
  const {background_tasks: tasks, tool_input: input} = event;
  const isSubagent = Boolean(event['agent_id']);
  return {
    // Only a turn's hook shows where the user is, since a tool's may come from a conversation that they have left.
    conversation: isTurn ? textIn(event['session_id']) : undefined,
    isSubagent,
    leavesWork: Array.isArray(tasks) && tasks.length > 0,
    opensAtlas: opensAtlas(textIn(event['prompt']) ?? ''),
    answer: textIn(event['last_assistant_message']),
    call: {
      id: textIn(event['tool_use_id']),
      name: textIn(event['tool_name']),
      paths: pathsIn(input),
      command: commandIn(input),
      cwd: textIn(event['cwd']),
      subagent: isSubagent,
      failed: 'error' in event,
    },
  };
}

export const encodeClaudeReply = ({type, text}: HookReply): string =>
  JSON.stringify(
    type === 'context'
      ? {hookSpecificOutput: {hookEventName: 'UserPromptSubmit', additionalContext: text}}
      : {decision: 'block', reason: text},
  );
