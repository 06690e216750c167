import type {AgentStore} from '../../agents/store.js';
import type {Goal} from '../../protocol/results/steering.js';
import type {CheckpointFolder} from './folder.js';
import type {Entry} from './records.js';

/** Whoever takes the turn. */
export interface Actor extends Pick<Entry, 'pane' | 'origin'> {
  folder: CheckpointFolder;
  agentStore: Promise<AgentStore | undefined>;
  /** The conversation that it has open, as far as is known by now. */
  conversation: () => string | undefined;
  /** Finds out more about that. */
  look?: () => Promise<void> | undefined;
  goal: () => Goal | undefined;
  /** When the agent was started. By default, with the turn. */
  launched?: () => number | undefined;
  /** When a prompt was last submitted to it. */
  promptedAt?: () => number | undefined;
  /** It still runs, and since that time it has neither failed nor been interrupted. */
  ranUndisturbed?: (since: number) => boolean;
}
