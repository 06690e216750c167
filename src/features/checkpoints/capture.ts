/** The snapshots of one turn, and what changed from each to the next. Only the first and the last become checkpoints. */
import {Serial} from '../../base/serial.js';
import type {ToolSpan} from '../../base/turn.js';
import {changeTime, inBatches} from '../../git/snapshots/disk.js';
import {pathFrom} from '../../git/snapshots/names.js';
import {objectOf} from '../../git/snapshots/repository.js';
import type {Limits} from '../../git/snapshots/snapshot.js';
import {canonical} from '../../platform/paths.js';
import {authorOf, type Call, CLOCK_LAG_MS, type Evidence, type TimedChange} from './authorship.js';
import type {Survey} from './left-out.js';
import {missesOf} from './misses.js';
import {checkpointOf, type Project, type TimedSnapshot} from './project.js';
import {type Checkpoint, type Entry, groupBy} from './records.js';
import {mentionsIn} from './shell-text.js';

interface TurnEvidence extends Omit<Evidence, 'tools'> {
  /** The spans are undefined for an agent whose tool calls cannot be seen. */
  spans: readonly ToolSpan[] | undefined;
  /** A `~` in a command stands for this folder. */
  home: string | undefined;
}

function callsOf(spans: readonly ToolSpan[], {root, home}: {root: string; home: string | undefined}): Call[] {
  // Paths are cached, since resolving links reads the disk and a turn's commands repeat their words.
  const known = new Map<string, string>();
  const projectPath = (path: string): string => {
    if (!known.has(path)) known.set(path, pathFrom(root, canonical(path)));
    return known.get(path) ?? '';
  };
  // The project's own folder, as in `cp x .`, would stand for every file in it.
  const projectPaths = (paths: string[]): string[] => paths.map(projectPath).filter(Boolean);
  return spans.map(span => {
    const mentions = mentionsIn(span.command ?? '', {cwd: span.cwd ?? root, home});
    return {
      ...span,
      paths: projectPaths(span.paths),
      named: projectPaths(mentions.named),
      written: projectPaths(mentions.written),
      writtenLast: projectPaths(mentions.writtenLast),
      removed: projectPaths(mentions.removed),
      folders: projectPaths(mentions.folders),
    };
  });
}

export class Capture {
  readonly #seen: TimedChange[] = [];
  readonly #pin = new Set<string>();
  #previous: Entry['base'];
  readonly #marks = new Serial();
  #firstSurvey: Survey | undefined;
  #lastUnexplainedAt = 0;

  /** An entry that has a checkpoint already is one that a crash cut short. */
  constructor(
    readonly project: Project,
    readonly entry: Entry,
    private readonly limits: Limits,
  ) {
    const before = entry.base ?? entry.checkpoints[0];
    this.#previous = before && {lookedAt: before.time - CLOCK_LAG_MS, ...before};
    project.pins.add(this.#pin);
  }

  /** The latest snapshot, for another capture to go on from. */
  get base(): Entry['base'] {
    if (!this.#previous) return undefined;
    const {time, tree, skipped, lookedAt} = this.#previous;
    return {time, tree, skipped, lookedAt};
  }

  get sawChanges(): boolean {
    return this.#seen.length > 0;
  }

  /** The time of the latest change that no call accounted for, when they were last judged. */
  get lastUnexplainedAt(): number {
    return this.#lastUnexplainedAt;
  }

  /** Takes a snapshot, or uses `given`, and notes what changed. One at each tool call tells that call's changes apart. */
  mark(given?: TimedSnapshot): Promise<TimedSnapshot> {
    return this.#marks.run(async () => {
      const lookedAt = (given?.time ?? Date.now()) - CLOCK_LAG_MS;
      const taken =
        given ?? this.entry.checkpoints[1] ?? (await this.project.snapshot(this.limits, this.#pin));
      await this.#compareWith(taken);
      this.#previous = {...taken, lookedAt};
      return taken;
    });
  }

  /** The checkpoint is marked approximate until the caller knows that the agent was held. */
  async take(when: Checkpoint['when']): Promise<Checkpoint> {
    const {project, entry} = this;
    const checkpoint = checkpointOf(await this.mark(), when, true);
    if (when === 'before') {
      project.records.entries.push(entry);
      this.surveyStart();
    } else if (entry.checkpoints[1]) return entry.checkpoints[1];
    entry.checkpoints.push(checkpoint);
    await project.save();
    return checkpoint;
  }

  /** Notes which left-out files there are, so that a deletion shows. The agent is not held for it, but its first tool call is. */
  surveyStart(): void {
    this.#marks
      .run(
        async () =>
          (this.#firstSurvey = this.#previous && (await this.project.surveyLeftOut(this.#previous))),
      )
      .catch(() => undefined);
  }

  /** Puts into the entry those of the changes that may be the turn's own. */
  async judge({spans, home, ...others}: TurnEvidence): Promise<void> {
    const {project, entry} = this;
    const {root} = project;
    const evidence = {...others, tools: spans && callsOf(spans, {root, home})};
    const judged = this.#seen.map(seen => ({...seen, by: authorOf(seen, evidence)}));
    this.#lastUnexplainedAt = judged.reduce(
      (last, {by, at}) => (by === 'named' || by === 'probable' ? last : Math.max(last, at)),
      0,
    );
    entry.changes = judged.flatMap(({path, from, to, since, time, by}) =>
      by === 'other' ? [] : {path, from, to, since, time, by},
    );
    const between = [...groupBy(judged, ({path}) => path).values()].flatMap(changes =>
      changes.flatMap(({from, by}, at) =>
        from && at > 0 && changes[at - 1]?.by !== by ? objectOf(from) : [],
      ),
    );
    entry.between = between.length > 0 ? between : undefined;
    const [first, last] = [entry.base ?? entry.checkpoints[0], this.#previous];
    if (!first || !last || spans?.length === 0) return;
    const surveys = {before: this.#firstSurvey, now: await project.surveyLeftOut(last)};
    const found = await missesOf(root, surveys, {evidence, period: {from: first.time, to: last.time}});
    // Misses that were found earlier are kept, though a later change may have hidden them.
    const misses = new Map([...(entry.misses ?? []), ...found].map(miss => [miss.path, miss]));
    entry.misses = [...misses.values()].sort((a, b) => a.time - b.time);
  }

  release(): void {
    this.project.pins.delete(this.#pin);
  }

  async #compareWith({tree, time, skipped}: TimedSnapshot): Promise<void> {
    const {repository, root} = this.project;
    const previous = this.#previous;
    if (!previous || time < previous.time) return;
    const unknown = new Set([...previous.skipped, ...skipped]);
    const differences = (await repository.compare(previous.tree, tree)).filter(
      ({path}) => !unknown.has(path),
    );
    const seen = await inBatches(differences, async difference => {
      const when = await changeTime(root, difference.path, previous.lookedAt);
      // If the file has changed again since the snapshot, the time of this change is not known.
      return {
        ...difference,
        since: previous.time,
        earliest: previous.lookedAt,
        time,
        ...(when.at > time + 1 ? {at: time, exact: false} : when),
      };
    });
    for (const change of seen) this.#seen.push(change);
  }
}
