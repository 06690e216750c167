/** A goal, what the agent is told of it, and what each turn's end does to it. Pure. */
import {type Check, CHECKS, type Goal} from '../../protocol/results/steering.js';

const MAX_REMINDERS = 2;

/** This text must not end in a check itself, or an answer that only repeated it would pass. */
const HOW_TO_CHECK = `End your turn with a last line of the form "goal_check: STATUS", where STATUS is one of ${CHECKS.join(', ')}. Say achieved only if the goal is fully met.`;

const CHECK_LINE = new RegExp(
  `^[*_\`<]*goal_check[*_\`]*\\s*[:=>]\\s*[*_\`]*(${CHECKS.join('|')})[*_\`.]*(</goal_check>)?(\\s+[-–—(].*)?$`,
  'i',
);

export function briefing({text, criteria}: Goal): string {
  return [
    `The user has set a goal for this conversation: ${text}`,
    criteria && `It is achieved when: ${criteria}`,
    HOW_TO_CHECK,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Only the answer's last line counts: a check that is quoted, or followed by more work, is none. */
export function checkIn(answer: string): Check | undefined {
  const word = CHECK_LINE.exec(answer.trimEnd().split('\n').at(-1)?.trim() ?? '')?.[1]?.toLowerCase();
  return CHECKS.find(check => check === word);
}

/** `reminders` is how many this turn has had. With a `reminder`, the turn is not over. */
export function endTurn(goal: Goal, answer: string, reminders: number): {goal: Goal; reminder?: string} {
  const check = checkIn(answer);
  if (check) return {goal: {...goal, lastCheck: check, state: check === 'achieved' ? 'achieved' : 'active'}};
  return reminders < MAX_REMINDERS
    ? {goal, reminder: `Your turn ended without a goal_check. ${briefing(goal)}`}
    : {goal: {...goal, lastCheck: 'missing'}};
}
