/** What a restore has to name, since it cannot take it back: changes to left-out files, and changes in other folders. */
import {existsSync} from 'node:fs';
import {inBatches, versionOnDisk} from '../../git/snapshots/disk.js';
import {absoluteOf, onDisk, pathFrom, textOf} from '../../git/snapshots/names.js';
import {changedSince} from './misses.js';
import type {Project, TimedSnapshot} from './project.js';
import {type Change, type Checkpoint, entriesOf, type Miss} from './records.js';

/** `checkpoint` is one of another folder, whose restore would take the change back. */
export type Missed = Miss & {checkpoint?: string};

export interface RestoreScope {
  /** This conversation's changes count as the restore's own. */
  conversation: string | undefined;
  /** The other folders in which the conversation has worked. */
  elsewhere?: readonly Project[];
  /** The whole tree is to go back, so every left-out file that has changed is named, whoever changed it. */
  all?: boolean;
  /** The restore goes back to this time, where that is earlier than this folder's first checkpoint after it. */
  since?: number;
}

const SUREST_FIRST: Miss['by'][] = ['named', 'probable', 'unclear'];

/** A conversation's first change to each file since a time. A file that is as it was again, as after a restore, has none. */
export async function changesSince(
  project: Project,
  conversation: string | undefined,
  since: number,
): Promise<Change[]> {
  const changes = entriesOf(project, conversation)
    .flatMap(entry => entry.changes.filter(({time}) => time > since))
    .sort((a, b) => b.time - a.time);
  const first = [...new Map(changes.map(change => [change.path, change])).values()];
  const versions = await inBatches(first, change =>
    versionOnDisk(project.root, change).catch(() => undefined),
  );
  return first.filter(({from}, at) => from !== versions[at]);
}

/** The checkpoint that stands for a time in a folder which had none then: the next one, if the conversation changed nothing before it. */
export function checkpointFrom(
  project: Project,
  conversation: string | undefined,
  since: number,
): Checkpoint | undefined {
  const entries = entriesOf(project, conversation);
  const [next] = entries
    .flatMap(({checkpoints}) => checkpoints.filter(({time}) => time >= since))
    .sort((a, b) => a.time - b.time);
  const isLate = entries.some(({changes}) =>
    changes.some(({time}) => time > since && time <= (next?.time ?? 0)),
  );
  return isLate ? undefined : next;
}

const recordedSince = (project: Project, conversation: string | undefined, since: number): Miss[] =>
  entriesOf(project, conversation).flatMap(({misses = []}) => misses.filter(({time}) => time > since));

/** What a conversation has changed in another of its folders, with paths as seen from `root`. */
async function changedIn(
  other: Project,
  {root, conversation, since}: {root: string; conversation: string | undefined; since: number},
): Promise<Missed[]> {
  const checkpoint = checkpointFrom(other, conversation, since)?.id;
  const changes = (await changesSince(other, conversation, since)).map(({path, by, time}): Missed => ({
    path,
    why: 'worktree',
    by: by === 'both' ? 'named' : by,
    time,
    checkpoint,
  }));
  return [...recordedSince(other, conversation, since), ...changes].flatMap(miss => {
    const path = pathFrom(root, textOf(absoluteOf(other.root, miss.path))).replace(/\/$/, '');
    return path === '' ? [] : {...miss, path: miss.path.endsWith('/') ? `${path}/` : path};
  });
}

/** The misses that are surest to be the conversation's come first. */
export async function missesSince(
  project: Project,
  {since, now}: {since: number; now: TimedSnapshot},
  {conversation, elsewhere = [], all}: RestoreScope,
): Promise<Missed[]> {
  const {root} = project;
  const foreign = await Promise.all(
    elsewhere
      .filter(other => existsSync(other.root))
      .map(other => changedIn(other, {root, conversation, since})),
  );
  // With no turn on record, as for a shell or an agent that reports no status, only the disk can tell.
  const isUnrecorded = !entriesOf(project, conversation).some(({kind}) => kind === 'turn');
  const byAnyone = all || isUnrecorded ? changedSince(root, await project.surveyLeftOut(now), since) : [];
  // A worktree that has been removed has taken its changes with it.
  const recorded = recordedSince(project, conversation, since).filter(
    ({why, path}) => why !== 'worktree' || existsSync(onDisk(root, path.replace(/[^/]*$/, ''))),
  );
  return [
    ...new Map([...byAnyone, ...recorded, ...foreign.flat()].map(miss => [miss.path, miss])).values(),
  ].sort((a, b) => SUREST_FIRST.indexOf(a.by) - SUREST_FIRST.indexOf(b.by) || (a.path < b.path ? -1 : 1));
}
