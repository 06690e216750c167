/** One attached client: which workspace it shows, and what its terminal is like. */
import {clamp, type Size} from '../../base/geometry.js';
import type {CellPixels, Palette} from '../../base/input.js';
import type {Input} from '../../protocol/messages.js';
import type {Connection} from '../../server/connection.js';
import type {Workspace} from '../workspace.js';
import {Frames} from './frames.js';
import {ViewerInput} from './viewer-input.js';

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
  readonly frames = new Frames(this);
  focused = true;
  usedAt = 0;
  #size: Size | undefined;
  #cell: CellPixels | undefined;
  #palette: Palette | undefined;
  #sentSettings = '';
  #rangAt = -Infinity;

  constructor(
    readonly client: Connection,
    public workspace: Workspace,
  ) {
    this.#size = client.caller.size && paneArea(client.caller.size);
    this.#cell = client.caller.cell;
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
    this.frames.typed = input.type === 'text' && input.text.length === 1 ? input.text : undefined;
    if (input.type === 'resize') [this.#size, this.#cell] = [paneArea(input.size), input.cell];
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
    if (JSON.stringify(settings) === this.#sentSettings) return;
    this.#sentSettings = JSON.stringify(settings);
    this.client.send({type: 'settings', settings});
  }

  /** A workspace follows the client that was used last. */
  #use(): void {
    this.usedAt = performance.now();
    this.frames.expectEcho();
    this.workspace.follow({
      size: this.#size,
      cell: this.#cell,
      palette: this.#palette,
      env: this.client.caller.env,
    });
  }

  #handOver(left: Workspace): void {
    const heir = lastUsed(left.viewers.filter(viewer => viewer !== this));
    if (heir && !left.stopped) heir.#use();
  }
}
