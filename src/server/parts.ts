import type {Feature} from '../features/feature.js';
import type {Mux} from '../mux/mux.js';
import type {Connection} from './connection.js';
import type {Listener} from './listener.js';

/** What the code under `server/` may use of the `Server`, which imports it. */
export interface ServerParts {
  readonly mux: Mux;
  readonly features: readonly Feature[];
  readonly listener: Listener;
  readonly connections: ReadonlySet<Connection>;
  readonly startedAt: Date;
  stopAll(): Promise<void>;
}
