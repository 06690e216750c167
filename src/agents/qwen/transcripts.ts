import {randomUUID} from 'node:crypto';
import {existsSync, readFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {writeDurably} from '../../storage/durable-file.js';
import {filesUnder, type Transcripts} from '../transcripts/format.js';
import {copiesBefore, rowsOf, stepsOf} from '../transcripts/rows.js';
import {liveRows} from '../transcripts/tree.js';
import {type Entry, eventsOf, linkOf} from './events.js';
import {stepsIn} from './steps.js';

export const transcripts: Transcripts = {
  steps: ({path}) => stepsIn(liveRows(path, linkOf)),
  stepsFrom: ({path}, _, from) => stepsIn(liveRows(path, linkOf, from)),
  subagents: ({id, path}, _, since) =>
    Promise.resolve(
      filesUnder(join(dirname(path), '../subagents', id), since).map(file =>
        stepsOf(rowsOf<Entry>(file), eventsOf),
      ),
    ),
  identify: ({uuid, sessionId, isSidechain, message}: Entry) =>
    uuid && sessionId && !isSidechain && message?.parts ? {id: sessionId} : undefined,

  async branch({id, path}, _, {before}) {
    const branch = randomUUID();
    await writeDurably(
      join(dirname(path), `${branch}.jsonl`),
      copiesBefore(liveRows(path, linkOf), before, new Map([[id, branch]])),
    );
    // Qwen Code notes beside a conversation the worktree that its tool has entered, and goes back there.
    const worktreeNote = (owner: string): string => join(dirname(path), `${owner}.worktree.json`);
    if (existsSync(worktreeNote(id)))
      await writeDurably(worktreeNote(branch), readFileSync(worktreeNote(id)));
    return branch;
  },

  headless: (id, _, {autoApprove}) => ({
    args: ['--resume', id, ...(autoApprove ? ['--yolo'] : ['--max-tool-calls', '0'])],
    caveat: autoApprove
      ? undefined
      : 'Qwen Code has no switch for all its tools, so the turn ends at its first call of one',
  }),
};
