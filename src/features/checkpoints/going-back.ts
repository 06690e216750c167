/**
 * Makes a restore whole: its files and its pane's change of conversation happen together or not at all.
 * The agent is stopped first, so that it cannot write in between, and the journal is marked as done last.
 */
import {Failure} from '../../base/failure.js';
import type {Job} from '../../base/jobs.js';
import {within} from '../../base/within.js';
import {STARTED} from '../../mux/launch/launcher.js';
import type {Mux} from '../../mux/mux.js';
import {ConversationBinding} from '../../mux/pane/binding.js';
import type {PaneRecord} from '../../workspace/records.js';
import type {Goals} from '../goals/goals.js';
import type {Checkpoints} from './checkpoints.js';
import {feasible, planUndo} from './plan.js';
import type {Project} from './project.js';
import type {Journal, Move} from './records.js';
import {applyRestore, markRestoreDone, finishFiles, type RestoreOrder} from './restore.js';

export interface RestoreServices {
  readonly mux: Pick<Mux, 'store' | 'jobs' | 'pane'>;
  readonly checkpoints: Checkpoints;
  readonly goals: Goals;
}

const START_MS = 30_000;
const RESTORE: Job = {what: 'a restore is in progress', onRestart: 'refuse', onStop: 'finish'};

const recordOf = ({mux}: RestoreServices, {pane}: Move): PaneRecord | undefined =>
  mux.store.paneRecords.find(({id}) => id === pane);

/** A move is no longer due if its pane has closed, or has since gone on to another conversation. */
function stillDue(services: RestoreServices, move: Move | undefined): Move | undefined {
  const record = move && recordOf(services, move);
  const id = record?.handle?.id;
  if (!move || record?.agent !== move.agent || (id !== undefined && id === move.to.handle?.id))
    return undefined;
  return !move.from.handle || id === move.from.handle.id
    ? {...move, from: {handle: record.handle, goal: record.goal}}
    : undefined;
}

export const reverseOf = (services: RestoreServices, {move}: Journal): Move | undefined =>
  stillDue(services, move && {...move, from: move.to, to: move.from});

async function filesAndMove(
  services: RestoreServices,
  project: Project,
  {move, note, files}: {move?: Move; note: string; files: () => Promise<Journal>},
): Promise<void> {
  if (project.restoring) throw new Failure('another restore is under way in this project');
  const pane = move && services.mux.pane(move.pane);
  const work = async (): Promise<void> => {
    const journal = await files();
    const record = move && recordOf(services, move);
    if (record) {
      // Its workspace may have stopped while the files were written.
      const live = services.mux.pane(record.id);
      (live?.binding ?? new ConversationBinding(services.mux.store, record)).switchTo(
        move.to.handle && {...move.to.handle},
      );
      services.goals.restore(record, move.to.goal, live);
      live?.note(note);

      await services.mux.store.flush();
    }
    await markRestoreDone(project, journal);
  };
  const activity = services.checkpoints.beginActivity(project.root, 'a restore');
  project.restoring = true;
  try {
    let working: Promise<void> | undefined;
    // If the files fail, the agent starts again where it was.
    if (pane) await pane.launcher.relaunch(() => (working = work()).catch(() => undefined));
    else working = work();
    if (!working)
      throw new Failure('nothing was restored, since the pane was closed or relaunched meanwhile');
    await working;
  } finally {
    project.restoring = false;
    activity.to = Date.now();
  }
}

export function restore(
  services: RestoreServices,
  project: Project,
  order: RestoreOrder & {note: string},
): Promise<void> {
  const files = (): Promise<Journal> => applyRestore(project, order);
  return services.mux.jobs.run(RESTORE, () => filesAndMove(services, project, {...order, files}));
}

/** Resolves to the names of the files that were left, having changed since. */
export async function finish(
  services: RestoreServices,
  project: Project,
  journal: Journal,
): Promise<string[]> {
  let left: string[] = [];
  const files = async (): Promise<Journal> => {
    left = await finishFiles(project, journal);
    return journal;
  };
  const order = {move: stillDue(services, journal.move), note: 'the restore is finished', files};
  await services.mux.jobs.run(RESTORE, () => filesAndMove(services, project, order));
  return left;
}

/** If the agent cannot open the branch that the latest restore gave it, that restore is taken back. */
export async function checkArrival(services: RestoreServices, project: Project): Promise<void> {
  const journal = project.records.restore;
  const pane = services.mux.pane(journal?.move?.pane);
  if (!journal?.move?.to.handle || !pane) return;
  await within(
    START_MS,
    pane.launcher.decided.then(() => pane.status.waitFor(STARTED)),
  );
  const {outcome, reason} = pane.launcher.launch;
  if (outcome !== 'fresh' || project.records.restore !== journal) return;
  const plan = await planUndo(project, journal, services.checkpoints.projects.limits);
  const rows = feasible(plan.rows.filter(({author}) => author === 'restore'));
  const move = {...journal.move, from: journal.move.to, to: journal.move.from};
  await restore(services, project, {plan, rows, conversations: [], move, note: 'the restore was taken back'});
  throw new Failure(
    `the restore was taken back, since pane ${pane.id} could not open the branch: ${reason ?? 'it gave no reason'}`,
  );
}
