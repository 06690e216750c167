/** Finds the turn that "take back the last turn's files" means. */
import {inBatches, versionOnDisk} from '../../../git/snapshots/disk.js';
import type {Project} from '../project.js';
import {type Change, entriesOf, type Entry, groupBy} from '../records.js';
import {type CheckpointRef, type Focus, otherFolders, refsIn, refsOf} from './targets.js';

export interface LastChanges {
  /** The checkpoint before the turn. */
  ref: CheckpointRef;
  /** The files that it changed, and that are not yet back. */
  paths: string[];
  /** A later turn changed files too, and those have been put back. */
  followsRestore: boolean;
  isLast: boolean;
  isLeftBehind: boolean;
}

/** What a conversation's turns did to each file of a folder in a span of time, as one change for each file. */
function netChanges(
  project: Project,
  {conversation}: Focus,
  {from, to}: {from: number; to: number},
): Change[] {
  const changes = entriesOf(project, conversation)
    .filter(({kind}) => kind === 'turn')
    .flatMap(entry => entry.changes.filter(({time}) => time > from && time <= to))
    .sort((a, b) => a.time - b.time);
  return [...groupBy(changes, ({path}) => path).values()]
    .flatMap(([first, ...later]) => (first ? {...(later.at(-1) ?? first), from: first.from} : []))
    .filter(change => change.from !== change.to);
}

/** A file that is neither as the turn found it nor as it left it has been edited since, unless a restore explains it. */
async function stillStanding({root, records}: Project, changes: readonly Change[]): Promise<string[]> {
  const versions = await inBatches(changes, change => versionOnDisk(root, change).catch(() => undefined));
  const restoredAt = records.restore?.time ?? 0;
  return changes
    .filter(({from, to, time}, at) => versions[at] === to || (versions[at] !== from && restoredAt < time))
    .map(({path}) => path);
}

/** The turn belongs to the conversation that this one branched from, and its changes stayed on the disk. */
const isLeftBehind = ({heirs = []}: Entry, {conversation}: Focus): boolean =>
  heirs.includes(conversation ?? '');

/** The latest turn whose changes are still on the disk. */
export async function lastChanges(focus: Focus): Promise<LastChanges | undefined> {
  const folders = [focus.project, ...otherFolders(focus, focus.project, focus.conversation)];
  const starts = [...refsOf(focus), ...refsIn(focus.project, entry => isLeftBehind(entry, focus))]
    .filter(({entry, checkpoint}) => entry.kind === 'turn' && checkpoint.when === 'before')
    .sort((a, b) => a.checkpoint.time - b.checkpoint.time);
  let followsRestore = false;
  for (const [at, ref] of [...starts.entries()].reverse()) {
    const span = {from: ref.checkpoint.time, to: starts[at + 1]?.checkpoint.time ?? Infinity};
    for (const project of folders) {
      const changes = netChanges(project, focus, span);
      const paths = await stillStanding(project, changes);
      if (paths.length > 0)
        return {
          ref,
          paths,
          followsRestore,
          isLast: span.to === Infinity,
          isLeftBehind: isLeftBehind(ref.entry, focus),
        };
      followsRestore ||= changes.length > 0;
    }
  }
  return undefined;
}
