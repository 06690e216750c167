/** Owns each pane's goal. It is kept sealed in the pane's record, and told to its agent at each turn's start and end. */
import type {HookReply} from '../../agents/hook-input.js';
import type {Agent} from '../../agents/registry.js';
import {Failure} from '../../base/failure.js';
import type {HookEvent} from '../../mux/extension.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {Services} from '../../mux/services.js';
import {type Goal, goalLabel} from '../../protocol/results/steering.js';
import type {PaneRecord} from '../../workspace/records.js';
import {briefing, endTurn} from './goal.js';

export const newGoal = (text: string, criteria: string | undefined): Goal => ({
  text,
  criteria: criteria ?? null,
  state: 'active',
  lastCheck: null,
});

const labelOf = (pane: string): string => `${pane} goal`;

export class Goals {
  /** With no key, a goal is known only here. */
  readonly #goals = new WeakMap<Pane, Goal | undefined>();
  /** How many reminders the turn under way has had. */
  readonly #reminders = new WeakMap<Pane, number>();

  constructor(private readonly services: Pick<Services, 'store' | 'config'>) {}

  /** Why an agent cannot be given a goal. */
  obstacle(agent: Agent | undefined): string | undefined {
    if (!agent) return 'a goal needs an agent';
    if (!agent.hooks?.turns)
      return `${agent.name} cannot be given a goal: Reprise has no hook at the start and end of its turns`;
    return this.services.config.settings['agents.hooks']
      ? undefined
      : 'goals need hooks, and the agents.hooks setting is off';
  }

  checkSupported(agent: Agent | undefined): void {
    const obstacle = this.obstacle(agent);
    if (obstacle !== undefined) throw new Failure(obstacle);
  }

  of(pane: Pane): Goal | undefined {
    return this.#goals.get(pane);
  }

  set(pane: Pane, goal: Goal | undefined): void {
    this.services.store.update(pane.record, {goal: this.seal(pane.id, goal)});
    this.#show(pane, goal);
  }

  /** Returns the `prepare` of a new pane that is to have this goal. */
  giving(goal: Goal | undefined): (pane: Pane) => void {
    return pane => this.set(pane, goal);
  }

  seal(pane: string, goal: Goal | undefined): string | undefined {
    return goal && this.services.store.sealJson(labelOf(pane), goal);
  }

  /** Puts back what `seal` gave. `live` is the record's pane, if its workspace runs. */
  restore(record: PaneRecord, sealed: string | undefined, live: Pane | undefined): void {
    this.services.store.update(record, {goal: sealed});
    if (live) this.load(live);
  }

  load(pane: Pane): void {
    this.#show(pane, this.services.store.openJson(labelOf(pane.id), pane.record.goal) as Goal | undefined);
  }

  async reply(pane: Pane, event: HookEvent): Promise<HookReply | undefined> {
    if (event.type === 'turn-start') this.#reminders.delete(pane);
    const goal = this.of(pane);
    if (goal?.state !== 'active') return undefined;
    if (event.type === 'turn-start') return {type: 'context', text: briefing(goal)};
    return event.type === 'turn-end' ? this.#endTurn(pane, await event.answer()) : undefined;
  }

  #endTurn(pane: Pane, answer: string): HookReply | undefined {
    const before = this.of(pane);
    if (before?.state !== 'active') return undefined;
    const had = this.#reminders.get(pane) ?? 0;
    const {goal, reminder} = endTurn(before, answer, had);
    this.#reminders.set(pane, reminder ? had + 1 : 0);
    if (reminder) return {type: 'go-on', text: reminder};
    this.set(pane, goal);
    if (goal.lastCheck === 'missing')
      pane.workspace.notice(`Pane ${pane.id} ended its turn with no goal_check, so its goal is still open`);
    return undefined;
  }

  #show(pane: Pane, goal: Goal | undefined): void {
    this.#goals.set(pane, goal);
    pane.caption.task = goal && goal.state !== 'abandoned' ? goalLabel(goal) : undefined;
  }
}
