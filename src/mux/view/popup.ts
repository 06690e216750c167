/** A program in a window over one client's panes. Nothing of it is stored, and it ends when that client goes. */
import type {Clock} from '../../base/clock.js';
import type {Rect, Size} from '../../base/geometry.js';
import {type CellPixels, keyName, type Palette} from '../../base/input.js';
import type {PopupInput} from '../../protocol/messages.js';
import type {PopupState} from '../../protocol/screen-state.js';
import {History} from '../../scrollback/history.js';
import {PaneOutput} from '../../scrollback/pane-output.js';
import {encodeKey, encodePaste} from '../../terminal/key-encoding.js';
import {encodeMouse} from '../../terminal/mouse-encoding.js';
import {type Exit, Pty, type Spawning} from '../../terminal/pty.js';
import {describeExit} from '../launch/ending.js';
import {type Extent, popupRect} from './areas.js';

/** History serves only to fill a popup that grows. */
const HISTORY_BYTES = 256 * 1024;
/** A program gets this long to save its work after a hang-up. */
const GRACE_MS = 2000;

/** They close a popup whose program has ended. */
const CLOSING_KEYS = ['Escape', 'Enter', 'q', 'C-c'];

export interface PopupOptions {
  /** It is numbered like a pane, and its program has that in `REPRISE_PANE`. */
  id: string;
  title: string;
  width: Extent;
  height: Extent;
  program: Omit<Spawning, 'size'>;
  isShell: boolean;
}

export interface PopupHost {
  readonly clock: Clock;
  terminal(): Size;
  palette(): Palette;
  cell(): CellPixels | undefined;
  printed(): void;
  ring(): void;
  copy(text: string): void;
  /** Its state has changed, or it has closed. */
  changed(): void;
}

export class Popup {
  readonly id: string;
  readonly output: PaneOutput;
  /** Resolves when the popup closes: to how its program ended, or to undefined if that was still running. */
  readonly closed: Promise<Exit | undefined>;
  isOpen = true;
  readonly #pty: Pty;
  #exit: Exit | undefined;
  #wasUsed = false;
  #resolveClosed: ((exit: Exit | undefined) => void) | undefined;

  constructor(
    private readonly options: PopupOptions,
    public host: PopupHost,
  ) {
    const {cols, rows} = this.#rect;
    const ignore = (): void => undefined;
    this.id = options.id;
    this.closed = new Promise(resolve => (this.#resolveClosed = resolve));
    this.#pty = new Pty({
      ...options.program,
      size: {cols, rows},
      onData: data => this.isOpen && this.output.write(data),
      onExit: exit => this.#ended(exit),
    });
    this.output = new PaneOutput(
      Object.assign(new History(), {persist: false, limitBytes: HISTORY_BYTES}),
      {cols, rows},
      {
        reply: text => this.#pty.reply(text),
        palette: () => this.host.palette(),
        cell: () => this.host.cell(),
        bell: () => this.host.ring(),
        clipboard: text => this.host.copy(text),
        changed: () => this.host.printed(),
        title: ignore,
        notification: ignore,
        status: ignore,
      },
      this.host.clock,
    );
  }

  get isRunning(): boolean {
    return this.isOpen && !this.#exit;
  }

  get state(): PopupState {
    const {id, title} = this.options;
    return {id, title, rect: this.#rect, ended: this.#exit && describeExit(this.#exit)};
  }

  receive(input: PopupInput): void {
    const {modes} = this.output.emulator;
    if (this.#exit) {
      if (input.type === 'key' && CLOSING_KEYS.includes(keyName(input.key))) this.close();
      return;
    }
    const data =
      input.type === 'key'
        ? Buffer.from(encodeKey(input.key, modes))
        : input.type === 'paste'
          ? encodePaste(Buffer.from(input.base64, 'base64'), modes.bracketedPaste)
          : encodeMouse({...input.event, y: Math.max(0, input.event.y - this.output.lift)}, modes);
    if (!data) return;
    this.#wasUsed = true;
    this.#pty.write(data);
  }

  /** Follows a change in the terminal's size. */
  refit(): void {
    const [{cols, rows}, before] = [this.#rect, this.output.emulator.size];
    if (cols === before.cols && rows === before.rows) return;
    this.output.resize({cols, rows});
    this.#pty.resize({cols, rows});
  }

  close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    if (!this.#exit) void this.#pty.end(GRACE_MS);
    this.output.dispose();
    this.#resolveClosed?.(this.#exit);
    this.host.changed();
  }

  get #rect(): Rect {
    return popupRect(this.host.terminal(), this.options);
  }

  /** An error, or the answer of a program that asked nothing, stays to be read. */
  #ended(exit: Exit): void {
    if (!this.isOpen) return;
    this.#exit = exit;
    const hasFailed = exit.code !== 0 || exit.signal !== 0;
    const isNews = !this.options.isShell && (hasFailed || !this.#wasUsed);
    if (isNews && this.output.capture().trim() !== '') this.host.changed();
    else this.close();
  }
}
