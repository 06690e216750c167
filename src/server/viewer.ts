/**
 * What one attached client sees. It is sent the rows that changed since its last frame, and no
 * frame until it has drawn that one, so a slow client skips frames and slows nobody.
 */
import {clamp, type Size} from '../model/geometry.js';
import type {Palette} from '../model/input.js';
import type {Styled} from '../model/styled-text.js';
import type {Input} from '../protocol/messages.js';
import type {Frame} from '../protocol/screen-state.js';
import type {Connection} from './connection.js';
import {screenState} from './screen-state.js';
import {ViewerInput} from './viewer-input.js';
import type {Workspace} from './workspace.js';

/** Between frames, except just after input, when an echo must not wait. */
const FRAME_MS = 16;
const ECHO_MS = 50;
const BELL_INTERVAL_MS = 200;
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
  #sent = {state: '', cursor: '', settings: '', rows: new Map<string, Styled[]>()};
  #undrawn = 0;
  #stale = false;
  #scheduled = false;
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
    if (reason) void this.client.send({type: 'detached', reason});
    this.#handOver(this.workspace);
    this.workspace.server.refresh();
  }

  receive(input: Input): void {
    if (this.workspace.stopped) return;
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
    void this.client.send({type: 'clipboard', text});
  }

  ring(): void {
    if (performance.now() - this.#rangAt < BELL_INTERVAL_MS) return;
    this.#rangAt = performance.now();
    void this.client.send({type: 'bell'});
  }

  sendSettings(): void {
    const {settings} = this.workspace.server.config;
    if (JSON.stringify(settings) === this.#sent.settings) return;
    this.#sent.settings = JSON.stringify(settings);
    void this.client.send({type: 'settings', settings});
  }

  redraw(): void {
    this.#stale = true;
    if (this.#scheduled || this.#undrawn > 0) return;
    this.#scheduled = true;
    const now = performance.now();
    const waitMs = now - this.usedAt < ECHO_MS ? 0 : this.#frameAt + FRAME_MS - now;
    const send = (): void =>
      void this.workspace.server.store.savedBriefly().then(() => {
        this.#scheduled = false;
        if (this.#stale) this.sendFrame();
      });
    if (waitMs > 0) setTimeout(send, waitMs);
    else setImmediate(send);
  }

  drawn(): void {
    this.#undrawn--;
    if (this.#stale) this.redraw();
  }

  sendFrame(): void {
    this.#stale = false;
    if (this.workspace.stopped || this.client.viewer !== this) return;
    const state = screenState(this);
    const frame: Frame = {rows: {}, cursor: {x: 0, y: 0, visible: false, shape: 0}};
    const rows = new Map<string, Styled[]>();
    for (const {id} of state.panes) {
      const pane = this.workspace.pane(id);
      const view = this.input.copyModeIn(pane)?.render() ?? pane.output.view();
      const before = this.#sent.rows.get(id);
      const changed = [...view.rows.entries()].filter(([y, row]) => row !== before?.[y]);
      if (changed.length > 0) frame.rows[id] = Object.fromEntries(changed);
      if (id === state.focus) frame.cursor = view.cursor;
      rows.set(id, view.rows);
    }
    const sent = {...this.#sent, state: JSON.stringify(state), cursor: JSON.stringify(frame.cursor), rows};
    if (sent.state !== this.#sent.state) frame.state = state;
    const same = !frame.state && sent.cursor === this.#sent.cursor && Object.keys(frame.rows).length === 0;
    this.#sent = sent;
    if (same) return;
    this.#undrawn++;
    this.#frameAt = performance.now();
    void this.client.send({type: 'frame', ...frame});
  }

  /** A workspace follows the client that was used last. */
  #use(): void {
    this.usedAt = performance.now();
    this.workspace.follow({size: this.#size, palette: this.#palette, env: this.client.caller.env});
  }

  #handOver(left: Workspace): void {
    const heir = lastUsed(left.viewers.filter(viewer => viewer !== this));
    if (heir && !left.stopped) heir.#use();
  }
}
