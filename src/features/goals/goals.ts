/** A pane's goal: kept sealed in its record, and told to its agent by the hooks at each turn's start and end. */
import type {Agent} from '../../agents/registry.js';
import {Failure} from '../../base/failure.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {Server} from '../../server/server.js';
import {briefing, endTurn, type Goal} from './goal.js';

const goals = new WeakMap<Pane, Goal | undefined>();
/** How many reminders the turn under way has had. */
const reminders = new WeakMap<Pane, number>();

export const newGoal = (text: string, criteria: string | undefined): Goal => ({
  text,
  criteria: criteria ?? null,
  state: 'active',
  lastCheck: null,
});

export function checkTakesGoals({config}: Server, agent: Agent | undefined): void {
  if (!agent) throw new Failure('a goal needs an agent');
  if (!agent.hooks?.turns)
    throw new Failure(
      `${agent.name} cannot be given a goal: Reprise has no hook at the start and end of its turns`,
    );
  if (!config.settings['agents.hooks'])
    throw new Failure('goals need hooks, and the agents.hooks setting is off');
}

export function sealGoal({id, server}: Pane, goal: Goal | undefined): string | undefined {
  return goal && server.store.sealStrings(`${id} goal`, [JSON.stringify(goal)]);
}

export function openGoal({id, server}: Pane, words: string | undefined): Goal | undefined {
  const [text] = server.store.openStrings({id: `${id} goal`, words}) ?? [];
  return text === undefined ? undefined : (JSON.parse(text) as Goal);
}

export function goalOf(pane: Pane): Goal | undefined {
  if (!goals.has(pane)) goals.set(pane, openGoal(pane, pane.record.goal));
  return goals.get(pane);
}

export function setGoal(pane: Pane, goal: Goal | undefined): void {
  goals.set(pane, goal);
  pane.record.goal = sealGoal(pane, goal);
  pane.server.changed();
}

/** Each of these returns what the hook is to print, in the form that Claude Code and Codex share. */
export function turnStarted(pane: Pane): object | undefined {
  const goal = goalOf(pane);
  reminders.delete(pane);
  return goal?.state === 'active'
    ? {hookSpecificOutput: {hookEventName: 'UserPromptSubmit', additionalContext: briefing(goal)}}
    : undefined;
}

export function turnEnded(pane: Pane, answer: string): object | undefined {
  const before = goalOf(pane);
  if (before?.state !== 'active') return undefined;
  const had = reminders.get(pane) ?? 0;
  const {goal, reminder} = endTurn(before, answer, had);
  reminders.set(pane, reminder ? had + 1 : 0);
  if (reminder) return {decision: 'block', reason: reminder};
  setGoal(pane, goal);
  if (goal.lastCheck === 'missing') {
    for (const {client} of pane.workspace.viewers)
      client.notice(`Pane ${pane.id} ended its turn with no goal_check, so its goal is still open`);
  }
  return undefined;
}
