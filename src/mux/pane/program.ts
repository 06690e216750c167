/** One run of a program in a pane, from its launch to its end. */
import {failureLine} from '../../base/failure-line.js';
import type {Size} from '../../base/geometry.js';
import {currentFolder} from '../../platform/processes.js';
import {spelledLike} from '../../platform/typed-path.js';
import {type Exit, type LivePty, Pty} from '../../terminal/pty.js';
import {isOwnEnding} from '../launch/ending.js';
import type {Plan} from '../launch/plan.js';
import type {AgentRun} from '../tracking/agent-run.js';
import {Guests, type Host} from '../tracking/shell-agent.js';
import {AgentWatch, type LiveWatch, type LookOptions} from '../tracking/watch.js';
import {LastOutput} from './last-output.js';
import {plainRows} from './own-rows.js';
import type {Pane} from './pane.js';
import {shellPwd} from './shell-folder.js';
import {Suspension} from './suspension.js';

/** What a shell prints this soon after its launch, or after a resize, is only its greeting and its prompt. */
const QUIET = {afterLaunchMs: 5000, afterResizeMs: 1000};
/** For a program to save its work after a hang-up. */
const GRACE_MS = 2000;
/** An agent that reports no status has started once it prints something, or after this long. */
const SILENT_START_MS = 2000;

export interface LiveProgram {
  plan: Omit<Plan, 'agent'>;
  pty: LivePty;
  /** On its own agent, or else on a guest. */
  watch: LiveWatch | undefined;
  host: Host | undefined;
  hasPrinted: boolean;
}

/** `run` is absent if `agents.json` no longer has the agent. */
export type InheritedProgram = LiveProgram & {run: AgentRun | undefined};

export class Program {
  /** Only a shell has guests. */
  readonly guests: Guests | undefined;
  /** The screen as it found it. Empty for an inherited program, which has drawn there since. */
  readonly earlierRows: readonly string[];
  readonly #watch: AgentWatch | undefined;
  readonly #pty: Pty;
  readonly #suspension: Suspension;
  /** Its `$PWD` at its launch. */
  readonly #pwd: string;
  readonly #last = new LastOutput();
  #inputAt = -Infinity;
  #quietUntil = performance.now() + QUIET.afterLaunchMs;
  #hasPrinted = false;
  #dismissed = false;

  constructor(
    private readonly pane: Pane,
    readonly plan: Plan,
    ended: (exit: Exit, own: boolean) => void,
    inherited?: InheritedProgram,
  ) {
    const {agent, runs, env} = plan;
    const startedAt = Date.now();
    this.earlierRows = inherited ? [] : plainRows(pane.output.emulator);
    this.#pwd = spelledLike(plan.cwd, pane.record.pwd ?? env['PWD']);
    this.#pty = new Pty({
      ...(inherited
        ? {inherited: inherited.pty}
        : {...plan, pwd: this.#pwd, size: pane.output.emulator.size}),
      onData: data => this.#output(data),
      onExit: exit => {
        const asked = agent ? pane.input.askedToQuit : pane.input.askedToLogOut;
        if (!this.#dismissed) ended(exit, isOwnEnding(exit, performance.now() - this.#inputAt, asked));
      },
    });
    // A program turns bracketed paste off when it gives up the terminal.
    this.#suspension = new Suspension(this.#pty, () => pane.output.emulator.modes.bracketedPaste);
    this.#watch = agent && new AgentWatch(pane, agent, this.pid, startedAt);
    this.guests =
      runs === 'shell' || runs === 'stand-in' ? new Guests(pane, {pid: this.pid, env}) : undefined;
    if (!agent) pane.status.set('unknown');
    else setTimeout(() => this.#started(), SILENT_START_MS);
    if (inherited) this.#inherit(inherited);
    else if (runs !== 'stand-in') this.#noteFolder(pane.record.cwd, this.#pwd);
  }

  get pid(): number {
    return this.#pty.pid;
  }

  get watch(): AgentWatch | undefined {
    return this.#watch ?? this.guests?.watch;
  }

  get lastWords(): string {
    return this.#last.text();
  }

  handOver(): LiveProgram {
    const plan = {...this.plan, agent: undefined};
    return {
      plan,
      pty: this.#pty.handOver(),
      watch: this.watch?.handOver(),
      host: this.guests?.host,
      hasPrinted: this.#hasPrinted,
    };
  }

  /** For a terminal that was offered to a new server, and stays here. */
  makeNonBlocking(): void {
    this.#pty.makeNonBlocking();
  }

  /** A shell outlives its guests, and one's farewell must not be taken for the next one's. */
  takeLastWords(): string {
    return this.#last.take(this.#pty.readAhead());
  }

  get lastLine(): string {
    return failureLine(this.lastWords);
  }

  /** From the user. */
  input(data: Buffer): void {
    // What is typed ahead of an agent is no answer to it, so it does not make a failed start the user's own ending.
    if (this.#hasPrinted || !this.#watch) {
      this.#inputAt = performance.now();
      if (this.#watch) this.#watch.answered = true;
    }
    this.#pty.write(data);
    this.#suspension.typed(data);
  }

  /** From the terminal itself: an answer, a change of focus, the mouse passing over. */
  reply(text: string): void {
    this.#pty.reply(text);
  }

  resize(size: Size): void {
    this.#quietUntil = Math.max(this.#quietUntil, performance.now() + QUIET.afterResizeMs);
    this.#pty.resize(size);
  }

  /** Notes an agent's conversation, or a shell's folder, in the pane's record. */
  async observe(options: LookOptions): Promise<void> {
    await this.guests?.look(options.maxAgeMs);
    await this.watch?.look(options);
    const isShell = this.plan.runs === 'shell' && !this.guests?.host;
    const cwd = isShell ? await currentFolder(this.pid, options.maxAgeMs) : undefined;
    if (cwd === undefined || this.#dismissed || this.guests?.host) return;
    const {record} = this.pane;
    const hasMoved = cwd !== record.cwd;
    // The system may show the new folder before the echo of the `cd` has been read, and only the echo has its spelling.
    const printed = this.#last.text(hasMoved ? this.#pty.readAhead() : undefined);
    const pwd = shellPwd(cwd, {
      printed,
      hasMoved,
      before: record.pwd ?? spelledLike(record.cwd, this.#pwd),
      launched: this.#pwd,
      home: this.plan.env['HOME'],
    });
    this.#noteFolder(cwd, pwd);
  }

  /** Ends it on Reprise's account. Its ending is not the pane's, and its last words are not shown. */
  async dismiss(): Promise<void> {
    this.#dismissed = true;
    this.#last.clear();
    await this.#pty.end(GRACE_MS);
    await this.watch?.finish(this.lastWords);
  }

  #inherit({watch, run, host, hasPrinted}: InheritedProgram): void {
    const {guests, pane} = this;
    [this.#hasPrinted, this.#quietUntil] = [hasPrinted, 0];
    if (guests) [guests.host, guests.watch] = [host, watch && run && new AgentWatch(pane, run, watch.pid, 0)];
    if (watch) this.watch?.inherit(watch);
  }

  #noteFolder(cwd: string, pwd: string): void {
    const {record, server} = this.pane;
    if (cwd === record.cwd && pwd === record.pwd) return;
    Object.assign(record, {cwd, pwd});
    server.changed();
  }

  #output(data: Buffer): void {
    const {pane, plan} = this;
    this.#last.add(data);
    this.#hasPrinted = true;
    if (this.#dismissed) return;
    // What the next launch would print again by itself is no news.
    if (plan.runs === 'command' || (!plan.agent?.agent.reportsStatus && performance.now() > this.#quietUntil))
      pane.idle = false;
    if (pane.attention.inView) pane.workspace.printing(pane, data);
    pane.output.write(data);
    this.#started();
  }

  #started(): void {
    const {pane, plan} = this;
    if (pane.program === this && pane.status.current === 'starting' && !plan.agent?.agent.reportsStatus)
      pane.setStatus('unknown');
  }
}
