/** Follows the commands of one shell that has Reprise's integration: which line runs, and how it ends. */
import {constants} from 'node:os';
import {Timer} from '../../base/clock.js';
import {OWN_ENDING_MS, wasKilled} from '../launch/ending.js';
import {BashLine, type LiveBashLine} from './bash-line.js';
import type {TypedLine} from './command-line.js';
import type {PaneCore} from './core.js';
import {LineOffer, type LiveOffer} from './line-offer.js';
import {type CommandMark, parseShellMark} from './shell-marks.js';

/** The end of a command that took this long is news to a user who has looked away. */
export const LONG_COMMAND_MS = 3000;
/** The script for fish gives 148 on every system. */
const SUSPENDED_STATUSES = [128 + constants.signals.SIGTSTP, 128 + constants.signals.SIGSTOP, 148];

interface Running {
  /** In milliseconds since 1970. */
  since: number;
  line: TypedLine | undefined;
  /** An agent has a status and a resumption of its own. */
  isAgent: boolean;
}

export interface LiveShell {
  token: string;
  running: Running | undefined;
  suspended: (TypedLine | undefined)[];
  offer: LiveOffer;
  bash: LiveBashLine;
  /** The line that runs, or that is on offer. */
  line: TypedLine | undefined;
  isReporting: boolean;
}

export class ShellSession {
  readonly offer: LineOffer;
  readonly #bash: BashLine;
  readonly #forgetting: Timer;
  #running: Running | undefined;
  #isReporting = false;
  /** The lines of the jobs that C-z has stopped, the latest last. */
  #suspended: (TypedLine | undefined)[] = [];

  constructor(
    private readonly pane: PaneCore,
    private readonly token: string,
    write: (keys: string) => void,
  ) {
    const {clock} = pane.mux;
    this.#bash = new BashLine(pane);
    this.#forgetting = new Timer(clock);
    this.offer = new LineOffer(clock, {
      write,
      isEditing: () => pane.output.emulator.modes.bracketedPaste,
      declined: () => pane.commandLine.set(undefined),
    });
    if (!pane.commandLine.current) this.offer.close();
  }

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  /** The shell has yet to show a prompt of its own, or has lost its hooks, as it does with `exec`. */
  get isSilent(): boolean {
    return !this.#isReporting && !this.offer.isOpen;
  }

  handOver(): LiveShell {
    return {
      token: this.token,
      isReporting: this.#isReporting,
      running: this.#running,
      suspended: this.#suspended,
      offer: this.offer.handOver(),
      bash: this.#bash.handOver(),
      line: this.#forgetting.isSet ? undefined : this.pane.commandLine.current,
    };
  }

  inherit({running, suspended, offer, bash, line, isReporting}: LiveShell): void {
    [this.#running, this.#suspended, this.#isReporting] = [running, suspended, isReporting];
    this.offer.inherit(offer);
    this.#bash.inherit(bash);
    this.pane.commandLine.inherit(line);
  }

  /** Takes the body of every OSC 133 mark that is printed in the pane. */
  marked(report: string): void {
    const mark = parseShellMark(report, this.token);
    if (mark?.type === 'command') this.#began(mark);
    else if (mark?.type === 'prompt') {
      this.#isReporting = true;
      if (this.pane.commandLine.current?.isGuess) this.pane.commandLine.set(undefined);
      this.#ended(mark.status);
      this.#bash.promptBegan(mark.history);
      this.offer.promptBegan();
    } else if (mark && !this.#running) {
      this.#bash.promptDrawn();
      this.offer.promptDrawn();
    }
  }

  entered(typed: string): void {
    this.#bash.entered(typed);
  }

  /**
   * The shell had no job `ageMs` ago. If its line editor is on although no end was reported, the command has replaced the
   * shell or its hooks, as an alias for `exec zsh` does, and would otherwise come back whatever had run since.
   */
  foundIdle(ageMs: number): void {
    const {mux, output, commandLine} = this.pane;
    if (!this.#running || !this.#isReporting || !output.emulator.modes.bracketedPaste) return;
    if (mux.clock.wall() - this.#running.since < ageMs) return;
    this.#isReporting = false;
    commandLine.set(undefined);
  }

  agentStarted(): void {
    if (this.#running) Object.assign(this.#running, {isAgent: true, line: undefined});
    this.pane.commandLine.set(undefined);
  }

  /** The line stays as it is, for the pane's next shell. */
  close(): void {
    this.offer.close();
    this.#forgetting.clear();
  }

  #began(mark: CommandMark): void {
    const {pane} = this;
    const line = this.#lineOf(mark);
    this.close();
    this.#running = {since: pane.mux.clock.wall(), line, isAgent: false};
    pane.commandLine.set(line);
  }

  #lineOf(mark: CommandMark): TypedLine | undefined {
    const offered = this.offer.isOpen ? this.pane.commandLine.current?.text : undefined;
    const text = mark.line ?? (mark.folder === undefined ? undefined : this.#bash.lineOf(mark, offered));
    const [name, ...operands] = text?.trim().split(/\s+/) ?? [];
    if (name === 'fg' || name === 'bg') {
      // Jobs' numbers are not known, so after one is named the order of the rest is not either.
      if (operands.length > 0) this.#suspended = [];
      const line = this.#suspended.pop();
      return name === 'fg' ? line : undefined;
    }
    // After `exec` nothing reports an end, and the line would come back whatever had run since.
    if (name === 'exec' || mark.folder === undefined) this.#isReporting = false;
    return text === undefined || name === 'exec' ? undefined : {text, folder: mark.folder};
  }

  #ended(status: number | undefined): void {
    const {pane} = this;
    const running = this.#running;
    if (!running) return;
    this.#running = undefined;
    const forget = (): void => pane.commandLine.set(undefined);
    // A shutdown kills the command some seconds before it kills the shell and the server.
    if (status !== undefined && wasKilled({code: status, signal: 0}))
      this.#forgetting.set(OWN_ENDING_MS, forget);
    else forget();
    if (status === undefined) return;
    if (SUSPENDED_STATUSES.includes(status)) this.#suspended.push(running.line);
    else if (!running.isAgent && !pane.watch && pane.mux.clock.wall() - running.since >= LONG_COMMAND_MS)
      pane.attention.commandEnded(status);
  }
}
