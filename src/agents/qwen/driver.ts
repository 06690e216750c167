import type {Driver} from '../driver.js';
import {ownerByPidFile, ownPidFile} from '../pid-files.js';
import {unfinishedIn} from '../tool-calls.js';
import {eventsOf} from './events.js';
import {setupReader} from './setup.js';

export const driver: Driver = {
  ...setupReader,
  seesEverySwitch: true,
  owner: ownerByPidFile,
  unfinishedCall: (id, store) => unfinishedIn(id, store, eventsOf),

  async observe(agent) {
    const file = await ownPidFile(agent);
    return {conversation: file?.sessionId, cwd: file?.cwd};
  },
};
