/** What the recording of a turn needs. It cannot import `Checkpoints` for that, since `Checkpoints` imports it. */
import type {AgentStore} from '../../agents/store.js';
import type {Interval} from '../../base/turn.js';
import {fewNames} from '../../git/snapshots/names.js';
import type {Store} from '../../mux/store.js';
import type {Goal} from '../../protocol/results/steering.js';
import type {CheckpointFolder} from './folder.js';
import type {Project} from './project.js';
import type {Projects} from './projects.js';
import type {Pruner} from './pruner.js';
import type {Entry} from './records.js';

/** The agent that takes a turn, in a pane or with no screen. */
export interface Actor extends Pick<Entry, 'pane' | 'origin'> {
  folder: CheckpointFolder;
  agentStore: Promise<AgentStore | undefined>;
  /** The conversation that it has open, as far as is known by now. */
  conversation: () => string | undefined;
  /** Checks again which conversation it has open. */
  look?: () => Promise<void> | undefined;
  goal: () => Goal | undefined;
  /** When the agent was started. Without this, it is taken to have started with the turn. */
  launched?: () => number | undefined;
  /** When a prompt was last submitted to the agent. */
  promptedAt?: () => number | undefined;
  /** Whether the agent still runs, and since that time has neither failed nor been interrupted. */
  ranUndisturbed?: (since: number) => boolean;
}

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
  return `Checkpoints skip what git cannot store, or is larger than checkpoints.maxFileMB: ${fewNames(skipped, 3)}`;
}
