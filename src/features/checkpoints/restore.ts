/** Carries out a plan: the safety snapshot and the journal reach the disk first, and a failure puts everything back. */
import {Failure, messageOf} from '../../base/failure.js';
import {shownName} from '../../git/snapshots/names.js';
import type {Plan, Row} from './plan.js';
import {checkpointOf, newId, type Project} from './project.js';
import type {Entry, Journal, Move} from './records.js';
import {ChangedMeanwhile, foldersAround, removeDrafts, writeSteps} from './writing.js';

export interface RestoreOrder {
  plan: Plan;
  rows: readonly Row[];
  /** The restore counts as these conversations' own change. */
  conversations: string[];
  /** The restore also moves a pane to another conversation. The caller marks the journal as done after that. */
  move?: Move;
  askedFor?: string;
}

const reversed = ({id, steps, foldersBefore}: Journal): Pick<Journal, 'id' | 'steps' | 'foldersAfter'> => ({
  id,
  foldersAfter: foldersBefore,
  steps: steps.map(({path, from, to, fromMode}) => ({path, from: to, to: from, toMode: fromMode})),
});

/** Resolves to the journal, which is not yet marked as done. */
export function applyRestore(
  project: Project,
  {plan: {now, folders}, rows, conversations, move, askedFor}: RestoreOrder,
): Promise<Journal> {
  const {records, repository, root} = project;
  return project.serial.run(async () => {
    const steps = rows.map(({path, from, to, fromMode, toMode}) => ({path, from, to, fromMode, toMode}));
    // Reading them back proves that both the copies and the checkpoint's files are sound.
    const versions = repository.contents(steps.flatMap(({from, to}) => [from ?? [], to ?? []].flat()));
    while (!(await versions.next()).done);

    const time = Math.max(Date.now(), (now?.time ?? 0) + 1);
    const journal: Journal = {
      id: newId(),
      time,
      done: false,
      steps,
      foldersBefore: await foldersAround(repository, steps),
      foldersAfter: folders,
      move,
      askedFor,
    };
    const safety: Entry = {
      kind: 'safety',
      conversations,
      checkpoints: now && steps.length > 0 ? [checkpointOf(now, 'before')] : [],
      changes: rows.flatMap(({path, from, to, author: by}) =>
        by === 'named' || by === 'probable' ? {path, from, to, since: time, time, by} : [],
      ),
    };
    const earlier = records.restore;
    if (earlier && !earlier.done) await removeDrafts(root, earlier);
    const forget = (): void => {
      records.restore = earlier;
      records.entries = records.entries.filter(entry => entry !== safety);
    };
    records.restore = journal;
    if (safety.checkpoints.length > 0) records.entries.push(safety);
    await project.saveOrFail().catch((error: unknown) => {
      forget();
      throw new Failure(
        `nothing was restored, since the safety snapshot cannot be saved: ${messageOf(error)}`,
      );
    });

    try {
      await writeSteps(repository, journal, path => {
        throw new ChangedMeanwhile(path);
      });
    } catch (error) {
      await writeSteps(repository, reversed(journal), () => undefined).catch(() => {
        throw new Failure(
          `the restore stopped half way: ${messageOf(error)}; "reprise restore" with --finish or --undo settles it`,
        );
      });
      forget();
      await project.save();
      throw error instanceof ChangedMeanwhile
        ? error
        : new Failure(`nothing was restored: ${messageOf(error)}`);
    }
    return journal;
  });
}

/** Finishes a restore that was cut short. Resolves to the names of the files that were left, having changed since. */
export function finishFiles(project: Project, journal: Journal): Promise<string[]> {
  return project.serial.run(async () => {
    const left: string[] = [];
    await project.repository.prepare();
    await removeDrafts(project.root, journal);
    await writeSteps(project.repository, journal, path => left.push(shownName(path)));
    return left;
  });
}

export async function markRestoreDone(project: Project, journal: Journal): Promise<void> {
  journal.done = true;
  await project.save();
}
