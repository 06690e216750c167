import {readdir} from 'node:fs/promises';
import {join} from 'node:path';
import {platform} from '../../platform/current.js';
import type {Driver} from '../driver.js';
import {readStart} from '../file-ends.js';
import {ownerByCommandLine} from '../recognition.js';
import {transcriptOf} from '../store.js';
import {unfinishedIn} from '../tool-calls.js';
import type {Line} from './line.js';
import {Reading} from './reading.js';
import {setupReader} from './setup.js';

/** agents.json has Codex put its thread's id in the title, where it is cut short. */
const ID_PREFIX = /\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]+/;
const LOCKS = 'thread-writer-locks';

export const driver: Driver = {
  ...setupReader,
  seesEverySwitch: true,

  unfinishedCall(id, store) {
    const reading = new Reading();
    return unfinishedIn(id, store, (record: Line) => reading.read(record, 0).flatMap(({events}) => events));
  },

  /** The lock that Codex holds on an open thread, even before its first turn, completes the id. */
  async observe({agentStore, title}) {
    const prefix = ID_PREFIX.exec(title)?.[0];
    if (!prefix) return {};
    const locks = await readdir(join(agentStore.home, LOCKS)).catch(() => []);
    const [lock, rival] = locks.filter(name => name.startsWith(prefix) && name.endsWith('.lock'));
    return rival === undefined ? {conversation: lock?.slice(0, -'.lock'.length)} : {};
  },

  async isSide(id, store) {
    const path = await transcriptOf(store, id);
    const [header = ''] = path ? (await readStart(path)).split('\n', 1) : [];
    return /"thread_source":"(tui_side_chat|subagent)"|"parent_thread_id":"|"source":\{"(subagent|internal)"/.test(
      header,
    );
  },

  /** The lock's file outlives a kill, so only the kernel knows whether it is held. A second Codex would open the thread read-only. */
  owner: (id, {agent, home}) =>
    platform.lockerOf(join(home, LOCKS, `${id}.lock`)).catch(() => ownerByCommandLine(agent, id)),
};
