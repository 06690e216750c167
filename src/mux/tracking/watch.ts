/** Watches one running agent: for its conversation, its status, its setup and what it is at. */
import type {StatusReport} from '../../agents/status-report.js';
import {isId, isStored} from '../../agents/store.js';
import type {Probed} from '../../agents/versions.js';
import {withoutEscapes} from '../../base/printable.js';
import {Serial} from '../../base/serial.js';
import {isMidTurn, type Status} from '../../base/status.js';
import {platform} from '../../platform/current.js';
import {jobOf} from '../../platform/processes.js';
import {log} from '../../storage/log.js';
import type {PaneCore} from '../pane/core.js';
import type {AgentRun} from './agent-run.js';
import {SetupWatch} from './setup-watch.js';
import {type LiveStatusWatch, StatusWatch} from './status-watch.js';
import {ConversationTracker, type LiveTracker} from './tracker.js';

/** An agent that reports nothing is taken to have started well if it lasts this long. */
const SETTLED_MS = 10_000;

/** The `AgentRun` is not handed over: the next build makes its own from `agents.json`. */
export interface LiveWatch extends LiveStatusWatch, Pick<AgentRun, 'origin'> {
  said: LiveStatusWatch['said'] & {conversation?: string};
  atWork: Set<string>;
  busyParts?: Set<string>;
  probed: Probed | undefined;
  env: Record<string, string>;
  pid: number;
  tracker: LiveTracker;
  answered: boolean;
}

export interface LookOptions {
  thorough?: boolean;
  /** How old a list of processes will do. Only a look that is repeated anyway can afford an old one. */
  maxAgeMs?: number;
  /** The pane has only just printed, so another look is sure to follow. */
  isPrinting?: boolean;
}

export class AgentWatch {
  readonly tracker: ConversationTracker;
  /** The user has typed since the agent first printed. What came before that, it may never have read. */
  answered = false;
  readonly #setup: SetupWatch;
  readonly #began: number;
  readonly #status: StatusWatch;
  /** The conversation that its files last named. That counts only when it changes. */
  #filedConversation: string | undefined;
  /** The conversations that OSC 7501 has said are at work, for an agent that names them there. */
  #atWork = new Set<string>();
  /** The parts of the agent, such as subagents and shells, that OSC 7501 has said are at work or blocked. */
  #busyParts = new Set<string>();
  readonly #evidence = new Serial();
  #nextLook: Promise<void> | undefined;
  #nextMaxAgeMs = 0;
  #over = false;

  constructor(
    private readonly pane: PaneCore,
    readonly run: AgentRun,
    readonly pid: number,
    startedAt: number,
  ) {
    this.#began = pane.mux.clock.now();
    this.tracker = new ConversationTracker(pane, run, pid, () => void this.look({thorough: true}));
    this.#setup = new SetupWatch(pane, run);
    this.#status = new StatusWatch(pane, run, {
      isCurrent: () => pane.watch === this,
      turnBegan: () => this.tracker.turnBegan(),
    });
    this.submitted(run.prompt, startedAt);
  }

  /** The agent got as far as taking a prompt, so its ending is no failure to start. */
  get wasReady(): boolean {
    return (
      this.#status.hasReported ||
      (!this.run.agent.reportsStatus &&
        ((this.tracker.hadPrompt && this.answered) || this.pane.mux.clock.now() - this.#began > SETTLED_MS))
    );
  }

  /** It reports its own status, and its conversation is known, so nothing urgent depends on a look. */
  get tellsOfItself(): boolean {
    return this.#status.isReported && this.pane.record.handle?.recorded === true;
  }

  get hasBusyParts(): boolean {
    return this.#busyParts.size > 0;
  }

  handOver(): LiveWatch {
    const {run, pid, answered} = this;
    const status = this.#status.handOver();
    return {
      origin: run.origin,
      probed: run.agent.probed,
      env: run.agentStore.env,
      pid,
      tracker: this.tracker.handOver(),
      answered,
      ...status,
      said: {...status.said, conversation: this.#filedConversation},
      atWork: this.#atWork,
      busyParts: this.#busyParts,
    };
  }

  inherit(live: LiveWatch): void {
    this.tracker.inherit(live.tracker);
    this.#status.inherit(live);
    this.#busyParts = live.busyParts ?? new Set();
    [this.answered, this.#atWork, this.#filedConversation] = [
      live.answered,
      live.atWork,
      live.said.conversation,
    ];
  }

  /** `typed` is what was typed before an Enter, as far as that can be told from outside. */
  submitted(typed: string, at: number): void {
    this.tracker.submitted(typed, at);
    this.pane.recap.entered(typed);
  }

  statusReport(given: StatusReport): void {
    const report = this.run.driver.readReport?.(given, this.pane.record.cwd) ?? given;
    const {status, id} = report;
    if (given.id !== undefined)
      this.#busyParts[isMidTurn(status) && id !== undefined ? 'add' : 'delete'](given.id);
    if (id === undefined) {
      this.pane.status.describe(report);
      this.#status.reported(report);
    } else if (status === 'unknown') this.#atWork.delete(id);
    else if (this.run.agent.resume.inStatus) {
      // A conversation that starts while another is at work is a subagent's.
      if (this.#atWork.size === 0) void this.#inOrder(() => this.#adoptReported(id));
      this.#atWork.add(id);
    }
  }

  hook({
    status,
    conversation,
    message,
  }: {
    status?: Status;
    conversation?: string;
    message?: string;
  }): Promise<void> {
    return this.#inOrder(async () => {
      const {pane, tracker} = this;
      const {handle, aside} = pane.record;
      if (conversation !== undefined) {
        if (await tracker.isSide(conversation)) return;
        if (conversation !== handle?.id && (await tracker.runsAnother())) return;
        // Only a prompt shows where the user is: a conversation that they have left can still finish its turn.
        if ((status !== 'done' && status !== 'error') || (!handle && conversation !== aside?.id))
          await tracker.adopt(conversation, {keepsTelling: true});
      }
      if (status && message !== undefined) pane.status.describe({status, message});
      if (status) this.#status.hooked(status);
      if (conversation !== undefined) await tracker.look({thorough: false});
    });
  }

  titled(title: string): void {
    this.#status.titled(title);
  }

  /** Looks that are asked for while one waits its turn share it. */
  look({thorough = false, maxAgeMs = 0}: LookOptions = {}): Promise<void> {
    this.#nextMaxAgeMs = this.#nextLook ? Math.min(this.#nextMaxAgeMs, maxAgeMs) : maxAgeMs;
    if (this.#nextLook && !thorough) return this.#nextLook;
    return (this.#nextLook = this.#inOrder(async () => {
      this.#nextLook = undefined;
      const options = {thorough, maxAgeMs: thorough ? 0 : this.#nextMaxAgeMs};
      const cwd = await this.#observe(options.maxAgeMs);
      await this.tracker.look({thorough});
      await this.pane.recap.look({mayHaveMoved: thorough});
      this.#status.lookAtScreen();
      await this.#lookAtSetup(cwd, options);
    }));
  }

  /** Takes a last look once the agent has ended. Many agents print their conversation's id as they exit. */
  async finish(lastOutput = ''): Promise<void> {
    const {printed, fullId} = this.run.agent.resume;
    const id = printed && [...withoutEscapes(lastOutput).matchAll(new RegExp(printed, 'gu'))].at(-1)?.[1];
    // Where the store goes by the start of an id, the id that was read from the store is the one that resumes.
    const known = id !== undefined && fullId && this.pane.record.handle?.id.startsWith(id.slice(0, 8));
    if (id !== undefined && !known) void this.#inOrder(() => this.tracker.adopt(id, {keepsTelling: true}));
    await this.look({thorough: true});
    this.#over = true;
  }

  /** A report's id need not be a conversation's: one that is too long for the report is replaced by a made-up one. */
  async #adoptReported(id: string): Promise<void> {
    const {agentStore, driver} = this.run;
    if (isId(id) && (await isStored(agentStore, driver, id)) !== false)
      await this.tracker.adopt(id, {keepsTelling: false});
  }

  #lookAtSetup(cwd: string | undefined, options: {thorough: boolean; maxAgeMs: number}): Promise<void> {
    const {pane, tracker} = this;
    const status = pane.status.isAtStartDialog ? 'starting' : pane.status.current;
    return this.#setup.look({
      cwd,
      pid: this.pid,
      status,
      ...options,
      hadPrompt: tracker.hadPrompt,
      screen: status === 'starting' || pane.watch !== this ? undefined : pane.screenText,
      promptedAt: tracker.promptedAt,
    });
  }

  /** Resolves to the folder that the agent says it works in. */
  async #observe(maxAgeMs: number): Promise<string | undefined> {
    const {driver, agentStore} = this.run;
    if (!driver.observe) return undefined;
    const {conversation, status, cutShort, cwd} = await driver.observe({
      agentStore,
      job: jobOf(this.pid, await platform.terminalProcesses(maxAgeMs)),
      title: this.pane.caption.title,
      conversation: this.pane.record.handle?.id,
      ...(isMidTurn(this.pane.status.current) && {turnSince: this.tracker.promptedAt ?? 0}),
    });
    const keepsTelling = driver.seesEverySwitch ?? false;
    if (conversation !== undefined && (keepsTelling || conversation !== this.#filedConversation))
      await this.tracker.adopt(conversation, {keepsTelling});
    this.#filedConversation = conversation ?? this.#filedConversation;
    this.#status.filed(status, {cutShort});
    return cwd;
  }

  /** Evidence is weighed in the order that it came, so that older evidence never overwrites newer. */
  #inOrder(task: () => Promise<void>): Promise<void> {
    return this.#evidence.run(() => (this.#over ? undefined : task())).catch(log);
  }
}
