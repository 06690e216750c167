/** Copilot keeps every conversation that a process has opened open, so its files show a new one but not a return to an old. */
import {existsSync} from 'node:fs';
import {readdir} from 'node:fs/promises';
import {join} from 'node:path';
import type {Status} from '../../model/status.js';
import {processInfo} from '../../platform/process-table.js';
import type {Driver} from '../driver.js';
import {parseRecord, readEnd} from '../file-ends.js';
import {wasWrittenBy} from '../pid-files.js';
import {isId, type Place} from '../store.js';
import {unfinishedIn} from '../tool-calls.js';
import {eventsOf} from './events.js';
import {setupReader} from './setup.js';

type OpenSessions = Record<string, {openedAt?: string; working?: boolean} | null>;

const folderOf = (id: string, {home}: Place): string => join(home, 'session-state', id);

/** No hook says that a permission was given, but the transcript does. */
async function statusInTurn(id: string, place: Place): Promise<Status> {
  const events = await readEnd(join(folderOf(id, place), 'events.jsonl'));
  const lastOf = (type: string): number => events.lastIndexOf(`{"type":"${type}"`);
  return lastOf('permission.requested') > Math.max(lastOf('permission.completed'), lastOf('user.message'))
    ? 'blocked'
    : 'working';
}

export const driver: Driver = {
  ...setupReader,
  restoresSetup: true,
  unfinishedCall: (id, place) => unfinishedIn(id, place, eventsOf),

  /** A subagent's hooks carry an id that has no folder. */
  isSide: (id, place) =>
    Promise.resolve(existsSync(join(place.home, 'session-state')) && !existsSync(folderOf(id, place))),

  async observe({place, job, conversation}) {
    const open = (parseRecord(await readEnd(join(place.home, 'open-sessions-state.json'))) ??
      {}) as OpenSessions;
    const openedAt = (id: string): number => Date.parse(open[id]?.openedAt ?? '') || 0;
    const newestFirst = Object.keys(open)
      .filter(isId)
      .sort((a, b) => openedAt(b) - openedAt(a));
    for (const process of job) {
      for (const id of newestFirst) {
        if (!(await wasWrittenBy(process, join(folderOf(id, place), `inuse.${process.pid}.lock`)))) continue;
        const current = conversation ?? id;
        return {
          conversation: id,
          status: open[current]?.working ? await statusInTurn(current, place) : 'idle',
        };
      }
    }
    return {};
  },

  async owner(id, place) {
    for (const name of await readdir(folderOf(id, place)).catch(() => [])) {
      const pid = Number(/^inuse\.(\d+)\.lock$/.exec(name)?.[1]);
      if (pid && (await wasWrittenBy(await processInfo(pid), join(folderOf(id, place), name)))) return pid;
    }
    return undefined;
  },
};
