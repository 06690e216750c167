import type {Driver} from '../driver.js';
import {unfinishedIn} from '../tool-calls.js';
import {setupReader} from './setup.js';
import {eventsOf} from './entries.js';

export const driver: Driver = {
  ...setupReader,
  restoresSetup: true,
  /** By the extension in hooks/. */
  seesEverySwitch: true,
  unfinishedCall: (id, place) => unfinishedIn(id, place, eventsOf),
};
