import {readFile, stat} from 'node:fs/promises';
import {join} from 'node:path';
import type {Driver} from '../driver.js';

export const driver: Driver = {
  /** Claude Code keeps a file for each of its processes, which follows /clear and /resume. */
  async currentConversation({pid, home, launchedAt}) {
    const path = join(home, 'sessions', `${pid}.json`);
    try {
      // The file outlives a kill, and after a reboot its pid can be ours.
      if ((await stat(path)).mtimeMs < launchedAt) return undefined;
      const {sessionId} = JSON.parse(await readFile(path, 'utf8')) as {sessionId?: unknown};
      return typeof sessionId === 'string' && /^\w[\w-]*$/.test(sessionId) ? sessionId : undefined;
    } catch {
      return undefined;
    }
  },

  readableTitle: title => title.replace(/^[^\p{L}\p{N}]+/u, '').replace(/^Claude Code$/, ''),
};
