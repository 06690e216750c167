/** What `goal` and `queue` give, and how that is printed. */
import {linesOf} from '../../base/turn-text.js';
import {asJson, columns, optional, textOrJson} from './format.js';

export const CHECKS = ['achieved', 'blocked', 'deferred', 'incomplete'] as const;

export type Check = (typeof CHECKS)[number];

export interface Goal {
  text: string;
  criteria: string | null;
  state: 'active' | 'achieved' | 'abandoned';
  /** How the last turn ended. `missing` is not success. */
  lastCheck: Check | 'missing' | null;
}

export function goalLabel({text, state, lastCheck}: Goal): string {
  const how =
    state === 'active'
      ? lastCheck === 'missing'
        ? 'unchecked'
        : lastCheck === 'incomplete'
          ? null
          : lastCheck
      : state;
  return `Goal${how ? ` (${how})` : ''}: ${text}`;
}

interface QueueListing {
  prompts: readonly string[];
  held: boolean;
  /** Something may be half typed in the agent's composer. */
  waitsForDraft: boolean;
}

function goalText(goal: Goal | null): string {
  if (!goal) return 'No goal\n';
  const {criteria, state, lastCheck} = goal;
  const check =
    lastCheck === 'missing' ? 'missing: the last turn ended with no goal_check' : (lastCheck ?? 'none yet');
  const rows = [...(criteria ? [['Criteria', criteria]] : []), ['State', state], ['Last check', check]];
  return `${linesOf(goalLabel(goal)).join('\n')}\n${columns(rows)}`;
}

function queueText({prompts, held, waitsForDraft}: QueueListing): string {
  const why = held
    ? 'These are held; "queue release" sends them.\n'
    : waitsForDraft
      ? 'These wait until the draft in the pane is sent or cleared.\n'
      : '';
  return columns(prompts.map((prompt, at) => [String(at + 1), prompt])) + (prompts.length > 0 ? why : '');
}

export const STEERING_FORMATS = {
  goal: optional(textOrJson(goalText)),
  queue: optional(
    textOrJson(queueText, ({prompts, held}) =>
      asJson(prompts.map((text, at) => ({number: at + 1, text, held}))),
    ),
  ),
};
