/**
 * Looks for a pane's last prompt in its agent's store. A conversation counts only if it gained the
 * text after the prompt was typed, and if no other pane's typing could have put the text there.
 */
import {countMarks, searchStringsOf} from '../../agents/prompt-marks.js';
import {recentlyWritten, type Written} from '../../agents/store.js';
import {type Clock, Timer} from '../../base/clock.js';
import type {PaneRecord} from '../../workspace/records.js';
import type {ConversationBinding} from '../pane/binding.js';
import type {AgentRun} from './agent-run.js';

/** Searches begin at every look and grow rarer, since a prompt that was edited may never be found. */
const GAP = {share: 0.25, longestMs: 15_000};
/** Some agents write a turn only at its end, so a search that was put off is made once the pane falls quiet. */
const QUIET_MS = 600;
/** A file's time may be this far behind the clock. */
const CLOCK_SLACK_MS = 20;
/** A conversation that was written to this lately may be in use elsewhere, and may hold the same text already. */
const IN_USE_MS = 3_600_000;
const MAX_UNPLACED = 20;

interface Sought {
  marks: string[];
  since: number;
  searchedAt: number;
  /** How often each file held the text before the prompt. */
  before: Promise<Map<string | undefined, number>>;
  /** What `before` resolved to, for a restart, which cannot wait for it. */
  counts?: Map<string | undefined, number>;
  /** The pane's conversation when the prompt was typed. */
  own: string | undefined;
  /** These conversations took the text while the agent was running another of its kind. */
  doubted: Set<string>;
  /** The prompt was found in another conversation. Only its turning up in `own` after all can change that. */
  moved?: true;
}

export interface LiveSearch {
  sought: Omit<Sought, 'before'> | undefined;
  unplaced: string[];
  left: Map<string, number>;
}

export interface SearchHost {
  readonly pane: {
    readonly record: PaneRecord;
    readonly binding: ConversationBinding;
    readonly mux: {readonly clock: Clock};
    readonly otherSearches: PromptSearch[];
  };
  readonly run: AgentRun;
  /** Whether a conversation is a subagent's or a side chat's. */
  isSide(id: string): Promise<boolean>;
  /** Whether the agent is running another of its kind, whose conversation may have the same text. */
  runsAnother(): Promise<boolean>;
  /** Asks for a thorough look, which calls `find`. */
  lookAgain(): void;
}

export class PromptSearch {
  #sought: Sought | undefined;
  /** A prompt that the next one followed before it was found. It gets one more search. */
  #overtaken: Sought | undefined;
  /** The prompts typed since one was last found. */
  #unplaced: string[] = [];
  /** When the pane left each conversation that it has had. */
  #left = new Map<string, number>();
  readonly #clock: Clock;
  readonly #putOff: Timer;

  constructor(private readonly host: SearchHost) {
    this.#clock = host.pane.mux.clock;
    this.#putOff = new Timer(this.#clock);
  }

  get pending(): boolean {
    return this.#sought !== undefined;
  }

  handOver(): LiveSearch {
    const sought = this.#sought?.counts && {...this.#sought, before: undefined};
    return {sought, unplaced: this.#unplaced, left: this.#left};
  }

  inherit({sought, unplaced, left}: LiveSearch): void {
    this.#sought = sought?.counts && {...sought, before: Promise.resolve(sought.counts)};
    [this.#unplaced, this.#left] = [unplaced, left];
  }

  seek(typed: string, at: number): void {
    const {handle} = this.host.pane.record;
    const [marks, since] = [searchStringsOf(typed), at - CLOCK_SLACK_MS];
    const before = recentlyWritten(this.host.run.agentStore, since - IN_USE_MS, {until: since}).then(
      files => new Map(files.map(({path, text}) => [path, countMarks(text, marks)])),
    );
    const own = handle?.fork ? undefined : handle?.id;
    this.#overtaken = this.#sought;
    const sought: Sought = (this.#sought = {marks, since, searchedAt: 0, before, own, doubted: new Set()});
    before.then(
      counts => (sought.counts = counts),
      () => undefined,
    );
    this.#unplaced = [...this.#unplaced, JSON.stringify(typed.trim())].slice(-MAX_UNPLACED);
  }

  /** With `placed`, it is known by other means where the prompts went. */
  stop({placed}: {placed: boolean}): void {
    this.#sought = this.#overtaken = undefined;
    if (placed) this.#unplaced = [];
  }

  leave(id: string | undefined): void {
    if (id !== undefined) this.#left.set(id, this.#clock.wall());
  }

  /** Resolves to the conversation that took the prompt, if that is news. A `thorough` search is never put off. */
  async find({thorough}: {thorough: boolean}): Promise<string | undefined> {
    const sought = this.#sought;
    const now = this.#clock.wall();
    this.#putOff.clear();
    if (!sought) return undefined;
    if (!thorough && now - sought.searchedAt < Math.min((now - sought.since) * GAP.share, GAP.longestMs)) {
      this.#putOff.set(QUIET_MS, () => this.host.lookAgain());
      return undefined;
    }
    sought.searchedAt = now;
    const overtaken = this.#overtaken;
    this.#overtaken = undefined;
    const earlier = overtaken && (await this.#locate(overtaken));
    sought.own = earlier ?? sought.own;
    const found = await this.#locate(sought);
    if (sought !== this.#sought) return undefined;
    if (found === undefined) return earlier;
    this.#unplaced = [];
    this.#sought = found === sought.own || sought.own === undefined ? undefined : {...sought, moved: true};
    return found;
  }

  async #locate(sought: Sought): Promise<string | undefined> {
    const {own, moved} = sought;
    if (own !== undefined && (await this.#holders(sought, own)).includes(own)) return own;
    return moved ? undefined : this.#elsewhere(sought);
  }

  async #holders({marks, since, before}: Sought, only?: string): Promise<string[]> {
    const {driver, agentStore} = this.host.run;
    const counts = await before;
    const recent: Written[] = await (driver.recent?.(since, agentStore) ??
      recentlyWritten(agentStore, since, {only}));
    const gained = recent.filter(({path, text}) => countMarks(text, marks) > (counts.get(path) ?? 0));
    return [...new Set(gained.map(({id}) => id))];
  }

  async #elsewhere(sought: Sought): Promise<string | undefined> {
    const {host} = this;
    const {pane} = host;
    const agent = this.host.run.agent.id;
    const holders = await this.#holders(sought);
    const searches = pane.otherSearches;
    const candidates: string[] = [];
    for (const id of holders) {
      const wasOthers = searches.some(search => (search.#left.get(id) ?? 0) >= sought.since);
      if (!wasOthers && !pane.binding.rival({agent, id}) && !(await host.isSide(id))) candidates.push(id);
    }
    const [found, second] = candidates;
    if (found === undefined || second !== undefined) return undefined;
    if (sought === this.#sought && (await host.runsAnother())) sought.doubted.add(found);
    const typedElsewhere = searches.some(search =>
      search.#unplaced.some(typed => countMarks(typed, sought.marks) > 0),
    );
    return typedElsewhere || sought.doubted.has(found) ? undefined : found;
  }
}
