import {readdir} from 'node:fs/promises';
import {join} from 'node:path';
import type {Driver} from '../driver.js';

/** agents.json has Codex put its thread's id in the title, where it is cut short. */
const ID_PREFIX = /\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]+/;

export const driver: Driver = {
  /** The lock that Codex holds on an open thread, even before its first turn, completes the id. */
  async currentConversation({home, title}) {
    const prefix = ID_PREFIX.exec(title)?.[0];
    if (!prefix) return undefined;
    const locks = await readdir(join(home, 'thread-writer-locks')).catch(() => []);
    const [lock, rival] = locks.filter(name => name.startsWith(prefix) && name.endsWith('.lock'));
    return rival === undefined ? lock?.slice(0, -'.lock'.length) : undefined;
  },

  readableTitle: title => (ID_PREFIX.test(title) ? '' : title),
};
