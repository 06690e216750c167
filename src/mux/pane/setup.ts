/** Owns the setup of a pane's agent: in memory, in the pane's record, and as the stored setup of its conversation. */
import {doubtfulWord} from '../../agents/doubtful-word.js';
import type {Agent} from '../../agents/registry.js';
import type {Setup} from '../../agents/setup.js';
import type {Environment} from '../../base/environment.js';
import type {Worktrees} from '../../features/conversations/worktrees.js';
import type {PaneRecord} from '../../workspace/records.js';
import {openSetup, sealSetup, type Setups} from '../setups.js';
import type {Store} from '../store.js';
import type {ConversationBinding} from './binding.js';

interface Host {
  readonly record: PaneRecord;
  readonly binding: ConversationBinding;
  readonly server: {
    readonly store: Store;
    readonly setups: Setups;
    readonly worktrees: Worktrees;
    changed(): void;
  };
  words: string[] | undefined;
}

export interface LiveSetup {
  setup: Setup | undefined;
  env: Environment | undefined;
}

/** The setup of a first launch. A phrase among its arguments is the prompt, which shows that no flag's word is. */
export function launchSetup(
  agent: Agent,
  args: readonly string[],
  {options, cwd}: Pick<Setup, 'options' | 'cwd'>,
): Setup {
  const valued: string[] = [];
  for (let doubt; !doubtfulWord(agent, args) && (doubt = doubtfulWord(agent, options, valued));)
    valued.push(doubt.flag);
  return {options, changes: {}, cwd, at: 0, valued: valued.length > 0 ? valued : undefined};
}

export class PaneSetup {
  /** The agent's environment, where that is not the pane's, as for one that was started by hand. It is never stored. */
  env: Environment | undefined;
  #setup: Setup | undefined;
  /** The conversation whose stored setup is the present one. */
  #savedFor: string | undefined;

  constructor(private readonly pane: Host) {}

  get current(): Setup {
    const {record, server, words} = this.pane;
    // With no key, the options of a pane that this server made are known only in memory.
    const {locked, ...setup} = (this.#setup ??= openSetup(server.store, record.id, {
      ...record,
      words: undefined,
    }));
    return {...setup, options: words ?? [], cwd: record.cwd, locked: locked ?? (words ? undefined : true)};
  }

  handOver(): LiveSetup {
    return {setup: this.#setup, env: this.env};
  }

  inherit({setup, env}: LiveSetup): void {
    [this.#setup, this.env] = [setup, env];
  }

  /** What a locked setup lacks stays in the record, for when its key is back. */
  set(setup: Setup): void {
    const {pane} = this;
    const {record, server} = pane;
    const isNews =
      JSON.stringify({...this.current, ...setup, at: 0}) !== JSON.stringify({...this.current, at: 0});
    this.#setup = setup;
    record.cwd = setup.cwd;
    if (!setup.locked) {
      Object.assign(record, sealSetup(server.store, record.id, setup));
      pane.words = setup.options;
    }
    // The time alone is not worth a write: what follows an earlier time is only read again.
    if (!isNews) return;
    this.#savedFor = undefined;
    server.changed();
  }

  /** A process is starting with this setup, which overrules all that its conversation has recorded. */
  launched(setup: Setup, at = Date.now()): void {
    this.set({...setup, at});
    this.#savedFor = undefined;
    void this.share();
  }

  /** The pane now runs something else, whose words say nothing of an agent. */
  forget(): void {
    [this.#setup, this.env, this.pane.record.setup] = [undefined, undefined, undefined];
  }

  /** Makes the present setup that of the conversation which the agent has open. */
  async share(): Promise<void> {
    const {record, server, binding} = this.pane;
    const {handle} = record;
    if (!binding.isOpen || !handle?.recorded || handle.fork || handle.id === this.#savedFor) return;
    this.#savedFor = handle.id;
    server.worktrees.survey([record.cwd]);
    await server.setups.save(handle, this.current);
  }
}
