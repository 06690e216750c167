/** A canvas in memory: saved after each change, followed, and shown to those who watch it. */
import {EventEmitter} from 'node:events';
import {join} from 'node:path';
import {Failure, messageOf} from '../../base/failure.js';
import {Serial} from '../../base/serial.js';
import type {Store} from '../../mux/store.js';
import {type Inventory, isGone} from '../../storage/inventory.js';
import type {CanvasFile} from './canvas-file.js';
import type {Canvas} from './canvas.js';
import {Follower, type FollowerServices} from './follower.js';
import type {CallerContext} from './sources.js';

const RETRY_MS = 2000;

export interface CanvasServices extends FollowerServices {
  readonly store: Store;
  /** Lists the canvases that are known to have a file in `folder`. */
  readonly files: Inventory;
  readonly folder: () => string;
}

export class OpenCanvas extends EventEmitter<{change: []}> {
  readonly follower: Follower;
  /** How many commands are using it. */
  users = 0;
  /** Why the last save failed. */
  failure: string | undefined;
  readonly #closed = new AbortController();
  readonly #writes = new Serial();
  #retry: NodeJS.Timeout | undefined;
  #wasSaved: boolean;

  constructor(
    private readonly services: CanvasServices,
    readonly canvas: Canvas,
    readonly file: CanvasFile,
    caller: CallerContext,
  ) {
    super();
    this.setMaxListeners(0);
    this.#wasSaved = !isGone(file.path);
    // What was read and cannot be saved is still shown, and can be read again.
    this.follower = new Follower(services, canvas, caller, () => this.changed().catch(() => undefined));
  }

  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** Resolves once the change is on disk. A save that fails is tried again until it works. */
  async changed(): Promise<void> {
    if (this.closed.aborted) throw new Failure(`canvas ${this.canvas.id} has been closed`);
    if (this.listenerCount('change') > 0) this.markSeen();
    this.emit('change');
    await this.#save();
    if (this.failure !== undefined)
      throw new Failure(`the change holds for now, but cannot be saved: ${this.failure}`);
  }

  /** Writes the canvas's file again, in case something else has deleted it. */
  async saveAgain(): Promise<void> {
    if (this.#wasSaved && !this.closed.aborted) await this.#save();
  }

  markSeen(): void {
    for (const ledger of this.canvas.ledgers) ledger.seenAt = ledger.updatedAt;
  }

  async close(): Promise<void> {
    await this.follower.close();
    this.#closed.abort();
    await this.#save();
    clearTimeout(this.#retry);
  }

  async #write(): Promise<void> {
    const {file} = this;
    const {store, files, folder} = this.services;
    await store.beforeWriting(files.has(file.id) && isGone(file.path));
    if (file.path !== join(folder(), file.id) || isGone(file.path)) file.startAfresh(folder());
    await file.save(this.canvas);
    files.add(file.id);
    this.#wasSaved = true;
  }

  #save(): Promise<void> {
    return this.#writes.run(async () => {
      clearTimeout(this.#retry);
      this.failure = await this.#write().then(() => undefined, messageOf);
      if (this.failure !== undefined) this.#retry = setTimeout(() => void this.#save(), RETRY_MS);
    });
  }
}
