/**
 * Owns what a pane runs and where: it is the only writer of a record's `kind`, `agent`, `words`, `cwd`, `pwd`, `home`
 * and `setup`. It also keeps an agent's setup as the stored setup of its conversation.
 */
import {doubtfulWord} from '../../agents/doubtful-word.js';
import type {Agent} from '../../agents/registry.js';
import type {Setup} from '../../agents/setup.js';
import type {Environment} from '../../base/environment.js';
import type {PaneRecord} from '../../workspace/records.js';
import type {Services} from '../services.js';
import {openSetup, sealSetup} from '../setups.js';
import type {Store} from '../store.js';
import type {ConversationBinding} from './binding.js';

export interface LiveSetup {
  setup: Setup | undefined;
  env: Environment | undefined;
}

/** What a pane ran before an agent was started by hand in it. A restart hands it over with these field names. */
export interface ShellSetup {
  record: Pick<PaneRecord, 'kind' | 'words'>;
  words: string[] | undefined;
}

interface Host {
  readonly record: PaneRecord;
  readonly binding: ConversationBinding;
  readonly mux: Pick<Services, 'store' | 'setups'>;
  emit(change: {type: 'setup-stored'}): void;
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

/** Follows a project whose folder was renamed. The pane need not be running. */
export function moveSetup(store: Store, record: PaneRecord, moved: (path: string) => string): void {
  store.update(record, {cwd: moved(record.cwd)});
  if (record.setup?.startedIn !== undefined)
    store.update(record.setup, {startedIn: moved(record.setup.startedIn)});
}

export class PaneSetup {
  /** The agent's environment, where that is not the pane's, as for one that was started by hand. It is never stored. */
  env: Environment | undefined;
  #argv: string[] | undefined;
  #setup: Setup | undefined;
  /** The conversation whose stored setup is the present one. */
  #savedFor: string | undefined;

  constructor(
    private readonly pane: Host,
    argv: string[] | undefined,
  ) {
    this.#argv = argv;
  }

  /** A command's words, a script's text or an agent's options. Undefined if they cannot be decrypted. */
  get argv(): string[] | undefined {
    return this.#argv;
  }

  get current(): Setup {
    const {record, mux} = this.pane;
    // With no key, the options of a pane that this server made are known only in memory.
    const {locked, ...setup} = (this.#setup ??= openSetup(mux.store, record.id, {
      ...record,
      words: undefined,
    }));
    return {
      ...setup,
      options: this.#argv ?? [],
      cwd: record.cwd,
      locked: locked ?? (this.#argv ? undefined : true),
    };
  }

  get asShell(): ShellSetup {
    const {kind, words} = this.pane.record;
    return {record: {kind: kind === 'command' ? 'command' : 'shell', words}, words: this.#argv};
  }

  handOver(): LiveSetup {
    return {setup: this.#setup, env: this.env};
  }

  inherit({setup, env}: LiveSetup): void {
    [this.#setup, this.env] = [setup, env];
  }

  set(setup: Setup): void {
    const isNews =
      JSON.stringify({...this.current, ...setup, at: 0}) !== JSON.stringify({...this.current, at: 0});
    // The time alone is not worth a write: what follows an earlier time is only read again.
    if (isNews) this.#store(setup);
    else this.#setup = setup;
  }

  /** A process is starting with this setup, which overrules all that its conversation has recorded. */
  launched(setup: Setup, at = Date.now()): void {
    this.#store({...setup, at});
    void this.share();
  }

  /** Makes the present setup that of the conversation which the agent has open. */
  async share(): Promise<void> {
    const {record, mux, binding} = this.pane;
    const {handle} = record;
    if (!binding.isOpen || !handle?.recorded || handle.fork || handle.id === this.#savedFor) return;
    this.#savedFor = handle.id;
    this.pane.emit({type: 'setup-stored'});
    await mux.setups.save(handle, this.current);
  }

  noteFolder(cwd: string, pwd: string): void {
    this.#update({cwd, pwd});
  }

  becomeAgent(origin: Pick<PaneRecord, 'agent' | 'home'> & {cwd?: string}): void {
    this.#update({...origin, kind: 'agent'});
  }

  /** The agent's options stay, in case its conversation is reopened. */
  becomeShell(): void {
    this.#update({kind: 'shell', agent: undefined, home: undefined});
  }

  /** Readies the pane to reopen a conversation of this agent. Only a shell's options can be that agent's. */
  returnToAgent(agent: string): void {
    const {record} = this.pane;
    if (record.kind !== 'shell' && record.agent !== agent) this.#replace({words: undefined}, []);
    this.#update({kind: 'agent', agent});
  }

  /** Puts back a shell that was given as a command. A plain one has no words of its own, and keeps the agent's. */
  returnToShell({record, words}: ShellSetup): void {
    if (record.kind !== 'shell') this.#replace(record, words);
  }

  /** What a locked setup lacks stays in the record, for when its key is back. */
  #store(setup: Setup): void {
    const {record, mux} = this.pane;
    [this.#setup, this.#savedFor] = [setup, undefined];
    if (!setup.locked) this.#argv = setup.options;
    this.#update(setup.locked ? {cwd: setup.cwd} : sealSetup(mux.store, record.id, setup));
  }

  #replace(fields: Partial<PaneRecord>, argv: string[] | undefined): void {
    [this.#argv, this.#setup, this.env] = [argv, undefined, undefined];
    this.#update({...fields, setup: undefined});
  }

  #update(fields: Partial<PaneRecord>): void {
    this.pane.mux.store.update(this.pane.record, fields);
  }
}
