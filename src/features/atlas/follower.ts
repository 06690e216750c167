/** Keeps one canvas up with its sources, and finds the conversations that were given its anchors. */
import type {FSWatcher} from 'chokidar';
import {Serial} from '../../base/serial.js';
import type {Services} from '../../mux/services.js';
import {log} from '../../storage/log.js';
import type {KeyedTurn, Reading} from '../../transcripts/following.js';
import {allInWorker, inWorker} from '../../transcripts/in-worker.js';
import type {SourceLocation} from '../../transcripts/jobs.js';
import type {Catalog} from '../conversations/catalog.js';
import type {Found} from '../conversations/found.js';
import type {Canvas, Ledger} from './canvas.js';
import {importReadings, ledgerOf, attachAtAnchor, type Subscription} from './ledger.js';
import type {CallerContext, Sources} from './sources.js';

/** An agent writes a turn in many pieces. One read takes all that came in this time. */
const DEBOUNCE_MS = 250;
/** An anchor that has waited this long is looked for once more, and then dropped. */
const ANCHOR_MS = 14 * 24 * 60 * 60 * 1000;
/** A scan for anchors looks this much further back, since some file systems' times are coarse. */
const SLACK_MS = 2000;

export function subscriptionOf({
  summary: {id, agent, title, cwd, home},
  source,
  folder,
}: Found): Subscription {
  return {conversation: id, agent, title, cwd, home, folder, subthread: source.parent !== undefined};
}

export interface FollowerServices extends Pick<Services, 'config' | 'problems'> {
  readonly catalog: Pick<Catalog, 'agentStoreOf'>;
  readonly sources: Sources;
}

export class Follower {
  /** Maps the id of each conversation that could not be read to the reason. */
  unreadable: ReadonlyMap<string, string> = new Map();
  #watcher: Promise<FSWatcher> | undefined;
  #watched = '';
  #timer: NodeJS.Timeout | undefined;
  readonly #readings = new Serial();
  #scannedAt = 0;
  #closed = false;

  constructor(
    private readonly services: FollowerServices,
    private readonly canvas: Canvas,
    /** The client that used the canvas last, whose environment finds the agents' stores. */
    public caller: CallerContext,
    private readonly changed: () => Promise<void>,
  ) {}

  /** Imports new turns. With `anchors`, it first looks for new conversations that hold one of the canvas's anchors. */
  catchUp({anchors = true} = {}): Promise<void> {
    return this.#readings.run(async () => {
      if (this.#closed) return;
      if (anchors) await this.#attachAnchored();
      if (!importReadings(this.canvas, await this.#read()))
        this.services.problems.report(`Canvas ${this.canvas.id} is full, and takes no more turns`);
      await Promise.all([this.#watch(), this.changed()]);
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await this.#readings.settled;
    await (await this.#watcher)?.close();
  }

  async #locationOf({agent, cwd, home, folder, subthread}: Ledger): Promise<SourceLocation> {
    const agentStore = await this.services.catalog.agentStoreOf(
      {agent, cwd: cwd || '/', home},
      this.caller.env,
    );
    return folder === undefined
      ? {agentStore, holds: subthread ? 'subthreads' : 'conversations'}
      : {agentStore: {...agentStore, home: folder}, holds: 'files'};
  }

  async #read(): Promise<Map<Ledger, Reading | undefined>> {
    const subscribed = this.canvas.ledgers.filter(({subscribed}) => subscribed);
    const readings = new Map<Ledger, Reading | undefined>(subscribed.map(ledger => [ledger, undefined]));
    const ledgers = subscribed.filter(({agent}) => this.services.config.agents.has(agent));
    const wanted = await Promise.all(
      ledgers.map(async ledger => {
        const {conversation: id, bookmark, anchor, cwd} = ledger;
        return {...(await this.#locationOf(ledger)), id, bookmark, anchor, cwd};
      }),
    );
    const turns: KeyedTurn[] = [];
    const unreadable = new Map<string, string>();
    for await (const part of wanted.length > 0 ? inWorker('follow', wanted) : []) {
      if (part && 'key' in part) turns.push(part);
      else
        for (const ledger of ledgers.splice(0, 1)) {
          if (part && 'unreadable' in part) unreadable.set(ledger.conversation, part.unreadable);
          else readings.set(ledger, part && {...part, turns: turns.splice(0)});
        }
    }
    for (const [id, reason] of unreadable)
      if (this.unreadable.get(id) !== reason)
        this.services.problems.tellAttached(
          `Conversation ${id} cannot be read, so its canvas stands still: ${reason}`,
        );
    this.unreadable = unreadable;
    return readings;
  }

  async #attachAnchored(): Promise<void> {
    const {canvas} = this;
    const [oldest] = canvas.anchors;
    if (!oldest) return;
    const [began, since] = [Date.now(), Math.max(this.#scannedAt, oldest.createdAt) - SLACK_MS];
    const tokens = canvas.anchors.map(({token}) => token);
    const all = (await this.services.sources.list(this.caller))
      .filter(({source}) => source.updatedAt >= since && !ledgerOf(canvas, source.id))
      .sort((a, b) => a.source.updatedAt - b.source.updatedAt);
    const found = all.length > 0 ? await allInWorker('anchors', {all, tokens}) : [];
    for (const [at, {agentStore, source, home, folder}] of all.entries()) {
      const token = found[at];
      const title = `Carried to ${agentStore.agent.name}`;
      if (typeof token === 'object')
        this.services.problems.tellAttached(
          `Conversation ${source.id} cannot be read, so it cannot join a canvas: ${token.unreadable}`,
        );
      else if (token !== undefined)
        attachAtAnchor(
          canvas,
          {conversation: source.id, agent: agentStore.agent.id, title, cwd: '', home, folder},
          token,
        );
    }
    this.#scannedAt = began;
    canvas.anchors = canvas.anchors.filter(({createdAt}) => began - createdAt < ANCHOR_MS);
  }

  async #watch(): Promise<void> {
    const paths = this.canvas.ledgers.flatMap(({subscribed, bookmark}) =>
      subscribed && bookmark ? bookmark.path : [],
    );
    if (paths.join('\0') === this.#watched) return;
    this.#watched = paths.join('\0');
    const soon = (): void => {
      this.#timer ??= setTimeout(() => {
        this.#timer = undefined;
        this.catchUp({anchors: false}).catch(log);
      }, DEBOUNCE_MS);
    };
    await (await this.#watcher)?.close();
    this.#watcher = import('chokidar').then(({watch}) =>
      watch(paths, {ignoreInitial: true}).on('all', soon).on('ready', soon).on('error', log),
    );
  }
}
