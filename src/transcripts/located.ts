/** A conversation that has been found, and the reading of its turns. That blocks, so it is for a worker. */
import {loadTranscripts, type Source} from '../agents/parsing/format.js';
import {type About, turnsOf} from '../agents/parsing/turns.js';
import type {AgentStore} from '../agents/store.js';
import {messageOf} from '../base/failure.js';
import {printable, shortened} from '../base/printable.js';
import type {Turn} from '../base/turn.js';
import {rethrowMissingPart} from '../storage/installation.js';

/** A conversation, and the launch of its agent that finds it. */
export interface Located {
  agentStore: AgentStore;
  source: Source;
}

/** A file's path is its key, since thousands of new strings would slow every listing. A database needs the id too. */
export const sourceKey = ({id, path, bytes}: Source): string =>
  bytes === undefined ? `${id} ${path}` : path;

/** Stands for the result of a conversation that could not be read. The reason may quote it, so it is never logged. */
export interface Unreadable {
  unreadable: string;
}

const MAX_REASON_LENGTH = 300;

export function unreadable(error: unknown): Unreadable {
  rethrowMissingPart(error);
  return {unreadable: shortened(printable(messageOf(error)), MAX_REASON_LENGTH) || 'no reason was given'};
}

export async function* readTurns(
  {agentStore, source}: Located,
  about: About = {},
  options?: {whole: boolean},
): AsyncGenerator<Turn> {
  yield* turnsOf((await loadTranscripts(agentStore.agent)).steps(source, agentStore), about, options);
}
