/** One attached client: which workspace it shows, and what its terminal is like. */
import type {Size} from '../../base/geometry.js';
import {asPasted, type CellPixels, type Palette} from '../../base/input.js';
import {Trail} from '../../base/trail.js';
import type {Caller, Input, Preferences, Requests, ScreenMessage} from '../../protocol/messages.js';
import type {Address, TabRecord} from '../../workspace/records.js';
import type {Pane} from '../pane/pane.js';
import {noteShown} from '../recent.js';
import type {Workspace, WorkspaceViewer} from '../workspace.js';
import {paneArea, sidebarWidth} from './areas.js';
import {sendSettings} from './client-settings.js';
import {Frames} from './frames.js';
import {keepPopup, takePopup} from './kept-popups.js';
import {LATE_KEYS, LinkWatch} from './link-watch.js';
import {Popup, type PopupHost, type PopupOptions} from './popup.js';
import {ViewerInput} from './viewer-input.js';

const BELL_INTERVAL_MS = 200;

/** The user is acting on the panes, and has not only come to the terminal or moved the pointer over it. */
const isWork = (input: Input): boolean =>
  input.type === 'mouse'
    ? input.event.action !== 'move'
    : ['key', 'text', 'paste', 'border'].includes(input.type);

const reachesProgram = (input: Input): boolean => isWork(input) || input.type === 'popup';

/** A client as the multiplexer sees it. The server's `Connection` is one. */
export interface Client {
  readonly caller: Readonly<Caller>;
  /** It is set while the client is attached. Only `Viewer` writes it. */
  viewer: Viewer | undefined;
  /** It shows nothing of this server, and is still told of its settings and of panes that call. */
  readonly isAway?: boolean;
  readonly preferences?: Preferences;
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
  /** The workspace that this client showed before this one. */
  previous: Address | undefined;
  usedAt = 0;
  /** Only a client on another machine has one. */
  readonly link: LinkWatch | undefined;
  #hasFocus = true;
  #terminal: Size | undefined;
  #wantsSidebar: boolean;
  /** It is set while the overview covers this client's panes. */
  #overview: {pane: string | undefined; isPopup: boolean; shownBy: Workspace | undefined} | undefined;
  #popup: Popup | undefined;
  #cell: CellPixels | undefined;
  #palette: Palette | undefined;
  #rangAt = -Infinity;

  /** With `overview`, the client shows another server's workspace, and only previews a pane of this one. */
  constructor(
    readonly client: Client,
    public workspace: Workspace,
    overview?: Input & {type: 'overview'},
  ) {
    this.#terminal = client.caller.size;
    this.#wantsSidebar = client.caller.hasSidebar ?? workspace.mux.store.state.sidebar ?? false;
    this.#cell = client.caller.cell;
    this.#palette = client.caller.palette;
    this.input = new ViewerInput(this);
    this.frames = new Frames(this);
    client.viewer = this;
    this.link = client.caller.remote && new LinkWatch(this, workspace.mux.clock);
    sendSettings(workspace.mux.config, client);
    this.#popup = overview ? undefined : takePopup(client.caller.remote?.screenId);
    if (this.#popup) this.#popup.host = this.#popupHost;
    if (overview) this.#setOverview(overview);
    else this.show(workspace);
  }

  get focused(): boolean {
    return this.#hasFocus && !this.link?.isSilent;
  }

  get isAttached(): boolean {
    return this.client.viewer === this;
  }

  get terminal(): Pick<Caller, 'size' | 'cell' | 'palette'> {
    return {size: this.#terminal, cell: this.#cell, palette: this.#palette};
  }

  get area(): Size | undefined {
    return this.#terminal && paneArea(this.#terminal, {sidebar: this.#wantsSidebar});
  }

  get tab(): TabRecord {
    return this.workspace.views.active(this.client);
  }

  get focusedPane(): Pane {
    return this.workspace.focusFor(this.client);
  }

  get popup(): Popup | undefined {
    return this.#popup?.isOpen ? this.#popup : undefined;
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
    this.workspace.refresh();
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
    return this.#overview?.isPopup ? this.preview?.pane : this.focusedPane;
  }

  show(workspace: Workspace): void {
    if (workspace !== this.workspace) {
      this.previous = this.workspace.record;
      this.workspace.removeViewer(this);
    }
    this.workspace = workspace;
    workspace.addViewer(this);
    noteShown(workspace.mux.store, workspace.record);
  }

  openPopup(options: PopupOptions): Popup {
    const popup = (this.#popup = new Popup(options, this.#popupHost));
    this.workspace.refresh();
    return popup;
  }

  /** The client's connection has ended. */
  lose(): void {
    const [{popup}, screenId] = [this, this.client.caller.remote?.screenId];
    if (popup && screenId !== undefined) {
      keepPopup(screenId, popup, this.workspace.mux.clock);
      this.#popup = undefined;
    }
    this.detach('');
  }

  /** With no reason, the client has already gone. */
  detach(reason: string): void {
    this.client.viewer = undefined;
    this.link?.stop();
    if (reason) this.client.send({type: 'detached', reason});
    this.popup?.close();
    this.#overview?.shownBy?.removePreviewer(this);
    this.workspace.removeViewer(this);
  }

  receive(input: Input): void {
    if (this.workspace.stopped) return;
    if (reachesProgram(input) && this.link?.stops(input)) {
      this.client.notice(LATE_KEYS);
      return;
    }
    this.frames.typed = input.type === 'text' && input.text.length === 1 ? input.text : undefined;
    if (input.type === 'resize') [this.#terminal, this.#cell] = [input.size, input.cell];
    if (input.type === 'resize') this.popup?.refit();
    if (input.type === 'overview') this.#setOverview(input);
    if (input.type === 'palette') this.#palette = input.palette;
    if (input.type === 'focus') this.#hasFocus = input.focused;
    // A terminal that sends keys has the focus, whatever it last reported.
    const regained = !this.#hasFocus && (input.type === 'key' || input.type === 'text');
    this.#hasFocus ||= regained;
    const passive =
      (input.type === 'focus' && !input.focused) || (input.type === 'mouse' && input.event.action === 'move');
    if (!passive) this.lead({works: isWork(input) && !this.isCovered});
    if (input.type === 'focus' || input.type === 'resize' || regained) this.refresh();
    if (input.type === 'popup') this.#toPopup(input);
    else this.input.receive(input);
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

  /** Tells the panes that it shows who is looking, and at what size. */
  refresh(): void {
    this.workspace.refresh();
    this.#overview?.shownBy?.refresh();
  }

  lead({works = false} = {}): void {
    const {workspace} = this;
    if (workspace.stopped) return;
    const isGuest = !workspace.isViewedBy(this);
    const hasResized = !isGuest && workspace.views.use(this, {works});
    this.usedAt = workspace.mux.clock.now();
    this.frames.expectEcho();
    if (isGuest) return;
    workspace.follow({cell: this.#cell, palette: this.#palette, env: this.client.caller.env});
    // The program must have the new size before it gets the key that made this client the leading one.
    if (hasResized) workspace.refresh();
  }

  get #popupHost(): PopupHost {
    return {
      clock: this.workspace.mux.clock,
      terminal: () => this.#terminal ?? this.workspace.record.size,
      palette: () => this.workspace.palette,
      cell: () => this.#cell,
      printed: () => this.#popup && this.frames.printed(this.#popup),
      ring: () => this.ring(),
      copy: text => this.workspace.copied(text),
      changed: () => this.workspace.refresh(),
    };
  }

  #toPopup({id, input}: Input & {type: 'popup'}): void {
    if (this.popup?.id !== id) return;
    const copied = (): string => asPasted(this.workspace.mux.pasteBuffer).toString('base64');
    this.popup.receive(input.type === 'paste-buffer' ? {type: 'paste', base64: copied()} : input);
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
