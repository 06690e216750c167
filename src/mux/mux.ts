/** The multiplexer: the running workspaces of one data folder, those who view them, and what they all share. */
import {Probes} from '../agents/probes.js';
import {ChangeSignal} from '../base/change-signal.js';
import type {Clock} from '../base/clock.js';
import {Failure} from '../base/failure.js';
import {Jobs} from '../base/jobs.js';
import {log} from '../storage/log.js';
import {socketPath} from '../storage/paths.js';
import type {Address} from '../workspace/records.js';
import {Claims} from './claims.js';
import {Configuration, type Configured} from './configuration.js';
import type {Extension, WorkspaceEvent} from './extension.js';
import {LaunchQueue} from './launch/launch-queue.js';
import {reportUnstarted} from './launch/unstarted.js';
import {paneName} from './pane/description.js';
import type {Pane, PaneEvent, PaneWorkspace} from './pane/pane.js';
import {SaveRounds} from './pane/save-rounds.js';
import {SCROLLBACK_UNSAVED, scrollbackFailure} from './pane/saver.js';
import {Problems} from './problems.js';
import {offerPurge} from './purge.js';
import type {Services} from './services.js';
import {Setups} from './setups.js';
import {STATE_UNSAVED, Store} from './store.js';
import {sendSettings} from './view/client-settings.js';
import type {Client, Viewer} from './view/viewer.js';
import {lastUsed} from './view/tab-views.js';
import type {Workspace, WorkspaceMux} from './workspace.js';

export interface MuxOptions {
  dataDir: string;
  configDir: string;
  clock: Clock;
}

export class Mux implements WorkspaceMux {
  readonly clock: Clock;
  readonly config: Configuration;
  readonly setups: Setups;
  readonly probes: Probes;
  readonly launchQueue: LaunchQueue;
  readonly saveRounds: SaveRounds;
  readonly jobs = new Jobs();
  readonly changes = new ChangeSignal();
  readonly claims = new Claims();
  readonly workspaces = new Set<Workspace>();
  readonly extensions: Extension[] = [];
  socket: string;
  restarting: Services['restarting'];
  pasteBuffer = '';

  private constructor(
    {dataDir, configDir, clock}: MuxOptions,
    readonly store: Store,
    readonly problems: Problems,
    private readonly clients: Iterable<Client>,
  ) {
    this.clock = clock;
    this.socket = socketPath(dataDir);
    this.config = new Configuration(configDir);
    this.setups = new Setups(store);
    this.probes = new Probes(dataDir);
    this.launchQueue = new LaunchQueue(clock);
    this.saveRounds = new SaveRounds(clock);
    this.config.onReload(before => this.#reconfigure(before));
    store.onChange = () => {
      for (const workspace of this.workspaces) workspace.refresh();
      this.changes.signal();
    };
  }

  /** `clients` is a live collection of those that are connected. */
  static async load(options: MuxOptions, clients: Iterable<Client>): Promise<Mux> {
    const problems = new Problems(clients);
    return new Mux(options, await Store.open(options.dataDir, problems, options.clock), problems, clients);
  }

  get running(): Workspace[] {
    return [...this.workspaces].filter(({stopped}) => !stopped);
  }

  get viewers(): Viewer[] {
    return [...this.clients].flatMap(({viewer}) => viewer ?? []);
  }

  /** The clients that are told of settings, and of panes that call. */
  get listeners(): Client[] {
    return [...this.clients].filter(({viewer, isAway}) => viewer ?? isAway);
  }

  get panes(): Pane[] {
    return this.running.flatMap(({panes}) => [...panes.values()]);
  }

  /** What cannot be saved at present, as the user was told when that began. */
  get unsaved(): string[] {
    const [state, output] = [this.store.failure, scrollbackFailure(this.panes)];
    return [state && `${STATE_UNSAVED}: ${state}`, output && `${SCROLLBACK_UNSAVED}: ${output}`].flatMap(
      problem => problem ?? [],
    );
  }

  /** Returns only a workspace that is running. */
  workspaceAt({project, name}: Address): Workspace | undefined {
    return this.running.find(({record}) => record.project === project && record.name === name);
  }

  workspaceWith(pane: Pane): Workspace {
    const workspace = [...this.workspaces].find(({panes}) => panes.get(pane.id) === pane);
    if (!workspace) throw new Failure(`pane ${pane.id} has closed`);
    return workspace;
  }

  pane(id: string | undefined): Pane | undefined {
    return this.running.map(({panes}) => panes.get(id ?? '')).find(Boolean);
  }

  viewersOf(workspace: PaneWorkspace | undefined): Viewer[] {
    return this.viewers.filter(
      viewer => viewer.workspace === workspace && viewer.workspace.isViewedBy(viewer),
    );
  }

  emitPane(event: PaneEvent): Promise<void> {
    if (event.type === 'wants-user') this.#notify(event);
    reportUnstarted(event);
    return this.#emit(extension => extension.onPane?.(event));
  }

  emitWorkspace(event: WorkspaceEvent): Promise<void> {
    this.changes.signal();
    return this.#emit(extension => extension.onWorkspace?.(event));
  }

  /** Throws if stopping these panes lost a change, or output. */
  checkStopped(panes: Iterable<Pane>): void {
    const [state, output] = [this.store.failure, scrollbackFailure(panes)];
    if (state) throw new Failure(`stopped, but the latest changes are not saved: ${state}`);
    if (output) throw new Failure(`stopped, but the latest output is not saved: ${output}`);
  }

  /** Every listener is called before this first waits. */
  async #emit(tell: (extension: Extension) => void | Promise<void>): Promise<void> {
    await Promise.all(this.extensions.map(extension => (async () => tell(extension))().catch(log)));
  }

  #notify({pane, news}: {pane: Pane; news: string}): void {
    if (pane.launcher.isClosing) return;
    const workspace = this.workspaceWith(pane);
    const text = `${workspace.title} · ${workspace.tabOf(pane.id).name} · ${paneName(pane)}: ${news}`;
    for (const client of this.listeners) client.send({type: 'notify', text});
  }

  #reconfigure(before: Configured): void {
    const {settings, problems} = this.config;
    for (const pane of this.panes) pane.saver.applySettings();
    for (const client of this.listeners) sendSettings(this.config, client);
    for (const problem of problems)
      if (!before.problems.includes(problem)) this.problems.tellAttached(problem);
    if (problems.length === 0 && before.problems.length > 0) this.problems.tellAttached('Settings loaded');
    if (before.settings['scrollback.persist'] && !settings['scrollback.persist'])
      offerPurge(this, lastUsed(this.viewers)?.client).catch(log);
  }
}
