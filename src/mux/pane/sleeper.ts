/** What a pane keeps of its agent while that is asleep. It is the only writer of a record's `asleep`. */
import {type Driver, loadDriver} from '../../agents/driver.js';
import {type AgentStore, agentStoreOf} from '../../agents/store.js';
import type {Environment} from '../../base/environment.js';
import {isResting} from '../../base/status.js';
import {log} from '../../storage/log.js';
import type {PaneRecord} from '../../workspace/records.js';
import type {Services} from '../services.js';
import type {ConversationBinding} from './binding.js';
import type {PaneStatus} from './status.js';

export interface TranscriptReader {
  run: {driver: Driver; agentStore: AgentStore};
}

interface Host {
  readonly record: PaneRecord;
  readonly mux: Pick<Services, 'store' | 'config'>;
  readonly status: PaneStatus;
  readonly binding: ConversationBinding;
  readonly launcher: {readonly env: Environment};
  readonly setup: {readonly env: Environment | undefined};
  readonly recap: {look(): Promise<void>};
}

export class Sleeper {
  /** It takes the place of the agent's watch, so that lists still say what the agent was asked and how it answered. */
  reader: TranscriptReader | undefined;
  /** Resolves once there is a reader, if there can be one. */
  ready = Promise.resolve();

  constructor(private readonly pane: Host) {}

  lieDown(): void {
    const {record, mux, status, binding} = this.pane;
    const kept = isResting(status.current) ? status.current : (record.asleep ?? 'idle');
    mux.store.update(record, {asleep: kept});
    // After a revival the status is no news, and must not run the user's commands again.
    if (status.current !== kept) status.inherit(kept, {});
    binding.open();
    this.ready = this.#beginReading().catch(log);
  }

  getUp(): void {
    this.reader = undefined;
    this.pane.mux.store.update(this.pane.record, {asleep: undefined});
  }

  async #beginReading(): Promise<void> {
    const {record, mux, setup, launcher, recap} = this.pane;
    const agent = mux.config.agents.get(record.agent ?? '');
    const driver = agent && (await loadDriver(agent));
    if (!agent || !driver || !record.handle || !record.asleep) return;
    this.reader = {run: {driver, agentStore: agentStoreOf(agent, record.handle, setup.env ?? launcher.env)}};
    await recap.look();
  }
}
