import type {Status} from '../../base/status.js';
import {squeezed} from '../call-wording.js';
import type {Driver} from '../driver.js';
import {followRows} from '../following.js';
import {ownerByPidFile, ownPidFile} from '../pid-files.js';
import {unfinishedIn} from '../tool-calls.js';
import {Reading} from './events.js';
import {footerIn} from './footer.js';
import {readReport} from './reports.js';
import {leftBehind} from './schedules.js';
import {setupReader} from './setup.js';
import {factsOf} from './usage.js';

/** With `shell`, it is ready for a prompt while a command runs in the background. */
const STATUSES: Readonly<Record<string, Status>> = {
  idle: 'idle',
  shell: 'idle',
  busy: 'working',
  waiting: 'blocked',
};

export const driver: Driver = {
  ...setupReader,
  restoresSetup: ['model'],
  seesEverySwitch: true,
  owner: ownerByPidFile,
  unfinishedCall: (id, store) => unfinishedIn(id, store, new Reading().eventsOf),
  follow: (id, store) => followRows(id, store, () => ({eventsOf: new Reading().eventsOf, factsOf})),
  readReport,
  leftBehind,

  /** The history above the composer still promises this after a resume, when it no longer holds. */
  retriesAtReset(screen) {
    const footer = footerIn(screen);
    return footer === undefined ? undefined : /Continuing(automatically|shortly)/i.test(squeezed(footer));
  },

  async observe(agent) {
    const file = await ownPidFile(agent);
    return {conversation: file?.sessionId, status: STATUSES[file?.status ?? ''], cwd: file?.cwd};
  },
};
