/**
 * The setup that each conversation last had, in a small file of its own, so that it outlives its pane. A pane's
 * record holds the same fields for the conversations that it has yet to start. Options are sealed, and of the
 * variables that choose a provider or an account only names and keyed fingerprints are kept.
 */
import {createHmac, randomBytes} from 'node:crypto';
import {readFile} from 'node:fs/promises';
import {join} from 'node:path';
import * as v from 'valibot';
import type {Driver} from '../agents/driver.js';
import {parseRecord} from '../agents/file-ends.js';
import {optionsOf, type Setup, withChange} from '../agents/setup.js';
import type {AgentStore} from '../agents/store.js';
import {matchesAny} from '../base/environment.js';
import {Serial} from '../base/serial.js';
import {isWithin} from '../git/snapshots/names.js';
import {isFolder} from '../platform/paths.js';
import {writeDurably} from '../storage/durable-file.js';
import {Inventory, isGone} from '../storage/inventory.js';
import {log} from '../storage/log.js';
import {makePrivateFolder, shortHash} from '../storage/paths.js';
import {type StoredSetup, storedSetupSchema} from '../workspace/records.js';
import type {ConversationKey} from './claims.js';
import type {Store} from './store.js';

export interface Reader {
  driver: Driver;
  agentStore: AgentStore;
}

/** With no key, fingerprints still tell two values apart for as long as this server runs. */
const TEMPORARY_SECRET = randomBytes(32);

const RETRY_MS = 2000;

const nameOf = (label: string): string => `${shortHash(label)}.json`;
const labelOf = ({agent, id}: ConversationKey): string => `conversation ${agent} ${id}`;

export function sealSetup(store: Store, label: string, setup: Setup): StoredSetup {
  const {options, changes, valued, unread, program, cwd, startedIn, variables, at} = setup;
  const learned =
    Object.keys(changes).length > 0 || valued || unread || program
      ? [JSON.stringify({changes, valued, unread, program})]
      : [];
  return {
    cwd,
    words: store.sealStrings(label, options),
    setup: {at, startedIn, variables, changes: store.sealStrings(`${label} setup`, learned)},
  };
}

export function openSetup(store: Store, label: string, {cwd, words, setup}: StoredSetup): Setup {
  const {at = 0, startedIn, variables, changes: sealed} = setup ?? {};
  const options = store.openStrings(label, words);
  const learned = store.openStrings(`${label} setup`, sealed);
  const {changes = {}, valued, unread, program} = JSON.parse(learned?.[0] ?? '{}') as Partial<Setup>;
  const locked = !options || !learned || undefined;
  return {options: options ?? [], changes, valued, unread, program, cwd, startedIn, variables, at, locked};
}

export class Setups {
  readonly files: Inventory;
  /** Each setup that this server has saved is kept by its label, to be written again if its file is deleted. */
  readonly #latest = new Map<string, Setup>();
  /** What has yet to reach the disk, by label. One that could not be written stays here. */
  readonly #unsaved = new Map<string, Setup>();
  readonly #writes = new Serial();

  constructor(private readonly store: Store) {
    this.files = new Inventory(() => this.#folder, /^[0-9a-f]+\.json$/);
  }

  /** Resolves once every write that was begun has ended. */
  get settled(): Promise<void> {
    return this.#writes.settled;
  }

  get isSaving(): boolean {
    return this.#writes.isBusy;
  }

  /** A setup that lacks its options is not saved, since the file may have them under a key that will be back. */
  async save(key: ConversationKey, setup: Setup): Promise<void> {
    await (setup.locked ? this.settled : this.#save(labelOf(key), setup));
  }

  /** Writes again those whose files were deleted. Returns how many of them it does not have. */
  saveAgain(): number {
    const missing = new Set(this.files.takeMissing());
    for (const [label, setup] of this.#latest)
      if (missing.delete(nameOf(label))) void this.#save(label, setup);
    return missing.size;
  }

  /**
   * A conversation's setup as it is now. `assumed` stands in where none that can be read is stored, as for a
   * conversation that was had outside Reprise, and then all that the conversation records counts.
   */
  async current(key: ConversationKey, reader: Reader, assumed: Setup): Promise<Setup> {
    const stored = await this.#stored(key);
    const isUsable = stored && (!stored.locked || assumed.at === 0);
    const setup = await this.caughtUp(isUsable ? stored : {...assumed, at: 0}, key.id, reader);
    return this.#afterMoves(stored ? setup : this.#withoutHeadlessPolicy(setup, key.id));
  }

  /** Adds what a conversation has recorded since. A record that cannot be read adds nothing. */
  async caughtUp(setup: Setup, id: string, {driver, agentStore}: Reader): Promise<Setup> {
    const {agent} = agentStore;
    const known = {since: setup.at, options: optionsOf(agent, setup)};
    const changes = (await driver.setupSince?.(id, agentStore, known).catch(log)) ?? [];
    return changes.reduce(
      (before, change) => ({...withChange(agent, before, change), at: Math.max(before.at, change.time)}),
      setup,
    );
  }

  /** Fingerprints the variables that would choose the agent's provider and account. */
  async fingerprints({driver, agentStore}: Reader): Promise<Record<string, string>> {
    const patterns = [...agentStore.agent.setup.variables, ...((await driver.variables?.(agentStore)) ?? [])];
    const secret = this.store.sealer?.secret ?? TEMPORARY_SECRET;
    const fingerprint = (name: string, value: string): string =>
      createHmac('sha256', secret).update(`reprise variable ${name}=${value}`).digest('hex').slice(0, 16);
    return Object.fromEntries(
      Object.entries(agentStore.env)
        .filter(([name, value]) => value !== '' && matchesAny(name, patterns))
        .map(([name, value]) => [name, fingerprint(name, value)]),
    );
  }

  get #folder(): string {
    return join(this.store.dataDir, 'setups');
  }

  /** A write that fails is tried again until it works, and is logged once. */
  #save(label: string, setup: Setup, {isRetry = false} = {}): Promise<void> {
    for (const setups of [this.#unsaved, this.#latest]) setups.set(label, setup);
    const isWanted = (): boolean => this.#unsaved.get(label) === setup;
    const write = async (): Promise<void> => {
      if (!isWanted()) return;
      await this.store.beforeWriting(!this.files.isEmpty && isGone(this.#folder));
      makePrivateFolder(this.#folder);
      await writeDurably(this.#fileOf(label), JSON.stringify(sealSetup(this.store, label, setup)));
      this.files.add(nameOf(label));
      if (isWanted() && this.store.sealer) this.#unsaved.delete(label);
    };
    const retry = (error: unknown): void => {
      if (!isRetry) log(error);
      setTimeout(() => void (isWanted() && this.#save(label, setup, {isRetry: true})), RETRY_MS).unref();
    };
    return this.#writes.run(write).catch(retry);
  }

  async #stored(key: ConversationKey): Promise<Setup | undefined> {
    const label = labelOf(key);
    const text = await readFile(this.#fileOf(label), 'utf8').catch(() => '');
    // Memory is checked after the file is read, since a save may have begun meanwhile.
    const unsaved = this.#unsaved.get(label) ?? (text ? undefined : this.#latest.get(label));
    if (unsaved) return unsaved;
    const parsed = v.safeParse(storedSetupSchema, parseRecord(text));
    return parsed.success ? openSetup(this.store, label, parsed.output) : undefined;
  }

  #afterMoves(setup: Setup): Setup {
    const moved = (folder: string): string =>
      (this.store.state.moves ?? []).reduce((path, {from, to, at}) => {
        const hasMoved = isWithin(from, to) && isWithin(to, path);
        const isOld = isWithin(from, path) && !hasMoved && (setup.at < at || !isFolder(path));
        return isOld ? to + path.slice(from.length) : path;
      }, folder);
    const [cwd, startedIn] = [moved(setup.cwd), setup.startedIn && moved(setup.startedIn)];
    return {...setup, cwd, startedIn: startedIn === cwd ? undefined : startedIn};
  }

  /** Release 0.1.0 noted the permissions from before a headless turn, for an agent that keeps that turn's. */
  #withoutHeadlessPolicy(setup: Setup, id: string): Setup {
    const {before, after} = this.store.state.policies?.[id] ?? {};
    const isHeadless = before && after?.every((word, at) => setup.changes['mode']?.[at] === word);
    return isHeadless ? {...setup, changes: {mode: [...before]}} : setup;
  }

  #fileOf(label: string): string {
    return join(this.#folder, nameOf(label));
  }
}
