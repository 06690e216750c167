/** The server: every running workspace and every client of one data folder. It exits when none needs it. */
import {Probes} from '../agents/probes.js';
import {Failure} from '../base/failure.js';
import {keepHeapSmall} from '../base/heap.js';
import {Jobs} from '../base/jobs.js';
import {within} from '../base/within.js';
import {Atlas} from '../features/atlas/canvases.js';
import {Checkpoints} from '../features/checkpoints/checkpoints.js';
import {Catalog} from '../features/conversations/catalog.js';
import {Worktrees} from '../features/conversations/worktrees.js';
import {Claims} from '../mux/claims.js';
import {Configuration} from '../mux/configuration.js';
import {LaunchQueue} from '../mux/launch/launch-queue.js';
import {linkNode} from '../mux/launch/node-link.js';
import type {Pane} from '../mux/pane/pane.js';
import {SCROLLBACK_UNSAVED, scrollbackFailure} from '../mux/pane/saver.js';
import {offerPurge} from '../mux/purge.js';
import {Setups} from '../mux/setups.js';
import {type Reporter, STATE_UNSAVED, Store} from '../mux/store.js';
import type {Viewer} from '../mux/view/viewer.js';
import type {Workspace} from '../mux/workspace.js';
import {Child} from '../platform/child.js';
import {platform} from '../platform/current.js';
import {endWriting} from '../storage/durable-file.js';
import {log} from '../storage/log.js';
import {socketPath} from '../storage/paths.js';
import type {Lock} from '../storage/server-lock.js';
import type {WorkspaceRecord} from '../workspace/records.js';
import {Connection} from './connection.js';
import {DataFolderWatch} from './data-folder/watch.js';
import {Listener} from './listener.js';

export interface ServerOptions {
  dataDir: string;
  configDir: string;
}

/** For the client that started the server to connect, and at the end for clients to read their last messages. */
const PATIENCE_MS = 10_000;
/** For cancelled jobs to end. A headless turn has the most to do: its agent's grace, and then its closing snapshot. */
const CANCELLING_MS = 10_000;
/** For checkpoint work to notice that it can neither write nor run git. */
const CUT_OFF_MS = 2000;

export class Server {
  readonly config: Configuration;
  readonly probes: Probes;
  readonly catalog: Catalog;
  readonly claims = new Claims();
  readonly setups: Setups;
  readonly worktrees: Worktrees;
  readonly checkpoints: Checkpoints;
  readonly atlas: Atlas;
  socket: string;
  readonly startedAt = new Date();
  /** A workspace stays here until it has finished stopping. */
  readonly workspaces = new Set<Workspace>();
  readonly connections = new Set<Connection>();
  readonly launchQueue = new LaunchQueue();
  /** What was last copied. It is never stored. */
  pasteBuffer = '';
  /** Everything is being stopped, so nothing more may open. */
  stopping = false;
  /** Once a restart is imminent, no save of scrollback begins. */
  restarting: 'preparing' | 'imminent' | undefined;
  readonly jobs = new Jobs();
  readonly listener: Listener;
  #release = (): void => undefined;
  /** Set once `stopAll` has nothing more to wait for. */
  #hasStopped = false;
  #exiting: Promise<void> | undefined;

  private constructor(
    options: ServerOptions,
    readonly store: Store,
    /** Problems that no client has been told of yet. */
    readonly untold: string[],
  ) {
    this.socket = socketPath(options.dataDir);
    this.listener = new Listener(options.dataDir, socket =>
      this.connections.add(new Connection(this, socket)),
    );
    this.probes = new Probes(options.dataDir);
    this.catalog = new Catalog(this);
    this.setups = new Setups(store);
    this.worktrees = new Worktrees(store);
    this.checkpoints = new Checkpoints(this);
    this.atlas = new Atlas(this);
    this.config = new Configuration(options.configDir, before => this.#reconfigure(before));
  }

  static async load(options: ServerOptions): Promise<Server> {
    const untold: string[] = [];
    const reporter: Reporter = {report: problem => void untold.push(problem), withdraw: () => undefined};
    const server = new Server(options, await Store.open(options.dataDir, reporter), untold);
    reporter.report = problem => server.report(problem);
    reporter.withdraw = beginning => server.withdraw(beginning);
    return server;
  }

  begin(lock: Lock): void {
    const watch = new DataFolderWatch(this, lock);
    this.#release = () => watch.release();
    keepHeapSmall();
    this.config.watch();
    linkNode(this.store.dataDir);
    const warning = platform.sessionWarning(process.env);
    if (warning) this.report(warning);
    this.exitIfIdleLater();
  }

  exitIfIdleLater(): void {
    setTimeout(() => void this.exitIfIdle(), PATIENCE_MS);
  }

  get running(): Workspace[] {
    return [...this.workspaces].filter(({stopped}) => !stopped);
  }

  get viewers(): Viewer[] {
    return [...this.connections].flatMap(({viewer}) => viewer ?? []);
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

  workspaceOf(record: WorkspaceRecord | undefined): Workspace | undefined {
    return this.running.find(workspace => workspace.record === record);
  }

  pane(id: string | undefined): Pane | undefined {
    return this.running.map(({panes}) => panes.get(id ?? '')).find(Boolean);
  }

  /** Call after changing a record: it is saved, and shown. */
  changed(): void {
    this.store.changed();
    this.refresh();
  }

  /** Call when what is in view, or who views it, may have changed. */
  refresh(): void {
    for (const workspace of this.running) workspace.fit();
    this.redraw();
  }

  redraw(): void {
    for (const viewer of this.viewers) viewer.frames.redraw();
  }

  /** Tells those who are attached, or else the next client to open a workspace. */
  report(problem: string): void {
    // What fails from here on was cut short on purpose, and the next server takes it up.
    if (this.#exiting) return;
    log(problem);
    for (const {client} of this.viewers) client.notice(problem);
    if (this.viewers.length === 0 && !this.untold.includes(problem)) this.untold.push(problem);
  }

  withdraw(beginning: string): void {
    this.untold.splice(0, Infinity, ...this.untold.filter(problem => !problem.startsWith(beginning)));
  }

  /** Throws if stopping these panes lost a change, or output. */
  checkStopped(panes: Iterable<Pane>): void {
    const [state, output] = [this.store.failure, scrollbackFailure(panes)];
    if (state) throw new Failure(`stopped, but the latest changes are not saved: ${state}`);
    if (output) throw new Failure(`stopped, but the latest output is not saved: ${output}`);
  }

  /** Ends every job and every workspace. `exitIfIdle` then ends the server. */
  async stopAll(): Promise<void> {
    const {panes} = this;
    this.stopping = true;
    const stopping = [...this.workspaces].map(workspace => workspace.stop('the server stopped'));
    const [abandoned] = await Promise.all([this.jobs.stop(CANCELLING_MS), ...stopping]);
    for (const what of abandoned) log(`stopping, though ${what}`);
    await Promise.all([this.store.flush(), this.atlas.close()]);
    const canvas = await this.atlas.unsaved();
    this.#hasStopped = true;
    this.checkStopped(panes);
    if (canvas) throw new Failure(`stopped, but the latest changes to a canvas are not saved: ${canvas}`);
  }

  /** Resolves once the socket and the lock are given up, so that a command which follows the last reply finds no server. */
  async exitIfIdle(): Promise<void> {
    const isIdle = this.stopping ? this.#hasStopped : ![...this.connections].some(({busy}) => busy);
    if (this.workspaces.size > 0 || !isIdle) return;
    this.stopping = this.#hasStopped = true;
    await (this.#exiting ??= this.#letGo());
    setImmediate(() => {
      for (const connection of this.connections) connection.endIfAnswered();
      if (this.connections.size === 0) process.exit(0);
    });
  }

  /**
   * The next server must have the data folder to itself. So what still runs in the background, such as a snapshot or
   * the settling of a turn, is cut off as a crash would cut it. Writing ends first, or the failure of a git that is
   * ended here would be saved as a result.
   */
  async #letGo(): Promise<void> {
    this.listener.close();
    await this.jobs.stop(0);
    await Promise.all([endWriting(), Child.endAll()]);
    await within(CUT_OFF_MS, this.checkpoints.whenIdle());
    this.#release();
    setTimeout(() => process.exit(0), PATIENCE_MS);
  }

  #reconfigure(before: Pick<Configuration, 'settings' | 'problems'>): void {
    const {settings, problems} = this.config;
    const news = problems.filter(problem => !before.problems.includes(problem));
    if (problems.length === 0 && before.problems.length > 0) news.push('Settings loaded');
    for (const pane of this.panes) pane.saver.applySettings();
    if (this.checkpoints.pruner.full) void this.checkpoints.pruner.run();
    for (const viewer of this.viewers) {
      viewer.sendSettings();
      for (const text of news) viewer.client.notice(text);
    }
    if (before.settings['scrollback.persist'] && !settings['scrollback.persist']) offerPurge(this).catch(log);
  }
}
