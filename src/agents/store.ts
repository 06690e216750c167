/** Looks in an agent's own store, and never writes to it. */
import {readdir} from 'node:fs/promises';
import {join, resolve} from 'node:path';
import type {Handle} from '../model/handle.js';
import {expandHome} from '../storage/paths.js';
import type {Agent} from './registry.js';

/** The folder that holds the agent's store. `moved` is the value of its home variable. */
export function homeOf(agent: Agent, moved: string | undefined, env: Record<string, string>): string {
  return moved ?? expandHome(agent.home?.default ?? '~', env['HOME']);
}

function matcher(part: string, id: string): RegExp {
  const literal = (text: string): string => text.replace(/[^\w]/g, '\\$&');
  return new RegExp(
    `^${part
      .split('*')
      .map(text => literal(text.replaceAll('{id}', id)))
      .join('.*')}$`,
    's',
  );
}

async function firstMatch(
  folder: string,
  [part, ...rest]: string[],
  id: string,
): Promise<string | undefined> {
  if (part === undefined) return folder;
  if (rest.length > 0 && !/[*{]/.test(part)) return firstMatch(join(folder, part), rest, id);
  const pattern = matcher(part, id);
  const names = await readdir(folder).catch(() => []);
  // Last first, which in a store that is filed by date is newest first.
  for (const name of names
    .filter(name => pattern.test(name))
    .sort()
    .reverse()) {
    const found = await firstMatch(join(folder, name), rest, id);
    if (found) return found;
  }
  return undefined;
}

/** Whether the store holds a conversation. Undefined for an agent whose store is not declared. */
export async function isStored(
  agent: Agent,
  handle: Handle,
  env: Record<string, string>,
): Promise<boolean | undefined> {
  const {store} = agent.resume;
  if (store === undefined) return undefined;
  const pattern = expandHome(store, env['HOME']);
  const root = pattern.startsWith('/') ? '/' : resolve(handle.cwd, homeOf(agent, handle.home, env));
  return (await firstMatch(root, pattern.split('/').filter(Boolean), handle.id)) !== undefined;
}
