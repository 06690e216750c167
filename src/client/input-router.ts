/**
 * Hands the user's input, in order, to an overlay, a binding or the server. While a command runs,
 * input waits: what is typed after `C-b c` is for the new tab, and after `C-b ,` for its prompt.
 */
import {setTimeout as delay} from 'node:timers/promises';
import {sized} from '../base/amounts.js';
import {ALT, CTRL, type Mouse, typedText} from '../base/input.js';
import {MAX_INPUT_BYTES} from '../protocol/channel.js';
import type {Input} from '../protocol/messages.js';
import {Keyboard} from './ui/keyboard.js';
import type {UserEvent} from './ui/outer-terminal.js';
import type {Overlay, Page} from './ui/overlay.js';
import {DOUBLE_CLICK_MS, Pointer} from './ui/pointer.js';
import type {Screen} from './ui/screen.js';
import {TYPED_AHEAD, TYPING_PAUSE_MS, TypingGuard} from './ui/typing-guard.js';

interface RouterEvents {
  send(input: Input): void;
  /** A key gives its binding's line, and a click the words of one command. */
  run(command: string | string[]): void;
  /** Input has waited long. If this opens an overlay to take it, it returns what closes that. */
  overdue?(): (() => void) | undefined;
}

const OVERDUE_MS = 3000;

export class InputRouter {
  readonly keyboard = new Keyboard();
  /** It is armed when a jump lands on a question. */
  readonly guard = new TypingGuard();
  readonly #pointer: Pointer;
  #queue: {event: UserEvent; at: number}[] = [];
  #next = 0;
  #typed = '';
  #lastTypedAt = -Infinity;
  /** The click that last closed an overlay. */
  #closingClick: {mouse: Mouse; at: number} | undefined;
  /** Counts the commands that are running, less those that are waiting for the user. */
  #holds = 0;
  #resuming: NodeJS.Immediate | undefined;
  #overdue: {timer: NodeJS.Timeout; close?: () => void} | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly events: RouterEvents,
  ) {
    this.#pointer = new Pointer(screen);
  }

  /** Some input has been dropped. If the user is still typing, the rest goes too, since it may mean something else. */
  dropRestOfLine(): void {
    if (performance.now() - this.#lastTypedAt < TYPING_PAUSE_MS) this.guard.arm();
  }

  /** Keeps the input that is waiting from any pane. */
  dropWaiting(): void {
    if (this.#next < this.#queue.length) this.guard.arm();
  }

  add(events: readonly UserEvent[]): void {
    const at = performance.now();
    if (events.some(({type}) => type === 'key' || type === 'paste')) this.#lastTypedAt = at;
    for (const event of events) this.#queue.push({event, at});
    this.#pump();
  }

  type(text: string): void {
    const {screen} = this;
    const isWaiting = this.#holds > 0 || this.#resuming !== undefined;
    if (isWaiting || screen.overlay || this.guard.isArmed || !this.keyboard.passesText)
      this.add(Array.from(text, name => ({type: 'key', key: {name, mods: 0}})));
    else {
      this.events.send({type: 'text', text});
      this.#lastTypedAt = performance.now();
      this.keyboard.noteTyped(text);
      screen.notices.clear();
    }
  }

  /** Resolves once all input so far has been handed on. */
  async drained(): Promise<void> {
    while (this.#next < this.#queue.length) await delay(1);
  }

  async holdDuring<Result>(work: Promise<Result>): Promise<Result> {
    this.#holds++;
    this.#watchHolds();
    return work.finally(() => this.#change(-1));
  }

  /** Lets input through while a running command's question is open, since the user must answer it. */
  async releaseDuring<Result>(question: Promise<Result>): Promise<Result> {
    this.#change(-1);
    return question.finally(() => this.#change(1));
  }

  /**
   * Asks a question that the user did not expect. It is asked only once they pause, so that it does not
   * take the next letter of a word for its answer. What was typed ahead is no answer either, and waits.
   */
  async setAsideDuring<Result>(ask: () => Promise<Result>): Promise<Result> {
    const untilPauseMs = (): number => this.#lastTypedAt + TYPING_PAUSE_MS - performance.now();
    while (untilPauseMs() > 0) await delay(untilPauseMs());
    const ahead = this.#queue.splice(this.#next);
    return this.releaseDuring(
      ask().finally(() => {
        [this.#queue, this.#next] = [[...ahead, ...this.#queue.slice(this.#next)], 0];
      }),
    );
  }

  #change(holds: number): void {
    this.#holds += holds;
    this.#watchHolds();
    this.#pause();
  }

  #watchHolds(): void {
    if (this.#holds > 0) {
      this.#overdue ??= {timer: setTimeout(() => this.#becomeOverdue(), OVERDUE_MS)};
      return;
    }
    const {timer, close} = this.#overdue ?? {};
    this.#overdue = undefined;
    clearTimeout(timer);
    close?.();
  }

  #becomeOverdue(): void {
    if (!this.#overdue) return;
    this.#overdue.close = this.events.overdue?.();
    if (this.#overdue.close) this.#pump();
    else this.#overdue.timer.refresh();
  }

  /** Lets whatever was just set off get as far as its next overlay or command. */
  #pause(): void {
    this.#resuming ??= setImmediate(() => {
      this.#resuming = undefined;
      this.#pump();
    });
  }

  #pump(): void {
    while ((this.#holds <= 0 || this.#overdue?.close) && !this.#resuming) {
      const queued = this.#queue[this.#next++];
      if (!queued) {
        [this.#queue, this.#next] = [[], 0];
        break;
      }
      this.#route(queued.event, queued.at);
    }
    this.#sendTyped();
  }

  #route(event: UserEvent, at: number): void {
    const {screen, keyboard} = this;
    const wasHeld = keyboard.held;
    const isClick = event.type === 'mouse' && event.mouse.action === 'press';
    if (event.type === 'key' || isClick) screen.notices.clear();
    if (event.type === 'key') keyboard.noteTyped(typedText(event.key) ?? '');
    // A prefix that outlived a paste or a click would take the first letter that is typed after it.
    if (event.type === 'paste' || isClick) keyboard.reset();
    if (!this.#isSecondClick(event, at)) this.#deliver(event, at);
    if (wasHeld !== keyboard.held) screen.showPrefix(keyboard.held);
  }

  #deliver(event: UserEvent, at: number): void {
    const {screen, keyboard} = this;
    if (event.type === 'paste') screen.overlay?.giveWayTo?.(undefined, false);
    else if (event.type === 'key')
      screen.overlay?.giveWayTo?.(keyboard.asShortcut(event.key, CTRL), keyboard.isPrefix(event.key));
    const {overlay} = screen;
    if (event.type === 'focus') this.#send(event);
    else if (event.type === 'paste' && event.data.length > MAX_INPUT_BYTES)
      screen.notices.add(`A paste may hold at most ${sized(MAX_INPUT_BYTES)}, so nothing was pasted`);
    else if (overlay && !(overlay === screen.page && this.#isBeyondPage(event)))
      this.#toOverlay(overlay, event, at);
    else if (event.type === 'paste') {
      if (!this.#isTypedAhead(at)) this.#send({type: 'paste', base64: event.data.toString('base64')});
    } else if (event.type === 'mouse') {
      const action = screen.settings.mouse ? this.#pointer.handle(event.mouse, at) : undefined;
      if (action?.type === 'command') this.#run(action.words);
      else if (action) this.#send(action);
    } else {
      const meaning = keyboard.press(event.key, at);
      if (meaning.for === 'command') this.#run(meaning.line);
      else if (meaning.for !== 'pane' || this.#isTypedAhead(at)) return;
      else if (event.key.mods === 0 && typedText(event.key)) this.#typed += event.key.name;
      // Programs know C-c only by its Latin name, in every encoding. Alt with a letter is theirs to read.
      else this.#send({type: 'key', key: keyboard.asShortcut(event.key, CTRL)});
    }
  }

  #toOverlay(overlay: Overlay | Page, event: Exclude<UserEvent, {type: 'focus'}>, at: number): void {
    const {screen, keyboard} = this;
    if (event.type === 'mouse' && event.mouse.action === 'move') return;
    keyboard.reset();
    if (event.type === 'key') overlay.key(keyboard.asShortcut(event.key, CTRL | ALT), at);
    else if (event.type === 'paste') overlay.paste?.(event.data.toString(), at);
    else overlay.mouse?.(event.mouse);
    screen.redraw();
    if (screen.overlay === overlay) return;
    if (event.type === 'mouse') this.#closingClick = {mouse: event.mouse, at};
    this.#pause();
  }

  #isTypedAhead(at: number): boolean {
    const isStopped = this.guard.stops(at);
    if (isStopped) this.screen.notices.add(TYPED_AHEAD);
    return isStopped;
  }

  /** A double click on a list's row must not also click on what the list was covering. */
  #isSecondClick(event: UserEvent, at: number): boolean {
    const first = this.#closingClick;
    if (!first || event.type !== 'mouse' || at - first.at >= DOUBLE_CLICK_MS) return false;
    return event.mouse.x === first.mouse.x && event.mouse.y === first.mouse.y;
  }

  /** A page does not get the prefix, the key after it, or a click on the bar. */
  #isBeyondPage(event: UserEvent): boolean {
    if (event.type === 'key') return this.keyboard.held || this.keyboard.isPrefix(event.key);
    const {size, page} = this.screen;
    const isClick = event.type === 'mouse' && event.mouse.action === 'press';
    return isClick && event.mouse.y === size.rows - 1 && !page?.coversBar;
  }

  #run(command: string | string[]): void {
    this.#sendTyped();
    this.events.run(command);
    this.#pause();
  }

  #send(input: Input): void {
    this.#sendTyped();
    this.events.send(input);
  }

  #sendTyped(): void {
    if (this.#typed !== '') this.events.send({type: 'text', text: this.#typed});
    this.#typed = '';
  }
}
