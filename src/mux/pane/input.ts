/** Gives keys, pastes and the mouse to a pane's program, each in the encoding that the program asked for. */
import {type Key, keyName, type Mouse} from '../../base/input.js';
import {encodeKey, encodePaste} from '../../terminal/key-encoding.js';
import {encodeMouse} from '../../terminal/mouse-encoding.js';
import type {ResumeChoice} from '../launch/choice.js';
import {OWN_ENDING_MS} from '../launch/ending.js';
import {Composer} from './composer.js';
import {Draft} from './draft.js';
import type {PaneStatus} from './status.js';
import {TypeAhead, type TypeAheadHost, type Typed} from './type-ahead.js';

export const ENTER: Key = {name: 'Enter', mods: 0};

/** What was typed before an Enter, and when that was pressed. */
export interface Submission {
  typed: string;
  at: number;
}

/** The start of a paste is enough to recognise its prompt. */
const DRAFT_BYTES = 4096;

interface Host extends TypeAheadHost {
  readonly status: PaneStatus;
  readonly launcher: TypeAheadHost['launcher'] & {
    readonly choice: ResumeChoice | undefined;
    relaunch(): Promise<void>;
  };
  readonly program:
    | {
        readonly watch: object | undefined;
        readonly shell: {readonly offer: {withdraw(): void}} | undefined;
        input(data: Buffer, key?: string): void;
        reply(text: string): void;
        entered(line: Submission): void;
      }
    | undefined;
}

export class PaneInput {
  /** What was typed before the program started. */
  #held: (() => void)[] = [];
  readonly composer = new Composer();
  readonly ahead: TypeAhead;
  readonly #draft = new Draft();
  #submitted: Submission | undefined;
  #quitAt = -Infinity;
  #logoutAt = -Infinity;
  #interruptAt = -Infinity;

  constructor(private readonly pane: Host) {
    this.ahead = new TypeAhead(pane, typed => this.#give(typed));
  }

  /** The last key, a moment ago, was one that can end an agent. */
  get askedToQuit(): boolean {
    return this.pane.mux.clock.now() - this.#quitAt <= OWN_ENDING_MS;
  }

  /** The last key, a moment ago, was one of the few that end a shell. */
  get askedToLogOut(): boolean {
    return this.pane.mux.clock.now() - this.#logoutAt <= OWN_ENDING_MS;
  }

  /** A key that can interrupt an agent's turn has been pressed since that time. */
  interruptedSince(time: number): boolean {
    return this.#interruptAt >= time;
  }

  /** What has been typed or pasted since the last Enter. */
  get draft(): string {
    return this.#draft.text;
  }

  set draft(text: string) {
    this.#draft.text = text;
  }

  submittedSince(time: number): Submission[] {
    // A process's starting time is coarse, and the line that started it must not count as its prompt.
    return this.#submitted && this.#submitted.at > time + 50 ? [this.#submitted] : [];
  }

  key(key: Key): void {
    if (!this.ahead.takes({type: 'key', key})) this.#key(key);
  }

  text(text: string): void {
    if (!this.ahead.takes({type: 'text', text})) this.#text(text);
  }

  paste(data: Buffer): void {
    if (data.length > 0 && !this.ahead.takes({type: 'paste', data})) this.#paste(data);
  }

  /** The event's place is in the pane's view. */
  mouse(event: Mouse): void {
    const {output, program} = this.pane;
    const data = encodeMouse({...event, y: Math.max(0, event.y - output.lift)}, output.emulator.modes);
    // A pointer that only passes over is not the user acting on the pane.
    if (data && event.action === 'move' && output.emulator.modes.sgrMouse) program?.reply(data.toString());
    else if (data) this.#write(() => data);
  }

  focus(focused: boolean): void {
    if (this.pane.output.emulator.modes.focusReports) this.pane.program?.reply(focused ? '\x1b[I' : '\x1b[O');
  }

  /**
   * A command calls this before it sends text, or any key but Enter. A script expects an empty prompt, and its text must
   * not join a line that a revival has put there.
   */
  clearForScript(key?: Key): void {
    // C-c drops the line itself, and would also flush the key that takes it away.
    if (!key || keyName(key) !== 'C-c') this.pane.program?.shell?.offer.withdraw();
  }

  /** Gives what was typed ahead to a program that has just started. */
  release(): void {
    this.composer.clear();
    this.composer.mayHaveRewound = false;
    for (const write of this.#held.splice(0)) write();
  }

  drop(): void {
    this.#held = [];
    this.ahead.drop();
  }

  /** What is typed at a dialog does not reach the composer. */
  get #composer(): Composer | undefined {
    return this.pane.status.current === 'blocked' ? undefined : this.composer;
  }

  #give(typed: Typed): void {
    if (typed.type === 'key') this.#key(typed.key);
    else if (typed.type === 'text') this.#text(typed.text);
    else this.#paste(typed.data);
  }

  #key(key: Key): void {
    const {pane} = this;
    const name = keyName(key);
    if (pane.launcher.choice) pane.launcher.choice.key(key);
    else if (name === 'Enter' && pane.status.current === 'exited') void pane.launcher.relaunch();
    else {
      this.#write(() => {
        if (/^C-[cdq\\]$/.test(name)) this.#quitAt = this.pane.mux.clock.now();
        if (name === 'Escape' || name === 'C-c') this.#interruptAt = this.pane.mux.clock.wall();
        if (name === 'C-d' || (name === 'Enter' && /(^|[;&\n])\s*(exit|logout)( +\d+)?\s*$/.test(this.draft)))
          this.#logoutAt = this.pane.mux.clock.now();
        this.#composer?.key(key, pane.status.current);
        if (name === 'Enter') this.#submit(this.#draft.take());
        else this.#draft.key(key);
        return Buffer.from(encodeKey(key, pane.output.emulator.modes));
      }, name);
    }
  }

  #text(text: string): void {
    const {choice} = this.pane.launcher;
    if (choice) {
      if (text.length === 1) choice.key({name: text, mods: 0});
      else choice.ignoreText();
      return;
    }
    this.#write(() => {
      const {emulator} = this.pane.output;
      this.#draft.add(text);
      this.#composer?.add(text);
      return Buffer.from(
        emulator.usesKittyKeys
          ? Array.from(text, name => encodeKey({name, mods: 0}, emulator.modes)).join('')
          : text,
      );
    });
  }

  #paste(data: Buffer): void {
    this.pane.launcher.choice?.ignoreText();
    this.#write(() => {
      this.#composer?.add(data.toString('latin1', 0, DRAFT_BYTES));
      this.#draft.add(data.toString('utf8', 0, DRAFT_BYTES));
      return encodePaste(data, this.pane.output.emulator.modes.bracketedPaste);
    });
  }

  #submit(typed: string): void {
    const {program} = this.pane;
    const at = this.pane.mux.clock.wall();
    // With nothing typed, Enter picks from a menu, and that may be a dialog's "exit".
    this.#quitAt = /^\s*([/:].*|exit|quit)?\s*$/.test(typed) ? this.pane.mux.clock.now() : -Infinity;
    // An agent that was started by hand may not have been noticed yet.
    this.#submitted = program?.watch ? undefined : {typed, at};
    program?.entered({typed, at});
  }

  #write(encode: () => Buffer, key?: string): void {
    const {pane} = this;
    if (!pane.program) {
      if (pane.status.current === 'starting') this.#held.push(() => this.#write(encode, key));
      return;
    }

    pane.output.typed();
    pane.program.input(encode(), key);
  }
}
