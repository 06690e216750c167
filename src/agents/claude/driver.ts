import type {Status} from '../../base/status.js';
import type {Driver} from '../driver.js';
import {ownerByPidFile, ownPidFile} from '../pid-files.js';
import {unfinishedIn} from '../tool-calls.js';
import {Reading} from './events.js';
import {setupReader} from './setup.js';

const STATUSES: Readonly<Record<string, Status>> = {idle: 'idle', busy: 'working', waiting: 'blocked'};

export const driver: Driver = {
  ...setupReader,
  restoresSetup: ['model'],
  seesEverySwitch: true,
  owner: ownerByPidFile,
  unfinishedCall: (id, store) => unfinishedIn(id, store, new Reading().eventsOf),

  async observe(agent) {
    const file = await ownPidFile(agent);
    return {conversation: file?.sessionId, status: STATUSES[file?.status ?? ''], cwd: file?.cwd};
  },
};
