/** Several agents file a conversation under the path of its folder, with dashes for all but letters and digits. */
import {dirname, relative} from 'node:path';
import type {Source} from './parsing/format.js';
import {type AgentStore, storeOf} from './store.js';

const dashed = (path: string): string => `${path}-`.replace(/[^a-z0-9]+/gi, '-');

/** A dashed name cannot be decoded, so this returns the one known folder that has it, or '' if none or several do. */
export function folderByName(
  {agentStore, source}: {agentStore: AgentStore; source: Source},
  known: Iterable<string>,
): string {
  const names = relative(storeOf(agentStore).folder, dirname(source.path)).split('/').map(dashed);
  const [only = '', other] = new Set(
    [...known].filter(folder => /\w/.test(folder) && names.includes(dashed(folder))),
  );
  return other === undefined ? only : '';
}
