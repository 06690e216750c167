import {readdir, stat} from 'node:fs/promises';
import {join} from 'node:path';
import {platform} from '../../platform/current.js';
import type {Driver} from '../driver.js';
import {parseRecord, readEnd, readStart} from '../file-ends.js';
import {followRows} from '../following.js';
import type {TurnEvent} from '../parsing/format.js';
import {ownerByCommandLine} from '../recognition.js';
import {rowsWith} from '../rows-with.js';
import {transcriptOf} from '../store.js';
import {unfinishedIn} from '../tool-calls.js';
import type {Line} from './line.js';
import {Reading} from './reading.js';
import {setupReader} from './setup.js';
import {factsReader} from './usage.js';

/** agents.json has Codex put its thread's id in the title, where it is cut short. */
const ID_PREFIX = /\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]+/;
const LOCKS = 'thread-writer-locks';

/** Before its first prompt, Codex reports a dialog as a part of itself that has such an id. */
const AT_START = /^startup\/(.*)/;

/** A subagent is at work after these kinds of activity: its start, and a further message to it. */
const AT_WORK = ['started', 'interacted'];

function eventsReader(): (line: Line) => TurnEvent[] {
  const reading = new Reading();
  return line => reading.read(line, 0).flatMap(({events}) => events);
}

/** Returns the function that gives a thread's name, which Codex keeps in one file for all threads. */
function nameReader(id: string, home: string): () => Promise<string | undefined> {
  const path = join(home, 'session_index.jsonl');
  let known: {size?: number; name?: unknown} = {};
  return async () => {
    const size = (await stat(path).catch(() => undefined))?.size;
    if (size !== known.size) {
      const line = (await readEnd(path)).split('\n').findLast(row => row.includes(`"${id}"`));
      const row: {thread_name?: unknown} | undefined = parseRecord(line ?? '');
      known = {size, name: row?.thread_name};
    }
    return typeof known.name === 'string' ? known.name : undefined;
  };
}

export const driver: Driver = {
  ...setupReader,
  seesEverySwitch: true,

  unfinishedCall: (id, store) => unfinishedIn(id, store, eventsReader()),

  follow(id, store) {
    const follow = followRows(id, store, () => ({eventsOf: eventsReader(), factsOf: factsReader()}));
    const nameOf = nameReader(id, store.home);
    return async options => {
      const [recap, title] = await Promise.all([follow(options), nameOf()]);
      recap.add({at: 0, events: [], title});
      return recap;
    };
  },

  /** A subagent can outlast the turn, and nothing else shows it. */
  async leftBehind(id, store, {since}) {
    const isAtWork = new Map<unknown, boolean>();
    for await (const {timestamp = '', payload} of rowsWith<Line>(id, store, /"SubAgentActivity"/)) {
      const {type, kind = 'started', agent_thread_id: thread} = payload?.item ?? {};
      if (type === 'SubAgentActivity' && Date.parse(timestamp) >= since)
        isAtWork.set(thread, AT_WORK.includes(kind));
    }
    return [...isAtWork.values()].includes(true) ? 'work' : undefined;
  },

  readReport(report) {
    const dialog = report.status === 'blocked' ? AT_START.exec(report.id ?? '')?.[1] : undefined;
    if (dialog === undefined) return report;
    return {...report, id: undefined, question: dialog === 'trust' ? 'Trust this folder?' : undefined};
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
