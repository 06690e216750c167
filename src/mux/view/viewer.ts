/** One attached client: which workspace it shows, and what its terminal is like. */
import type {Size} from '../../base/geometry.js';
import type {CellPixels, Palette} from '../../base/input.js';
import type {Caller, Input, Requests, ScreenMessage} from '../../protocol/messages.js';
import type {Pane} from '../pane/pane.js';
import type {Workspace, WorkspaceViewer} from '../workspace.js';
import {paneArea, sidebarWidth} from './areas.js';
import {Frames} from './frames.js';
import {Trail} from './trail.js';
import {ViewerInput} from './viewer-input.js';

const BELL_INTERVAL_MS = 200;

/** A client as the multiplexer sees it. The server's `Connection` is one. */
export interface Client {
  readonly caller: Readonly<Caller>;
  /** It is set while the client is attached. Only `Viewer` writes it. */
  viewer: Viewer | undefined;
  send(message: ScreenMessage): void;
  /** With `progress`, the notice says how far a long step has come, and is of no use once that is over. */
  notice(text: string, options?: {progress: boolean}): void;
  /** Aborts when the client has gone. */
  readonly gone: AbortSignal;
  /** Resolves to null if the user refuses, the client goes or the server stops. */
  request<Kind extends keyof Requests>(
    kind: Kind,
    body: Requests[Kind]['request'],
  ): Promise<Requests[Kind]['answer'] | null>;
}

export class Viewer implements WorkspaceViewer {
  readonly input: ViewerInput;
  readonly frames: Frames;
  readonly trail = new Trail();
  focused = true;
  usedAt = 0;
  #terminal: Size | undefined;
  #wantsSidebar: boolean;
  /** It is set while the overview covers this client's panes. */
  #overview: {pane: string | undefined; isPopup: boolean; shownBy: Workspace | undefined} | undefined;
  #cell: CellPixels | undefined;
  #palette: Palette | undefined;
  #sentSettings = '';
  #rangAt = -Infinity;

  constructor(
    readonly client: Client,
    public workspace: Workspace,
  ) {
    this.#terminal = client.caller.size;
    this.#wantsSidebar = workspace.mux.store.state.sidebar ?? false;
    this.#cell = client.caller.cell;
    this.#palette = client.caller.palette;
    this.input = new ViewerInput(this);
    this.frames = new Frames(this);
    client.viewer = this;
    this.sendSettings();
    workspace.addViewer(this);
  }

  get isAttached(): boolean {
    return this.client.viewer === this;
  }

  get isCovered(): boolean {
    return this.#overview !== undefined;
  }

  /** It is 0 while there is no sidebar. */
  get sidebarWidth(): number {
    return this.#wantsSidebar ? sidebarWidth(this.#terminal?.cols ?? 0) : 0;
  }

  get wantsSidebar(): boolean {
    return this.#wantsSidebar;
  }

  set wantsSidebar(wanted: boolean) {
    this.#wantsSidebar = wanted;
    this.lead();
    this.frames.redraw();
  }

  /** The pane of any workspace that the overview shows. In a popup, it takes this client's input. */
  get preview(): {pane: Pane; isPopup: boolean} | undefined {
    const {pane: id = '', isPopup = false, shownBy} = this.#overview ?? {};
    const pane = shownBy?.stopped ? undefined : shownBy?.panes.get(id);
    return pane && {pane, isPopup};
  }

  get popupRoom(): Size | undefined {
    return this.#overview?.isPopup && this.#terminal ? paneArea(this.#terminal) : undefined;
  }

  /** Once a popup's pane has closed, what is typed for it goes nowhere. */
  get inputPane(): Pane | undefined {
    return this.#overview?.isPopup ? this.preview?.pane : this.workspace.focusedPane;
  }

  show(workspace: Workspace): void {
    if (workspace !== this.workspace) this.workspace.removeViewer(this);
    this.workspace = workspace;
    workspace.addViewer(this);
  }

  /** With no reason, the client has already gone. */
  detach(reason: string): void {
    this.client.viewer = undefined;
    if (reason) this.client.send({type: 'detached', reason});
    this.#overview?.shownBy?.removePreviewer(this);
    this.workspace.removeViewer(this);
  }

  receive(input: Input): void {
    if (this.workspace.stopped) return;
    this.frames.typed = input.type === 'text' && input.text.length === 1 ? input.text : undefined;
    if (input.type === 'resize') [this.#terminal, this.#cell] = [input.size, input.cell];
    if (input.type === 'overview') this.#setOverview(input);
    if (input.type === 'palette') this.#palette = input.palette;
    if (input.type === 'focus') this.focused = input.focused;
    // A terminal that sends keys has the focus, whatever it last reported.
    const regained = !this.focused && (input.type === 'key' || input.type === 'text');
    this.focused ||= regained;
    const passive =
      (input.type === 'focus' && !input.focused) || (input.type === 'mouse' && input.event.action === 'move');
    if (!passive) this.lead();
    if (input.type === 'focus' || regained) this.workspace.refresh();
    if (input.type === 'focus' || input.type === 'resize' || regained) this.#overview?.shownBy?.refresh();
    this.input.receive(input);
  }

  copy(text: string): void {
    this.workspace.mux.pasteBuffer = text;
    this.client.send({type: 'clipboard', text});
  }

  ring(): void {
    if (this.workspace.mux.clock.now() - this.#rangAt < BELL_INTERVAL_MS) return;
    this.#rangAt = this.workspace.mux.clock.now();
    this.client.send({type: 'bell'});
  }

  sendSettings(): void {
    const {settings, agents} = this.workspace.mux.config;
    const message = {type: 'settings' as const, settings, agents: [...agents.keys()]};
    if (JSON.stringify(message) === this.#sentSettings) return;
    this.#sentSettings = JSON.stringify(message);
    this.client.send(message);
  }

  /** A workspace follows the client that was used last. */
  lead(): void {
    this.usedAt = this.workspace.mux.clock.now();
    this.frames.expectEcho();
    this.workspace.follow({
      size: this.#terminal && paneArea(this.#terminal, {sidebar: this.#wantsSidebar}),
      cell: this.#cell,
      palette: this.#palette,
      env: this.client.caller.env,
    });
  }

  #setOverview({isOpen, preview: pane, isPopup}: Input & {type: 'overview'}): void {
    const before = this.#overview?.shownBy;
    const shownBy = isOpen
      ? [...this.workspace.mux.workspaces].find(({panes}) => panes.has(pane ?? ''))
      : undefined;
    this.#overview = isOpen ? {pane, isPopup, shownBy} : undefined;
    if (before !== shownBy) before?.removePreviewer(this);
    shownBy?.addPreviewer(this);
    this.workspace.refresh();
  }
}
