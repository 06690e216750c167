/** One stretch of an agent's work, from its "before" snapshot until it is settled. */
import type {Interval, ToolSpan} from '../../base/turn.js';
import {within} from '../../base/within.js';
import type {Goal} from '../../protocol/results/steering.js';
import {log} from '../../storage/log.js';
import {type BackgroundRecorder, BackgroundWork} from './background-work.js';
import {Capture} from './capture.js';
import {sealConversationState} from './conversation-state.js';
import {type Activity, type Actor, skippedNote} from './recorder.js';
import type {Checkpoint, Entry} from './records.js';
import {Settlement} from './settlement.js';

/** The longest that an agent is held at either end of a turn. */
const HOLD_MS = 5000;

export interface TurnRecorder extends BackgroundRecorder {
  readonly turns: Set<RecordedTurn>;
}

export class RecordedTurn {
  /** The agent's hook announced a prompt, so this is a real turn and not only a change of status. */
  prompted = false;
  /** The conversation that its hook named. */
  conversation: string | undefined;
  readonly waits: Interval[] = [];
  /** What the transcripts may not have yet: the calls that hooks reported, or else the turn's unrecorded part. */
  readonly spans: ToolSpan[] = [];
  /** Resolves to undefined if the snapshot could not be taken. */
  readonly before: Promise<Checkpoint | undefined>;
  readonly #settlement: Settlement;
  #capture: Capture | undefined;
  #after: Promise<Checkpoint | undefined> | undefined;
  #settling: Promise<void> = Promise.resolve();

  /** `left` is an entry that a crash left open. */
  constructor(
    private readonly checkpoints: TurnRecorder,
    readonly actor: Actor,
    readonly activity: Activity,
    left?: Capture,
  ) {
    checkpoints.turns.add(this);
    this.#capture = left;
    this.#settlement = new Settlement(checkpoints, this, left?.entry.checkpoints.length);
    this.before = left ? Promise.resolve(left.entry.checkpoints[0]) : this.#begin();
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

  /** Resolves to the "after" checkpoint. The turn is settled after that, in the background. */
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

  /** Ends a turn whose agent was never started. Unlike `end`, it leaves no checkpoint. */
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

  /** Once the turn has ended, this records what its agent's subagents and commands go on to do. */
  followBackground(): BackgroundWork {
    const start = this.#settling.then(() => this.#settlement.backgroundStart);
    return new BackgroundWork(this.checkpoints, this.actor, this.activity.owner, start);
  }

  /** A turn that is still under way is judged by what it has done so far. */
  async catchUp(): Promise<void> {
    if (!this.#after)
      this.#settling = Promise.all(this.#judgingsBefore())
        .then(() => this.#judgeSoFar())
        .catch(log);
    await this.#settling;
  }

  /** The wait is bounded, since the server may be about to exit. The next server settles a turn that takes longer. */
  async settledSoon(): Promise<void> {
    await within(HOLD_MS, this.#settling);
  }

  /** An owner's turns are judged in order, since each is numbered by those before it. */
  #judgingsBefore(): Promise<void>[] {
    return [...this.checkpoints.turns]
      .filter(turn => turn.activity.owner === this.activity.owner)
      .map(turn => turn.#settling);
  }

  async #begin(): Promise<Checkpoint | undefined> {
    const {checkpoints, actor} = this;
    const {pane, origin, folder} = actor;
    const goal = actor.goal();
    const earlier = [...checkpoints.turns].flatMap(turn =>
      turn.activity.owner === this.activity.owner ? (turn.#after ?? []) : [],
    );
    await checkpoints.attempt(folder, project => {
      const empty = {conversations: [], checkpoints: [], changes: []};
      const entry: Entry = {kind: 'turn', pane, origin, ...empty, open: true};
      return Promise.resolve((this.#capture = new Capture(project, entry, checkpoints.projects.limits)));
    });
    // The turn before this one must have its "after" first, or that could hold this one's changes.
    await Promise.all(earlier);
    return this.#capture && this.#take('before', goal);
  }

  #take(when: Checkpoint['when'], goal: Goal | undefined): Promise<Checkpoint | undefined> {
    const {checkpoints, actor} = this;
    return checkpoints.attempt(actor.folder, async project => {
      const capture = this.#capture;
      const checkpoint = await capture?.take(when);
      if (!capture || !checkpoint) return undefined;
      const {conversations} = capture.entry;
      if (conversations.length === 0)
        conversations.push(this.conversation ?? actor.conversation() ?? actor.pane ?? '');
      if (checkpoint.state === undefined)
        sealConversationState(checkpoints.store, checkpoint, {
          title: null,
          prompt: null,
          goal: goal ?? null,
        });
      if (checkpoint.skipped.length > 0) checkpoints.projects.tell(skippedNote(checkpoint.skipped));
      await project.save();
      return checkpoint;
    });
  }

  async #judgeSoFar(): Promise<void> {
    if (!(await this.before) || !this.#capture) return;
    await this.mark();
    await this.#settlement.judgeSoFar(this.#capture);
  }

  async #settle(atEnd: string | undefined, promptedAt: number | undefined): Promise<void> {
    const capture = this.#capture;
    if (capture && (await this.before)) await this.#settlement.settle(capture, atEnd, promptedAt);
  }
}
