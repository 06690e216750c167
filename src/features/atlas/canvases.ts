/** Every canvas. Those used last stay in memory, and follow their sources; the others catch up when they are opened. */
import {randomBytes} from 'node:crypto';
import {join} from 'node:path';
import {Failure, messageOf} from '../../base/failure.js';
import {loadKey} from '../../mux/key.js';
import type {Services} from '../../mux/services.js';
import type {Client} from '../../mux/view/viewer.js';
import {entriesOf} from '../../scrollback/history-files.js';
import {Inventory} from '../../storage/inventory.js';
import {log} from '../../storage/log.js';
import type {Sealer} from '../../storage/sealed.js';
import type {FindingServices} from '../conversations/agent-stores.js';
import type {Catalog} from '../conversations/catalog.js';
import {CanvasFile, headOf, type SavedHead} from './canvas-file.js';
import {newCanvas} from './canvas.js';
import {type CanvasServices, OpenCanvas} from './open-canvas.js';
import {Sources} from './sources.js';

const MOST_OPEN = 6;
const ID = /^[0-9a-f]{8}$/;

export class Canvases {
  readonly sources: Sources;
  readonly files: Inventory;
  readonly #services: CanvasServices;
  /** The map is in order of use, with the latest at its end. */
  readonly #open = new Map<string, Promise<OpenCanvas>>();
  readonly #closing = new Map<string, Promise<void>>();
  /** These still have their files, but a client that watched one must not find it listed. */
  readonly #removing = new Set<string>();

  constructor(
    private readonly mux: FindingServices & Pick<Services, 'problems'>,
    catalog: Catalog,
  ) {
    this.sources = new Sources(mux, catalog);
    this.files = new Inventory(() => this.folder, ID);
    const [{store, config, problems}, {sources, files}] = [mux, this];
    this.#services = {store, config, problems, catalog, sources, files, folder: () => this.folder};
  }

  get folder(): string {
    return join(this.mux.store.dataDir, 'canvases');
  }

  /** Resolves to why a canvas could not be saved, if one could not. */
  async unsaved(): Promise<string | undefined> {
    const all = await Promise.allSettled(this.#open.values());
    return all.flatMap(each => (each.status === 'fulfilled' && each.value.failure) || [])[0];
  }

  get #ids(): string[] {
    return [
      ...new Set([...entriesOf(this.folder).filter(name => ID.test(name)), ...this.#open.keys()]),
    ].filter(id => !this.#removing.has(id));
  }

  has(id: string): boolean {
    return this.#ids.includes(id);
  }

  /** The canvas that was used last comes first. The client is told of any that does not open. */
  async heads(client: Client): Promise<SavedHead[]> {
    const sealer = await this.#sealer(client);
    const heads: SavedHead[] = [];
    for (const id of this.#ids) {
      try {
        const open = await this.#open.get(id);
        heads.push(open ? headOf(open.canvas) : await new CanvasFile(this.folder, id, sealer).head());
      } catch (error) {
        client.notice(messageOf(error));
      }
    }
    return heads.sort((a, b) => b.usedAt - a.usedAt);
  }

  /** Returns the new canvas's id. It has no file until its first change. */
  async create(client: Client, title: string, mirrors?: string): Promise<string> {
    const id = randomBytes(4).toString('hex');
    const file = new CanvasFile(this.folder, id, await this.#sealer(client));
    this.#open.set(
      id,
      Promise.resolve(
        new OpenCanvas(this.#services, {...newCanvas(id, title), mirrors}, file, client.caller),
      ),
    );
    return id;
  }

  /** `word` is an id, or the start of only one. The canvas stays in memory until it is released. */
  async acquire(client: Client, word: string): Promise<OpenCanvas> {
    const sealer = await this.#sealer(client);
    const [id, other] = this.#ids.filter(id => word !== '' && id.startsWith(word));
    if (id === undefined) throw new Failure(`there is no canvas ${word}; "reprise canvas list" lists them`);
    if (other !== undefined) throw new Failure(`several canvases start with ${word}; give more of the id`);
    const opening = this.#open.get(id) ?? this.#load(client, new CanvasFile(this.folder, id, sealer));
    this.#open.delete(id);
    this.#open.set(id, opening);
    const open = await opening;
    open.follower.caller = client.caller;
    open.users++;
    return open;
  }

  release(open: OpenCanvas): void {
    open.users--;
    this.#closeSurplus().catch(log);
  }

  async using<Result>(
    client: Client,
    word: string,
    work: (open: OpenCanvas) => Promise<Result>,
  ): Promise<Result> {
    const open = await this.acquire(client, word);
    return work(open).finally(() => this.release(open));
  }

  async remove(open: OpenCanvas): Promise<void> {
    const {id} = open.canvas;
    this.#removing.add(id);
    try {
      await open.close();
      this.files.forget(id);
      await open.file.remove();
    } finally {
      this.#open.delete(id);
      this.#removing.delete(id);
    }
  }

  /** Gives up the files that were deleted. Returns how many of their canvases are not in memory. */
  dropMissing(): number {
    return this.files.takeMissing().filter(id => !this.#open.has(id)).length;
  }

  async saveAgain(): Promise<void> {
    await Promise.allSettled([...this.#open.values()].map(async opening => (await opening).saveAgain()));
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#open.values()].map(async opening => (await opening).close()));
  }

  async #sealer(client: Client): Promise<Sealer> {
    await loadKey(this.mux, client);
    const {sealer} = this.mux.store;
    if (!sealer) throw new Failure('canvases are stored encrypted, so Atlas needs the key');
    return sealer;
  }

  async #load(client: Client, file: CanvasFile): Promise<OpenCanvas> {
    try {
      await this.#closing.get(file.id);
      const open = new OpenCanvas(this.#services, await file.load(), file, client.caller);
      if (file.damage !== undefined) client.notice(file.damage);
      return open;
    } catch (error) {
      this.#open.delete(file.id);
      throw error;
    }
  }

  async #closeSurplus(): Promise<void> {
    for (const [id, opening] of [...this.#open].slice(0, -MOST_OPEN)) {
      const open = await opening;
      if (
        open.users > 0 ||
        open.failure !== undefined ||
        ![...this.#open.keys()].slice(0, -MOST_OPEN).includes(id)
      )
        continue;
      this.#open.delete(id);
      this.#closing.set(
        id,
        open.close().finally(() => this.#closing.delete(id)),
      );
    }
  }
}
