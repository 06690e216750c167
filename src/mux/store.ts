/** What the server keeps in its data folder: the workspaces' records, and each pane's sealed text and history. */
import {accessSync, constants, rmSync} from 'node:fs';
import {join} from 'node:path';
import {type Clock, Timer} from '../base/clock.js';
import {codeOf, Failure, messageOf} from '../base/failure.js';
import {within} from '../base/within.js';
import {entriesOf, HistoryFiles, paneFolder, scrollbackFolder} from '../scrollback/history-files.js';
import {Journal} from '../scrollback/journal.js';
import {Document} from '../storage/document.js';
import {Inventory} from '../storage/inventory.js';
import {stateFile} from '../storage/paths.js';
import {isKeyId, type Sealer} from '../storage/sealed.js';
import {type PaneRecord, type State, STATE_FORMAT, type WorkspaceRecord} from '../workspace/records.js';
import type {Problems} from './problems.js';

/** How long the screen waits for a change to reach the disk before showing it anyway. */
const BRIEFLY_MS = 50;
const RETRY_MS = 2000;

/** A folder that cannot be read counts as empty here. `historyFiles` reports it, for each pane that it affects. */
function readable(folder: string): string[] {
  try {
    return entriesOf(folder);
  } catch {
    return [];
  }
}

export type SavedState = Awaited<ReturnType<Document<State>['compare']>>;

export const STATE_UNSAVED = 'Workspaces cannot be saved';

export class Store {
  /** There is no sealer until a workspace opens, nor if the key cannot be had. */
  sealer: Sealer | undefined;
  /** The key file is known to have held the sealer's secret. */
  hasKeyFile = false;
  /**
   * Every write to the data folder waits for this, and says whether its own files were deleted. It rejects if the
   * folder is no longer this server's to write.
   */
  beforeWriting: (isMissing: boolean) => Promise<void> = () => Promise.resolve();
  /** The folders in which panes are known to have scrollback. */
  readonly scrollback: Inventory;
  readonly journal = new Journal({
    folder: () => scrollbackFolder(this.dataDir),
    beforeWriting: isMissing => this.beforeWriting(isMissing),
  });
  /** Counts changes, so that a command can tell whether it made any. */
  changes = 0;
  /** This is called once, in a microtask, for all the changes that synchronous code has made, so it never sees half of them. */
  onChange: () => void = () => undefined;
  #isChangePending = false;
  #saving: Promise<void> | undefined;
  /** Why the last save failed. */
  #failure: string | undefined;

  private constructor(
    public dataDir: string,
    private readonly document: Document<State>,
    private readonly problems: Pick<Problems, 'report' | 'withdraw'>,
    private readonly retry: Timer,
  ) {
    this.scrollback = new Inventory(() => scrollbackFolder(this.dataDir), /^\d+$/);
    // After a fall back to the previous save, the newest panes are known only by their scrollback.
    const used = this.panesWithScrollback.map(id => Number(id.slice(1)));
    const nextPane = used.reduce((next, number) => Math.max(next, number + 1), this.state.nextPane);
    Object.assign(this.state, {nextPane});
    if (document.damage) problems.report(document.damage);
  }

  static async open(
    dataDir: string,
    problems: Pick<Problems, 'report' | 'withdraw'>,
    clock: Clock,
  ): Promise<Store> {
    const store = new Store(
      dataDir,
      await Document.open(stateFile(dataDir), STATE_FORMAT),
      problems,
      new Timer(clock),
    );
    await store.journal.load().catch((error: unknown) => {
      problems.report(`The latest scrollback of some panes cannot be read: ${messageOf(error)}`);
    });
    for (const pane of store.state.closedPanes ?? []) await store.#finishClosing(pane);
    return store;
  }

  get state(): State {
    return this.document.data;
  }

  /** The file could not be loaded, so the state is an earlier one, or empty. */
  get wasDamaged(): boolean {
    return this.document.damage !== undefined;
  }

  get failure(): string | undefined {
    return this.#failure;
  }

  get isSaving(): boolean {
    return this.#saving !== undefined;
  }

  get isStateMissing(): boolean {
    return this.document.isMissing;
  }

  get panesWithScrollback(): string[] {
    return readable(scrollbackFolder(this.dataDir)).flatMap(name => (/^\d+$/.test(name) ? `%${name}` : []));
  }

  get hasScrollback(): boolean {
    return this.panesWithScrollback.length > 0;
  }

  find(project: string, name: string): WorkspaceRecord | undefined {
    return this.state.workspaces.find(record => record.project === project && record.name === name);
  }

  /** The records of every pane, whether its workspace runs or not. */
  get paneRecords(): PaneRecord[] {
    return this.state.workspaces.flatMap(({panes}) => panes);
  }

  /** The only way to change the state, or a record within it. The change is then saved and shown. */
  update<Part extends object>(part: Part, changes: Partial<Part>): void {
    if (Object.entries(changes).every(([field, value]) => part[field as keyof Part] === value)) return;
    Object.assign(part, changes);
    this.changes++;
    if (this.#isChangePending) return;
    this.#isChangePending = true;
    queueMicrotask(() => {
      this.#isChangePending = false;
      this.onChange();
    });
    this.#save();
  }

  /** Deletes a workspace that is not running. */
  async remove(record: WorkspaceRecord): Promise<void> {
    this.forget(record);
    await Promise.all(record.panes.map(({id}) => this.discardScrollback(id)));
  }

  /** Deletes a workspace's record alone. */
  forget(record: WorkspaceRecord): void {
    this.update(this.state, {workspaces: this.state.workspaces.filter(other => other !== record)});
  }

  /**
   * The caller removes the pane's record in this turn of the event loop. Its files go only after that is saved, or a
   * crash would revive it without them; after a crash, the next server deletes them. They go even if the save fails,
   * since closing a pane is a way to free a full disk. `writing` is what may still add to them.
   */
  async discardScrollback(pane: string, writing?: Promise<unknown>): Promise<void> {
    this.update(this.state, {closedPanes: [...(this.state.closedPanes ?? []), pane]});
    await Promise.all([this.#saving, writing]);
    await this.#finishClosing(pane);
  }

  newPaneId(): string {
    const {nextPane} = this.state;
    this.update(this.state, {nextPane: nextPane + 1});
    return `%${nextPane}`;
  }

  /** Resolves once every change is on disk. */
  async saved(done = 'the change holds for now'): Promise<void> {
    await this.#saving;
    if (this.#failure) throw new Failure(`${done}, but cannot be saved: ${this.#failure}`);
  }

  /** Saves even if nothing has changed, so a save that failed is tried once more, and a damaged file is replaced. */
  async flush(): Promise<void> {
    this.#save();
    await this.#saving;
  }

  savedState(): Promise<SavedState> {
    return this.document.compare();
  }

  /** Writes the state's file again, since it may have been deleted. */
  saveAgain(): Promise<void> {
    this.document.forgetFile();
    return this.flush();
  }

  moveTo(dataDir: string): void {
    this.dataDir = dataDir;
    this.document.moveTo(stateFile(dataDir));
  }

  /** Lets the screen show only what is already safe, unless the disk is slow. */
  async savedBriefly(): Promise<void> {
    if (this.#saving) await within(BRIEFLY_MS, this.#saving);
  }

  /** With no key this is a record that no key opens, so that the pane can later say what it has lost. */
  sealStrings(label: string, strings: readonly string[]): string | undefined {
    if (strings.length === 0) return undefined;
    return this.sealer?.seal(JSON.stringify(strings), `${label} words`).toString('base64') ?? '';
  }

  /** Returns undefined if the strings were sealed with another key. */
  openStrings(label: string, sealed: string | undefined): string[] | undefined {
    if (sealed === undefined) return [];
    const text = this.sealer?.open(Buffer.from(sealed, 'base64'), `${label} words`);
    return text === undefined ? undefined : (JSON.parse(text) as string[]);
  }

  sealJson(label: string, value: object): string {
    return this.sealStrings(label, [JSON.stringify(value)]) ?? '';
  }

  /** Returns undefined if nothing is sealed, or if it was sealed with another key. */
  openJson(label: string, sealed: string | undefined): unknown {
    const [text] = this.openStrings(label, sealed) ?? [];
    return text === undefined ? undefined : JSON.parse(text);
  }

  historyFiles(pane: string): HistoryFiles | undefined {
    if (!this.sealer) return undefined;
    const folder = paneFolder(this.dataDir, pane);
    try {
      for (const path of [folder, join(folder, this.sealer.keyId)])
        accessSync(path, constants.R_OK | constants.X_OK);
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') {
        this.problems.report(
          `The scrollback of pane ${pane} cannot be read, and is not saved: ${messageOf(error)}`,
        );
        return undefined;
      }
    }
    return new HistoryFiles(this.dataDir, pane, this.sealer, this.journal);
  }

  /** The pane has scrollback, and none of it is under this key. */
  isLockedOut(pane: string): boolean {
    const keys = readable(paneFolder(this.dataDir, pane)).filter(isKeyId);
    return keys.length > 0 && !keys.includes(this.sealer?.keyId ?? '');
  }

  /** With no pane, it deletes that of every pane. */
  async removeScrollback(pane?: string): Promise<void> {
    this.#removeFolder(pane);
    await this.journal.erase(pane);
  }

  #removeFolder(pane?: string): void {
    if (pane) this.scrollback.forget(pane.slice(1));
    else this.scrollback.forgetAll();
    rmSync(pane ? paneFolder(this.dataDir, pane) : scrollbackFolder(this.dataDir), {
      recursive: true,
      force: true,
      maxRetries: 3,
      retryDelay: 1,
    });
  }

  /** Needs no save of its own: no later pane has this id, so deleting its files again is harmless. */
  async #finishClosing(pane: string): Promise<void> {
    try {
      this.#removeFolder(pane);
      // Other panes may need an unread journal, so the start that can read it finishes this.
      if (this.journal.isUnread) return;
      await this.journal.erase(pane);
      Object.assign(this.state, {closedPanes: this.state.closedPanes?.filter(id => id !== pane)});
    } catch (error) {
      this.problems.report(`The scrollback of pane ${pane} cannot be deleted: ${messageOf(error)}`);
    }
  }

  async #write(): Promise<void> {
    await this.beforeWriting(this.isStateMissing);
    await this.document.save().catch(async (error: unknown) => {
      // A deletion in the middle of a write is no failure of the disk.
      if (codeOf(error) !== 'ENOENT') throw error;
      await this.beforeWriting(true);
      await this.document.save();
    });
  }

  /** A save that fails is tried again until it works. */
  #save(): void {
    this.retry.clear();
    const saving = this.#write()
      .then(
        () => {
          this.#failure = undefined;
          this.problems.withdraw(STATE_UNSAVED);
        },
        (error: unknown) => {
          if (!this.#failure) this.problems.report(`${STATE_UNSAVED}: ${messageOf(error)}`);
          this.#failure = messageOf(error);
          this.retry.set(RETRY_MS, () => this.#save());
        },
      )
      .then(() => {
        if (this.#saving === saving) this.#saving = undefined;
      });
    this.#saving = saving;
  }
}
