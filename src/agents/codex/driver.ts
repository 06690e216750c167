import {readdir, readFile, stat} from 'node:fs/promises';
import {join} from 'node:path';
import type {Driver} from '../driver.js';
import {readStart} from '../file-ends.js';
import {transcriptOf} from '../store.js';
import {type Step, unfinishedIn} from '../tool-calls.js';

interface Row {
  payload: {type: string; call_id?: string; name?: string; input?: string; arguments?: string};
}

/** agents.json has Codex put its thread's id in the title, where it is cut short. */
const ID_PREFIX = /\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]+/;
const LOCKS = 'thread-writer-locks';

function stepOf({payload}: Row): Step {
  const {type, call_id: id, name} = payload;
  if (type === 'custom_tool_call' || type === 'function_call')
    return {calls: [{id, name, input: payload.input ?? payload.arguments}]};
  return {startsTurn: type === 'task_started', results: type.endsWith('_call_output') ? [id] : []};
}

export const driver: Driver = {
  seesEverySwitch: true,
  unfinishedCall: (id, place) => unfinishedIn(id, place, stepOf),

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
