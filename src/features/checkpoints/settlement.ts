/**
 * To settle a turn is to find it in the transcript, which gives its number and the times of its tool calls,
 * and to judge its changes by those.
 */
import {hasTranscripts} from '../../agents/parsing/format.js';
import type {AgentStore} from '../../agents/store.js';
import type {Interval, ToolSpan} from '../../base/turn.js';
import {log} from '../../storage/log.js';
import type {TurnTimeline} from '../../transcripts/timeline.js';
import type {BackgroundStart} from './background-work.js';
import type {Capture} from './capture.js';
import {conversationStateAt, sealConversationState, timelineOf} from './conversation-state.js';
import {joinParts, renumber, shareWithMatchingBranch, turnDuring, turnOf} from './numbering.js';
import type {Project} from './project.js';
import type {Activity, Actor, Recorder} from './recorder.js';
import type {Entry} from './records.js';
import {timeOf} from './retention.js';
import {readCaughtUp, type Reading, rejudgeWhileBehind, unrecordedPart} from './transcript-lag.js';

/** What the server has seen of a turn. Hooks may add to it while it is settled. */
interface SeenTurn {
  readonly actor: Actor;
  readonly activity: Activity;
  readonly prompted: boolean;
  readonly conversation: string | undefined;
  readonly waits: Interval[];
  readonly spans: ToolSpan[];
}

export class Settlement {
  /** `settle` sets this if the conversation has work that runs on after the turn. */
  backgroundStart: BackgroundStart | undefined;

  /** `checkpointsLeft` is how many a crash left the turn with. It is undefined if this server saw it begin. */
  constructor(
    private readonly checkpoints: Recorder,
    private readonly turn: SeenTurn,
    private readonly checkpointsLeft: number | undefined,
  ) {}

  /** `atEnd` is the conversation that the agent had open when the turn ended. */
  async settle(capture: Capture, atEnd: string | undefined, promptedAt: number | undefined): Promise<void> {
    const {project, entry} = capture;
    const agentStore = await this.turn.actor.agentStore;
    const isReadable = agentStore !== undefined && hasTranscripts(agentStore.agent);
    const observed = {
      ...this.turn.activity,
      promptedAt,
      isLikelyTurn: this.turn.prompted || capture.sawChanges,
      needsNoEnd: this.#needsNoEnd(agentStore),
      isWorthWaitingFor:
        capture.sawChanges && this.turn.actor.ranUndisturbed?.(this.turn.activity.from) === true,
    };
    let reading: Reading = {id: this.turn.conversation ?? atEnd};
    if (isReadable) reading = await readCaughtUp(observed, reading.id, id => this.#find(capture, id));
    const unrecorded = unrecordedPart(observed, reading);
    if (unrecorded) this.turn.spans.push(unrecorded);
    const {id, timeline} = reading;
    const began = await this.#judge(capture, id, timeline);
    // A transcript that has yet to appear may show a subagent when it does.
    if (id !== undefined && (timeline?.worksInBackground ?? (isReadable && this.turn.prompted))) {
      await rejudgeWhileBehind(capture, timeline, () => this.#readAndJudge(capture, id));
      const parts = {
        conversations: [id],
        checkpoints: [],
        changes: [],
        between: undefined,
        misses: undefined,
      };
      this.backgroundStart = {project, entry: {...entry, ...parts, base: capture.base}};
    }
    entry.open = undefined;
    // The pruner may now drop this turn. If its trees stayed pinned that would free nothing, and later turns would go too.
    capture.release();
    const wasNoTurn = timeline ? !began : isReadable && !this.turn.prompted;
    if (wasNoTurn && entry.changes.length === 0 && !entry.misses?.length) entry.checkpoints = [];
    else if (timeline && !began) joinParts(entry, this.#earlier(capture, id ?? '', [project]));
    this.checkpoints.pruner.changed(project, this.turn.actor.folder.env);
    await project.save();
  }

  async judgeSoFar(capture: Capture): Promise<void> {
    const id = this.turn.conversation ?? this.turn.actor.conversation();
    const judge = (): Promise<TurnTimeline | undefined> => this.#readAndJudge(capture, id);
    await rejudgeWhileBehind(capture, await judge(), judge);
  }

  async #readAndJudge(capture: Capture, id: string | undefined): Promise<TurnTimeline | undefined> {
    const timeline = await this.#read(id);
    await this.#judge(capture, id, timeline);
    return timeline;
  }

  async #read(id: string | undefined): Promise<TurnTimeline | undefined> {
    return timelineOf(this.checkpoints.store, {
      agentStore: await this.turn.actor.agentStore,
      id,
      since: this.turn.activity.from,
      launched: this.turn.actor.launched?.(),
    });
  }

  /** The conversation's entries before this one, by default in all the folders that it has worked in. */
  #earlier(
    {project, entry}: Capture,
    id: string,
    folders: Iterable<Project> = this.checkpoints.projects.opened,
  ): Entry[] {
    return [...folders]
      .flatMap(({records: {entries}}) =>
        entries === project.records.entries
          ? entries.slice(0, entries.indexOf(entry))
          : entries.filter(other => timeOf(other) < timeOf(entry)),
      )
      .filter(({conversations}) => conversations.includes(id));
  }

  /** `expected` is the conversation that the turn was last thought to be in. */
  async #find(capture: Capture, expected: string | undefined): Promise<Reading> {
    await this.turn.actor.look?.();
    let reading: Reading = {id: expected};
    // The user may have gone on to another conversation, or the pane may only now have found this one.
    for (const id of new Set([
      expected,
      this.turn.conversation ?? this.turn.actor.conversation() ?? expected,
    ])) {
      const timeline = await this.#read(id);
      if (timeline && id !== undefined) renumber(capture.project.records.entries, id, timeline.turns);
      const found =
        timeline && turnDuring(this.turn.activity, timeline.turns, this.#earlier(capture, id ?? ''));
      if (found?.began) return {id, timeline, began: true};
      if (id === expected || expected === undefined) reading = {id, timeline, began: found?.began};
    }
    return reading;
  }

  #needsNoEnd(agentStore: AgentStore | undefined): boolean {
    // A crash lost what hooks had reported, and a turn with no "after" never ended.
    if (this.checkpointsLeft !== undefined) return this.checkpointsLeft === 1;
    // Hooks that announced the turn are running, so if they report calls and reported none, there were none.
    return this.turn.spans.length > 0 || (this.turn.prompted && agentStore?.agent.hooks?.calls === true);
  }

  /** Returns whether this stretch of work began a turn of the transcript, and did not only continue one. */
  async #judge(
    capture: Capture,
    id: string | undefined,
    timeline: TurnTimeline | undefined,
  ): Promise<boolean> {
    const {checkpoints} = this;
    const {activity, waits} = this.turn;
    const {store} = checkpoints;
    const {project, entry} = capture;
    const owner = (entry.conversations[0] = id ?? entry.conversations[0] ?? '');
    if (timeline)
      shareWithMatchingBranch(
        project.records.entries.filter(other => other !== entry),
        owner,
        timeline.turns,
      );
    const earlier = this.#earlier(capture, owner);
    const found = timeline && turnDuring(activity, timeline.turns, earlier);
    // With no transcript, Reprise can only count the turns that it saw.
    const counted = 1 + Math.max(0, ...earlier.map(other => turnOf(other)?.number ?? 0));
    const {number = counted, time = null, id: turnId = null, prompt = null} = found?.turn ?? {};
    for (const checkpoint of entry.checkpoints) {
      checkpoint.turn = {number, time, id: turnId};
      sealConversationState(store, checkpoint, {
        ...conversationStateAt(store, checkpoint),
        title: found ? timeline.title : null,
        prompt,
      });
    }
    const spans = [...(timeline?.spans ?? []), ...this.turn.spans];
    await capture
      .judge({
        spans: found || spans.length > 0 ? spans : undefined,
        waits,
        otherAgents: await checkpoints.otherAgentsAround(activity),
        home: this.turn.actor.folder.env['HOME'],
      })
      .catch(log);
    return found?.began ?? false;
  }
}
