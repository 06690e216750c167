import type {Driver} from '../driver.js';
import {unfinishedIn} from '../tool-calls.js';
import {eventsOf} from './entries.js';
import {setupReader} from './setup.js';

export const driver: Driver = {
  ...setupReader,
  restoresSetup: true,
  /** Reprise's extension in hooks/ reports each switch. */
  seesEverySwitch: true,
  unfinishedCall: (id, agentStore) => unfinishedIn(id, agentStore, eventsOf),
};
