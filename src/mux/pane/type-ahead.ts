/**
 * Holds what is typed at a sleeping agent until it is back at its composer. Given to the process as it starts, an Enter
 * would be lost, or would answer a dialog that the user has not seen.
 */
import {type Clock, sleep} from '../../base/clock.js';
import type {Launch} from '../../base/handle.js';
import {type Key, typedText} from '../../base/input.js';
import {shortened} from '../../base/printable.js';
import type {Status} from '../../base/status.js';
import type {PaneOutput} from '../../scrollback/pane-output.js';
import {screenSettles} from './screen-settling.js';

export type Typed = {type: 'key'; key: Key} | {type: 'text'; text: string} | {type: 'paste'; data: Buffer};

/** Agents take keys that come closer together than this for a paste, in which an Enter only adds a line. */
const KEY_GAP_MS = 40;
/** A user who has paused for this long has seen a dialog, and means the next key for it. */
const PAUSE_MS = 700;
/** An agent that has not said that it is ready by now may be at a dialog which it does not report. */
const SILENT_START_MS = 10_000;
const LONGEST_NOTED = 1000;

export interface TypeAheadHost {
  readonly mux: {readonly clock: Clock};
  readonly output: PaneOutput;
  readonly screenText: string;
  readonly status: {readonly current: Status};
  readonly launcher: {readonly isAsleep: boolean; readonly launch: Launch; wake(): Promise<void>};
  readonly watch: {readonly run: {readonly agent: {readonly enterDelayMs: number}}} | undefined;
  note(text: string): void;
}

const textOf = (typed: Typed): string | undefined =>
  typed.type === 'text'
    ? typed.text
    : typed.type === 'key' && typed.key.mods === 0
      ? typedText(typed.key)
      : undefined;

export class TypeAhead {
  /** It is undefined unless the agent is waking. */
  #held: Typed[] | undefined;
  #beganAt = 0;
  #heldAt = -Infinity;
  #userTypedAt = -Infinity;
  #isUserTyping = false;
  #hasDropped = false;
  #hasMetDialog = false;
  #giving: Promise<void> | undefined;

  constructor(
    private readonly pane: TypeAheadHost,
    private readonly give: (typed: Typed) => void,
  ) {}

  get isHolding(): boolean {
    return this.#held !== undefined;
  }

  /** The agent is asleep, or is waking and has yet to be given all that was typed. */
  get awaitsAgent(): boolean {
    return this.pane.launcher.isAsleep || this.isHolding;
  }

  /** Resolves once the agent has been given what it can take for now. */
  get given(): Promise<void> {
    return this.#giving ?? Promise.resolve();
  }

  begin(): void {
    this.#held ??= [];
    [this.#hasMetDialog, this.#hasDropped] = [false, false];
    this.#beganAt = this.pane.mux.clock.now();
  }

  /** What `type` gives the pane comes from a keyboard, whose user may be in the middle of a word when a dialog opens. */
  fromUser(type: () => void): void {
    this.#isUserTyping = true;
    try {
      type();
    } finally {
      this.#isUserTyping = false;
    }
  }

  /** Returns whether it has kept this from the pane. It wakes an agent that is asleep. */
  takes(typed: Typed): boolean {
    const {launcher, status, mux} = this.pane;
    if (launcher.isAsleep) void launcher.wake();
    if (!this.#held && !this.#hasDropped) return false;
    const now = mux.clock.now();
    const isMidLine = this.#isUserTyping && now - this.#userTypedAt < PAUSE_MS;
    if (isMidLine) this.#userTypedAt = now;
    // The rest of a prompt must neither answer Reprise's own question nor run in a shell that stands in for the agent.
    if (!this.#held) return (this.#hasDropped = isMidLine);
    const [last, text] = [this.#held.at(-1), textOf(typed)];
    // A silent agent may also just be slow, so words and the keys that follow them keep their place in line.
    const mayAnswer =
      status.current === 'starting' &&
      now - this.#beganAt > SILENT_START_MS &&
      now - this.#heldAt > PAUSE_MS &&
      (text === undefined ? typed.type === 'key' : /^\d$/.test(text));
    if ((status.current === 'blocked' || mayAnswer) && !isMidLine) return false;
    if (this.#isUserTyping) this.#userTypedAt = now;
    this.#heldAt = now;
    if (text !== undefined && last?.type === 'text') last.text += text;
    else this.#held.push(text === undefined ? typed : {type: 'text', text});
    return true;
  }

  statusChanged(): void {
    this.#hasMetDialog ||= this.pane.status.current === 'blocked';
    if (!this.#held || !this.#takesKeys) return;
    // In another conversation than the one that it was meant for, the text is left for the user to send.
    if (this.pane.launcher.launch.outcome !== 'resumed')
      this.#held = this.#held.filter(({type}) => type !== 'key');
    if (this.#giving) return;
    if (this.#held.length === 0) this.#held = undefined;
    else this.#giving = this.#giveAll();
  }

  /** The agent is not coming back as it was. What was typed is shown, so that it need not be thought of again. */
  drop(): void {
    const texts = (this.#held ?? []).flatMap(typed =>
      typed.type === 'paste' ? typed.data.toString('utf8', 0, LONGEST_NOTED) : (textOf(typed) ?? []),
    );
    this.#hasDropped ||= this.isHolding;
    this.#held = undefined;
    if (texts.length > 0) this.pane.note(`not sent: ${shortened(texts.join(' '), LONGEST_NOTED)}`);
  }

  get #takesKeys(): boolean {
    return (
      this.pane.watch !== undefined && !['starting', 'blocked', 'exited'].includes(this.pane.status.current)
    );
  }

  async #giveAll(): Promise<void> {
    const {pane} = this;
    const pause = (): Promise<void> =>
      sleep(pane.mux.clock, Math.max(KEY_GAP_MS, pane.watch?.run.agent.enterDelayMs ?? 0));
    // Claude Code reports the end of a dialog before it reads keys again, and would lose an Enter.
    if (this.#hasMetDialog)
      await screenSettles(pane, {
        ready: () => pane.output.emulator.modes.bracketedPaste,
        wanted: () => this.#takesKeys,
      });
    await pause();
    for (let typed; this.#takesKeys && (typed = this.#held?.shift());) {
      this.give(
        typed.type === 'text' && typed.text.length > 1
          ? {type: 'paste', data: Buffer.from(typed.text)}
          : typed,
      );
      await pause();
    }
    if (this.#held?.length === 0) this.#held = undefined;
    this.#giving = undefined;
  }
}
