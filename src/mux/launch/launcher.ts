/** Owns a pane's life. It tells `transition` what happens, and carries out the effects that come back. */
import type {Environment} from '../../base/environment.js';
import {Failure} from '../../base/failure.js';
import type {Launch} from '../../base/handle.js';
import {STATUSES} from '../../base/status.js';
import {within} from '../../base/within.js';
import {log} from '../../storage/log.js';
import type {Exit} from '../../terminal/pty.js';
import type {PaneCore} from '../pane/core.js';
import {type InheritedProgram, Program} from '../pane/program.js';
import {takingValue} from '../tracking/first-prompt.js';
import {planAgent} from './agent-plan.js';
import {type Question, ResumeChoice} from './choice.js';
import {commandEnvironment} from './command-environment.js';
import {paneEnvironment} from './environment.js';
import {examineEnding} from './examine-ending.js';
import {
  type Effect,
  type Lifecycle,
  type LifecycleEvent,
  programToEnd,
  type StartOptions,
  STATUS_IN,
  transition,
} from './lifecycle.js';
import {commandLineOf, isShell, NEW, type Plan, planCommand} from './plan.js';
import {SetupCommand} from './setup-command.js';
import {integrate} from './shell-plan.js';
import {processShortage, shortageFor, whyNotStarted} from './shortage.js';
import {worktreeNumber} from './worktree-number.js';

/** How long a command waits for a launch to be decided. One that must probe a version goes on behind it. */
const DECISION_MS = 200;

export const STARTED = STATUSES.filter(status => status !== 'starting');

function refuseFor(shortage: string | undefined): void {
  if (shortage !== undefined) throw new Failure(shortage);
}

export class Launcher {
  readonly setupCommand: SetupCommand;
  #state: Lifecycle<Program>;
  #choice: ResumeChoice | undefined;
  #decided: Promise<void> = Promise.resolve();

  constructor(
    private readonly pane: PaneCore,
    /** The environment of the client that opened or revived the pane. */
    readonly env: Environment,
    returned: boolean,
  ) {
    this.#state = {phase: 'new', attempt: 0, launch: NEW, returned};
    this.setupCommand = new SetupCommand(pane);
  }

  get phase(): Lifecycle<Program>['phase'] {
    return this.#state.phase;
  }

  get isClosing(): boolean {
    return this.phase === 'closing' || this.phase === 'closed';
  }

  get isAsleep(): boolean {
    return this.phase === 'asleep';
  }

  /** Nothing is being started or ended. */
  get isSettled(): boolean {
    return (
      ['running', 'exited', 'failed'].includes(this.phase) || (this.isAsleep && !programToEnd(this.#state))
    );
  }

  get program(): Program | undefined {
    return 'program' in this.#state ? this.#state.program : undefined;
  }

  get launch(): Launch {
    return this.#state.launch;
  }

  get returned(): boolean {
    return this.#state.returned;
  }

  /** Why the last launch started nothing. */
  get failure(): string | undefined {
    return this.#state.phase === 'failed' ? this.#state.reason : undefined;
  }

  /** The question that the pane is showing. */
  get choice(): ResumeChoice | undefined {
    return this.#choice;
  }

  /** Resolves when the launch under way has been decided. */
  get decided(): Promise<void> {
    return this.#decided;
  }

  start(options: StartOptions = {}): Promise<void> {
    return this.#begin({type: 'start', options});
  }

  /** A one-off command may not be safe to run twice, so it waits for the user. */
  async revive(after?: Promise<void>): Promise<void> {
    const {pane} = this;
    if (pane.record.kind !== 'command' || isShell(pane) || !pane.setup.argv?.length)
      return this.start({queued: true, after, policy: pane.mux.config.settings.resume});
    this.#dispatch({type: 'hold'});
    pane.note(`press Enter to run again: ${commandLineOf(pane)}`);
  }

  inherit(live: InheritedProgram | undefined, past: Pick<Launcher, 'launch' | 'returned'>): void {
    const program =
      live && this.#run({...live.plan, agent: live.plan.runs === 'agent' ? live.run : undefined}, live);
    this.#dispatch({type: 'inherit', program, ...past, isAsleep: this.pane.record.asleep !== undefined});
    if (this.isAsleep) this.pane.sleeper.lieDown();
  }

  /** Repeats a launch that started nothing. */
  retry(): Promise<void> {
    return this.#begin({type: 'retry'});
  }

  /** Ends the agent, if it has started, and keeps its screen, its status and its claim on the conversation. */
  async sleep(): Promise<void> {
    if (!this.#dispatch({type: 'sleep'})) return;
    const {attempt} = this.#state;
    this.pane.sleeper.lieDown();
    await programToEnd(this.#state)?.dismiss();
    this.#dispatch({type: 'dismissed', attempt});
  }

  /** Does nothing unless the pane is asleep. */
  async wake(): Promise<void> {
    if (this.isAsleep) await this.relaunch();
  }

  /** Ends whatever runs here, lets `change` edit the record, and launches from that. */
  async relaunch(change?: () => void | Promise<void>): Promise<void> {
    if (this.phase === 'failed' && !change) return this.retry();
    if (!this.#dispatch({type: 'relaunch', isChanged: change !== undefined})) return;
    const {attempt} = this.#state;
    await programToEnd(this.#state)?.dismiss();
    this.#dispatch({type: 'dismissed', attempt});
    try {
      if (attempt === this.#state.attempt) await change?.();
    } finally {
      await this.#begin({type: 'stopped', attempt});
    }
  }

  /** Makes the record a shell's. Its conversation is set aside, to be reopened only on request. */
  leaveAgent(): void {
    this.#dispatch({type: 'leave-agent'});
  }

  /** Gives up any launch that is under way. The program runs on until `close`. */
  beginClosing(): void {
    this.#dispatch({type: 'begin-closing'});
  }

  async close(): Promise<void> {
    const program = programToEnd(this.#state);
    this.#dispatch({type: 'close'});
    await program?.dismiss();
  }

  async #begin(event: LifecycleEvent<Program>): Promise<void> {
    if (this.#dispatch(event)) await within(DECISION_MS, this.#decided);
  }

  /** Returns whether the event had any meaning in the present state. */
  #dispatch(event: LifecycleEvent<Program>): boolean {
    const next = transition(this.#state, event);
    if (!next) return false;
    this.#state = next.state;
    const status = STATUS_IN[this.phase];
    if (status) this.pane.status.set(status);
    for (const effect of next.effects) this.#carryOut(effect, next.state.attempt);
    this.pane.workspace.redraw();
    return true;
  }

  #carryOut(effect: Effect, attempt: number): void {
    const {pane} = this;
    switch (effect.type) {
      case 'plan':
        pane.sleeper.getUp();
        pane.emit({type: 'launching'});
        this.#decided = this.#plan(attempt, effect.options).catch((error: unknown) =>
          this.#fail(attempt, error),
        );
        break;
      case 'note':
        pane.note(effect.text);
        break;
      case 'ask':
        this.#ask(effect.question);
        break;
      case 'erase-question':
        this.#choice?.erase();
        this.#choice = undefined;
        break;
      case 'drop-input':
        pane.input.drop();
        break;
      case 'drop-type-ahead':
        pane.input.ahead.drop();
        break;
      case 'enqueue':
        this.#enqueue(attempt, effect.plan);
        break;
      case 'spawn':
        this.#spawn(attempt, effect.plan);
        break;
      case 'announce-program':
        // What was typed ahead is for the pane's own program, which is still starting.
        if (this.program?.plan.setsUp) break;
        if (!pane.watch) pane.status.set('unknown');
        pane.emit({type: 'program-started'});
        if (pane.watch) pane.emit({type: 'agent-started'});
        pane.input.release();
        break;
      case 'report-failure':
        this.#reportFailure(effect.reason);
        break;
      case 'end-setup':
        this.setupCommand.set(undefined);
        pane.caption.title = '';
        pane.output.programEnded();
        if (effect.failure) this.#showEnding(effect.failure, 'Enter goes on without it');
        if (effect.failure) pane.attention.call(effect.failure);
        break;
      case 'keep-value':
        pane.setup.launched(takingValue(pane.setup.current, effect.flag));
        break;
      case 'clear-away':
        pane.emit({type: 'program-ended'});
        this.#clearAway();
        break;
      case 'announce-sleep':
        pane.emit({type: 'program-ended', isAsleep: true});
        break;
      case 'hold-input':
        pane.input.ahead.begin();
        break;
      case 'clear-to-wake':
        this.#clearAway();
        // The agent is about to print its conversation again. After a revival the divider says as much.
        if (!pane.unchangedSinceDivider) pane.note('awake again');
        break;
      case 'show-ending':
        this.#showEnding(effect.how);
        break;
      case 'become-shell':
        pane.binding.close();
        pane.binding.switchTo(undefined);
        pane.setup.becomeShell();
        break;
      case 'start-shell':
        this.leaveAgent();
        void this.start();
        break;
      case 'close-pane':
        pane.workspace.closePanes([pane]).catch(log);
    }
  }

  async #plan(attempt: number, {queued, after, policy = 'always', ...given}: StartOptions): Promise<void> {
    const {pane} = this;
    const {mux, workspace} = pane;
    const overtaken = (): boolean => attempt !== this.#state.attempt;
    if (after) await after;
    if (overtaken()) return;
    // With no descriptors to read an agent's store, its conversation would be taken for gone.
    refuseFor(shortageFor(1));
    const isAgent = pane.record.kind === 'agent';
    const identity = {
      pane: pane.id,
      socket: mux.socket,
      sshAgent: workspace.sshAgent.path,
      worktreeNumber: worktreeNumber(mux.store, pane.record.cwd),
    };
    const env = paneEnvironment((isAgent && pane.setup.env) || this.env, mux.config.agents, identity);
    const setup = this.setupCommand.plan(env, given.firstArgs);
    const planning = setup
      ? Promise.resolve(setup)
      : isAgent
        ? planAgent(pane, env, {...given, policy, overtaken})
        : commandEnvironment(pane, env).then(found => planCommand(pane, found));
    if (queued && workspace.shows(pane)) mux.launchQueue.holdFor(planning);
    this.#dispatch({type: 'planned', attempt, plan: integrate(pane, await planning)});
  }

  #clearAway(): void {
    const {caption, binding, output} = this.pane;
    [caption.title, caption.foreground] = ['', undefined];
    binding.close();
    output.programEnded();
  }

  #ask(question: Question): void {
    const {pane} = this;
    for (const difference of question.differences) pane.note(`not as it was: ${difference}`);
    this.#choice = new ResumeChoice(
      question,
      text => pane.output.write(Buffer.from(text)),
      answer => this.#dispatch({type: 'answer', answer}),
    );
  }

  #enqueue(attempt: number, plan: Plan): void {
    const {pane} = this;
    pane.mux.launchQueue.add({
      isVisible: () => pane.workspace.shows(pane),
      start: ready => {
        if (attempt === this.#state.attempt) this.#spawn(attempt, plan);
        void pane.status.waitFor(STARTED).then(ready);
      },
    });
  }

  #spawn(attempt: number, plan: Plan): void {
    try {
      refuseFor(shortageFor(1) ?? processShortage());
      this.#dispatch({type: 'spawned', attempt, program: this.#run(plan)});
    } catch (error) {
      this.#fail(attempt, error);
    }
  }

  #run(plan: Plan, inherited?: InheritedProgram): Program {
    const {attempt} = this.#state;
    const ended = (exit: Exit, byUser: boolean): void => {
      if (this.#dispatch({type: 'exited', attempt}))
        examineEnding(this.pane, program, {exit, byUser})
          .then(ending => this.#dispatch({type: 'examined', attempt, ending}))
          .catch(log);
    };
    const program = new Program(this.pane, plan, ended, inherited);
    return program;
  }

  #fail(attempt: number, error: unknown): void {
    const reason = error instanceof Failure ? error.message : whyNotStarted(error);
    if (!this.#dispatch({type: 'failed', attempt, reason})) log(error);
  }

  #reportFailure(reason: string): void {
    this.pane.emit({type: 'launch-failed', reason});
    try {
      this.#showEnding(`could not start: ${reason}`);
    } catch (fault) {
      // The note needs the pane's scrollback, which may not be readable for the same cause.
      log(fault);
    }
  }

  #showEnding(how: string, next = 'Enter relaunches'): void {
    const {pane} = this;
    pane.binding.close();
    pane.input.drop();
    pane.note(`${how} · ${next}, ${pane.mux.config.settings.prefix} x closes`);
  }
}
