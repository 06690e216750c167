/** What `goal` and `queue` give, and how that is printed. */
import {nearTime} from '../../base/local-time.js';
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
  prompts: readonly {text: string; held: boolean; at: string | null}[];
  waitsForLimit: boolean;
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

function queueText({prompts, waitsForLimit, waitsForDraft}: QueueListing): string {
  const now = Date.now();
  const held = prompts.filter(prompt => prompt.held).length;
  const why =
    held > 0
      ? `${held < prompts.length ? 'Those with no time' : 'These'} are held; "queue release" sends them.\n`
      : waitsForLimit
        ? "These wait for the agent's usage limit.\n"
        : waitsForDraft
          ? 'These wait until the draft in the pane is sent or cleared.\n'
          : '';
  const rows = prompts.map(({text, at}, index) => [
    String(index + 1),
    at === null ? text : `(at ${nearTime(Date.parse(at), now)}) ${text}`,
  ]);
  return columns(rows) + (prompts.length > 0 ? why : '');
}

export const STEERING_FORMATS = {
  goal: optional(textOrJson(goalText)),
  queue: optional(
    textOrJson(queueText, ({prompts}) =>
      asJson(prompts.map((prompt, index) => ({number: index + 1, ...prompt}))),
    ),
  ),
};
