/**
 * The time from the end of a turn to the start of the next, in a conversation whose subagents or commands run on.
 * Its entry has no checkpoint of its own, only changes: it begins at one turn's "after" and ends at the next's "before".
 */
import {Serial} from '../../base/serial.js';
import type {Interval, ToolSpan} from '../../base/turn.js';
import {log} from '../../storage/log.js';
import type {TurnTimeline} from '../../transcripts/timeline.js';
import {Capture} from './capture.js';
import {timelineOf} from './conversation-state.js';
import type {Project} from './project.js';
import type {Actor, Recorder} from './recorder.js';
import type {Checkpoint, Entry} from './records.js';
import {rejudgeWhileBehind} from './transcript-lag.js';

export interface BackgroundStart {
  project: Project;
  /** The entry has a `base`. It is not yet in the records, unless an earlier server left it there. */
  entry: Entry;
}

export interface BackgroundRecorder extends Recorder {
  readonly background: Set<BackgroundWork>;
}

export class BackgroundWork {
  readonly from = Date.now();
  readonly waits: Interval[] = [];
  /** The calls that hooks reported, which the transcripts may not have yet. */
  readonly spans: ToolSpan[] = [];
  /** When its calls ran, as of the last reading. A command that is left running for good is not counted. */
  busy: Interval[] = [];
  readonly #capture: Promise<Capture | undefined>;
  readonly #judgings = new Serial();
  #entry: Entry | undefined;
  #isOver = false;

  /** `start` resolves to nothing if the conversation has no work in the background. */
  constructor(
    private readonly checkpoints: BackgroundRecorder,
    readonly actor: Actor,
    readonly owner: unknown,
    start: Promise<BackgroundStart | undefined>,
  ) {
    checkpoints.background.add(this);
    this.#capture = start.then(found => {
      if (found) return this.#begin(found);
      checkpoints.background.delete(this);
      return undefined;
    });
  }

  get isOver(): boolean {
    return this.#isOver;
  }

  async mark(): Promise<void> {
    const capture = await this.#capture;
    if (!this.#isOver && capture?.project.isQuick) await this.#markIfWanted(capture).catch(() => undefined);
  }

  /** Assigns authors to the changes so far, so that a restore can go by them. */
  async catchUp(): Promise<void> {
    await (this.#isOver ? this.#judgings.settled : this.#then(capture => this.#judge(capture)));
  }

  /** `next` is the "before" of the turn that follows, which spares a snapshot. */
  end(next?: Promise<Checkpoint | undefined>): Promise<void> {
    if (this.#isOver) return this.#judgings.settled;
    this.#isOver = true;
    const {checkpoints, actor, owner} = this;
    return this.#then(async capture => {
      const {project, entry} = capture;
      try {
        await this.#judge(capture, await next);
      } finally {
        entry.open = entry.base = undefined;
        capture.release();
        for (const {from, to} of this.busy)
          Object.assign(checkpoints.beginActivity(project.root, owner), {from, to: Math.min(to, Date.now())});
        checkpoints.background.delete(this);
        checkpoints.pruner.changed(project, actor.folder.env);
        await project.save();
      }
    });
  }

  /** Brings `busy` up to date. The timeline has all the conversation's calls since it began. */
  async read(): Promise<TurnTimeline | undefined> {
    // Waiting for the start would be waiting for a turn's settling, which may itself be waiting for this reading.
    const entry = this.#entry;
    if (!entry?.base) return undefined;
    const timeline = await timelineOf(this.checkpoints.store, {
      agentStore: await this.actor.agentStore,
      id: entry.conversations[0],
      since: entry.base.lookedAt,
      launched: this.actor.launched?.(),
    });
    this.busy = (timeline?.spans ?? []).filter(
      ({background, to}) => background === 'subagent' || (background && to < Infinity),
    );
    return timeline;
  }

  #begin({project, entry}: BackgroundStart): Capture {
    const {entries} = project.records;
    this.#entry = entry;
    if (!entries.includes(entry)) entries.push(entry);
    project.save().catch(log);
    const capture = new Capture(project, entry, this.checkpoints.projects.limits);
    capture.surveyStart();
    return capture;
  }

  #then(work: (capture: Capture) => Promise<void>): Promise<void> {
    return this.#judgings.run(() => this.#capture.then(capture => capture && work(capture))).catch(log);
  }

  /** Checkpoints may have been switched off since the turn. */
  async #markIfWanted(capture: Capture, given?: Checkpoint): Promise<void> {
    if (this.checkpoints.isWanted(this.actor.folder)) await capture.mark(given);
  }

  async #judge(capture: Capture, last?: Checkpoint): Promise<void> {
    await this.#markIfWanted(capture, last);
    const judge = (): Promise<TurnTimeline | undefined> => this.#readAndJudge(capture);
    await rejudgeWhileBehind(capture, await judge(), judge);
  }

  async #readAndJudge(capture: Capture): Promise<TurnTimeline | undefined> {
    const time = capture.base?.time ?? 0;
    const timeline = await this.read();
    const {checkpoints, actor, owner, waits} = this;
    // The agent's own calls belong to the turns on either side.
    const spans = [...(timeline?.spans ?? []), ...this.spans].filter(
      ({from, background}) => background && from <= time,
    );
    const otherAgents = await checkpoints.otherAgentsAround({root: capture.project.root, owner});
    await capture.judge({spans, waits, otherAgents, home: actor.folder.env['HOME']});
    return timeline;
  }
}
