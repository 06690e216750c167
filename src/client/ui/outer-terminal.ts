/** The user's terminal: its modes, its answers and its input. All that is armed here is undone by `restore`. */
import {writeSync} from 'node:fs';
import {setTimeout as delay} from 'node:timers/promises';
import {ReadStream} from 'node:tty';
import {isDeepStrictEqual} from 'node:util';
import type {Size} from '../../base/geometry.js';
import type {CellPixels, Palette} from '../../base/input.js';
import {printable} from '../../base/printable.js';
import {readingInto} from '../../platform/direct-reading.js';
import {Decoder, type Pending} from './decoder.js';
import type {TerminalEvent} from './sequences.js';
import {ALL_QUERIES, SIZE_QUERIES, TerminalAnswers} from './terminal-answers.js';
import {UnderlineSupport} from './underlines.js';

export type UserEvent = Exclude<TerminalEvent, {type: 'reply'}>;

export interface TerminalEvents {
  input(events: UserEvent[]): void;
  /** Called in place of `input` for a read that holds only plain characters, as most do. */
  typed(text: string): void;
  /** The screen must be drawn again, since the terminal was resized or has said what it can draw. */
  outdated(): void;
  /** The terminal's size, or that of its cells, may have changed. */
  measured(): void;
  closed(): void;
  palette(palette: Palette): void;
}

/** Save the title; alternate screen. */
const ENTER = '\x1b[22;0t\x1b[?1049h';
/** No wrapping; paste brackets; focus reports; kitty's keys, else xterm's. */
const ARM = '\x1b[?7l\x1b[?2004h\x1b[?1004h\x1b[>4;2m\x1b[>5u';
const MOUSE_ON = '\x1b[?1000h\x1b[?1002h\x1b[?1003h\x1b[?1006h';
const MOUSE_OFF = '\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?1006l';
/** This changes nothing that can be seen. Paste brackets stay, or a paste between two clients would be read as keys. */
const DISARM = `\x1b[?2026l${MOUSE_OFF}\x1b[<u\x1b[>4;0m\x1b[?1004l`;
const LEAVE = '\x1b[?2004l\x1b[m\x1b[0 q\x1b[?25h\x1b[?7h\x1b[?1049l\x1b[23;0t';
/** Every terminal answers this query, so its answer means that no more are due to the queries before it. */
const LAST_QUERY = '\x1b[c';
const LAST_ANSWER = /^\?[\d;]+c$/;

/** How long each kind of unfinished input waits for its rest. Only the Esc key's wait is ever felt. */
const WAIT_MS: Record<Pending, number> = {escape: 20, introducer: 300, sequence: 3000, paste: 10_000};
/** A terminal may never answer. The first pane waits for `awaited`, and an answer stays likely for `expected`. */
const ANSWERS_MS = {awaited: 150, expected: 2000};
/** An overdue answer may still come, so Esc then waits as long as it can without being felt. */
const ESCAPE_WHILE_OVERDUE_MS = 50;

/**
 * Puts back a terminal that another client left in any state. Leaving the alternate screen a second time would move
 * the cursor up over what was printed since, so that screen is entered first.
 */
export function restoreScreen(): void {
  try {
    writeSync(process.stdout.fd, `\x18\x1b[?1049h${DISARM}${LEAVE}`);
  } catch {
    // The terminal has closed, and there is nothing left to put back.
  }
}

export class OuterTerminal {
  /** The terminal still shows the last picture of the client that this one replaces. */
  inheritsPicture = false;
  readonly #decoder = new Decoder();
  readonly #input = new ReadStream(
    0,
    readingInto(data => this.#read(data)),
  );
  readonly #answers = new TerminalAnswers();
  readonly #underlines = new UnderlineSupport(process.env);
  #timer: NodeJS.Timeout | undefined;
  #answersDueUntil = 0;
  /** Each batch of queries that is still unanswered has a callback here, oldest first. */
  #asking: (() => void)[] = [];
  #hasAnswered = false;
  #armed = false;
  #leaving = false;
  #mouse = false;
  #title = '';

  constructor(private readonly events: TerminalEvents) {
    this.#input.on('end', () => events.closed()).on('error', () => events.closed());
    process.stdout.on('resize', () => events.outdated());
    process.on('SIGWINCH', () => void this.#measure());
  }

  get palette(): Palette | undefined {
    return this.#answers.palette;
  }

  get cell(): CellPixels | undefined {
    return this.#answers.cell;
  }

  get hasStyledUnderlines(): boolean {
    return this.#underlines.isStyled(this.#answers);
  }

  get size(): Size {
    return {cols: process.stdout.columns || 80, rows: process.stdout.rows || 24};
  }

  /** Sets the terminal's modes. Resolves when it has answered the queries, or the wait for that has timed out. */
  async arm(): Promise<void> {
    this.#armed = true;
    this.#title = '';
    this.#input.setRawMode(true).resume();
    this.write((this.inheritsPicture ? '' : ENTER) + ARM + (this.#mouse ? MOUSE_ON : ''));
    // Whoever had the terminal meanwhile has read the answers to earlier queries.
    this.#asking = [];
    await this.#ask(ALL_QUERIES);
  }

  /** Reads the answers still on their way, which the shell would take for typing. Keys are ignored from here on. */
  async leave(): Promise<void> {
    this.#leaving = true;
    const mayAnswer = this.#hasAnswered || performance.now() < this.#answersDueUntil;
    if (!this.#armed || !mayAnswer || this.#asking.length === 0) return;
    this.#input.resume();
    const deadline = performance.now() + ANSWERS_MS.expected;
    while (this.#asking.length > 0 && performance.now() < deadline) await delay(5);
  }

  /** This is synchronous, so that it works as the process exits. `forNextClient` keeps the picture, and what is typed. */
  restore({forNextClient = false} = {}): void {
    if (!this.#armed) return;
    this.#armed = this.inheritsPicture = false;
    clearTimeout(this.#timer);
    try {
      writeSync(process.stdout.fd, DISARM + (forNextClient ? '' : LEAVE));
      this.#input.setRawMode(forNextClient).pause();
    } catch {
      // The terminal has closed, and there is nothing left to put back.
    }
  }

  /** Stops reading, once no paste or sequence is partly read. */
  async pause(): Promise<void> {
    while (this.#decoder.pending) await delay(1);
    if (!this.#leaving) this.#input.pause();
  }

  resume(): void {
    this.#input.resume();
  }

  write(text: string): void {
    if (this.#armed && text !== '') process.stdout.write(text);
  }

  setMouse(on: boolean): void {
    if (on !== this.#mouse) this.write(on ? MOUSE_ON : MOUSE_OFF);
    this.#mouse = on;
  }

  setTitle(title: string): void {
    if (title !== this.#title) this.write(`\x1b]2;${printable(title)}\x07`);
    this.#title = title;
  }

  copy(text: string): void {
    this.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  }

  /** A desktop notification where the terminal has them, and the bell for where it has not. */
  notify(text: string): void {
    // Text that began with a digit and a semicolon would be another of OSC 9's commands.
    this.write(`\x1b]9;Reprise: ${printable(text)}\x1b\\\x07`);
  }

  #read(data: Buffer): true {
    const text = this.#decoder.plainText(data);
    if (text === undefined) this.#decoded(this.#decoder.feed(data));
    else if (!this.#leaving) this.events.typed(text);
    return true;
  }

  #decoded(events: TerminalEvent[]): void {
    clearTimeout(this.#timer);
    const fromUser: UserEvent[] = [];
    const replies: string[] = [];
    for (const event of events) {
      if (event.type === 'reply') replies.push(event.text);
      else fromUser.push(event);
    }
    if (replies.length > 0) this.#handleReplies(replies);
    const waitMs = this.#waitMs();
    // After a stall the timer is due before the bytes that came meanwhile are read, so those get one more turn.
    const flush = (): void => void (this.#timer = setTimeout(() => this.#decoded(this.#decoder.flush()), 1));
    if (waitMs) this.#timer = setTimeout(flush, waitMs);
    if (fromUser.length > 0 && !this.#leaving) this.events.input(fromUser);
  }

  #waitMs(): number | undefined {
    const {pending, awaitsReplies} = this.#decoder;
    if (pending !== 'escape') return pending && WAIT_MS[pending];
    // With kitty's protocol the Esc key is a sequence of its own, so a lone ESC can wait.
    if (this.#answers.kittyKeys === 'on' || (awaitsReplies && performance.now() < this.#answersDueUntil))
      return WAIT_MS.introducer;
    return awaitsReplies ? ESCAPE_WHILE_OVERDUE_MS : WAIT_MS.escape;
  }

  /** Resolves when the terminal has answered, or the wait for that has timed out. */
  async #ask(queries: string): Promise<void> {
    this.write(queries + LAST_QUERY);
    this.#answersDueUntil = performance.now() + ANSWERS_MS.expected;
    this.#decoder.awaitsReplies = true;
    await Promise.race([new Promise<void>(resolve => this.#asking.push(resolve)), delay(ANSWERS_MS.awaited)]);
  }

  /**
   * A new font may change the size of a cell and leave the rows and columns as they were. The new size is awaited,
   * since a program that is resized may ask for it at once.
   */
  async #measure(): Promise<void> {
    if (this.#armed && this.cell) await this.#ask(SIZE_QUERIES);
    this.events.measured();
  }

  #handleReplies(replies: string[]): void {
    const {palette, cell} = this;
    const {name, kittyKeys} = this.#answers;
    for (const reply of replies) {
      if (LAST_ANSWER.test(reply)) {
        this.#hasAnswered = true;
        this.#asking.shift()?.();
        this.#decoder.awaitsReplies = this.#asking.length > 0;
      } else this.#answers.take(reply, this.size);
    }
    const told = this.palette;
    if (told && !isDeepStrictEqual(told, palette)) this.events.palette(told);
    if (!isDeepStrictEqual(this.cell, cell)) this.events.measured();
    if (name !== this.#answers.name || kittyKeys !== this.#answers.kittyKeys) this.events.outdated();
  }
}
