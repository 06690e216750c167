import type {Driver} from '../driver.js';
import {unfinishedIn} from '../tool-calls.js';
import {eventsOf} from './transcripts.js';

export const driver: Driver = {
  /** By the extension in hooks/. */
  seesEverySwitch: true,
  unfinishedCall: (id, place) => unfinishedIn(id, place, eventsOf),
};
