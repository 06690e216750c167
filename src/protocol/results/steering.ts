/** What `goal` and `queue` give, and how that is printed. */
import {nearTime} from '../../base/local-time.js';
import {linesOf} from '../../base/turn-text.js';
import {asJson, asLines, columns, optional, textOrJson, type View} from './format.js';
import {HOLD_CAUSES, OBSTACLES, type Waiting} from './queue-waits.js';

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

type QueuedPrompt = {text: string; held: boolean; at: string | null} & Waiting;

interface QueueListing {
  prompts: readonly QueuedPrompt[];
  /** After `add`, the new prompt's place. It is -1 if the prompt has left the queue already. */
  added?: number;
}

function goalText(goal: Goal | null): string {
  if (!goal) return 'No goal\n';
  const {criteria, state, lastCheck} = goal;
  const check =
    lastCheck === 'missing' ? 'missing: the last turn ended with no goal_check' : (lastCheck ?? 'none yet');
  const rows = [...(criteria ? [['Criteria', criteria]] : []), ['State', state], ['Last check', check]];
  return `${linesOf(goalLabel(goal)).join('\n')}\n${columns(rows)}`;
}

const timeText = (at: string): string => nearTime(Date.parse(at), Date.now());

/** Says what some prompts wait for. They are all held, or all due, or all early. */
function waitText(subject: string, {waitsFor, heldBecause, at}: QueuedPrompt): string[] {
  const [are, wait, them] = subject === 'It' ? ['is', 'waits', 'it'] : ['are', 'wait', 'them'];
  if (waitsFor === null) return [];
  if (waitsFor === 'time') return [`${subject} ${wait} until ${timeText(at ?? '')}.`];
  if (waitsFor !== 'release') return [`${subject} ${wait} ${OBSTACLES[waitsFor].says}.`];
  const since = heldBecause ? `, since ${HOLD_CAUSES[heldBecause].says}` : '';
  return [`${subject} ${are} held${since}; "queue release" sends ${them}.`];
}

function addedText({prompts, added = -1}: QueueListing): string {
  const prompt = prompts[added];
  return prompt ? [`Queued as ${added + 1}.`, ...waitText('It', prompt)].join(' ') : 'Sending it now';
}

function queueText(listing: QueueListing, {screen}: View): string {
  const {prompts, added} = listing;
  if (added !== undefined) return asLines([addedText(listing)]);
  if (prompts.length === 0) return screen ? 'The queue is empty\n' : '';
  const why = (some: readonly QueuedPrompt[], subject: string): string[] =>
    some[0] ? waitText(some.length < prompts.length ? subject : 'These', some[0]) : [];
  const held = prompts.filter(prompt => prompt.held);
  const due = prompts.filter(prompt => !prompt.held && prompt.waitsFor !== 'time');
  const rows = prompts.map(({text, at}, index) => [
    String(index + 1),
    at === null ? text : `(at ${timeText(at)}) ${text}`,
  ]);
  return columns(rows) + asLines([...why(held, 'Those with no time'), ...why(due, 'Those that are due')]);
}

export const STEERING_FORMATS = {
  goal: optional(textOrJson(goalText)),
  queue: optional(
    textOrJson(queueText, ({prompts}) =>
      asJson(prompts.map((prompt, index) => ({number: index + 1, ...prompt}))),
    ),
  ),
};
