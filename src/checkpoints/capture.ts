/** The snapshots of one turn, and what changed from each to the next. Only the first and the last become checkpoints. */
import {authorOf, CLOCK_LAG_MS, type Evidence, type Seen} from './authorship.js';
import {changeTime, inBatches} from './disk.js';
import {checkpointOf, type Project, type Taken} from './project.js';
import type {Checkpoint, Entry} from './records.js';
import type {Limits} from './snapshot.js';

export class Capture {
  readonly #seen: Seen[] = [];
  readonly #pin = new Set<string>();
  /** `lookedAt` is the earliest that a change can have been missed by it. */
  #previous: (Taken & {lookedAt: number}) | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  /** An entry that has a checkpoint already is one that a crash cut short. */
  constructor(
    readonly project: Project,
    readonly entry: Entry,
    private readonly limits: Limits,
  ) {
    const [before] = entry.checkpoints;
    this.#previous = before && {...before, lookedAt: before.time - CLOCK_LAG_MS};
    project.pins.add(this.#pin);
  }

  /** Between the two checkpoints, it tells one tool call's changes from what came before and after. */
  mark(): Promise<Taken> {
    const marking = this.#queue.then(async () => {
      const lookedAt = Date.now() - CLOCK_LAG_MS;
      const taken = this.entry.checkpoints[1] ?? (await this.project.snapshot(this.limits, this.#pin));
      await this.#compareWith(taken);
      this.#previous = {...taken, lookedAt};
      return taken;
    });
    this.#queue = marking.catch(() => undefined);
    return marking;
  }

  /** It counts as approximate until the caller knows that the agent was held. */
  async take(when: Checkpoint['when']): Promise<Checkpoint> {
    const {project, entry} = this;
    const checkpoint = checkpointOf(await this.mark(), when, true);
    if (when === 'before') project.records.entries.push(entry);
    else if (entry.checkpoints[1]) return entry.checkpoints[1];
    entry.checkpoints.push(checkpoint);
    await project.save();
    return checkpoint;
  }

  /** Puts into the entry those of the changes that may be the turn's own. */
  judge(evidence: Evidence): void {
    this.entry.changes = this.#seen.flatMap(seen => {
      const {path, from, to, since, time} = seen;
      const by = authorOf(seen, evidence);
      return by === 'other' ? [] : {path, from, to, since, time, by};
    });
  }

  release(): void {
    this.project.pins.delete(this.#pin);
  }

  async #compareWith({tree, time, skipped}: Taken): Promise<void> {
    const {repository, root} = this.project;
    const previous = this.#previous;
    if (!previous) return;
    const unknown = new Set([...previous.skipped, ...skipped]);
    const differences = (await repository.compare(previous.tree, tree)).filter(
      ({path}) => !unknown.has(path),
    );
    const seen = await inBatches(differences, async difference => {
      const when = await changeTime(root, difference.path, previous.lookedAt);
      // It has changed again since the snapshot, which hides when this change was made.
      return {
        ...difference,
        since: previous.time,
        time,
        ...(when.at > time + 1 ? {at: time, exact: false} : when),
      };
    });
    for (const change of seen) this.#seen.push(change);
  }
}
