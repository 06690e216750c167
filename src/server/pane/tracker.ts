/**
 * Keeps a pane's handle on the conversation that its agent has open. What the agent says, by a hook
 * or in its own files, is believed. Failing that, each prompt is looked for in its store. When the
 * evidence could be another pane's, the handle stays as it is.
 */
import {marksOf} from '../../agents/prompt-marks.js';
import {startedAnother} from '../../agents/recognition.js';
import {isId, isStored} from '../../agents/store.js';
import type {Handle} from '../../model/handle.js';
import type {AgentRun} from './agent-plan.js';
import type {Pane} from './pane.js';
import {type LiveSearch, PromptSearch} from './prompt-search.js';

export interface LiveTracker {
  search: LiveSearch;
  told: boolean;
  hadPrompt: boolean;
  promptedAt: number | undefined;
  previous: Handle | undefined;
  sides: Set<string>;
}

export class ConversationTracker {
  readonly search: PromptSearch;
  /** The agent says which conversation it has, so there is no need to search. */
  #told = false;
  /** Looking in a store is slow, so it waits until there may be something to find. */
  #mayBeStored = false;
  #hadPrompt = false;
  #promptedAt: number | undefined;
  #previous: Handle | undefined;
  #sides = new Set<string>();

  constructor(
    private readonly pane: Pane,
    private readonly run: AgentRun,
    private readonly pid: number,
  ) {
    this.search = new PromptSearch(pane, run, this);
  }

  get hadPrompt(): boolean {
    return this.#hadPrompt;
  }

  handOver(): LiveTracker {
    return {
      search: this.search.handOver(),
      told: this.#told,
      hadPrompt: this.#hadPrompt,
      promptedAt: this.#promptedAt,
      previous: this.#previous,
      sides: this.#sides,
    };
  }

  inherit({search, told, hadPrompt, promptedAt, previous, sides}: LiveTracker): void {
    this.search.inherit(search);
    [this.#told, this.#hadPrompt, this.#promptedAt, this.#previous, this.#sides] = [
      told,
      hadPrompt,
      promptedAt,
      previous,
      sides,
    ];
    this.#mayBeStored = true;
  }

  /** `typed` is what was typed before an Enter, as far as that can be told from outside. */
  submitted(typed: string, at: number): void {
    const {record, server} = this.pane;
    const marks = marksOf(typed);
    if (marks.length > 0) {
      this.turnBegan();
      this.#promptedAt = at;
    }
    if (this.#told) return;
    if (marks.length > 0) {
      this.search.seek(typed, at);
      if (record.handle || record.prompted) return;
      record.prompted = true;
    } else if (this.run.agent.resume.clears.includes(typed.trim())) {
      // The new conversation will be known by its first prompt. Until then the old one must not return.
      if (record.handle?.recorded) Object.assign(record, {aside: record.handle, retryAside: undefined});
      this.search.leave(record.handle?.id);
      this.search.stop({placed: false});
      [record.handle, record.prompted] = [undefined, undefined];
    } else return;
    server.changed();
  }

  turnBegan(): void {
    this.#mayBeStored = this.#hadPrompt = true;
  }

  /** While the agent runs another of its kind, a conversation that turns up may be that one's. */
  async runsAnother(): Promise<boolean> {
    return this.#promptedAt !== undefined && startedAnother(this.run.agent, this.pid, this.#promptedAt);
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
    if (keepsTelling) {
      this.#told = true;
      this.search.stop({placed: true});
    }
    if (id === record.handle?.id) return;
    // Until a fork has a file, all that can be brought back is its source.
    if (record.handle?.fork && (await isStored(place, driver, id)) === false) return;
    if (server.rivalFor({...origin, id}, this.pane)) return;
    this.#previous = record.handle;
    this.search.leave(record.handle?.id);
    Object.assign(record, {handle: {...origin, id, recorded: false}, prompted: undefined});
    if (record.aside?.id === id) [record.aside, record.retryAside] = [undefined, undefined];
    this.#mayBeStored = true;
    server.changed();
  }

  /** A `thorough` look does not spare the store. */
  async look({thorough}: {thorough: boolean}): Promise<void> {
    const found = await this.search.find({thorough});
    if (found !== undefined) await this.adopt(found, {keepsTelling: false});
    const {record, server, status} = this.pane;
    const {place, driver} = this.run;
    const {handle} = record;
    if (!handle || handle.recorded || !(this.#mayBeStored || (thorough && this.#hadPrompt))) return;
    this.#mayBeStored = status.current === 'working' || this.search.pending;
    if (!((await isStored(place, driver, handle.id)) ?? this.#hadPrompt)) return;
    // A side chat can show itself before it has the file that says what it is.
    if (await driver.isSide?.(handle.id, place)) {
      this.#sides.add(handle.id);
      if (record.handle === handle) record.handle = this.#previous;
    } else [handle.recorded, record.retryAside] = [true, undefined];
    server.changed();
  }
}
