import {filesUnder, type Transcripts} from '../parsing/format.js';
import {requestsIn} from '../parsing/requests.js';
import {rowsOf, stepsOf} from '../parsing/rows.js';
import {liveRows} from '../parsing/tree.js';
import {createBranch, subagentsFolder} from './branch.js';
import {type Entry, eventsOf, linkOf} from './events.js';
import {stepsIn} from './steps.js';
import {requestIn} from './usage.js';

export const transcripts: Transcripts = {
  steps: ({path}) => stepsIn(liveRows(path, linkOf)),
  stepsFrom: ({path}, _, from) => stepsIn(liveRows(path, linkOf, from)),
  subagents: (source, _, since) =>
    filesUnder(subagentsFolder(source), since).map(file => stepsOf(rowsOf<Entry>(file), eventsOf)),
  lagMs: 4000,
  requests: source => requestsIn([source.path, ...filesUnder(subagentsFolder(source), 0)], requestIn),
  identify: ({uuid, sessionId, isSidechain, message}: Entry) =>
    uuid && sessionId && !isSidechain && message?.parts ? {id: sessionId} : undefined,
  branch: createBranch,

  headless: (id, _, {autoApprove}) => ({
    args: ['--resume', id, ...(autoApprove ? ['--yolo'] : ['--max-tool-calls', '0'])],
    caveat: autoApprove
      ? undefined
      : 'Qwen Code has no switch for all its tools, so the turn ends at its first call of one',
  }),
};
