/** A running workspace: its record, and a live pane for each pane in the record. */
import {basename} from 'node:path';
import type {Environment} from '../base/environment.js';
import {Failure} from '../base/failure.js';
import type {Size} from '../base/geometry.js';
import type {CellPixels, Palette} from '../base/input.js';
import type {Server} from '../server/server.js';
import type {PaneRecord, TabRecord, WorkspaceRecord} from '../workspace/records.js';
import {panesOf} from '../workspace/split-tree.js';
import {allRects, focusPane, takePane, visibleRects} from '../workspace/tab.js';
import {Pane, type PaneOptions} from './pane/pane.js';
import {SshAgentLink} from './ssh-agent-link.js';
import {lastUsed, type Viewer} from './view/viewer.js';

/** What panes are told until a terminal has said what its colours are. */
const DEFAULT_PALETTE: Palette = {foreground: 'rgb:ffff/ffff/ffff', background: 'rgb:0000/0000/0000'};

const COPY_MS = 100;

export function workspaceTitle({project, name}: WorkspaceRecord): string {
  return (basename(project) || project) + (name === 'main' ? '' : `/${name}`);
}

export class Workspace {
  readonly panes = new Map<string, Pane>();
  palette = DEFAULT_PALETTE;
  cell: CellPixels | undefined;
  lastTab: TabRecord | undefined;
  /** Until it stops. */
  declinesCheckpoints = false;
  /** Set once it begins to stop; resolves when its programs have ended. */
  stopped: Promise<void> | undefined;
  #copying: NodeJS.Timeout | undefined;
  readonly #closing = new Set<Promise<void>>();

  constructor(
    readonly server: Server,
    readonly record: WorkspaceRecord,
    readonly sshAgent = SshAgentLink.beside(
      server.socket,
      record.panes[0]?.id ?? `%${server.store.state.nextPane}`,
    ),
  ) {
    server.workspaces.add(this);
  }

  /** It, or one of its panes, is on its way out. */
  get isClosing(): boolean {
    return this.stopped !== undefined || this.#closing.size > 0;
  }

  get title(): string {
    return workspaceTitle(this.record);
  }

  get viewers(): Viewer[] {
    return this.server.viewers.filter(({workspace}) => workspace === this);
  }

  get activeTab(): TabRecord {
    const tab = this.record.tabs[this.record.activeTab];
    if (!tab) throw new Failure('the workspace has closed');
    return tab;
  }

  get focusedPane(): Pane {
    return this.pane(this.activeTab.focus);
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

  shows({id}: Pane): boolean {
    return !this.stopped && visibleRects(this.activeTab, this.record.size).has(id);
  }

  /** Gives a pane that is already placed in a tab its terminal. Nothing runs in it yet. */
  bringToLife(record: PaneRecord, options: Omit<PaneOptions, 'record' | 'size'> & {size?: Size}): Pane {
    const {cols, rows} = allRects(this.tabOf(record.id), this.record.size).get(record.id) ?? this.record.size;
    const pane = new Pane(this, {record, size: {cols, rows}, ...options});
    this.panes.set(record.id, pane);
    return pane;
  }

  /** Takes on the size, colours and ssh agent of a client. */
  follow({
    size,
    cell,
    palette,
    env,
  }: {
    size?: Size;
    cell?: CellPixels;
    palette?: Palette;
    env: Environment;
  }): void {
    this.cell = cell ?? this.cell;
    this.palette = palette ?? this.palette;
    if (env['SSH_AUTH_SOCK'] !== this.sshAgent.target)
      this.sshAgent.follow(
        env,
        this.server.running.map(({sshAgent}) => sshAgent),
      );
    if (!size || (size.cols === this.record.size.cols && size.rows === this.record.size.rows)) return;
    this.record.size = size;
    this.server.changed();
  }

  activate(tab: TabRecord): void {
    if (tab !== this.activeTab) this.lastTab = this.activeTab;
    this.record.activeTab = this.record.tabs.indexOf(tab);
    this.server.changed();
  }

  select({id}: Pane): void {
    const tab = this.tabOf(id);
    focusPane(tab, id);
    this.activate(tab);
  }

  /** Reorders or removes tabs. The active one stays so, if it stays. */
  setTabs(tabs: TabRecord[]): void {
    const {record, activeTab, lastTab} = this;
    const kept = [activeTab, lastTab].find(tab => tab && tabs.includes(tab));
    record.activeTab = kept ? tabs.indexOf(kept) : Math.min(record.activeTab, tabs.length - 1);
    record.tabs = tabs;
    if (kept === lastTab || (lastTab && !tabs.includes(lastTab))) this.lastTab = undefined;
  }

  /** Takes a pane out of its tab, and the tab out of the bar if that empties it. */
  unplace({id}: Pane): void {
    const tab = this.tabOf(id);
    if (!takePane(tab, this.record.size, id)) this.setTabs(this.record.tabs.filter(other => other !== tab));
  }

  /** Closing the last pane deletes the workspace. */
  async closePanes(given: readonly Pane[]): Promise<void> {
    const panes = given.filter(({id}) => this.panes.has(id));
    if (this.stopped) return;
    if (panes.length === this.panes.size) return this.delete('exited');
    const closing = Promise.all(panes.map(pane => pane.close({keep: false}))).then(
      () => void this.#closing.delete(closing),
    );
    this.#closing.add(closing);
    for (const pane of panes) {
      this.unplace(pane);
      this.panes.delete(pane.id);
      this.record.panes = this.record.panes.filter(record => record !== pane.record);
    }
    this.server.changed();
    await closing;
  }

  /** Sizes each pane to its place, and tells it who is looking. */
  fit(): void {
    const {viewers, record} = this;
    const watched = viewers.some(({focused}) => focused);
    for (const tab of record.tabs) {
      const visible =
        viewers.length > 0 && tab === this.activeTab ? visibleRects(tab, record.size) : undefined;
      for (const [id, {cols, rows}] of allRects(tab, record.size)) {
        const pane = this.panes.get(id);
        const inView = visible?.has(id) ?? false;
        pane?.resize({cols, rows});
        pane?.attention.setPresence({
          inView,
          watched: inView && watched,
          focused: inView && watched && id === tab.focus,
        });
      }
    }
  }

  redraw(): void {
    for (const {viewer} of this.server.connections) if (viewer?.workspace === this) viewer.frames.redraw();
  }

  printing(pane: Pane, data: Buffer): void {
    for (const {viewer} of this.server.connections)
      if (viewer?.workspace === this) viewer.frames.printing(pane, data);
  }

  printed(pane: Pane): void {
    for (const {viewer} of this.server.connections)
      if (viewer?.workspace === this) viewer.frames.printed(pane);
  }

  /** A pane's program set the clipboard. Each copy starts a program on the client, so of a burst only the last goes. */
  copied(text: string): void {
    const {server} = this;
    server.pasteBuffer = text;
    if (this.#copying) return;
    this.#copying = setTimeout(() => {
      this.#copying = undefined;
      lastUsed(this.viewers)?.copy(server.pasteBuffer);
    }, COPY_MS);
  }

  stop(reason: string): Promise<void> {
    return (this.stopped ??= this.#end(reason, true));
  }

  async delete(reason: string): Promise<void> {
    if (this.stopped) await this.stopped.then(() => this.server.store.remove(this.record));
    else await (this.stopped = this.#end(reason, false));
  }

  async #end(reason: string, keep: boolean): Promise<void> {
    const {server, viewers} = this;
    const closing = [...this.panes.values()].map(pane => pane.close({keep}));
    if (!keep) server.store.forget(this.record);
    await Promise.all([...closing, ...this.#closing]);
    await server.store.flush();
    this.sshAgent.remove();
    server.workspaces.delete(this);
    await server.exitIfIdle();
    // Last, so that a command typed as soon as the client returns finds the workspace stopped.
    for (const viewer of viewers) if (viewer.workspace === this) viewer.detach(reason);
  }
}
