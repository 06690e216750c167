/**
 * A canvas on disk. The first line is `reprise-canvas VERSION KEY-ID`, and each other line is one sealed
 * record, in base64. A save appends the nodes that changed, the history if it did, and then the head, which
 * commits them. So a save costs what it changed, a crash loses no finished save, and a list of canvases reads
 * only the end of each file. The file is written afresh once half of it is out of date.
 */
import {constants, createReadStream} from 'node:fs';
import {copyFile, open, rm} from 'node:fs/promises';
import {dirname, join} from 'node:path';
import {createInterface} from 'node:readline';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {readEnd, readStart} from '../../agents/file-ends.js';
import {Failure} from '../../base/failure.js';
import {removeDrafts, writeDurably} from '../../storage/durable-file.js';
import {makePrivateFolder} from '../../storage/paths.js';
import type {Sealer} from '../../storage/sealed.js';
import {type Canvas, type CanvasNode, type Head, liveNodes, newCanvas} from './canvas.js';

export type SavedHead = Head & {count: number};

type Entry = {node: CanvasNode} | {history: Canvas['history']} | {head: SavedHead};

const VERSION = 1;
const SLACK_BYTES = 1024 * 1024;
/** A save yields to the event loop this often, so that sealing does not hold up keystrokes. */
const YIELD_MS = 5;

export function headOf(canvas: Canvas): SavedHead {
  const {id, title, usedAt, ledgers, anchors, mirrors, main} = canvas;
  return {id, title, usedAt, ledgers, anchors, mirrors, main, count: liveNodes(canvas).length};
}

export class CanvasFile {
  /** Set to a message for the user if the last load found damage. */
  damage: string | undefined;
  path: string;
  /** This is what the file holds. It is undefined while the file cannot be appended to. */
  #saved: {nodes: Map<string, CanvasNode>; history: Canvas['history']; head: string} | undefined;
  /** `#bytes` is the size of all records in the file, and `#current` has the size of each that is up to date. */
  #bytes = 0;
  readonly #current = new Map<string, number>();

  constructor(
    folder: string,
    readonly id: string,
    private readonly sealer: Sealer,
  ) {
    this.path = join(folder, id);
  }

  async head(): Promise<SavedHead> {
    await this.#checkOpens();
    const last = this.#open((await readEnd(this.path)).trimEnd().split('\n').at(-1) ?? '');
    return last && 'head' in last ? last.head : headOf(await this.#read());
  }

  async load(): Promise<Canvas> {
    await this.#checkOpens();
    await removeDrafts(this.path);
    const canvas = await this.#read();
    if (this.damage !== undefined) {
      const kept = `${this.path}.damaged-${Date.now()}`;
      await copyFile(this.path, kept, constants.COPYFILE_EXCL);
      this.damage += `; it is kept as ${kept}, and the rest was loaded`;
      // Without their bookmarks the conversations are read again, which brings back the turns that were lost.
      for (const ledger of canvas.ledgers) ledger.bookmark = undefined;
    }
    return canvas;
  }

  /** Saves must not overlap. */
  async save(canvas: Canvas): Promise<void> {
    const isWasteful =
      this.#bytes > SLACK_BYTES + 2 * [...this.#current.values()].reduce((sum, bytes) => sum + bytes, 0);
    const before = isWasteful ? undefined : this.#saved;
    const head = structuredClone(headOf(canvas));
    const now = {nodes: new Map(canvas.nodes), history: canvas.history, head: JSON.stringify(head)};
    const entries: Entry[] = [...now.nodes.values()]
      .filter(node => before?.nodes.get(node.id) !== node)
      .map(node => ({node}));
    if (before?.history !== now.history) entries.push({history: now.history});
    if (entries.length === 0 && before?.head === now.head) return;
    this.#saved = undefined;
    if (!before) this.#bytes = 0;
    const lines = before ? [] : [`reprise-canvas ${VERSION} ${this.sealer.keyId}\n`];
    let yieldedAt = performance.now();
    for (const entry of [...entries, {head}]) {
      const line = this.sealer.seal(JSON.stringify(entry), `canvas ${this.id}`).toString('base64');
      lines.push(`${line}\n`);
      this.#count(entry, line);
      if (performance.now() - yieldedAt > YIELD_MS)
        yieldedAt = await nextTurn().then(() => performance.now());
    }
    makePrivateFolder(dirname(this.path));
    await (before ? this.#append(lines) : writeDurably(this.path, lines));
    this.#saved = now;
  }

  /** Makes the next save write the whole canvas, in `folder`. No save may be under way. */
  startAfresh(folder: string): void {
    [this.path, this.#saved] = [join(folder, this.id), undefined];
  }

  remove(): Promise<void> {
    return rm(this.path, {force: true});
  }

  async #append(lines: readonly string[]): Promise<void> {
    const file = await open(this.path, constants.O_WRONLY | constants.O_APPEND);
    try {
      await file.writeFile(lines.join(''));
      await file.sync();
    } finally {
      await file.close();
    }
  }

  async #checkOpens(): Promise<void> {
    const [, version, keyId] = /^reprise-canvas (\d+) (\w+)\n/.exec(await readStart(this.path)) ?? [];
    if (Number(version) > VERSION)
      throw new Failure(`canvas ${this.id} was written by a newer Reprise; upgrade to open it`);
    if (keyId !== undefined && keyId !== this.sealer.keyId)
      throw new Failure(`canvas ${this.id} is stored under another key, and is kept until that key is back`);
  }

  #open(line: string): Entry | undefined {
    const text = this.sealer.open(Buffer.from(line, 'base64'), `canvas ${this.id}`);
    return text === undefined ? undefined : (JSON.parse(text) as Entry);
  }

  #count(entry: Entry, {length}: string): void {
    this.#bytes += length;
    this.#current.set('node' in entry ? entry.node.id : Object.keys(entry).join(), length);
  }

  async #read(): Promise<Canvas> {
    const canvas = newCanvas(this.id, 'A damaged canvas');
    let pending: (Entry | undefined)[] = [];
    let [committed, lost] = [false, 0];
    const commit = (): void => {
      for (const entry of pending.splice(0)) {
        if (!entry) lost++;
        else if ('node' in entry) canvas.nodes.set(entry.node.id, entry.node);
        else Object.assign(canvas, 'head' in entry ? entry.head : entry);
      }
    };
    for await (const line of createInterface({input: createReadStream(this.path)})) {
      if (line.startsWith('reprise-canvas ')) continue;
      const entry = this.#open(line);
      pending.push(entry);
      if (entry) this.#count(entry, line);
      if (!entry || !('head' in entry)) continue;
      commit();
      committed = true;
    }
    // A save that was cut short leaves only a torn last line. A first save is never cut short.
    const isTorn = committed && !(await readEnd(this.path)).endsWith('\n');
    if (isTorn) pending = pending.slice(0, -1);
    const isWhole = committed && !isTorn && pending.length === 0;
    if (!committed || pending.includes(undefined)) commit();
    this.damage = lost > 0 || !committed ? `Canvas ${this.id} was damaged` : undefined;
    if (isWhole && lost === 0)
      this.#saved = {
        nodes: new Map(canvas.nodes),
        history: canvas.history,
        head: JSON.stringify(headOf(canvas)),
      };
    return canvas;
  }
}
