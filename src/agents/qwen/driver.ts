import type {Driver} from '../driver.js';
import {followRows} from '../following.js';
import {ownerByPidFile, ownPidFile} from '../pid-files.js';
import {unfinishedIn} from '../tool-calls.js';
import {eventsOf} from './events.js';
import {setupReader} from './setup.js';
import {factsOf} from './usage.js';

export const driver: Driver = {
  ...setupReader,
  seesEverySwitch: true,
  owner: ownerByPidFile,
  unfinishedCall: (id, store) => unfinishedIn(id, store, eventsOf),
  follow: (id, store) => followRows(id, store, () => ({eventsOf, factsOf})),

  async observe(agent) {
    const file = await ownPidFile(agent);
    return {conversation: file?.sessionId, cwd: file?.cwd};
  },
};
