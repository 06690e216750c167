/** The JSON of Claude Code's hooks. Codex uses the same, and a user's own agent is expected to. */
import {excerpt} from '../../base/printable.js';
import {countIn, type Quota, resetTimeIn} from '../../base/usage.js';
import {questionIn} from '../call-wording.js';
import {type HookFacts, type HookInput, type HookReply, opensAtlas} from '../hook-input.js';
import {commandIn, pathsIn} from '../tool-kinds.js';

const textIn = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

const fieldsIn = (value: unknown): Record<string, unknown> => (value ?? {}) as Record<string, unknown>;

const WINDOWS: Readonly<Record<string, string>> = {five_hour: '5h', seven_day: '7d'};
/** No field tells these from a prompt that the user typed. */
const RETRY = /^Your claude\.ai usage limit has reset\./;
const NOTIFICATION = /^\s*<task-notification>/;
const COMMANDS: readonly unknown[] = ['shell', 'monitor'];

/** Only a status line is told of these. */
function quotasIn(limits: unknown): Quota[] {
  return Object.entries(fieldsIn(limits)).flatMap(([name, given]) => {
    const {used_percentage: used, resets_at: reset} = fieldsIn(given);
    return typeof used === 'number'
      ? {window: WINDOWS[name] ?? name, usedPercent: countIn(used), resetsAt: resetTimeIn(reset)}
      : [];
  });
}

function leftBehind({
  background_tasks: tasks,
  session_crons: crons,
}: Record<string, unknown>): HookFacts['leaves'] {
  if (Array.isArray(tasks) && tasks.length > 0) return 'work';
  return Array.isArray(crons) ? (crons.length > 0 ? 'wake-up' : 'nothing') : undefined;
}

function factsIn(event: Record<string, unknown>): HookFacts {
  const prompt = textIn(event['prompt']) ?? '';
  const said = excerpt(textIn(event['last_assistant_message']) ?? '');
  const hasFailed = event['hook_event_name'] === 'StopFailure';
  return {
    prompt: RETRY.test(prompt) || NOTIFICATION.test(prompt) ? undefined : excerpt(prompt),
    isRetry: RETRY.test(prompt) || undefined,
    answer: hasFailed ? undefined : said,
    error: hasFailed ? (said ?? excerpt(textIn(event['error_details'] ?? event['error']) ?? '')) : undefined,
    contextSize: countIn(fieldsIn(event['context_window'])['context_window_size']) || undefined,
    quotas: event['rate_limits'] ? quotasIn(event['rate_limits']) : undefined,
    leaves: leftBehind(event),
  };
}

export function decodeClaudeHook(event: Record<string, unknown>, {isTurn}: {isTurn: boolean}): HookInput {
  const {background_tasks: tasks, tool_input: input} = event;
  const isSubagent = Boolean(event['agent_id']);
  return {
    // Only a turn's hook shows where the user is, since a tool's may come from a conversation that they have left.
    conversation: isTurn ? textIn(event['session_id']) : undefined,
    isSubagent,
    leavesWork: Array.isArray(tasks) && tasks.some(task => !COMMANDS.includes(fieldsIn(task)['type'])),
    opensAtlas: opensAtlas(textIn(event['prompt']) ?? ''),
    answer: textIn(event['last_assistant_message']),
    facts: isSubagent ? undefined : factsIn(event),
    call: {
      id: textIn(event['tool_use_id']),
      name: textIn(event['tool_name']),
      paths: pathsIn(input),
      command: commandIn(input),
      question: questionIn(textIn(event['tool_name']) ?? '', input),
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
