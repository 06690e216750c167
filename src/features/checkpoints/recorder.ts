/** What the recording of one turn may use of `Checkpoints`, which imports it. */
import type {Interval} from '../../base/turn.js';
import {shownName} from '../../git/snapshots/names.js';
import type {Store} from '../../mux/store.js';
import type {CheckpointFolder} from './folder.js';
import type {Project} from './project.js';
import type {Projects} from './projects.js';
import type {Pruner} from './pruner.js';
import {firstFew} from './wording.js';

/** A time in which an agent, or a restore, was changing files. `to` is Infinity until it ends. */
export interface Activity extends Interval {
  root: string;
  owner: unknown;
}

export interface Recorder {
  readonly store: Store;
  readonly projects: Projects;
  readonly pruner: Pruner;
  isWanted(folder: CheckpointFolder): boolean;
  attempt<Result>(
    folder: CheckpointFolder,
    take: (project: Project) => Promise<Result>,
  ): Promise<Result | undefined>;
  beginActivity(root: string, owner: unknown): Activity;
  otherAgentsAround(activity: Pick<Activity, 'root' | 'owner'>): Promise<Interval[]>;
}

export function skippedNote(skipped: readonly string[]): string {
  return `Checkpoints skip what git cannot store, or is larger than checkpoints.maxFileMB: ${firstFew(skipped.map(shownName))}`;
}
