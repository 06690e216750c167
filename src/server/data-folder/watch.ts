/**
 * Notices that something else has deleted or replaced what the server stores, and holds every save until that is
 * mended. It polls, at about one `stat` for each pane: a watch from the system would need one handle for each
 * folder, wake at each of the server's own writes, and miss what another host does.
 */
import {readdir} from 'node:fs/promises';
import {setTimeout as delay} from 'node:timers/promises';
import {codeOf, Failure, messageOf} from '../../base/failure.js';
import {recogniseKeyFile} from '../../mux/key.js';
import {abbreviateHome, canonical} from '../../platform/paths.js';
import {isGone} from '../../storage/inventory.js';
import {log, reopenLog} from '../../storage/log.js';
import {innerFolders, logFile} from '../../storage/paths.js';
import {findHolder, type Lock} from '../../storage/server-lock.js';
import type {ServerParts} from '../parts.js';
import {howToReach, reclaim} from './reclaiming.js';
import {isAnythingMissing, saveAgain} from './saving-again.js';

const LOOK_MS = 2000;
/** An `rm -rf` fails if a folder is refilled under it, so it counts as over only once no file has gone for this long. */
const STILL_MS = 1000;
const MOST_WAITS = 30;

/** Resolves once no file has come or gone for a while. */
async function untilUnchanged(folder: string): Promise<void> {
  const count = (): Promise<unknown> =>
    readdir(folder, {recursive: true}).then(
      ({length}) => length,
      // A folder inside it went during the count. NaN equals no other count, so the wait goes on.
      (error: unknown) => (codeOf(error) === 'ENOENT' && !isGone(folder) ? NaN : codeOf(error)),
    );
  for (let waits = 0, before = await count(); waits < MOST_WAITS; waits++) {
    await delay(STILL_MS);
    const now = await count();
    if (now === before) return;
    before = now;
  }
}

export class DataFolderWatch {
  #lock: Lock;
  #isReleased = false;
  #recovery: Promise<void> | undefined;
  #failure: string | undefined;
  /** The folders of other servers that the user need not be told of. */
  readonly #rescued: Set<string>;
  readonly #timer = setInterval(() => void this.#look(), LOOK_MS).unref();

  constructor(
    private readonly server: ServerParts,
    lock: Lock,
  ) {
    const {store} = server.mux;
    this.#lock = lock;
    this.#rescued = new Set(innerFolders(store.dataDir, 'rescued').filter(folder => !findHolder(folder)));
    // After a restart, stderr may be a log that was deleted under the former server.
    reopenLog(logFile(store.dataDir));
    recogniseKeyFile(server.mux);
    store.beforeWriting = isMissing => this.#beforeWriting(isMissing);
  }

  /** Gives up the lock, and mends nothing from then on. */
  release(): void {
    this.#isReleased = true;
    clearInterval(this.#timer);
    this.#lock.release();
  }

  get #isInUse(): boolean {
    return !this.server.mux.jobs.isStopped && this.server.mux.running.length > 0;
  }

  async #beforeWriting(isMissing: boolean): Promise<void> {
    if (this.#recovery || isMissing || this.#lock.state() !== 'held') await this.#recover();
  }

  async #look(): Promise<void> {
    const {server} = this;
    const {dataDir} = server.mux.store;
    if (!this.#isInUse || server.mux.restarting || this.#recovery) return;
    try {
      if (this.#lock.state() !== 'held' || canonical(dataDir) !== dataDir || isAnythingMissing(server))
        await this.#recover();
      else await server.listener.reopenIfLost();
      for (const folder of innerFolders(server.mux.store.dataDir, 'rescued')) {
        if (!this.#rescued.has(folder))
          server.mux.problems.report(
            `An earlier server of this data folder still runs. ${howToReach(folder)}`,
          );
        this.#rescued.add(folder);
      }
      this.#failure = undefined;
    } catch (error) {
      if (this.#failure === undefined && server.mux.running.length > 0)
        server.mux.problems.report(`The data folder or its socket cannot be put back: ${messageOf(error)}`);
      this.#failure = messageOf(error);
    }
  }

  #recover(): Promise<void> {
    return (this.#recovery ??= this.#repair().finally(() => (this.#recovery = undefined)));
  }

  /** Resolves once saves may go on. */
  async #repair(): Promise<void> {
    const {server} = this;
    const {store} = server.mux;
    if (this.#isInUse || !isGone(store.dataDir)) await untilUnchanged(store.dataDir);
    const found = await store.savedState();
    const wasDeleted = found === 'missing' && this.#lock.state() !== 'held';
    if (this.#isReleased || (wasDeleted && !this.#isInUse))
      throw new Failure(`the data folder ${abbreviateHome(store.dataDir)} was deleted`);
    const {lock, news, other} = reclaim(server, this.#lock, found);
    this.#lock = lock;
    // The saves wait for this recovery, so it must not wait for them.
    saveAgain(server, news)
      .catch(log)
      .finally(() => other && server.mux.problems.report(howToReach(other)));
    await server.listener.reopenIfLost().catch(log);
  }
}
