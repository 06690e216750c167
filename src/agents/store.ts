/**
 * Finds conversations in an agent's own store, by the paths that agents.json gives. In a path, `{id}`
 * is a conversation's id, `{id8}` its first eight characters, and `*` anything within one name.
 */
import {readdir, stat} from 'node:fs/promises';
import {dirname, join} from 'node:path';
import {codeOf} from '../base/failure.js';
import type {Handle} from '../base/handle.js';
import {platform} from '../platform/current.js';
import {expandHome, findProgram} from '../platform/paths.js';
import {historiesDir} from '../storage/paths.js';
import {COMPRESSED_SUFFIX, isCompressed} from './compressed.js';
import {readEnd, readStart} from './file-ends.js';
import type {Agent} from './registry.js';
import {locateStore, type StoreLocation, withHome} from './store-location.js';

/** Where one launch of an agent keeps its conversations. */
export interface AgentStore {
  agent: Agent;
  cwd: string;
  /** The folder of the agent's own files. The store's paths start from it, unless the store is elsewhere. */
  home: string;
  elsewhere: StoreLocation | undefined;
  /** An agent that is run in this environment finds the same store. */
  env: Record<string, string>;
  /** The words that run the agent, where its command on that PATH would not. */
  program?: string[];
  /** Called with the error for each folder of the store that cannot be listed. The others are listed all the same. */
  skipped?: (error: unknown) => void;
}

export interface StoreFile {
  path: string;
  /** The id may be cut short, since some paths hold only its start. */
  id: string;
}

const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';

/** An id goes into paths and command lines, so it can be neither a path nor a flag. */
export const isId = (id: unknown): id is string => typeof id === 'string' && /^\w[\w.:-]{0,199}$/.test(id);

export function agentStoreOf(
  agent: Agent,
  origin: Pick<Handle, 'cwd' | 'home'>,
  given: Record<string, string>,
): AgentStore {
  const env = withHome(agent, given, origin.home);
  return {agent, cwd: origin.cwd, env, ...locateStore(agent, origin, {env, platform: platform.name})};
}

/** The program that runs the store's agent, and the arguments that come before the agent's own. */
export function commandOf({
  agent,
  env,
  cwd,
  program: [file, ...lead] = [],
}: AgentStore): [string, ...string[]] {
  return [file ?? findProgram(agent.command, env, cwd) ?? agent.command, ...lead];
}

export const storeOf = ({agent, home, elsewhere}: AgentStore): StoreLocation =>
  elsewhere ?? {folder: home, paths: agent.resume.store};

/** The file or folder that the `history-file` strategy gives a conversation. It is the agent's, and outlives the pane. */
export const historyFile = (agent: Agent, id: string): string => join(historiesDir(), agent.id, id);

function matchers(name: string, id: string | undefined): RegExp[] {
  const literal = (text: string): string => text.replace(/[^\w]/g, '\\$&');
  const matcher = (whole: string, short: string): RegExp => {
    const groups = new Map(Object.entries({'*': '.*', '{id}': `(${whole})`, '{id8}': `(${short})`}));
    const parts = name.split(/(\*|\{id8?\})/).map(part => groups.get(part) ?? literal(part));
    return new RegExp(`^${parts.join('')}$`, 's');
  };
  // A UUID is tried first, since its dashes hide where it starts among the rest of a name.
  return id === undefined
    ? [matcher(UUID, '\\w{8}'), matcher('\\w[\\w-]*', '\\w{8}')]
    : [matcher(literal(id), literal(id.slice(0, 8)))];
}

async function namesIn(folder: string, {skipped}: AgentStore): Promise<string[]> {
  try {
    return await readdir(folder);
  } catch (error) {
    // A store that was never used is not there, and a `*` matches files as well as folders.
    if (!['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) skipped?.(error);
    return [];
  }
}

/** Yields a folder's files together, since passing thousands up one by one takes longer than finding them. */
async function* walk(
  found: StoreFile,
  [name, ...rest]: string[],
  wanted: {agentStore: AgentStore; id: string | undefined},
): AsyncGenerator<StoreFile[]> {
  if (name === undefined) yield [found];
  else if (rest.length > 0 && !/[*{]/.test(name))
    yield* walk({...found, path: join(found.path, name)}, rest, wanted);
  else {
    const patterns = matchers(name, wanted.id);
    const entries = new Set((await namesIn(found.path, wanted.agentStore)).sort().reverse());
    const folder = join(found.path, '/');
    const matching: StoreFile[] = [];
    // Entries are in reverse order, which in a store that is filed by date is newest first.
    for (const entry of entries) {
      // While a transcript is there in both forms, the plain one is the one that its agent adds to.
      if (isCompressed(entry) && entries.has(entry.slice(0, -COMPRESSED_SUFFIX.length))) continue;
      const match = patterns.reduce<string[] | null>((first, pattern) => first ?? pattern.exec(entry), null);
      if (match) matching.push({path: folder + entry, id: match[1] ?? found.id});
    }
    if (rest.length === 0) yield matching;
    else for (const each of matching) yield* walk(each, rest, wanted);
  }
}

/** The files of one conversation, or of all, a folder at a time. */
export async function* storeFolders(agentStore: AgentStore, id?: string): AsyncGenerator<StoreFile[]> {
  const {folder, paths} = storeOf(agentStore);
  for (const path of paths) {
    const pattern = expandHome(path, agentStore.env['HOME']);
    const top = {path: pattern.startsWith('/') ? '/' : folder, id: ''};
    yield* walk(top, pattern.split('/').filter(Boolean), {agentStore, id});
  }
}

export async function* storeFiles(store: AgentStore, id?: string): AsyncGenerator<StoreFile> {
  for await (const files of storeFolders(store, id)) yield* files;
}

export async function transcriptOf(store: AgentStore, id: string): Promise<string | undefined> {
  for await (const {path} of storeFiles(store, id)) return path;
  return undefined;
}

/** Whether the store holds a turn of a conversation. Undefined for an agent whose store is not known. */
export async function isStored(
  store: AgentStore,
  driver: {hasTurns?(id: string, store: AgentStore): Promise<boolean>},
  id: string,
): Promise<boolean | undefined> {
  const {agent} = store;
  if (driver.hasTurns) return driver.hasTurns(id, store);
  if (agent.resume.strategy !== 'history-file')
    return storeOf(store).paths.length > 0 ? (await transcriptOf(store, id)) !== undefined : undefined;
  const stats = await stat(historyFile(agent, id)).catch(() => undefined);
  return stats?.isDirectory() ? (await readdir(historyFile(agent, id))).length > 0 : (stats?.size ?? 0) > 0;
}

async function fullId({agent}: AgentStore, {path, id}: StoreFile): Promise<string | undefined> {
  const source = agent.resume.fullId;
  if (!source || id.length > 8) return id;
  const text = await readStart(source.file ? join(dirname(path), source.file) : path);
  return /^\s*:\s*"([^"]+)"/.exec(text.split(`"${source.key}"`)[1] ?? '')?.[1];
}

export interface Written {
  id: string;
  /** The text is only the end of what is stored. */
  text: string;
  path?: string;
}

/** The files last written to between two times, of every conversation or `only` of one. */
export async function recentlyWritten(
  store: AgentStore,
  since: number,
  {only, until = Infinity}: {only?: string; until?: number} = {},
): Promise<Written[]> {
  const isInTime = async (path: string): Promise<boolean> => {
    const writtenAt = (await stat(path).catch(() => undefined))?.mtimeMs ?? 0;
    return writtenAt >= since && writtenAt < until;
  };
  const recent = [];
  for await (const file of storeFiles(store, only)) {
    if (!(await isInTime(file.path))) continue;
    const id = only ?? (await fullId(store, file));
    if (!isId(id)) continue;
    const text = await readEnd(file.path);
    // A file that was written to while it was being read may now be later than `until`.
    if (until === Infinity || (await isInTime(file.path))) recent.push({id, path: file.path, text});
  }
  return recent;
}
