/** One run of a program in a pane, from its launch to its end. */
import type {Size} from '../../model/geometry.js';
import {currentFolder} from '../../terminal/processes.js';
import {type Exit, Pty} from '../../terminal/pty.js';
import {isOwnEnding} from './ending.js';
import type {Pane} from './pane.js';
import type {Plan} from './plan.js';
import {ConversationTracker} from './tracker.js';

/** What a shell prints this soon after its launch, or after a resize, is only its greeting and its prompt. */
const QUIET = {afterLaunchMs: 5000, afterResizeMs: 1000};
/** For a program to save its work after a hang-up. */
const GRACE_MS = 2000;

export interface ProgramEvents {
  /** `isNews` is false for what the next launch would print again by itself. */
  output(data: Buffer, isNews: boolean): void;
  ended(exit: Exit, own: boolean): void;
}

export class Program {
  readonly tracker: ConversationTracker | undefined;
  readonly #pty: Pty;
  #inputAt = -Infinity;
  #quietUntil = performance.now() + QUIET.afterLaunchMs;
  #dismissed = false;

  constructor(
    private readonly pane: Pane,
    readonly plan: Plan,
    events: ProgramEvents,
  ) {
    // A file's time comes from a coarser clock, and may be a little behind.
    const launchedAt = Date.now() - 20;
    this.#pty = new Pty({
      ...plan,
      size: pane.output.emulator.size,
      onData: data => {
        if (!this.#dismissed) events.output(data, this.#isNews());
      },
      onExit: exit => {
        if (!this.#dismissed) events.ended(exit, isOwnEnding(exit, performance.now() - this.#inputAt));
      },
    });
    this.tracker =
      plan.agent && new ConversationTracker(pane, {...plan.agent, pid: this.pid, env: plan.env, launchedAt});
  }

  get pid(): number {
    return this.#pty.pid;
  }

  /** From the user. */
  input(data: Buffer): void {
    this.#inputAt = performance.now();
    this.#pty.write(data);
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
  async observe(): Promise<void> {
    await this.tracker?.look();
    const cwd = this.plan.runs === 'shell' ? await currentFolder(this.pid) : undefined;
    if (cwd === undefined || cwd === this.pane.record.cwd || this.#dismissed) return;
    this.pane.record.cwd = cwd;
    this.pane.server.changed();
  }

  /** Ends it on Reprise's account. Its last words, and its ending, are not the pane's. */
  async dismiss(): Promise<void> {
    this.#dismissed = true;
    await Promise.all([this.tracker?.finish(), this.#pty.end(GRACE_MS)]);
  }

  #isNews(): boolean {
    if (this.plan.agent?.agent.reportsStatus) return false;
    return this.plan.runs === 'command' || performance.now() > this.#quietUntil;
  }
}
