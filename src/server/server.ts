/** The server's process: it joins the multiplexer, the features and the clients, and exits when none needs it. */
import {setTimeout as delay} from 'node:timers/promises';
import {afterStart} from '../base/after-start.js';
import {collectInLulls} from '../base/heap.js';
import type {Feature} from '../features/feature.js';
import {createFeatures} from '../features/features.js';
import type {Handlers} from '../mux/commands/call.js';
import {MUX_HANDLERS} from '../mux/commands/handlers.js';
import {linkNode} from '../mux/launch/node-link.js';
import {Mux, type MuxOptions} from '../mux/mux.js';
import {Child} from '../platform/child.js';
import {platform} from '../platform/current.js';
import type {Route} from '../protocol/routes.js';
import {endWriting} from '../storage/durable-file.js';
import {log} from '../storage/log.js';
import type {Lock} from '../storage/server-lock.js';
import {workerBundle} from '../transcripts/start-worker.js';
import {serverHandlers} from './commands.js';
import {Connection, type ConnectionHost} from './connection.js';
import {DataFolderWatch} from './data-folder/watch.js';
import {Listener} from './listener.js';
import type {ServerParts} from './parts.js';

/** An idle server stays this long for its first client to connect, and at the end for clients to read their last messages. */
const LINGER_MS = 10_000;
/** Cancelled jobs get this long to end. The slowest waits for its agent to exit, and then takes a snapshot. */
const CANCELLING_MS = 10_000;
/** A feature's work in the background gets this long to notice that it can neither write nor run a program. */
const CUT_OFF = {longestMs: 2000, pollMs: 5};

export class Server implements ServerParts, ConnectionHost {
  readonly features: readonly Feature[];
  readonly handlers: Partial<Handlers<Route>>;
  readonly listener: Listener;
  readonly startedAt = new Date();
  #release = (): void => undefined;
  /** It is set once `stopAll` has nothing more to wait for. */
  #hasStopped = false;
  #exiting: Promise<void> | undefined;

  private constructor(
    readonly mux: Mux,
    readonly connections: Set<Connection>,
  ) {
    this.features = createFeatures(mux);
    this.handlers = this.features.reduce((all, {commands}) => ({...all, ...commands}), {
      ...MUX_HANDLERS,
      ...serverHandlers(this),
    });
    this.listener = new Listener(mux.store.dataDir, socket => connections.add(new Connection(this, socket)));
    mux.extensions.push(...this.features, {
      onWorkspace: ({type}) => (type === 'stopped' ? this.exitIfIdle() : undefined),
    });
  }

  static async load(options: MuxOptions): Promise<Server> {
    const connections = new Set<Connection>();
    return new Server(await Mux.load(options, connections), connections);
  }

  begin(lock: Lock): void {
    const {config, store, problems} = this.mux;
    const watch = new DataFolderWatch(this, lock);
    this.#release = () => watch.release();
    workerBundle();
    afterStart(() => {
      config.watch();
      collectInLulls();
    });
    linkNode(store.dataDir);
    const warning = platform.sessionWarning(process.env);
    if (warning) problems.report(warning);
    this.exitIfIdleLater();
  }

  exitIfIdleLater(): void {
    setTimeout(() => void this.exitIfIdle(), LINGER_MS);
  }

  /** Ends every job and every workspace. `exitIfIdle` then ends the server. */
  async stopAll(): Promise<void> {
    const {mux} = this;
    const {panes} = mux;
    const stopping = [...mux.workspaces].map(workspace => workspace.stop('the server stopped'));
    const [abandoned] = await Promise.all([mux.jobs.stop(CANCELLING_MS), ...stopping]);
    for (const what of abandoned) log(`stopping, though ${what}`);
    const saves = [mux.store.flush(), ...this.features.flatMap(feature => feature.stop?.() ?? [])];
    await Promise.allSettled(saves);
    this.#hasStopped = true;
    mux.checkStopped(panes);
    await Promise.all(saves);
  }

  /** Resolves once the socket and the lock are given up, so that a command which follows the last reply finds no server. */
  async exitIfIdle(): Promise<void> {
    const {jobs, workspaces} = this.mux;
    const isIdle = jobs.isStopped ? this.#hasStopped : ![...this.connections].some(({busy}) => busy);
    if (workspaces.size > 0 || !isIdle) return;
    this.#hasStopped = true;
    await (this.#exiting ??= this.#releaseDataFolder());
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
  async #releaseDataFolder(): Promise<void> {
    this.mux.problems.mute();
    this.listener.close();
    await this.mux.jobs.stop(0);
    await Promise.all([endWriting(), Child.endAll()]);
    const deadline = performance.now() + CUT_OFF.longestMs;
    while (this.features.some(feature => feature.busyWith?.()) && performance.now() < deadline)
      await delay(CUT_OFF.pollMs);
    this.#release();
    setTimeout(() => process.exit(0), LINGER_MS);
  }
}
