/**
 * Looks for a pane's last prompt in its agent's store. A conversation counts only if it gained the
 * text after the prompt was typed, and if no other pane's typing could have put the text there.
 */
import {countMarks, marksOf} from '../../agents/prompt-marks.js';
import {recentlyWritten, type Written} from '../../agents/store.js';
import type {Pane} from '../pane/pane.js';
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
  /** The same, once it is known. */
  counts?: Map<string | undefined, number>;
  /** The pane's conversation when the prompt was typed. */
  own: string | undefined;
  /** They took the text while the agent was running another. */
  doubted: Set<string>;
  /** It was found elsewhere. Only its turning up in `own` after all can change that. */
  moved?: true;
}

export interface LiveSearch {
  sought: Omit<Sought, 'before'> | undefined;
  unplaced: string[];
  left: Map<string, number>;
}

export interface Suspicions {
  isSide(id: string): Promise<boolean>;
  runsAnother(): Promise<boolean>;
}

export class PromptSearch {
  #sought: Sought | undefined;
  /** A prompt that the next one followed before it was found. It gets one more search. */
  #overtaken: Sought | undefined;
  /** The prompts typed since one was last found. */
  #unplaced: string[] = [];
  /** When the pane left each conversation that it has had. */
  #left = new Map<string, number>();
  #putOff: NodeJS.Timeout | undefined;

  constructor(
    private readonly pane: Pane,
    private readonly run: AgentRun,
    private readonly suspicions: Suspicions,
  ) {}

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
    const {handle} = this.pane.record;
    const [marks, since] = [marksOf(typed), at - CLOCK_SLACK_MS];
    const before = recentlyWritten(this.run.agentStore, since - IN_USE_MS, {until: since}).then(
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
    if (id !== undefined) this.#left.set(id, Date.now());
  }

  /** The conversation that took the prompt, if that is news. A `thorough` search does not spare the store. */
  async find({thorough}: {thorough: boolean}): Promise<string | undefined> {
    const sought = this.#sought;
    const now = Date.now();
    clearTimeout(this.#putOff);
    if (!sought) return undefined;
    if (!thorough && now - sought.searchedAt < Math.min((now - sought.since) * GAP.share, GAP.longestMs)) {
      this.#putOff = setTimeout(() => void this.pane.watch?.look({thorough: true}), QUIET_MS);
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
    const {driver, agentStore} = this.run;
    const counts = await before;
    const recent: Written[] = await (driver.recent?.(since, agentStore) ??
      recentlyWritten(agentStore, since, {only}));
    const gained = recent.filter(({path, text}) => countMarks(text, marks) > (counts.get(path) ?? 0));
    return [...new Set(gained.map(({id}) => id))];
  }

  async #elsewhere(sought: Sought): Promise<string | undefined> {
    const {pane, suspicions} = this;
    const agent = this.run.agent.id;
    const holders = await this.#holders(sought);
    const searches = pane.server.panes.flatMap(other =>
      other !== pane && other.record.agent === agent ? (other.watch?.tracker.search ?? []) : [],
    );
    const candidates: string[] = [];
    for (const id of holders) {
      const wasOthers = searches.some(search => (search.#left.get(id) ?? 0) >= sought.since);
      if (!wasOthers && !pane.binding.rival({agent, id}) && !(await suspicions.isSide(id)))
        candidates.push(id);
    }
    const [found, second] = candidates;
    if (found === undefined || second !== undefined) return undefined;
    if (sought === this.#sought && (await suspicions.runsAnother())) sought.doubted.add(found);
    const typedElsewhere = searches.some(search =>
      search.#unplaced.some(typed => countMarks(typed, sought.marks) > 0),
    );
    return typedElsewhere || sought.doubted.has(found) ? undefined : found;
  }
}
