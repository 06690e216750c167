/**
 * Keeps a pane's handle on the conversation that its agent has open. What the agent says, by a hook
 * or in its own files, is believed. Failing that, each prompt is looked for in its store. When the
 * evidence could be another pane's, the handle stays as it is.
 */
import {markedIn, marksOf} from '../../agents/prompt-marks.js';
import {isId, isStored, recentlyWritten} from '../../agents/store.js';
import type {Handle} from '../../model/handle.js';
import type {AgentRun} from './agent-plan.js';
import type {Pane} from './pane.js';

/** Searches of the store begin at every look and grow rarer, since a prompt that was edited may never be found. */
const SEARCH_GAP = {share: 0.25, longestMs: 15_000};
/** A file's time may be this far behind the clock. */
const CLOCK_SLACK_MS = 20;

export class ConversationTracker {
  /** The last prompt, until it is found. */
  sought: {marks: string[]; since: number; searchedAt: number} | undefined;
  /** The agent says which conversation it has, so there is no need to search. */
  #told = false;
  /** Looking in a store is slow, so it waits until there may be something to find. */
  #mayBeStored = false;
  #hadPrompt = false;
  #previous: Handle | undefined;
  readonly #sides = new Set<string>();

  constructor(
    private readonly pane: Pane,
    private readonly run: AgentRun,
  ) {}

  get hadPrompt(): boolean {
    return this.#hadPrompt;
  }

  /** `typed` is what was typed before an Enter, as far as that can be told from outside. */
  submitted(typed: string, at: number): void {
    const {record, server} = this.pane;
    const marks = marksOf(typed);
    if (marks.length > 0) this.turnBegan();
    if (this.#told) return;
    if (marks.length > 0) {
      this.sought = {marks, since: at - CLOCK_SLACK_MS, searchedAt: 0};
      if (record.handle || record.prompted) return;
      record.prompted = true;
    } else if (this.run.agent.resume.clears.includes(typed.trim())) {
      // The new conversation will be known by its first prompt. Until then the old one must not return.
      if (record.handle?.recorded) Object.assign(record, {aside: record.handle, retryAside: undefined});
      [record.handle, record.prompted, this.sought] = [undefined, undefined, undefined];
    } else return;
    server.changed();
  }

  turnBegan(): void {
    this.#mayBeStored = this.#hadPrompt = true;
  }

  async isSide(id: string): Promise<boolean> {
    if (
      id !== this.pane.record.handle?.id &&
      !this.#sides.has(id) &&
      (await this.run.driver.isSide?.(id, this.run.place))
    )
      this.#sides.add(id);
    return this.#sides.has(id);
  }

  /** With `keepsTelling`, the same source will also say when the conversation changes. */
  async adopt(id: string, {keepsTelling}: {keepsTelling: boolean}): Promise<void> {
    const {record, server} = this.pane;
    const {place, driver, origin, agent} = this.run;
    if (!isId(id) || agent.resume.strategy === 'none' || (await this.isSide(id))) return;
    if (keepsTelling) [this.#told, this.sought] = [true, undefined];
    if (id === record.handle?.id) return;
    // Until a fork has a file, all that can be brought back is its source.
    if (record.handle?.fork && (await isStored(place, driver, id)) === false) return;
    if (server.rivalFor({...origin, id}, this.pane)) return;
    this.#previous = record.handle;
    Object.assign(record, {handle: {...origin, id, recorded: false}, prompted: undefined});
    if (record.aside?.id === id) record.aside = undefined;
    this.#mayBeStored = true;
    server.changed();
  }

  /** A `thorough` look does not spare the store. */
  async look({thorough}: {thorough: boolean}): Promise<void> {
    await this.#search(thorough);
    const {record, server, status} = this.pane;
    const {place, driver} = this.run;
    const {handle} = record;
    if (!handle || handle.recorded || !(this.#mayBeStored || (thorough && this.#hadPrompt))) return;
    this.#mayBeStored = status.current === 'working' || this.sought !== undefined;
    if (!((await isStored(place, driver, handle.id)) ?? this.#hadPrompt)) return;
    // A side chat can show itself before it has the file that says what it is.
    if (await driver.isSide?.(handle.id, place)) {
      this.#sides.add(handle.id);
      if (record.handle === handle) record.handle = this.#previous;
    } else handle.recorded = true;
    server.changed();
  }

  async #search(thorough: boolean): Promise<void> {
    const {sought, pane} = this;
    const {place, driver, agent} = this.run;
    const now = Date.now();
    if (
      !sought ||
      (!thorough &&
        now - sought.searchedAt < Math.min((now - sought.since) * SEARCH_GAP.share, SEARCH_GAP.longestMs))
    )
      return;
    sought.searchedAt = now;
    const own = pane.record.handle?.id;
    const holders = async (only?: string): Promise<string[]> =>
      markedIn(
        await (driver.recent?.(sought.since, place) ?? recentlyWritten(place, sought.since, only)),
        sought.marks,
      );
    const inOwn = own !== undefined && (await holders(own)).includes(own);
    const others: string[] = [];
    for (const id of inOwn ? [] : await holders())
      if (!(await this.isSide(id)) && !pane.server.rivalFor({agent: agent.id, id}, pane)) others.push(id);
    const twin = pane.server.panes.some(
      other =>
        other !== pane &&
        other.record.agent === agent.id &&
        other.watch?.tracker.sought?.marks[0] === sought.marks[0],
    );
    const found = inOwn ? own : others.length === 1 && !twin ? others[0] : undefined;
    if (found === undefined || sought !== this.sought) return;
    this.sought = undefined;
    await this.adopt(found, {keepsTelling: false});
  }
}
