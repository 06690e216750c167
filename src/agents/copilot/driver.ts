/** Copilot never closes a conversation that a process has opened, so its files show a new one but not a return to an old. */
import {existsSync} from 'node:fs';
import {readdir} from 'node:fs/promises';
import {join} from 'node:path';
import type {Status} from '../../base/status.js';
import {platform} from '../../platform/current.js';
import type {Driver} from '../driver.js';
import {parseRecord, readEnd} from '../file-ends.js';
import {followRows} from '../following.js';
import {wasWrittenBy} from '../pid-files.js';
import {type AgentStore, isId} from '../store.js';
import {unfinishedIn} from '../tool-calls.js';
import {eventsOf} from './events.js';
import {setupReader} from './setup.js';
import {factsOf} from './usage.js';

type OpenSessions = Record<string, {openedAt?: string; working?: boolean} | null>;

const folderOf = (id: string, {home}: AgentStore): string => join(home, 'session-state', id);

const recentEvents = (id: string, store: AgentStore): Promise<string> =>
  readEnd(join(folderOf(id, store), 'events.jsonl'));
const lastOf = (events: string, type: string): number => events.lastIndexOf(`{"type":"${type}"`);

/** The call that asks the user a question is the last to have begun, and has no result. */
function isAsking(events: string): boolean {
  const at = lastOf(events, 'tool.execution_start');
  const isOpen = at > Math.max(lastOf(events, 'tool.execution_complete'), lastOf(events, 'user.message'));
  return isOpen && events.slice(at, events.indexOf('\n', at)).includes('"toolName":"ask_user"');
}

/** No hook says that a permission or an answer was given, but the transcript does. */
async function statusInTurn(id: string, store: AgentStore): Promise<Status> {
  const events = await recentEvents(id, store);
  const answeredAt = Math.max(lastOf(events, 'permission.completed'), lastOf(events, 'user.message'));
  return lastOf(events, 'permission.requested') > answeredAt || isAsking(events) ? 'blocked' : 'working';
}

async function wasCutShort(id: string, store: AgentStore, since: number): Promise<boolean> {
  const events = await recentEvents(id, store);
  const at = Math.max(lastOf(events, 'abort'), lastOf(events, 'session.error'));
  if (at <= lastOf(events, 'user.message')) return false;
  const event: {timestamp?: string} | undefined = parseRecord(events.slice(at, events.indexOf('\n', at)));
  return Date.parse(event?.timestamp ?? '') >= since;
}

export const driver: Driver = {
  ...setupReader,
  restoresSetup: true,
  unfinishedCall: (id, store) => unfinishedIn(id, store, eventsOf),
  follow: (id, store) => followRows(id, store, () => ({eventsOf, factsOf})),

  /** A subagent's hooks carry an id that has no folder. */
  isSide: (id, store) =>
    Promise.resolve(existsSync(join(store.home, 'session-state')) && !existsSync(folderOf(id, store))),

  async observe({agentStore, job, conversation, turnSince}) {
    const open = (parseRecord(await readEnd(join(agentStore.home, 'open-sessions-state.json'))) ??
      {}) as OpenSessions;
    const openedAt = (id: string): number => Date.parse(open[id]?.openedAt ?? '') || 0;
    const newestFirst = Object.keys(open)
      .filter(isId)
      .sort((a, b) => openedAt(b) - openedAt(a));
    for (const process of job) {
      for (const id of newestFirst) {
        if (!(await wasWrittenBy(process, join(folderOf(id, agentStore), `inuse.${process.pid}.lock`))))
          continue;
        const current = conversation ?? id;
        if (open[current]?.working)
          return {conversation: id, status: await statusInTurn(current, agentStore)};
        const cutShort = turnSince !== undefined && (await wasCutShort(current, agentStore, turnSince));
        return {conversation: id, status: 'idle', cutShort};
      }
    }
    return {};
  },

  async owner(id, store) {
    for (const name of await readdir(folderOf(id, store)).catch(() => [])) {
      const pid = Number(/^inuse\.(\d+)\.lock$/.exec(name)?.[1]);
      if (pid && (await wasWrittenBy(await platform.processInfo(pid), join(folderOf(id, store), name))))
        return pid;
    }
    return undefined;
  },
};
