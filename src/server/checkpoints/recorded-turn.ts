/**
 * One stretch of an agent's work, from its "before" snapshot until it is settled. To settle it is to find it
 * in the transcript, which gives its number and the times of its tool calls, and to judge its changes by those.
 */
import type {Place} from '../../agents/store.js';
import {hasTranscripts} from '../../agents/transcripts/format.js';
import {Capture} from '../../checkpoints/capture.js';
import {joinParts, recognise, turnDuring, turnOf} from '../../checkpoints/numbering.js';
import type {Project} from '../../checkpoints/project.js';
import type {Checkpoint, Entry} from '../../checkpoints/records.js';
import {timeOf} from '../../checkpoints/retention.js';
import type {Goal} from '../../conversations/goal.js';
import type {Chronicle} from '../../conversations/chronicle.js';
import type {Interval, ToolSpan} from '../../model/turn.js';
import {within} from '../../model/within.js';
import type {Environment} from '../environment.js';
import {log} from '../log.js';
import {BackgroundWork, type Start} from './background-work.js';
import {type Activity, type Checkpoints, skippedNote} from './checkpoints.js';
import type {Site} from './site.js';
import {chronicleOf, sealStanding, standingAt} from './standing.js';
import {readCaughtUp, type Reading, unrecordedPart} from './transcript-lag.js';

/** Whoever takes the turn. */
export interface Actor extends Pick<Entry, 'pane' | 'origin'> {
  site: Site;
  place: Promise<Place | undefined>;
  /** The conversation that it has open, as far as is known by now. */
  conversation: () => string | undefined;
  /** Finds out more about that. */
  look?: () => Promise<void> | undefined;
  goal: () => Goal | undefined;
  /** When the agent was started. By default, with the turn. */
  launched?: () => number | undefined;
  /** When a prompt was last submitted to it. */
  promptedAt?: () => number | undefined;
  /** It still runs, and since that time it has neither failed nor been interrupted. */
  ranUndisturbed?: (since: number) => boolean;
}

/** The longest that an agent is held at either end of a turn. */
const HOLD_MS = 5000;

export class RecordedTurn {
  /** The agent's hook announced a prompt, so this is no mere show of work. */
  prompted = false;
  /** The conversation that its hook named. */
  conversation: string | undefined;
  readonly waits: Interval[] = [];
  /** What the transcripts may not have yet: the calls that hooks reported, or else the turn's unrecorded part. */
  readonly spans: ToolSpan[] = [];
  /** Undefined if it could not be taken. */
  readonly before: Promise<Checkpoint | undefined>;
  /** How many checkpoints a crash left it with. Undefined if this server saw it begin. */
  readonly #checkpointsLeft: number | undefined;
  #capture: Capture | undefined;
  #after: Promise<Checkpoint | undefined> | undefined;
  #settling: Promise<void> = Promise.resolve();
  /** Set by the settling, if the conversation has work that runs on after the turn. */
  #sequel: Start | undefined;

  /** `left` is an entry that a crash left open. */
  constructor(
    private readonly checkpoints: Checkpoints,
    readonly actor: Actor,
    readonly activity: Activity,
    left?: Capture,
  ) {
    checkpoints.turns.add(this);
    this.#capture = left;
    this.#checkpointsLeft = left?.entry.checkpoints.length;
    this.before = left ? Promise.resolve(left.entry.checkpoints[0]) : this.#begin();
  }

  static recover(checkpoints: Checkpoints, project: Project, entry: Entry, env: Environment): void {
    const {pane, origin, conversations, checkpoints: taken} = entry;
    const [before, after] = taken;
    const {root} = project;
    const {store, catalog} = checkpoints.server;
    const actor = {
      pane,
      origin,
      site: {root, env, declined: false},
      place: origin ? catalog.placeOf(origin, env).catch(() => undefined) : Promise.resolve(undefined),
      conversation: () => conversations.find(id => id !== pane),
      goal: () => (before && standingAt(store, before).goal) ?? undefined,
    };
    if (entry.base) {
      const owner = checkpoints.server.pane(pane);
      const launched = (): number | undefined => owner?.watch && owner.turns.launched;
      const work = new BackgroundWork(
        checkpoints,
        {...actor, launched},
        owner,
        Promise.resolve({project, entry}),
      );
      // An agent that outlived a restart still has its subagents.
      if (!owner?.watch) void work.end();
      return;
    }
    const activity = {root, owner: entry, from: before?.time ?? 0, to: after?.time ?? Date.now()};
    const turn = new RecordedTurn(
      checkpoints,
      actor,
      activity,
      new Capture(project, entry, checkpoints.limits),
    );
    turn.prompted = true;
    void turn.end();
  }

  get isQuick(): boolean {
    return this.#capture?.project.isQuick ?? true;
  }

  async mark(): Promise<void> {
    if ((await this.before) && !this.#after) await this.#capture?.mark().catch(() => undefined);
  }

  /** Keeps the agent waiting for a snapshot, which is exact if the agent waited to its end. */
  async hold(taking: Promise<Checkpoint | undefined>, gone?: AbortSignal): Promise<void> {
    const checkpoint = await within(HOLD_MS, taking);
    if (!checkpoint || gone?.aborted) return;
    checkpoint.approximate = false;
    this.#capture?.project.save().catch(log);
  }

  /** Resolves to the "after" checkpoint. The settling goes on behind it. */
  end(): Promise<Checkpoint | undefined> {
    if (this.#after) return this.#after;
    const {activity} = this;
    const [goal, conversation] = [this.actor.goal(), this.actor.conversation()];
    const promptedAt = this.actor.promptedAt?.();
    activity.to = Math.min(activity.to, Date.now());
    const after = (this.#after = this.before.then(before => before && this.#take('after', goal)));
    this.#finish(
      Promise.all([after, ...this.#judgingsBefore()]).then(() => this.#settle(conversation, promptedAt)),
    );
    return after;
  }

  /** In place of `end`, for a turn whose agent was never started. It leaves no checkpoint. */
  abandon(): void {
    this.activity.to = this.activity.from;
    this.#after = this.before.then(() => undefined);
    this.#finish(
      this.#after.then(async () => {
        if (!this.#capture) return;
        const {project, entry} = this.#capture;
        project.records.entries = project.records.entries.filter(other => other !== entry);
        await project.save();
      }),
    );
  }

  #finish(work: Promise<void>): void {
    this.#settling = work.catch(log).finally(() => {
      this.#capture?.release();
      this.checkpoints.turns.delete(this);
    });
  }

  /** For one that has ended while its agent runs on. */
  followBackground(): BackgroundWork {
    const start = this.#settling.then(() => this.#sequel);
    return new BackgroundWork(this.checkpoints, this.actor, this.activity.owner, start);
  }

  /** One that is still under way is judged by what it has done so far. */
  async catchUp(): Promise<void> {
    if (!this.#after)
      this.#settling = Promise.all(this.#judgingsBefore())
        .then(() => this.#judgeSoFar())
        .catch(log);
    await this.#settling;
  }

  /** For when the server may be about to exit. The next one settles what takes longer. */
  async settledSoon(): Promise<void> {
    await within(HOLD_MS, this.#settling);
  }

  /** Its own and its owner's other turns'. Turns are judged in order, since each is numbered by those before it. */
  #judgingsBefore(): Promise<void>[] {
    return [...this.checkpoints.turns]
      .filter(turn => turn.activity.owner === this.activity.owner)
      .map(turn => turn.#settling);
  }

  async #begin(): Promise<Checkpoint | undefined> {
    const {checkpoints, actor} = this;
    const {pane, origin, site} = actor;
    const goal = actor.goal();
    const earlier = [...checkpoints.turns].flatMap(turn =>
      turn.activity.owner === this.activity.owner ? (turn.#after ?? []) : [],
    );
    await checkpoints.attempt(site, project => {
      const entry: Entry = {
        kind: 'turn',
        pane,
        origin,
        conversations: [],
        checkpoints: [],
        changes: [],
        open: true,
      };
      return Promise.resolve((this.#capture = new Capture(project, entry, checkpoints.limits)));
    });
    // The turn before this one must have its "after" first, or that could hold this one's changes.
    await Promise.all(earlier);
    return this.#capture && this.#take('before', goal);
  }

  #take(when: Checkpoint['when'], goal: Goal | undefined): Promise<Checkpoint | undefined> {
    const {checkpoints, actor} = this;
    return checkpoints.attempt(actor.site, async project => {
      const capture = this.#capture;
      const checkpoint = await capture?.take(when);
      if (!capture || !checkpoint) return undefined;
      const {conversations} = capture.entry;
      if (conversations.length === 0)
        conversations.push(this.conversation ?? actor.conversation() ?? actor.pane ?? '');
      if (checkpoint.state === undefined)
        sealStanding(checkpoints.server.store, checkpoint, {title: null, prompt: null, goal: goal ?? null});
      if (checkpoint.skipped.length > 0) checkpoints.tell(skippedNote(checkpoint.skipped));
      await project.save();
      return checkpoint;
    });
  }

  async #read(id: string | undefined): Promise<Chronicle | undefined> {
    return chronicleOf(this.checkpoints.server.store, {
      place: await this.actor.place,
      id,
      since: this.activity.from,
      launched: this.actor.launched?.(),
    });
  }

  /** The conversation's entries before this one, by default in all the folders that it has worked in. */
  #earlier(
    {project, entry}: Capture,
    id: string,
    folders: Iterable<Project> = this.checkpoints.opened,
  ): Entry[] {
    return [...folders]
      .flatMap(({records: {entries}}) =>
        entries === project.records.entries
          ? entries.slice(0, entries.indexOf(entry))
          : entries.filter(other => timeOf(other) < timeOf(entry)),
      )
      .filter(({conversations}) => conversations.includes(id));
  }

  async #judgeSoFar(): Promise<void> {
    if (!(await this.before) || !this.#capture) return;
    await this.mark();
    const id = this.conversation ?? this.actor.conversation();
    await this.#judge(this.#capture, id, await this.#read(id));
  }

  /** `expected` is the conversation that the turn was last thought to be in. */
  async #find(capture: Capture, expected: string | undefined): Promise<Reading> {
    await this.actor.look?.();
    let reading: Reading = {id: expected};
    // The user may have gone on to another conversation, or the pane may only now have found this one.
    for (const id of new Set([expected, this.conversation ?? this.actor.conversation() ?? expected])) {
      const chronicle = await this.#read(id);
      const found = chronicle && turnDuring(this.activity, chronicle.turns, this.#earlier(capture, id ?? ''));
      if (found?.began) return {id, chronicle, began: true};
      if (id === expected || expected === undefined) reading = {id, chronicle, began: found?.began};
    }
    return reading;
  }

  #needsNoEnd(place: Place | undefined): boolean {
    // A crash lost what hooks had reported, and a turn with no "after" never ended.
    if (this.#checkpointsLeft !== undefined) return this.#checkpointsLeft === 1;
    // Hooks that announced the turn are running, so if they report calls and reported none, there were none.
    return this.spans.length > 0 || (this.prompted && place?.agent.hooks?.calls === true);
  }

  async #settle(atEnd: string | undefined, promptedAt: number | undefined): Promise<void> {
    const capture = this.#capture;
    if (!capture || !(await this.before)) return;
    const {project, entry} = capture;
    const place = await this.actor.place;
    const isReadable = place !== undefined && hasTranscripts(place.agent);
    const observed = {
      ...this.activity,
      promptedAt,
      isLikelyTurn: this.prompted || capture.sawChanges,
      needsNoEnd: this.#needsNoEnd(place),
      isWorthWaitingFor: capture.sawChanges && this.actor.ranUndisturbed?.(this.activity.from) === true,
    };
    let reading: Reading = {id: this.conversation ?? atEnd};
    if (isReadable) reading = await readCaughtUp(observed, reading.id, id => this.#find(capture, id));
    const unrecorded = unrecordedPart(observed, reading);
    if (unrecorded) this.spans.push(unrecorded);
    const {id, chronicle} = reading;
    const began = await this.#judge(capture, id, chronicle);
    if (id !== undefined && chronicle?.worksInBackground) {
      const parts = {conversations: [id], checkpoints: [], changes: [], misses: undefined};
      this.#sequel = {project, entry: {...entry, ...parts, base: capture.base}};
    }
    entry.open = undefined;
    // It may be dropped for room from now on, and if that freed nothing, later turns would go too.
    capture.release();
    const wasNoTurn = chronicle ? !began : isReadable && !this.prompted;
    if (wasNoTurn && entry.changes.length === 0 && !entry.misses?.length) entry.checkpoints = [];
    else if (chronicle && !began) joinParts(entry, this.#earlier(capture, id ?? '', [project]));
    this.checkpoints.upkeep.changed(project, this.actor.site.env);
    await project.save();
  }

  /** Returns whether a turn of the transcript began with this. */
  async #judge(capture: Capture, id: string | undefined, chronicle: Chronicle | undefined): Promise<boolean> {
    const {checkpoints, activity, waits} = this;
    const {store} = checkpoints.server;
    const {project, entry} = capture;
    const owner = (entry.conversations[0] = id ?? entry.conversations[0] ?? '');
    if (chronicle)
      recognise(
        project.records.entries.filter(other => other !== entry),
        owner,
        chronicle.turns,
      );
    const earlier = this.#earlier(capture, owner);
    const found = chronicle && turnDuring(activity, chronicle.turns, earlier);
    // With no transcript, Reprise can only count the turns that it saw.
    const counted = 1 + Math.max(0, ...earlier.map(other => turnOf(other)?.number ?? 0));
    const {number = counted, time = null, id: turnId = null, prompt = null} = found?.turn ?? {};
    for (const checkpoint of entry.checkpoints) {
      checkpoint.turn = {number, time, id: turnId};
      sealStanding(store, checkpoint, {
        ...standingAt(store, checkpoint),
        title: found ? chronicle.title : null,
        prompt,
      });
    }
    const spans = [...(chronicle?.spans ?? []), ...this.spans];
    await capture
      .judge({
        spans: found || spans.length > 0 ? spans : undefined,
        waits,
        rivals: await checkpoints.rivalsOf(activity),
        home: this.actor.site.env['HOME'],
      })
      .catch(log);
    return found?.began ?? false;
  }
}
