/**
 * Chooses each conversation's file among the several that may have its id. Gemini leaves the old one behind when it moves a
 * project out of a folder named by hash, and when it turns a document into a log. Some versions begin a file with no turn
 * at each resume, or give a subagent its parent's id. Early ones go on in a new file after each compaction.
 */
import {basename, dirname} from 'node:path';
import {readEnd, readStart} from '../file-ends.js';
import {fileSource, type Source} from '../parsing/format.js';
import {type AgentStore, storeFiles} from '../store.js';
import {isNamedByHash, knownFolders, projectFolderOf} from './project.js';

export interface Chat extends Source {
  /** These files hold the conversation's earlier turns, oldest first. Gemini resumes without them. */
  earlier?: string[];
}

const SUBAGENT = /^( {2}|\{"sessionId".*)"kind": ?"subagent"/m;

export const hasPrompt = (text: string): boolean =>
  /"type":\s*"(gemini"|user"(?!,"content":(\[\{"text":)?"<session_context>))/.test(text);

/** Returns undefined for a file that has lost its header. An id further on may be in what a tool was given. */
function idIn(start: string, shortId: string): string | undefined {
  const match = /"sessionId":\s*"([\w-]+)"/.exec(start);
  const [id, index] = [match?.[1], match?.index];
  return id?.startsWith(shortId) || !start.slice(0, index).includes('"id"') ? id : undefined;
}

async function isOwnWithTurns({path}: Source): Promise<boolean> {
  const ends = [await readStart(path), await readEnd(path)];
  return ends.some(hasPrompt) && !ends.some(text => SUBAGENT.test(text));
}

async function liveOf(files: Source[]): Promise<Chat | undefined> {
  if (files.length === 1) return files[0];
  const own: Source[] = [];
  for (const file of files)
    if (!files.some(({path}) => path === `${file.path}l`) && (await isOwnWithTurns(file))) own.push(file);
  const byName = (a: Source, b: Source): number => basename(a.path).localeCompare(basename(b.path));
  // The files of a folder that was copied are all as old as the copy, so among documents the name tells more.
  const areParts = (a: Source, b: Source): boolean =>
    dirname(a.path) === dirname(b.path) && [a, b].every(({path}) => path.endsWith('.json'));
  const newest = (own.length > 0 ? own : files).reduce((a, b) => (b.updatedAt > a.updatedAt ? b : a));
  const live =
    own
      .filter(file => areParts(file, newest))
      .sort(byName)
      .at(-1) ?? newest;
  const earlier = own
    .filter(({path}) => path.endsWith('.json') && dirname(path) === dirname(live.path))
    .filter(file => byName(file, live) < 0);
  return {...live, earlier: earlier.sort(byName).map(({path}) => path)};
}

export async function chatsIn(store: AgentStore, only?: string): Promise<Chat[]> {
  const files = new Map<string, Source[]>();
  let known: Map<string, string> | undefined;
  for await (const {path, id: shortId} of storeFiles(store, only)) {
    const file = /\.jsonl?$/.test(path) && fileSource(path);
    if (!file) continue;
    const id = idIn(await readStart(path), shortId) ?? only ?? shortId;
    const folder = projectFolderOf(path);
    // The stamp changes once the project becomes known, so that the conversation is indexed again.
    const isPlaced =
      isNamedByHash(folder) && (known ??= await knownFolders(folder, store)).has(basename(folder));
    files.set(id, [...(files.get(id) ?? []), {id, ...file, stamp: file.stamp + (isPlaced ? ' placed' : '')}]);
  }
  const chats: Chat[] = [];
  for (const each of files.values()) {
    const live = await liveOf(each);
    if (live) chats.push(live);
  }
  return chats;
}
