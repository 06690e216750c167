/** Aider's history is Markdown, with `#### ` before each line of the user's. Restoring loads all of it, even what was cleared. */
import {readFile, writeFile} from 'node:fs/promises';
import {FILE_MODE} from '../../storage/paths.js';
import type {Driver} from '../driver.js';
import {newId} from '../resume.js';
import {historyFile, type AgentStore} from '../store.js';

const CLEARED = /^#### \/(?:clear|reset)\b.*\n?/m;

/** Splits the history file at each /clear or /reset. */
async function historySections(id: string, {agent}: AgentStore): Promise<string[]> {
  return (await readFile(historyFile(agent, id), 'utf8').catch(() => '')).split(CLEARED);
}

export const driver: Driver = {
  hasTurns: async (id, store) =>
    /^#### (?!\/(exit|quit)\b)/m.test((await historySections(id, store)).join('')),

  /** What follows the last clear is copied to a new history file, which is resumed. The old file stays as it is. */
  async beforeLaunch(id, store) {
    const [, ...afterClears] = id === undefined ? [] : await historySections(id, store);
    const [current, next] = [afterClears.at(-1), newId(store.agent)];
    if (current === undefined || next === undefined) return undefined;
    await writeFile(historyFile(store.agent, next), current, {mode: FILE_MODE, flush: true});
    return next;
  },
};
