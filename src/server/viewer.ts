/**
 * What one attached client sees. It is sent the rows that changed since its last frame, and no
 * frame until it has drawn that one, so a slow client skips frames and slows nobody.
 *
 * What the focused pane prints just after a key is taken for its echo. That goes at once, in a frame
 * of its own that waits for no other pane, and even if the frame before it has yet to be drawn. The
 * commonest echo, the very character that was typed, is passed on before it is even parsed.
 */
import {isDeepStrictEqual} from 'node:util';
import {clamp, type Size} from '../model/geometry.js';
import type {Palette} from '../model/input.js';
import type {Styled} from '../model/styled-text.js';
import type {Input, ScreenMessage} from '../protocol/messages.js';
import type {Frame} from '../protocol/screen-state.js';
import type {Connection} from './connection.js';
import type {Pane} from './pane/pane.js';
import {screenState} from './screen-state.js';
import {ViewerInput} from './viewer-input.js';
import type {Workspace} from './workspace.js';

/** Between frames, except just after input. */
const FRAME_MS = 16;
/** Between frames when they cannot be read anyway, as there were this many bursts of output since the last. */
const FLOOD = {bursts: 16, frameMs: 50};
/** What counts as just after input, and how many echoes one input may have: a program may write its answer in parts. */
const ECHO = {ms: 50, frames: 4};
const BELL_INTERVAL_MS = 200;
const NO_CURSOR = {x: -1, y: -1, visible: false, shape: 0};
const LARGEST: Size = {cols: 2000, rows: 1000};

/** What a terminal leaves for panes: all but the bar. */
export function paneArea({cols, rows}: Size): Size {
  return {cols: clamp(cols, 2, LARGEST.cols), rows: clamp(rows - 1, 1, LARGEST.rows)};
}

export const lastUsed = (viewers: readonly Viewer[]): Viewer | undefined =>
  viewers.toSorted((a, b) => b.usedAt - a.usedAt)[0];

export class Viewer {
  readonly input = new ViewerInput(this);
  focused = true;
  usedAt = 0;
  #size: Size | undefined;
  #palette: Palette | undefined;
  readonly #sent = {
    state: '',
    focus: '',
    cursor: NO_CURSOR,
    settings: '',
    rows: new Map<string, Styled[]>(),
  };
  #undrawn = 0;
  /** What has changed since the last frame: what panes print, or anything. */
  #stale: 'output' | 'all' | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isDue = false;
  #echoesLeft = 0;
  /** The character that was just typed, until the pane answers. */
  #typed: string | undefined;
  /** Panes that have printed since their rows were sent. */
  readonly #unshown = new WeakSet<Pane>();
  #bursts = 0;
  #frameAt = 0;
  #rangAt = -Infinity;

  constructor(
    readonly client: Connection,
    public workspace: Workspace,
  ) {
    this.#size = client.caller.size && paneArea(client.caller.size);
    this.#palette = client.caller.palette;
    client.viewer = this;
    this.sendSettings();
    this.show(workspace);
  }

  show(workspace: Workspace): void {
    const previous = this.workspace;
    this.workspace = workspace;
    this.#handOver(previous);
    this.#use();
    workspace.server.refresh();
  }

  /** With no reason, the client has already gone. */
  detach(reason: string): void {
    this.client.viewer = undefined;
    if (reason) this.client.send({type: 'detached', reason});
    this.#handOver(this.workspace);
    this.workspace.server.refresh();
  }

  receive(input: Input): void {
    if (this.workspace.stopped) return;
    this.#typed = input.type === 'text' && input.text.length === 1 ? input.text : undefined;
    if (input.type === 'resize') this.#size = paneArea(input.size);
    if (input.type === 'palette') this.#palette = input.palette;
    if (input.type === 'focus') this.focused = input.focused;
    // A terminal that sends keys has the focus, whatever it last reported.
    const regained = !this.focused && (input.type === 'key' || input.type === 'text');
    this.focused ||= regained;
    const passive =
      (input.type === 'focus' && !input.focused) || (input.type === 'mouse' && input.event.action === 'move');
    if (!passive) this.#use();
    if (input.type === 'focus' || regained) this.workspace.server.refresh();
    this.input.receive(input);
  }

  copy(text: string): void {
    this.workspace.server.pasteBuffer = text;
    this.client.send({type: 'clipboard', text});
  }

  ring(): void {
    if (performance.now() - this.#rangAt < BELL_INTERVAL_MS) return;
    this.#rangAt = performance.now();
    this.client.send({type: 'bell'});
  }

  sendSettings(): void {
    const {settings} = this.workspace.server.config;
    if (JSON.stringify(settings) === this.#sent.settings) return;
    this.#sent.settings = JSON.stringify(settings);
    this.client.send({type: 'settings', settings});
  }

  redraw(): void {
    this.#stale = 'all';
    this.#schedule();
  }

  /** A pane in view is about to print this. */
  printing(pane: Pane, data: Buffer): void {
    const text = this.#typed;
    if (text === undefined || pane.id !== this.#sent.focus) return;
    this.#typed = undefined;
    if (this.#unshown.has(pane) || this.#stale === 'all' || data.length > 3 || data.toString() !== text)
      return;
    if (!pane.output.emulator.printsPlainly || this.input.copyModeIn(pane)) return;
    this.client.send({type: 'text', text});
    // The program may take it back, and the frame that mends that would seem to hold nothing new.
    this.#sent.cursor = NO_CURSOR;
    this.#echoesLeft = 0;
  }

  /** A pane in view has printed something. */
  printed(pane: Pane): void {
    this.#stale ??= 'output';
    this.#bursts++;
    this.#unshown.add(pane);
    const isEcho = this.#echoesLeft > 0 && pane.id === this.#sent.focus && this.#followsInput;
    if (isEcho && this.#stale === 'output' && this.#isOpen && this.#send({isEcho}, [pane]))
      this.#echoesLeft--;
    this.#schedule();
  }

  drawn(): void {
    this.#undrawn--;
    this.#schedule();
  }

  sendFrame(): void {
    [this.#stale, this.#bursts] = [undefined, 0];
    if (!this.#isOpen) return;
    const state = screenState(this);
    const sent = this.#sent;
    const [before, now] = [sent.state, JSON.stringify(state)];
    sent.state = now;
    sent.focus = state.focus;
    sent.rows = new Map(state.panes.map(({id}) => [id, sent.rows.get(id) ?? []]));
    const panes = state.panes.map(({id}) => this.workspace.pane(id));
    if (this.#send(now === before ? {} : {state}, panes)) this.#frameAt = performance.now();
  }

  get #isOpen(): boolean {
    return !this.workspace.stopped && this.client.viewer === this;
  }

  get #followsInput(): boolean {
    return performance.now() - this.usedAt < ECHO.ms;
  }

  #schedule(): void {
    if (!this.#stale || this.#isDue || this.#undrawn > 0) return;
    const isUrgent = this.#stale === 'all' && this.#followsInput;
    if (this.#timer && !isUrgent) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    // A frame that follows an echo seldom has anything to add, and the echo is still on its way.
    const waitMs = isUrgent
      ? 0
      : Math.max(this.#frameAt + FRAME_MS, this.usedAt + FRAME_MS / 4) - performance.now();
    if (waitMs > 0) this.#timer = setTimeout(() => this.#sendWhenSaved(), waitMs);
    else {
      this.#isDue = true;
      setImmediate(() => this.#sendWhenSaved());
    }
  }

  #sendWhenSaved(): void {
    const leftMs = this.#frameAt + FLOOD.frameMs - performance.now();
    if (this.#stale === 'output' && this.#bursts > FLOOD.bursts && leftMs > 1) {
      [this.#timer, this.#isDue] = [setTimeout(() => this.#sendWhenSaved(), leftMs), false];
      return;
    }
    [this.#timer, this.#isDue] = [undefined, true];
    void this.workspace.server.store.savedBriefly().then(() => {
      this.#isDue = false;
      if (this.#stale) this.sendFrame();
    });
  }

  /** Returns whether there was anything to send. */
  #send({state, isEcho}: Pick<Frame, 'state'> & {isEcho?: true}, panes: readonly Pane[]): boolean {
    const sent = this.#sent;
    const frame: ScreenMessage = {type: 'frame', isEcho, state, rows: {}, cursor: sent.cursor};
    let isNews = state !== undefined;
    for (const pane of panes) {
      const {rows, cursor} = this.input.copyModeIn(pane)?.render() ?? pane.output.view();
      const before = sent.rows.get(pane.id) ?? [];
      for (let y = 0; y < rows.length; y++) {
        if (rows[y] === before[y]) continue;
        (frame.rows[pane.id] ??= {})[y] = rows[y] ?? '';
        isNews = true;
      }
      if (pane.id === sent.focus) frame.cursor = cursor;
      sent.rows.set(pane.id, rows);
      this.#unshown.delete(pane);
    }
    if (!isNews && isDeepStrictEqual(frame.cursor, sent.cursor)) return false;
    sent.cursor = frame.cursor;
    if (!isEcho) this.#undrawn++;
    this.client.send(frame);
    return true;
  }

  /** A workspace follows the client that was used last. */
  #use(): void {
    this.usedAt = performance.now();
    this.#echoesLeft = ECHO.frames;
    this.workspace.follow({size: this.#size, palette: this.#palette, env: this.client.caller.env});
  }

  #handOver(left: Workspace): void {
    const heir = lastUsed(left.viewers.filter(viewer => viewer !== this));
    if (heir && !left.stopped) heir.#use();
  }
}
