/** Several agents file a conversation under the path of its folder, with dashes for all but letters and digits. */
import {dirname, relative} from 'node:path';
import {storeOf} from '../../agents/store.js';
import type {Located} from '../../transcripts/located.js';

const dashed = (path: string): string => `${path}-`.replace(/[^a-z0-9]+/gi, '-');

/** Such a name cannot be read back, so this is the one known folder that has it. Empty if none has, or several. */
export function folderByName({agentStore, source}: Located, known: Iterable<string>): string {
  const names = relative(storeOf(agentStore).folder, dirname(source.path)).split('/').map(dashed);
  const [only = '', other] = new Set(
    [...known].filter(folder => /\w/.test(folder) && names.includes(dashed(folder))),
  );
  return other === undefined ? only : '';
}
