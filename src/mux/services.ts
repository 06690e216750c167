import type {Probes} from '../agents/probes.js';
import type {Clock} from '../base/clock.js';
import type {Jobs} from '../base/jobs.js';
import type {PaneRecord} from '../workspace/records.js';
import type {Claims} from './claims.js';
import type {Configuration} from './configuration.js';
import type {LaunchQueue} from './launch/launch-queue.js';
import type {SaveRounds} from './pane/save-rounds.js';
import type {Problems} from './problems.js';
import type {Setups} from './setups.js';
import type {Store} from './store.js';

/** What all workspaces and panes share. Code that needs only some of it takes a `Pick`. */
export interface Services {
  readonly clock: Clock;
  readonly config: Configuration;
  readonly store: Store;
  readonly jobs: Jobs;
  readonly problems: Problems;
  readonly claims: Claims;
  readonly setups: Setups;
  readonly probes: Probes;
  readonly launchQueue: LaunchQueue;
  readonly saveRounds: SaveRounds;
  /** The path at which programs in panes reach this server. */
  readonly socket: string;
  /** Once a restart is imminent, no save of scrollback begins. */
  readonly restarting: 'preparing' | 'imminent' | undefined;
  /** Every running pane, as far as one pane needs to know of another. */
  readonly panes: readonly {record: PaneRecord; watch: {pid: number} | undefined}[];
}
