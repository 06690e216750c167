/**
 * Watches one running agent for its conversation and its status. OSC 7501, once the agent has sent
 * it, is the only source of status. Until then hooks, the agent's files and its title each count
 * when what they say changes.
 */
import {statusInTitle, type StatusReport} from '../../agents/status-report.js';
import {isId, isStored} from '../../agents/store.js';
import type {Probed} from '../../agents/versions.js';
import {withoutEscapes} from '../../base/printable.js';
import {Serial} from '../../base/serial.js';
import {isMidTurn, type Status} from '../../base/status.js';
import {platform} from '../../platform/current.js';
import {jobOf} from '../../platform/processes.js';
import {log} from '../../storage/log.js';
import type {PaneCore} from '../pane/core.js';
import {screenSettles} from '../pane/screen-settling.js';
import type {AgentRun} from './agent-run.js';
import {SetupWatch} from './setup-watch.js';
import {ConversationTracker, type LiveTracker} from './tracker.js';

/** An agent that reports nothing is taken to have started well if it lasts this long. */
const SETTLED_MS = 10_000;

/** What the agent has reported so far. */
interface Reports {
  /** What its files and its title last said. They count only when that changes. */
  said: {file?: Status; title?: Status; conversation?: string};
  /** The conversations that OSC 7501 has said are at work, for an agent that names them there. */
  atWork: Set<string>;
  speaks7501: boolean;
  reported: boolean;
}

/** The `AgentRun` is not handed over: the next build makes its own from `agents.json`. */
export interface LiveWatch extends Reports, Pick<AgentRun, 'origin'> {
  probed: Probed | undefined;
  env: Record<string, string>;
  pid: number;
  tracker: LiveTracker;
  answered: boolean;
  awaitsReadiness: boolean;
}

export interface LookOptions {
  thorough?: boolean;
  /** How old a list of processes will do. Only a look that is repeated anyway can afford an old one. */
  maxAgeMs?: number;
}

export class AgentWatch {
  readonly tracker: ConversationTracker;
  /** The user has typed since the agent first printed. What came before that, it may never have read. */
  answered = false;
  readonly #setup: SetupWatch;
  readonly #began: number;
  #reports: Reports = {said: {}, atWork: new Set(), speaks7501: false, reported: false};
  #readiness: 'awaited' | 'seen' | undefined;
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
    this.tracker.submitted(run.prompt, startedAt);
  }

  /** The agent got as far as taking a prompt, so its ending is no failure to start. */
  get wasReady(): boolean {
    return (
      this.#reports.reported ||
      (!this.run.agent.reportsStatus &&
        ((this.tracker.hadPrompt && this.answered) || this.pane.mux.clock.now() - this.#began > SETTLED_MS))
    );
  }

  handOver(): LiveWatch {
    const {run, pid, answered} = this;
    return {
      origin: run.origin,
      probed: run.agent.probed,
      env: run.agentStore.env,
      pid,
      tracker: this.tracker.handOver(),
      answered,
      ...this.#reports,
      awaitsReadiness: this.#readiness === 'awaited',
    };
  }

  inherit({tracker, answered, said, atWork, speaks7501, reported, awaitsReadiness}: LiveWatch): void {
    this.tracker.inherit(tracker);
    this.answered = answered;
    this.#reports = {said, atWork, speaks7501, reported};
    if (awaitsReadiness) setImmediate(() => this.#set('idle', false));
  }

  statusReport({status, id}: StatusReport): void {
    if (id === undefined) {
      this.#reports.speaks7501 = true;
      this.#set(status, this.run.agent.idleMeansDone);
    } else if (status === 'unknown') this.#reports.atWork.delete(id);
    else if (this.run.agent.resume.inStatus) {
      // A conversation that starts while another is at work is a subagent's.
      if (this.#reports.atWork.size === 0) void this.#inOrder(() => this.#adoptReported(id));
      this.#reports.atWork.add(id);
    }
  }

  hook({status, conversation}: {status?: Status; conversation?: string}): Promise<void> {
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
      if (status && !this.#reports.speaks7501) {
        if (status === 'done') tracker.turnBegan();
        // An agent whose only hook is for the end of a turn says the same each time.
        if (status === 'done' && pane.status.current === status) pane.attention.statusChanged(status);
        this.#set(status, false);
      }
      if (conversation !== undefined) await tracker.look({thorough: false});
    });
  }

  titled(title: string): void {
    const {agent} = this.run;
    // With no title for idle, the loss of the last one is all that shows that its status is over.
    const over = !agent.title.idle && this.#reports.said.title !== undefined;
    this.#hint('title', statusInTitle(agent, title) ?? (over ? 'unknown' : undefined));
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

  #lookAtSetup(cwd: string | undefined, options: Required<LookOptions>): Promise<void> {
    const {pane, tracker} = this;
    const status = pane.status.current;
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
    const {conversation, status, interrupted, cwd} = await driver.observe({
      agentStore,
      job: jobOf(this.pid, await platform.terminalProcesses(maxAgeMs)),
      title: this.pane.caption.title,
      conversation: this.pane.record.handle?.id,
      ...(isMidTurn(this.pane.status.current) && {turnSince: this.tracker.promptedAt ?? 0}),
    });
    const keepsTelling = driver.seesEverySwitch ?? false;
    if (conversation !== undefined && (keepsTelling || conversation !== this.#reports.said.conversation))
      await this.tracker.adopt(conversation, {keepsTelling});
    this.#reports.said.conversation = conversation ?? this.#reports.said.conversation;
    // The file may never have been seen to say `working`, and then its `idle` would be no change.
    if (interrupted) this.#reports.said.file = 'working';
    this.#hint('file', status);
    return cwd;
  }

  #hint(source: 'file' | 'title', status: Status | undefined): void {
    const before = this.#reports.said[source];
    if (status === undefined || status === before || this.#reports.speaks7501) return;
    this.#reports.said[source] = status;
    const {current} = this.pane.status;
    // Files and titles lag, so they never undo what a quicker source has said since.
    const stale =
      status === 'idle'
        ? before === undefined
          ? this.#reports.reported
          : current === 'done' || current === 'error'
        : status === 'working' && current === 'blocked' && before !== 'blocked';
    if (!stale) this.#set(status, true);
  }

  #set(status: Status, idleMeansDone: boolean): void {
    const {pane} = this;
    if (pane.watch !== this) return;
    const {current} = pane.status;
    const {ready} = this.run.agent;
    if (ready && status === 'idle' && current === 'starting' && this.#readiness !== 'seen') {
      if (!this.#readiness) void this.#awaitReadiness(ready);
      this.#readiness = 'awaited';
      return;
    }
    this.#reports.reported ||= status !== 'unknown';
    if (isMidTurn(status)) this.tracker.turnBegan();
    pane.setStatus(
      idleMeansDone && status === 'idle' && (current === 'working' || current === 'done') ? 'done' : status,
    );
  }

  async #awaitReadiness(ready: RegExp): Promise<void> {
    const isStarting = (): boolean => this.pane.status.current === 'starting';
    await screenSettles(this.pane, {ready: text => ready.test(text), wanted: isStarting});
    this.#readiness = 'seen';
    if (isStarting()) this.#set('idle', false);
  }

  /** Evidence is weighed in the order that it came, so that older evidence never overwrites newer. */
  #inOrder(task: () => Promise<void>): Promise<void> {
    return this.#evidence.run(() => (this.#over ? undefined : task())).catch(log);
  }
}
