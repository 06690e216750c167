/**
 * Keeps a pane's handle on the conversation that its agent has open. What the agent says, by a hook
 * or in its own files, is believed. Failing that, each prompt is looked for in its store. When the
 * evidence could be another pane's, the handle stays as it is.
 */
import {searchStringsOf} from '../../agents/prompt-marks.js';
import {startedAnother} from '../../agents/recognition.js';
import {isId, isStored} from '../../agents/store.js';
import type {Handle} from '../../base/handle.js';
import type {PaneCore} from '../pane/core.js';
import type {AgentRun} from './agent-run.js';
import {type LiveSearch, PromptSearch, type SearchHost} from './prompt-search.js';

interface TrackerState {
  /** The agent says which conversation it has, so there is no need to search. */
  told: boolean;
  hadPrompt: boolean;
  promptedAt: number | undefined;
  /** The pane goes back to this conversation if the present one turns out to be a side chat. */
  previous: Handle | undefined;
  /** The ids of subagents' conversations and of side chats. */
  sides: Set<string>;
}

export type LiveTracker = TrackerState & {search: LiveSearch};

export class ConversationTracker implements SearchHost {
  readonly search: PromptSearch;
  #state: TrackerState = {
    told: false,
    hadPrompt: false,
    promptedAt: undefined,
    previous: undefined,
    sides: new Set(),
  };
  /** Looking in a store is slow, so it waits until there may be something to find. */
  #mayBeStored = false;

  constructor(
    readonly pane: PaneCore,
    readonly run: AgentRun,
    private readonly pid: number,
    readonly lookAgain: () => void,
  ) {
    this.search = new PromptSearch(this);
  }

  get promptedAt(): number | undefined {
    return this.#state.promptedAt;
  }

  get hadPrompt(): boolean {
    return this.#state.hadPrompt;
  }

  handOver(): LiveTracker {
    return {...this.#state, search: this.search.handOver()};
  }

  inherit({search, ...state}: LiveTracker): void {
    this.search.inherit(search);
    this.#state = state;
    this.#mayBeStored = true;
  }

  /** `typed` is what was typed before an Enter, as far as that can be told from outside. */
  submitted(typed: string, at: number): void {
    const {record, binding} = this.pane;
    const marks = searchStringsOf(typed);
    if (marks.length > 0) {
      this.turnBegan();
      this.#state.promptedAt = at;
    }
    if (this.#state.told) return;
    if (marks.length > 0) {
      this.search.seek(typed, at);
      if (!record.handle) binding.notePrompt();
    } else if (this.run.agent.resume.clears.includes(typed.trim())) {
      // The new conversation will be known by its first prompt. Until then the old one must not return.
      this.search.leave(record.handle?.id);
      this.search.stop({placed: false});
      binding.switchTo(undefined);
    }
  }

  turnBegan(): void {
    this.#mayBeStored = this.#state.hadPrompt = true;
  }

  /** While the agent runs another of its kind, a conversation that turns up may be that one's. */
  async runsAnother(): Promise<boolean> {
    const {promptedAt} = this.#state;
    return promptedAt !== undefined && startedAnother(this.run.agent, this.pid, promptedAt);
  }

  async isSide(id: string): Promise<boolean> {
    const [{sides}, {driver, agentStore}] = [this.#state, this.run];
    if (id !== this.pane.record.handle?.id && !sides.has(id) && (await driver.isSide?.(id, agentStore)))
      sides.add(id);
    return sides.has(id);
  }

  /** With `keepsTelling`, the same source will also say when the conversation changes. */
  async adopt(id: string, {keepsTelling}: {keepsTelling: boolean}): Promise<void> {
    const {record, binding} = this.pane;
    const {agentStore, driver, origin, agent} = this.run;
    if (!isId(id) || agent.resume.strategy === 'none' || (await this.isSide(id))) return;
    if (keepsTelling) {
      this.#state.told = true;
      this.search.stop({placed: true});
    }
    if (id === record.handle?.id) return;
    // Until a fork has a file, all that can be brought back is its source.
    if (record.handle?.fork && (await isStored(agentStore, driver, id)) === false) return;
    const {handle} = record;
    if (!binding.adopt({...origin, id, recorded: false})) return;
    this.#state.previous = handle;
    this.search.leave(handle?.id);
    this.#mayBeStored = true;
  }

  /** A `thorough` look reads the agent's store even when there is no sign of news. */
  async look({thorough}: {thorough: boolean}): Promise<void> {
    const found = await this.search.find({thorough});
    if (found !== undefined) await this.adopt(found, {keepsTelling: false});
    const {record, status, binding} = this.pane;
    const {agentStore, driver} = this.run;
    const {handle} = record;
    if (!handle || handle.recorded || !(this.#mayBeStored || (thorough && this.#state.hadPrompt))) return;
    this.#mayBeStored = status.current === 'working' || this.search.pending;
    if (!((await isStored(agentStore, driver, handle.id)) ?? this.#state.hadPrompt)) return;
    // A side chat can show itself before it has the file that says what it is.
    if (await driver.isSide?.(handle.id, agentStore)) {
      this.#state.sides.add(handle.id);
      if (record.handle === handle && !binding.adopt(this.#state.previous)) binding.adopt(undefined);
    } else if (record.handle === handle) binding.confirm();
  }
}
