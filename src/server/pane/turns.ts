/**
 * Tells where a pane's turns begin and end, for checkpoints. A hook holds the agent while a snapshot is taken.
 * A change of status does not, but it also shows the turns that have no hook, such as one that is interrupted.
 */
import {resolve} from 'node:path';
import {kindOfTool} from '../../agents/tool-kinds.js';
import type {Checkpoint} from '../../checkpoints/records.js';
import {inTurn, type Status} from '../../model/status.js';
import {within} from '../../model/within.js';
import type {Activity} from '../checkpoints/checkpoints.js';
import {RecordedTurn} from '../checkpoints/recorded-turn.js';
import {siteOf} from '../checkpoints/site.js';
import {goalOf} from '../goals.js';
import type {Pane} from './pane.js';

export interface ToolCall {
  id?: string;
  name?: string;
  paths: string[];
  cwd?: string;
  failed?: boolean;
}

/** The longest that an agent is held before a tool call. */
const HOLD_MS = 2000;
/** Where a snapshot takes longer than this, tool calls go without. */
const SLOW_MS = 1000;
/** A hook may come this long after the status that shows the same turn. */
const HOOK_LAG_MS = 10_000;

export class PaneTurns {
  /** Any program that says it is working may be changing files, though only an agent's turns are recorded. */
  #activity: Activity | undefined;
  #turn: RecordedTurn | undefined;
  /** When each tool call of this turn began. */
  readonly #calls = new Map<string | undefined, number>();

  constructor(private readonly pane: Pane) {}

  /** The first snapshot reads every file, so it is taken before any turn waits for one. */
  agentStarted(): void {
    const {checkpoints} = this.pane.server;
    const site = siteOf(this.pane);
    void checkpoints.attempt(site, async project => {
      await project.snapshot(checkpoints.limits);
      checkpoints.upkeep.changed(project, site.env);
    });
    if (inTurn(this.pane.status.current)) this.#open();
  }

  statusChanged(from: Status, to: Status): void {
    const wait = this.#turn?.waits.at(-1);
    if (wait?.to === Infinity) wait.to = Date.now();
    if (inTurn(to) && !inTurn(from)) {
      if (this.pane.watch) this.#open();
      else this.#activity ??= this.#beginActivity();
    } else if (inTurn(from) && !inTurn(to)) void this.end();
    if (to === 'blocked') this.#turn?.waits.push({from: Date.now(), to: Infinity});
  }

  async turnStarts(conversation: string | undefined, gone: AbortSignal): Promise<void> {
    const open = this.#turn;
    if (open && (open.prompted || this.#calls.size > 0 || Date.now() - open.activity.from > HOOK_LAG_MS))
      void this.end();
    const turn = Object.assign(this.#open(), {prompted: true, conversation});
    await turn.hold(turn.before, gone);
  }

  async turnEnds(gone: AbortSignal): Promise<void> {
    const turn = this.#turn;
    if (turn) await turn.hold(this.end(), gone);
  }

  async toolStarts({id}: ToolCall): Promise<void> {
    const wasOpen = this.#turn !== undefined;
    const turn = this.#open();
    if (turn.paceMs < SLOW_MS) await within<unknown>(HOLD_MS, wasOpen ? turn.mark() : turn.before);
    this.#calls.set(id, Date.now());
  }

  toolEnded({id, name = '', paths, cwd = this.pane.record.cwd, failed}: ToolCall): void {
    const [turn, from, kind] = [this.#turn, this.#calls.get(id), kindOfTool(name)];
    if (!turn || from === undefined || !kind) return;
    turn.spans.push({
      kind,
      from,
      to: Date.now(),
      paths: kind === 'edit' && !failed ? paths.map(path => resolve(cwd, path)) : [],
    });
    if (turn.paceMs < SLOW_MS) void turn.mark();
  }

  end(): Promise<Checkpoint | undefined> {
    const turn = this.#turn;
    if (this.#activity) this.#activity.to = Date.now();
    this.#activity = this.#turn = undefined;
    this.#calls.clear();
    return turn?.end() ?? Promise.resolve(undefined);
  }

  async close(): Promise<void> {
    void this.end();
    const own = [...this.pane.server.checkpoints.turns].filter(({activity}) => activity.owner === this.pane);
    await Promise.all(own.map(turn => turn.settledSoon()));
  }

  #beginActivity(): Activity {
    return this.pane.server.checkpoints.beginActivity(siteOf(this.pane).root, this.pane);
  }

  #open(): RecordedTurn {
    if (this.#turn) return this.#turn;
    const {pane} = this;
    const {watch, record} = pane;
    let known = record.handle?.id;
    const actor = {
      site: siteOf(pane),
      pane: pane.id,
      origin: watch && {...watch.run.origin},
      place: Promise.resolve(watch?.run.place),
      goal: () => goalOf(pane),
      conversation: () => (known = pane.watch === watch ? (record.handle?.id ?? known) : known),
      look: () => watch?.look(),
    };
    return (this.#turn = new RecordedTurn(
      pane.server.checkpoints,
      actor,
      (this.#activity ??= this.#beginActivity()),
    ));
  }
}
