/** A running workspace: its record, a live pane for each pane in the record, and those who view it. */
import {basename} from 'node:path';
import {Failure} from '../base/failure.js';
import type {Size} from '../base/geometry.js';
import type {CellPixels, Palette} from '../base/input.js';
import type {Caller} from '../protocol/messages.js';
import type {Address, PaneRecord, TabRecord, WorkspaceRecord} from '../workspace/records.js';
import {panesOf} from '../workspace/split-tree.js';
import {allRects, visibleRects, withFocus, withoutPane} from '../workspace/tab.js';
import {Pane, type PaneMux, type PaneOptions, type PaneWorkspace} from './pane/pane.js';
import {SshAgentLink} from './ssh-agent-link.js';
import {sizeInPopup} from './view/areas.js';
import {type Asker, lastUsed, type TabViewer, TabViews} from './view/tab-views.js';

/** What panes are told until a terminal has said what its colours are. */
const DEFAULT_PALETTE: Palette = {foreground: 'rgb:ffff/ffff/ffff', background: 'rgb:0000/0000/0000'};
const COPY_MS = 100;

export interface WorkspaceMux extends PaneMux {
  /** A workspace stays here until it has finished stopping. */
  readonly workspaces: Set<Workspace>;
  /** What was last copied. It is never stored. */
  pasteBuffer: string;
  emitWorkspace(event: {type: 'stopped'; workspace: Workspace}): Promise<void>;
}

/** What a workspace may use of a client that shows it. */
export interface WorkspaceViewer extends TabViewer {
  readonly focused: boolean;
  /** The overview is in the place of its own workspace's panes. */
  readonly isCovered: boolean;
  readonly preview: {pane: Pane} | undefined;
  /** It is set while the previewed pane is in a popup. */
  readonly popupRoom: Size | undefined;
  readonly client: Asker & {notice(text: string): void};
  readonly frames: {redraw(): void; printing(pane: Pane, data: Buffer): void; printed(pane: Pane): void};
  /** Makes this the client that was used last, whose colours and ssh agent the workspace takes on. */
  lead(): void;
  ring(): void;
  copy(text: string): void;
  detach(reason: string): void;
}

export function workspaceTitle({project, name}: Address): string {
  return (basename(project) || project) + (name === 'main' ? '' : `/${name}`);
}

export class Workspace implements PaneWorkspace {
  readonly panes = new Map<string, Pane>();
  palette = DEFAULT_PALETTE;
  cell: CellPixels | undefined;
  readonly views: TabViews<WorkspaceViewer>;
  /** It is set once the workspace begins to stop, and resolves when its programs have ended. */
  stopped: Promise<void> | undefined;
  readonly #viewers = new Set<WorkspaceViewer>();
  /** The clients, of any workspace, whose overview shows one of these panes. */
  readonly #previewers = new Set<WorkspaceViewer>();
  readonly #closing = new Set<Promise<void>>();
  #copying: NodeJS.Timeout | undefined;

  constructor(
    readonly mux: WorkspaceMux,
    readonly record: WorkspaceRecord,
    readonly sshAgent = SshAgentLink.beside(
      mux.socket,
      record.panes[0]?.id ?? `%${mux.store.state.nextPane}`,
    ),
  ) {
    this.views = new TabViews(mux, record, this.#viewers, () => this.refresh());
    mux.workspaces.add(this);
  }

  /** The workspace, or one of its panes, is on its way out. */
  get isClosing(): boolean {
    return this.stopped !== undefined || this.#closing.size > 0;
  }

  get title(): string {
    return workspaceTitle(this.record);
  }

  get lastTab(): TabRecord | undefined {
    return this.views.last;
  }

  /** That of the client used last. `focusFor` gives a command's own. */
  get focusedPane(): Pane {
    return this.pane(this.views.active().focus);
  }

  focusFor(asker: Asker): Pane {
    return this.pane(this.views.active(asker).focus);
  }

  pane(id: string): Pane {
    const pane = this.panes.get(id);
    if (!pane) throw new Failure(`pane ${id} has closed`);
    return pane;
  }

  tabOf(id: string): TabRecord {
    const tab = this.record.tabs.find(({tree}) => panesOf(tree).includes(id));
    if (!tab) throw new Failure(`pane ${id} has closed`);
    return tab;
  }

  panesIn({tree}: TabRecord): Pane[] {
    return panesOf(tree).map(id => this.pane(id));
  }

  shows({id}: {id: string}): boolean {
    const {views, record} = this;
    if (this.stopped) return false;
    const tabs = [views.active(), ...[...this.#viewers].map(({client}) => views.active(client))];
    return tabs.some(tab => visibleRects(tab, record.size).has(id));
  }

  /** Gives a pane that is already placed in a tab its terminal. Nothing runs in it yet. */
  openPane(
    record: PaneRecord,
    {
      isInherited = false,
      ...options
    }: Omit<PaneOptions, 'record' | 'size'> & {size?: Size; isInherited?: boolean},
  ): Pane {
    const tab = this.tabOf(record.id);
    const {cols, rows} = allRects(tab, this.views.sizeOf(tab)).get(record.id) ?? this.record.size;
    const pane = new Pane(this, {record, size: {cols, rows}, ...options});
    this.panes.set(record.id, pane);
    pane.emit({type: 'opened', isInherited, isRevived: options.isRevived ?? false});
    return pane;
  }

  /** Takes on the colours and ssh agent of a client. The size is for a workspace that nobody views yet. */
  follow({size, cell, palette, env}: Pick<Caller, 'size' | 'cell' | 'palette' | 'env'>): void {
    this.cell = cell ?? this.cell;
    this.palette = palette ?? this.palette;
    if (env['SSH_AUTH_SOCK'] !== this.sshAgent.target)
      this.sshAgent.follow(
        env,
        [...this.mux.workspaces].map(({sshAgent}) => sshAgent),
      );
    if (size) this.mux.store.update(this.record, {size});
  }

  /** With no asker, it is for the client that was used last. */
  select({id}: Pane, asker?: Asker): void {
    const tab = this.tabOf(id);
    this.mux.store.update(tab, withFocus(tab, id));
    this.views.activate(tab, asker);
  }

  addTabs(tabs: readonly TabRecord[]): void {
    this.mux.store.update(this.record, {tabs: [...this.record.tabs, ...tabs]});
  }

  /** Takes a pane out of its tab, and the tab out of the bar if that empties it. */
  unplace({id}: Pane): void {
    const tab = this.tabOf(id);
    const changes = withoutPane(tab, this.views.sizeOf(tab), id);
    if (changes) this.mux.store.update(tab, changes);
    else this.views.setTabs(this.record.tabs.filter(other => other !== tab));
  }

  /** Closing the last pane deletes the workspace. */
  async closePanes(given: readonly {id: string}[]): Promise<void> {
    const panes = given.flatMap(({id}) => this.panes.get(id) ?? []);
    if (this.stopped) return;
    if (panes.length === this.panes.size) return this.delete('exited');
    const closing = Promise.all(panes.map(pane => pane.close({keep: false}))).then(
      () => void this.#closing.delete(closing),
    );
    this.#closing.add(closing);
    for (const pane of panes) {
      this.unplace(pane);
      this.panes.delete(pane.id);
    }
    this.mux.store.update(this.record, {panes: this.record.panes.filter(({id}) => this.panes.has(id))});
    await closing;
  }

  isViewedBy(viewer: WorkspaceViewer): boolean {
    return this.#viewers.has(viewer);
  }

  addViewer(viewer: WorkspaceViewer): void {
    this.#viewers.add(viewer);
    viewer.lead();
    this.refresh();
  }

  removeViewer(viewer: WorkspaceViewer): void {
    this.#viewers.delete(viewer);
    if (!this.stopped) lastUsed(this.#viewers)?.lead();
    this.refresh();
  }

  addPreviewer(viewer: WorkspaceViewer): void {
    this.#previewers.add(viewer);
    this.refresh();
  }

  removePreviewer(viewer: WorkspaceViewer): void {
    this.#previewers.delete(viewer);
    this.refresh();
  }

  /** Sizes each pane to its place, tells it who is looking, and has the screen drawn again. */
  refresh(): void {
    if (this.stopped) return;
    const {record, views} = this;
    views.settle();
    for (const tab of record.tabs) {
      const [size, viewers] = [views.sizeOf(tab), views.showing(tab)];
      const watched = viewers.some(({focused, isCovered, popup}) => focused && !isCovered && !popup);
      const visible = viewers.length > 0 ? visibleRects(tab, size) : undefined;
      for (const [id, {cols, rows}] of allRects(tab, size)) {
        const pane = this.panes.get(id);
        const inView = visible?.has(id) ?? false;
        const previewers = this.#previewersOf(pane);
        const popup = lastUsed(previewers.filter(({popupRoom}) => popupRoom));
        pane?.resize(popup?.popupRoom ? sizeInPopup({cols, rows}, popup.popupRoom) : {cols, rows});
        pane?.attention.setPresence({
          inView: inView || previewers.length > 0,
          watched: (inView && watched) || popup?.focused === true,
          focused: (inView && watched && id === tab.focus) || popup?.focused === true,
        });
      }
    }
    this.redraw();
  }

  redraw(): void {
    for (const {frames} of [...this.#viewers, ...this.#previewers]) frames.redraw();
    this.mux.changes.signal();
  }

  redrawEverywhere(): void {
    for (const workspace of new Set([this, ...this.mux.workspaces])) workspace.redraw();
  }

  printing(pane: Pane, data: Buffer): void {
    for (const {frames} of this.#viewers) frames.printing(pane, data);
  }

  printed(pane: Pane): void {
    for (const {frames} of this.#viewers) frames.printed(pane);
    for (const viewer of this.#previewersOf(pane))
      if (!this.#viewers.has(viewer)) viewer.frames.printed(pane);
  }

  notice(text: string): void {
    for (const {client} of this.#viewers) client.notice(text);
  }

  ring(): void {
    for (const viewer of this.#viewers) viewer.ring();
  }

  /** A pane's program set the clipboard. Each copy starts a program on the client, so of a burst only the last goes. */
  copied(text: string): void {
    this.mux.pasteBuffer = text;
    if (this.#copying) return;
    this.#copying = setTimeout(() => {
      this.#copying = undefined;
      lastUsed(this.#viewers)?.copy(this.mux.pasteBuffer);
    }, COPY_MS);
  }

  stop(reason: string): Promise<void> {
    return (this.stopped ??= this.#end(reason, {keep: true}));
  }

  async delete(reason: string): Promise<void> {
    if (this.stopped) await this.stopped.then(() => this.mux.store.remove(this.record));
    else await (this.stopped = this.#end(reason, {keep: false}));
  }

  #previewersOf(pane: Pane | undefined): WorkspaceViewer[] {
    return this.#previewers.size === 0
      ? []
      : [...this.#previewers].filter(({preview}) => preview?.pane === pane);
  }

  async #end(reason: string, {keep}: {keep: boolean}): Promise<void> {
    const {mux} = this;
    const closing = [...this.panes.values()].map(pane => pane.close({keep}));
    if (!keep) mux.store.forget(this.record);
    await Promise.all([...closing, ...this.#closing]);
    await mux.store.flush();
    this.sshAgent.remove();
    mux.workspaces.delete(this);
    await mux.emitWorkspace({type: 'stopped', workspace: this});
    // This comes last, so that a command typed as soon as the client returns finds the workspace stopped.
    for (const viewer of [...this.#viewers]) viewer.detach(reason);
  }
}
