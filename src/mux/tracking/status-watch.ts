/**
 * Works out one running agent's status. OSC 7501, once the agent has sent it, is the only source. Until then hooks, the
 * agent's files, its title and the dialogs on its screen each count when what they say changes.
 */
import {statusInTitle, type StatusReport} from '../../agents/status-report.js';
import {excerpt} from '../../base/printable.js';
import {isMidTurn, type Status} from '../../base/status.js';
import type {PaneCore} from '../pane/core.js';
import {screenSettles} from '../pane/screen-settling.js';
import type {AgentRun} from './agent-run.js';

export interface LiveStatusWatch {
  /** What its files and its title last said. */
  said: {file?: Status; title?: Status};
  speaks7501: boolean;
  reported: boolean;
  awaitsReadiness: boolean;
  /** The kind of dialog that was seen on its screen, and is why it is blocked. */
  dialog?: 'atStart' | 'inTurn';
}

interface Owner {
  /** The pane still runs this agent. */
  isCurrent(): boolean;
  turnBegan(): void;
}

/** An agent's files say that it is at work until its hook for the end of the turn has returned, and a little longer. */
const FILE_LAG_MS = 2000;

export class StatusWatch {
  #state: LiveStatusWatch = {said: {}, speaks7501: false, reported: false, awaitsReadiness: false};
  #isReady = false;
  /** A hook has told the start of a turn, so one will tell the next too. */
  #hooksTurns = false;
  /** It is set while the transcript is asked how a turn ended, and sets the status by what is known so far. */
  #endTurn: (() => void) | undefined;

  constructor(
    private readonly pane: PaneCore,
    private readonly run: AgentRun,
    private readonly owner: Owner,
  ) {}

  get hasReported(): boolean {
    return this.#state.reported;
  }

  /** The agent sends OSC 7501. */
  get isReported(): boolean {
    return this.#state.speaks7501;
  }

  handOver(): LiveStatusWatch {
    // The source will not say again that the turn is over, so it must count once more.
    return {...this.#state, ...(this.#endTurn && {said: {file: 'working', title: 'working'}})};
  }

  inherit({said, speaks7501, reported, awaitsReadiness, dialog}: LiveStatusWatch): void {
    this.#state = {said, speaks7501, reported, awaitsReadiness: false, dialog};
    setImmediate(() => {
      if (awaitsReadiness) this.#set('idle');
      else if (said.title) this.titled(this.pane.caption.title);
    });
  }

  reported({status}: StatusReport): void {
    this.#state.speaks7501 = true;
    this.#set(status, {idleEndsTurn: this.run.agent.idleMeansDone});
  }

  hooked(status: Status): void {
    const {pane} = this;
    if (this.#state.speaks7501) return;
    this.#hooksTurns ||= status === 'working';
    if (status === 'done') this.owner.turnBegan();
    // An agent whose only hook is for the end of a turn says the same each time.
    if (status === 'done' && pane.status.current === status) pane.repeatStatus();
    this.#set(status);
  }

  titled(title: string): void {
    const {agent} = this.run;
    // With no title for idle, the loss of the last one is all that shows that its status is over.
    const over = !agent.title.idle && this.#state.said.title !== undefined;
    this.#hint('title', statusInTitle(agent, title) ?? (over ? 'unknown' : undefined));
  }

  filed(status: Status | undefined, {cutShort = false} = {}): void {
    const {current, since} = this.pane.status;
    const hasJustEnded = current === 'done' && this.pane.mux.clock.wall() - since < FILE_LAG_MS;
    // A short turn is first seen in the file when it is over. If the file goes on saying so, a later look counts.
    if (status === 'working' && this.#hooksTurns && hasJustEnded) return;
    // The file may never have been seen to say `working`, and then its `idle` would be no change.
    if (cutShort) this.#state.said.file = 'working';
    this.#hint('file', status);
  }

  /** Some dialogs show nowhere but on the screen. */
  lookAtScreen(): void {
    const {pane} = this;
    const {dialogs, ready} = this.run.agent;
    const {dialog, speaks7501} = this.#state;
    const {current} = pane.status;
    const kind =
      dialog ?? (current === 'starting' ? 'atStart' : current === 'working' ? 'inTurn' : undefined);
    const pattern = kind && dialogs[kind];
    if (!pattern || speaks7501 || !this.owner.isCurrent()) return;
    const screen = pane.screenText;
    // A conversation that is printed again on a resume may quote a dialog.
    const match = kind === 'atStart' && ready?.test(screen) ? null : pattern.exec(screen);
    this.#state.dialog = match ? kind : undefined;
    if (match) {
      pane.status.describe({status: 'blocked', question: excerpt(match[1] ?? '')});
      pane.setStatus('blocked');
    } else if (dialog) {
      pane.setStatus(dialog === 'atStart' ? 'starting' : 'working');
      if (ready && this.#state.awaitsReadiness) void this.#awaitReadiness(ready);
    }
  }

  #hint(source: 'file' | 'title', status: Status | undefined): void {
    const {said, speaks7501, reported} = this.#state;
    const before = said[source];
    if (status === undefined || status === before || speaks7501) return;
    said[source] = status;
    const {current} = this.pane.status;
    // Files and titles lag, so they never undo what a quicker source has said since.
    const stale =
      status === 'idle'
        ? before === undefined
          ? reported
          : current === 'done' || current === 'error'
        : status === 'working' && current === 'blocked' && before !== 'blocked';
    if (!stale) this.#set(status, {idleEndsTurn: true});
  }

  /** With `idleEndsTurn`, the source says `idle` however a turn has ended. */
  #set(status: Status, {idleEndsTurn = false} = {}): void {
    const {pane} = this;
    if (!this.owner.isCurrent() || (status === 'idle' && this.#endTurn)) return;
    if (isMidTurn(status)) this.#endTurn?.();
    this.#endTurn = undefined;
    const {current, isAtStartDialog} = pane.status;
    const isStarting = current === 'starting' || isAtStartDialog;
    const {ready} = this.run.agent;
    if (ready && status === 'idle' && isStarting && !this.#isReady) {
      if (!this.#state.awaitsReadiness) void this.#awaitReadiness(ready);
      this.#state.awaitsReadiness = true;
      return;
    }
    Object.assign(this.#state, {dialog: undefined, awaitsReadiness: false});
    this.#state.reported ||= status !== 'unknown';
    if (status === 'working' || (status === 'blocked' && !isStarting)) this.owner.turnBegan();
    if (!idleEndsTurn || status !== 'idle' || isStarting) pane.setStatus(status);
    else if (isMidTurn(current)) this.#askHowItEnded();
    else if (current !== 'done' && current !== 'error') pane.setStatus(status);
  }

  #askHowItEnded(): void {
    const {pane} = this;
    const {current, since} = pane.status;
    const wasStopped = current === 'blocked' || pane.input.interruptedSince(since);
    const endTurn = (this.#endTurn = () => {
      this.#endTurn = undefined;
      if (this.owner.isCurrent()) pane.setStatus(pane.recap.ending?.status ?? (wasStopped ? 'idle' : 'done'));
    });
    if (!this.run.driver.follow || !pane.record.handle) endTurn();
    else void pane.recap.catchUp().then(() => this.#endTurn === endTurn && endTurn());
  }

  async #awaitReadiness(ready: RegExp): Promise<void> {
    const isStarting = (): boolean => this.pane.status.current === 'starting';
    await screenSettles(this.pane, {ready: text => ready.test(text), wanted: isStarting});
    if (this.#state.dialog === 'atStart') return;
    this.#isReady = true;
    if (isStarting()) this.#set('idle');
  }
}
