/**
 * Every Gemini that starts deletes the project's files that have no turn yet, those of running
 * Geminis too. Such a one then writes its turns to a file with no header line, which cannot be
 * resumed and which the next launch deletes. So the header is put back, and the turns left as they are.
 */
import {randomUUID} from 'node:crypto';
import {readFileSync, renameSync, rmSync, statSync, writeFileSync} from 'node:fs';
import {readdir} from 'node:fs/promises';
import {join} from 'node:path';
import type {Driver} from '../driver.js';
import {readEnd, readStart} from '../file-ends.js';
import {followRows} from '../following.js';
import {type AgentStore, recentlyWritten, storeFiles} from '../store.js';
import {unfinishedIn} from '../tool-calls.js';
import {eventsOf} from './messages.js';
import {hashOf, projectsIn} from './project.js';
import {setupReader} from './setup.js';
import {hasPrompt} from './sources.js';
import {factsOf} from './usage.js';

/** Under macOS's sandbox Gemini uses `.cache/.gemini`, which has its own list of projects. */
const RUNTIME_FOLDERS = ['.gemini', '.cache/.gemini'];

/** The whole ids of the conversations that panes have open. A file's name has only the start of one. */
const openIds = new Map<string, string>();
/** These files were seen with both a header and a turn, so Gemini will not delete them. */
const intactFiles = new Set<string>();

async function restoreHeader(path: string, shortId: string, cwd: string): Promise<void> {
  if (intactFiles.has(path)) return;
  const start = await readStart(path);
  if (start.split('\n', 1)[0]?.includes('"sessionId"')) {
    if (hasPrompt(start)) intactFiles.add(path);
    return;
  }
  if (!hasPrompt(start)) return;
  // The rewrite is synchronous, so that the rename seldom loses an append. After an append, the next call tries again.
  const {size, mode, birthtime, mtime} = statSync(path);
  const sessionId = openIds.get(shortId) ?? shortId + randomUUID().slice(8);
  const header = {
    sessionId,
    projectHash: hashOf(cwd),
    startTime: birthtime,
    lastUpdated: mtime,
    kind: 'main',
  };
  writeFileSync(
    `${path}.tmp`,
    Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), readFileSync(path)]),
    {mode, flush: true},
  );
  if (statSync(path).size === size) renameSync(`${path}.tmp`, path);
  else rmSync(`${path}.tmp`);
}

async function restoreHeadersIn(folder: string, cwd: string): Promise<void> {
  const slug = (await projectsIn(folder))[cwd];
  if (typeof slug !== 'string') return;
  const chats = join(folder, 'tmp', slug, 'chats');
  for (const name of await readdir(chats).catch(() => [])) {
    const shortId = /^session-.*-([0-9a-f]{8})\.jsonl$/.exec(name)?.[1];
    if (shortId) await restoreHeader(join(chats, name), shortId, cwd);
  }
}

async function restoreHeaders({home, cwd}: AgentStore): Promise<void> {
  for (const folder of RUNTIME_FOLDERS) await restoreHeadersIn(join(home, folder), cwd);
}

export const driver: Driver = {
  ...setupReader,
  unfinishedCall: (id, store) => unfinishedIn(id, store, eventsOf),
  follow: (id, store) => followRows(id, store, () => ({eventsOf, factsOf})),

  async observe({agentStore, conversation}) {
    if (conversation) openIds.set(conversation.slice(0, 8), conversation);
    await restoreHeaders(agentStore);
    return {};
  },

  async beforeLaunch(id, store) {
    if (id) openIds.set(id.slice(0, 8), id);
    await restoreHeaders(store);
    return undefined;
  },

  async recent(since, store) {
    await restoreHeaders(store);
    return recentlyWritten(store, since);
  },

  async hasTurns(id, store) {
    openIds.set(id.slice(0, 8), id);
    // The newest file may be the empty one that some versions leave at each resume.
    for await (const {path} of storeFiles(store, id))
      if (hasPrompt(await readStart(path)) || hasPrompt(await readEnd(path))) return true;
    return false;
  },
};
