import type {Driver} from '../driver.js';
import {ownerByPidFile, ownPidFile} from '../pid-files.js';
import {unfinishedIn} from '../tool-calls.js';
import {eventsOf} from './transcripts.js';

export const driver: Driver = {
  seesEverySwitch: true,
  observe: async agent => ({conversation: (await ownPidFile(agent))?.sessionId}),
  owner: ownerByPidFile,
  unfinishedCall: (id, place) => unfinishedIn(id, place, eventsOf),
};
