/** One run of a program in a pane, from its launch to its end. */
import type {Clock} from '../../base/clock.js';
import type {Size} from '../../base/geometry.js';
import {currentFolder} from '../../platform/processes.js';
import {spelledLike} from '../../platform/typed-path.js';
import {type Exit, type LivePty, Pty} from '../../terminal/pty.js';
import {isEndedByUser, wasKilled} from '../launch/ending.js';
import type {Plan} from '../launch/plan.js';
import type {AgentRun} from '../tracking/agent-run.js';
import {ShellAgentDetector} from '../tracking/shell-agent.js';
import {AgentWatch, type LiveWatch, type LookOptions} from '../tracking/watch.js';
import type {PaneCore} from './core.js';
import type {Submission} from './input.js';
import {JobGuess} from './job-guess.js';
import {LastOutput} from './last-output.js';
import {LookPace} from './look-pace.js';
import {plainRows} from './own-rows.js';
import type {ShellSetup} from './setup.js';
import {shellPwd} from './shell-folder.js';
import {type LiveShell, ShellSession} from './shell-session.js';
import {Suspension} from './suspension.js';

/** What a shell prints this soon after its launch, or after a resize, is only its greeting and its prompt. */
const QUIET = {afterLaunchMs: 5000, afterResizeMs: 1000};
/** A program gets this long to save its work after a hang-up. */
const GRACE_MS = 2000;
/** An agent that reports no status has started once it prints something, or after this long. */
const SILENT_START_MS = 2000;

export interface LiveProgram {
  plan: Omit<Plan, 'agent' | 'integration'>;
  pty: LivePty;
  /** The watch on the program's own agent, or on one that was started by hand in it. */
  watch: LiveWatch | undefined;
  host: ShellSetup | undefined;
  hasPrinted: boolean;
  shell?: LiveShell;
}

/** `run` is absent if `agents.json` no longer has the agent. */
export type InheritedProgram = LiveProgram & {run: AgentRun | undefined};

export class Program {
  /** Only a shell has one. */
  readonly detector: ShellAgentDetector | undefined;
  /** Only a shell that was started with the integration has one. */
  readonly shell: ShellSession | undefined;
  /** The screen as the program found it. It is empty for an inherited program, which has drawn there since. */
  readonly earlierRows: readonly string[];
  readonly #watch: AgentWatch | undefined;
  readonly #pty: Pty;
  readonly #clock: Clock;
  readonly #suspension: Suspension;
  readonly #launchPwd: string;
  readonly #jobGuess: JobGuess;
  readonly #last = new LastOutput();
  readonly #lookPace: LookPace;
  #inputAt = -Infinity;
  #quietUntil: number;
  #hasPrinted = false;
  #dismissed = false;

  constructor(
    private readonly pane: PaneCore,
    readonly plan: Plan,
    ended: (exit: Exit, byUser: boolean) => void,
    inherited?: InheritedProgram,
  ) {
    const {agent, runs, env, integration} = plan;
    const clock = (this.#clock = pane.mux.clock);
    const startedAt = clock.wall();
    this.#lookPace = new LookPace(clock);
    this.#quietUntil = clock.now() + QUIET.afterLaunchMs;
    this.earlierRows = inherited ? [] : plainRows(pane.output.emulator);
    this.#launchPwd = spelledLike(plan.cwd, plan.pwd ?? pane.record.pwd ?? env['PWD']);
    this.#pty = new Pty({
      ...(inherited
        ? {inherited: inherited.pty}
        : {...plan, ...integration, pwd: this.#launchPwd, size: pane.output.emulator.size}),
      onData: data => this.#output(data),
      onExit: exit => {
        const asked = agent ? pane.input.askedToQuit : pane.input.askedToLogOut;
        this.shell?.close();
        if (this.#dismissed) return;
        // The line has ended the shell, as `make; exit` does, so it was not cut short.
        if (this.shell?.isRunning && !wasKilled(exit)) pane.commandLine.set(undefined);
        ended(exit, isEndedByUser(exit, clock.now() - this.#inputAt, asked));
      },
    });
    // A program turns bracketed paste off when it gives up the terminal.
    this.#suspension = new Suspension(this.#pty, () => pane.output.emulator.modes.bracketedPaste);
    this.#watch = agent && new AgentWatch(pane, agent, this.pid, startedAt);
    this.detector = runs === 'shell' || runs === 'stand-in' ? new ShellAgentDetector(pane, this) : undefined;
    if (!inherited && !integration?.offersLine) pane.commandLine.set(undefined);
    const token = integration?.token ?? inherited?.shell?.token;
    this.shell = token === undefined ? undefined : new ShellSession(pane, token, keys => this.reply(keys));
    this.#jobGuess = new JobGuess(pane);
    if (agent) clock.after(SILENT_START_MS, () => this.#started());
    if (inherited) this.#inherit(inherited);
    else if (runs !== 'stand-in')
      pane.setup.noteFolder(plan.pwd === undefined ? pane.record.cwd : plan.cwd, this.#launchPwd);
  }

  get pid(): number {
    return this.#pty.pid;
  }

  get watch(): AgentWatch | undefined {
    return this.#watch ?? this.detector?.watch;
  }

  get lastOutput(): string {
    return this.#last.text();
  }

  handOver(): LiveProgram {
    const plan = {...this.plan, agent: undefined, integration: undefined};
    return {
      plan,
      pty: this.#pty.handOver(),
      watch: this.watch?.handOver(),
      host: this.detector?.shellSetup,
      hasPrinted: this.#hasPrinted,
      shell: this.shell?.handOver(),
    };
  }

  /** Undoes the blocking mode that the pty may get from being offered to a new server which then fails. */
  makeNonBlocking(): void {
    this.#pty.makeNonBlocking();
  }

  /** A shell outlives the agents that are started in it, and one's exit message must not be taken for the next one's. */
  takeLastOutput(): string {
    return this.#last.take(this.#pty.readAhead());
  }

  putFirst(): void {
    this.#pty.putFirst();
    this.pane.mux.saveRounds.keyPressed();
  }

  catchUp(): Promise<void> {
    return this.#pty.catchUp();
  }

  /** Writes what the user typed. `key` is its name, if it is one. */
  input(data: Buffer, key?: string): void {
    // What is typed ahead of an agent is no answer to it, so it does not make a failed start the user's own ending.
    if (this.#hasPrinted || !this.#watch) {
      this.#inputAt = this.#clock.now();
      if (this.#watch) this.#watch.answered = true;
    }
    this.pane.noteActivity();
    this.#lookPace.stir();
    this.#pty.write(data);
    this.shell?.offer.typed(key);
    this.#suspension.typed(data);
  }

  /** The user has pressed Enter, which may have sent a prompt or a shell's command. */
  entered({typed, at}: Submission): void {
    this.watch?.submitted(typed, at);
    this.shell?.entered(typed);
    this.#guess?.entered(typed);
    this.detector?.commandEntered();
  }

  /** Writes what the terminal itself has to say: an answer, a change of focus, the mouse passing over. */
  reply(text: string): void {
    this.#pty.reply(text);
  }

  resize(size: Size): void {
    this.#quietUntil = Math.max(this.#quietUntil, this.#clock.now() + QUIET.afterResizeMs);
    this.#pty.resize(size);
  }

  /** Notes an agent's conversation, or a shell's folder, in the pane's record. */
  async refreshRecord(options: LookOptions): Promise<void> {
    const canWait = options.isPrinting && (this.watch?.tellsOfItself ?? true);
    if (canWait && !this.#lookPace.isDue(this.#pty.front)) return;
    await this.detector?.look(options.maxAgeMs);
    if (this.pane.program === this && !this.#dismissed) this.#guess?.update();
    await this.watch?.look(options);
    const isShell = this.plan.runs === 'shell' && !this.detector?.shellSetup;
    const cwd = isShell ? await currentFolder(this.pid, options.maxAgeMs) : undefined;
    if (cwd === undefined || this.#dismissed || this.detector?.shellSetup) return;
    const {record, setup} = this.pane;
    const hasMoved = cwd !== record.cwd;
    // The system may show the new folder before the echo of the `cd` has been read, and only the echo has its spelling.
    const printed = this.#last.text(hasMoved ? this.#pty.readAhead() : undefined);
    const pwd = shellPwd(cwd, {
      printed,
      hasMoved,
      before: record.pwd ?? spelledLike(record.cwd, this.#launchPwd),
      launched: this.#launchPwd,
      home: this.plan.env['HOME'],
    });
    setup.noteFolder(cwd, pwd);
  }

  /** Ends the program on Reprise's account. The pane is not told of that ending, and shows nothing more of it. */
  async dismiss(): Promise<void> {
    this.#dismissed = true;
    this.shell?.close();
    this.#last.clear();
    await this.#pty.end(GRACE_MS);
    await this.watch?.finish(this.lastOutput);
  }

  get #guess(): JobGuess | undefined {
    const isUntold = this.detector && (this.shell?.isSilent ?? true);
    return isUntold && this.pane.mux.config.settings.shellIntegration ? this.#jobGuess : undefined;
  }

  #inherit({watch, run, host, hasPrinted, shell}: InheritedProgram): void {
    [this.#hasPrinted, this.#quietUntil] = [hasPrinted, 0];
    this.detector?.inherit(host, watch && run && new AgentWatch(this.pane, run, watch.pid, 0));
    if (watch) this.watch?.inherit(watch);
    if (shell) this.shell?.inherit(shell);
  }

  #output(data: Buffer): void {
    const {pane, plan} = this;
    this.#last.add(data);
    this.#hasPrinted = true;
    if (this.#dismissed) return;
    if (plan.runs === 'command' || (!plan.agent?.agent.reportsStatus && this.#clock.now() > this.#quietUntil))
      pane.noteActivity();
    pane.print(data);
    this.#started();
  }

  #started(): void {
    const {pane, plan} = this;
    if (plan.setsUp) return;
    if (pane.status.current === 'starting' && pane.program === this && !plan.agent?.agent.reportsStatus)
      pane.setStatus('unknown');
  }
}
