/** Follows which conversation a running agent has open, and keeps the pane's handle on it. */
import {resolve} from 'node:path';
import {homeOf, isStored} from '../../agents/store.js';
import type {Environment} from '../environment.js';
import type {AgentRun} from './agent-plan.js';
import type {Pane} from './pane.js';

export interface Tracked extends AgentRun {
  pid: number;
  env: Environment;
  launchedAt: number;
}

export class ConversationTracker {
  /** Searching a store is slow, so it waits until there may be something to find. */
  #mayBeStored = false;
  #hadPrompt = false;
  #last: Promise<unknown> = Promise.resolve();
  #over = false;

  constructor(
    private readonly pane: Pane,
    private readonly run: Tracked,
  ) {}

  prompted(): void {
    this.#mayBeStored = this.#hadPrompt = true;
  }

  /** Looks are taken in turn, so that an older one never overwrites a newer. */
  look(): Promise<void> {
    const look = this.#last.then(() => this.#look());
    this.#last = look.catch(() => undefined);
    return look;
  }

  /** A last look, once the agent has ended. */
  async finish(): Promise<void> {
    this.#mayBeStored = true;
    await this.look().finally(() => (this.#over = true));
  }

  async #look(): Promise<void> {
    const {pane} = this;
    const {agent, driver, place, pid, env, launchedAt} = this.run;
    if (this.#over) return;
    const home = resolve(place.cwd, homeOf(agent, place.home, env));
    const id = await driver?.currentConversation({pid, home, launchedAt, title: pane.title});
    if (id !== undefined && id !== pane.record.handle?.id && !pane.server.rivalFor({...place, id}, pane)) {
      pane.record.handle = {...place, id, recorded: false};
      this.#mayBeStored = true;
      pane.server.changed();
    }
    const {handle} = pane.record;
    if (!handle || handle.recorded || !this.#mayBeStored) return;
    this.#mayBeStored = pane.status.current === 'working';
    if ((await isStored(agent, handle, env)) ?? this.#hadPrompt) {
      handle.recorded = true;
      pane.server.changed();
    }
  }
}
