/**
 * Finds the folder that a conversation was held in, which its file does not name. From 0.29 on, Gemini keeps a list of its
 * projects. Before that there is only a hash of the path, so the folders that are known are tried against it.
 */
import {createHash} from 'node:crypto';
import {basename, dirname, join} from 'node:path';
import {canonical} from '../../platform/paths.js';
import {parseRecord, readEnd, readStart} from '../file-ends.js';
import type {AgentStore} from '../store.js';
import {isContext, type Message} from './messages.js';

/** A conversation names its own folder early, if it ever does. */
const MOST = {messages: 100, paths: 20, length: 20_000};
const ABSOLUTE_PATH = /(?<![\w./\\])(?:\/|[A-Za-z]:\\)[^\n"'`:;,]{1,300}/g;
const WORKSPACE = /Workspace Directories:\*\*\n\s*- (.+)|working in the directory: (.+)/;

export const hashOf = (cwd: string): string => createHash('sha256').update(cwd).digest('hex');

/** The folder of a project's files, from the path of one of its conversations. */
export const projectFolderOf = (path: string): string => dirname(dirname(path));

export const isNamedByHash = (folder: string): boolean => /^[0-9a-f]{64}$/.test(basename(folder));

/** Returns each prefix of a path that could be a folder. A path in a command ends at a space. */
const startsOf = (path: string): string[] =>
  Array.from(path.matchAll(/(?<=.)(?:[/\\ ]|\.?$)/g), ({index}) => path.slice(0, index));

const recordAt = async (path: string): Promise<Record<string, unknown>> => ({
  ...parseRecord(await readEnd(path)),
});

/** Maps each project's folder to its name under `tmp`. `runtime` is Gemini's own folder. */
export async function projectsIn(runtime: string): Promise<Record<string, unknown>> {
  return {...((await recordAt(join(runtime, 'projects.json')))['projects'] as object)};
}

/** The folders that Gemini's own files and the launch name, and those above them, by their hashes. */
export async function knownFolders(folder: string, {cwd}: AgentStore): Promise<Map<string, string>> {
  const runtime = join(folder, '../..');
  const named = [await projectsIn(runtime), await recordAt(join(runtime, 'trustedFolders.json'))];
  const paths = new Set([cwd, canonical(cwd), ...named.flatMap(Object.keys)].flatMap(startsOf));
  return new Map([...paths].map(path => [hashOf(path), path]));
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value.slice(0, MOST.length)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

function folderNamedIn(messages: Iterable<Message>, hash: string | undefined): string | undefined {
  let count = 0;
  for (const message of messages) {
    for (const text of stringsIn(message)) {
      const [, listed, single] = (isContext(message) && WORKSPACE.exec(text)) || [];
      const paths = (text.match(ABSOLUTE_PATH) ?? []).slice(0, MOST.paths);
      const found = listed ?? single ?? paths.flatMap(startsOf).find(path => hashOf(path) === hash);
      if (found !== undefined) return found;
    }
    if (++count === MOST.messages) break;
  }
  return undefined;
}

export async function projectOf(
  {path, hash, messages}: {path: string; hash: string | undefined; messages: Iterable<Message>},
  store: AgentStore,
): Promise<string | undefined> {
  const folder = projectFolderOf(path);
  const projects = await projectsIn(join(folder, '../..'));
  const listed =
    Object.keys(projects).find(cwd => projects[cwd] === basename(folder)) ??
    (await readStart(join(folder, '.project_root'))).trim();
  const wanted = isNamedByHash(folder) ? basename(folder) : hash;
  return listed || ((await knownFolders(folder, store)).get(wanted ?? '') ?? folderNamedIn(messages, wanted));
}
