import {readdir, readFile, stat} from 'node:fs/promises';
import {join} from 'node:path';
import type {Driver} from '../driver.js';
import {readStart} from '../file-ends.js';
import {transcriptOf} from '../store.js';
import {unfinishedIn} from '../tool-calls.js';
import {setupReader} from './setup.js';
import {Reading} from './transcripts.js';

/** agents.json has Codex put its thread's id in the title, where it is cut short. */
const ID_PREFIX = /\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]+/;
const LOCKS = 'thread-writer-locks';

export const driver: Driver = {
  ...setupReader,
  seesEverySwitch: true,
  unfinishedCall: (id, place) => unfinishedIn(id, place, new Reading().eventsOf),

  /** The lock that Codex holds on an open thread, even before its first turn, completes the id. */
  async observe({place, title}) {
    const prefix = ID_PREFIX.exec(title)?.[0];
    if (!prefix) return {};
    const locks = await readdir(join(place.home, LOCKS)).catch(() => []);
    const [lock, rival] = locks.filter(name => name.startsWith(prefix) && name.endsWith('.lock'));
    return rival === undefined ? {conversation: lock?.slice(0, -'.lock'.length)} : {};
  },

  async isSide(id, place) {
    const path = await transcriptOf(place, id);
    const [header = ''] = path ? (await readStart(path)).split('\n', 1) : [];
    return /"thread_source":"(tui_side_chat|subagent)"|"parent_thread_id":"/.test(header);
  },

  /** The lock's file outlives a kill, so only the kernel knows whether it is held. A second Codex would open the thread read-only. */
  async owner(id, {home}) {
    const inode = (await stat(join(home, LOCKS, `${id}.lock`), {bigint: true}).catch(() => undefined))?.ino;
    const held = inode === undefined ? '' : await readFile('/proc/locks', 'utf8').catch(() => '');
    return Number(new RegExp(`WRITE +(\\d+) +\\w+:\\w+:${String(inode)} `).exec(held)?.[1]) || undefined;
  },
};
