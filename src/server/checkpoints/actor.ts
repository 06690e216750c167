import type {Place} from '../../agents/store.js';
import type {Entry} from '../../checkpoints/records.js';
import type {Goal} from '../../conversations/goal.js';
import type {Site} from './site.js';

/** Whoever takes the turn. */
export interface Actor extends Pick<Entry, 'pane' | 'origin'> {
  site: Site;
  place: Promise<Place | undefined>;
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
