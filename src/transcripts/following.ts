/** Reads what a conversation has gained since it was last read. It blocks, so it is for a worker. */
import {opensAtlas} from '../agents/hook-input.js';
import {loadTranscripts, Rewound, type Source} from '../agents/parsing/format.js';
import {type About, turnsOf} from '../agents/parsing/turns.js';
import type {AgentStore} from '../agents/store.js';
import {Failure} from '../base/failure.js';
import {noTurnUnderstood} from '../base/turn-text.js';
import type {Turn} from '../base/turn.js';
import {shortHash} from '../storage/paths.js';
import {hasAnchor} from './anchor.js';

export interface Bookmark {
  path: string;
  stamp: string;
  /** The earliest turn that may yet grow, and where it starts in the file. Absent if the whole must be read again. */
  turn?: {key: string; number: number; offset: number};
}

export type KeyedTurn = Turn & {key: string};

export interface Reading extends About {
  /** The live branch, from its start or from the bookmark's turn. */
  turns: KeyedTurn[];
  updatedAt: number;
  bookmark: Bookmark;
}

/** A subagent's report is waited for over this many later turns. */
const WAITING_TURNS = 50;

/** A message that joins a turn is added after a blank line, so the first paragraph stays as it was. */
const keyOf = ({id, time, number, prompt}: Turn): string =>
  id === null
    ? shortHash(`${number} ${time ?? ''} ${prompt.split('\n\n', 1).join()}`)
    : `${id} ${time ?? ''}`;

export async function readFromBookmark(
  {agentStore, source}: {agentStore: AgentStore; source: Source},
  {bookmark, anchor, cwd}: {bookmark?: Bookmark; anchor?: string; cwd?: string},
): Promise<Reading> {
  const transcripts = await loadTranscripts(agentStore.agent);
  const {path, stamp, updatedAt} = source;
  if (bookmark?.path === path && bookmark.stamp === stamp) return {turns: [], updatedAt, bookmark};
  const read = async (from?: Bookmark['turn']): Promise<Reading> => {
    const about: About = {cwd: cwd || undefined};
    const steps =
      transcripts.stepsFrom?.(source, agentStore, from?.offset ?? 0) ?? transcripts.steps(source, agentStore);
    const turns: KeyedTurn[] = [];
    let hasTurns = false;
    for await (const found of turnsOf(steps, about)) {
      hasTurns = true;
      const turn = {...found, number: found.number + (from?.number ?? 1) - 1, spans: []};
      const isEarly = !from && turns.length === 0 && anchor !== undefined && !hasAnchor(turn.prompt, anchor);
      if (!isEarly && !opensAtlas(turn.prompt)) turns.push({...turn, key: keyOf(turn)});
    }
    if (from && turns[0]?.key !== from.key) throw new Rewound();
    if (!hasTurns && about.hasGaps) throw new Failure(noTurnUnderstood(about.unknown));
    const open =
      turns.slice(-WAITING_TURNS).find(({subthreads}) => subthreads.some(({report}) => report === null)) ??
      turns.at(-1);
    const turn =
      transcripts.stepsFrom && open && open.at > 0
        ? {key: open.key, number: open.number, offset: open.at}
        : undefined;
    const title = [source.title, about.title].find(title => typeof title === 'string');
    return {
      turns,
      cwd: typeof about.cwd === 'string' ? about.cwd : undefined,
      title,
      updatedAt,
      bookmark: {path, stamp, turn},
    };
  };
  return read(bookmark?.path === path ? bookmark.turn : undefined).catch((error: unknown) => {
    if (error instanceof Rewound) return read();
    throw error;
  });
}
