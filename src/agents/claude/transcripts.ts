import {randomUUID} from 'node:crypto';
import {basename, dirname, join} from 'node:path';
import {writeDurably} from '../../storage/durable-file.js';
import {fileSources, filesUnder, type Source, type Step, type Transcripts} from '../parsing/format.js';
import {requestsIn} from '../parsing/requests.js';
import {rowsOf, stepsOf} from '../parsing/rows.js';
import {liveRows} from '../parsing/tree.js';
import type {AgentStore} from '../store.js';
import {branchLines} from './branch.js';
import {Reading} from './events.js';
import {Links} from './links.js';
import {type Row, startsTeammate} from './rows.js';
import {requestIn} from './usage.js';

/** --auto-approve allows these tools by name, since bypass mode would stay on the conversation, and is refused to root. */
const TOOLS = 'Agent,Bash,Edit,Glob,Grep,NotebookEdit,Read,Skill,WebFetch,WebSearch,Write';
const NO_TOOLS = ['--strict-mcp-config', '--tools', ''];

function identify(row: Row): Pick<Source, 'id' | 'parent'> | undefined {
  const {uuid, sessionId, agentId, isSidechain, message} = row;
  if (!uuid || !sessionId || message?.content === undefined) return undefined;
  if (isSidechain && agentId) return {id: `agent-${agentId}`, parent: sessionId};
  // A teammate's transcript does not name its leader's.
  return {id: sessionId, parent: startsTeammate(row) ? '' : undefined};
}

/** Returns undefined for a conversation that the user started, and '' for a teammate's. */
function parentOf(path: string): string | undefined {
  try {
    for (const {record} of rowsOf<Row>(path)) if (record.type === 'user') return identify(record)?.parent;
  } catch {
    // One file that cannot be read must not hide the others. It is listed with its reason among the conversations.
  }
  return undefined;
}

function* stepsFrom({path, parent}: Source, _: AgentStore, from = 0): Generator<Step> {
  const isSubthread = parent !== undefined;
  const reading = new Reading(isSubthread);
  let [isFirst, isNamed] = [from === 0, false];
  for (const row of liveRows<Row>(path, new Links(isSubthread).linkOf, from)) {
    const {type, customTitle, aiTitle} = row.record;
    if (isFirst && type === 'user') {
      if (!isSubthread && startsTeammate(row.record)) return;
      isFirst = false;
    }
    isNamed ||= type === 'custom-title';
    // The user's own title beats one that the agent writes later.
    if (type === 'custom-title' || (type === 'ai-title' && !isNamed && from === 0))
      yield {at: row.offset, events: [{kind: 'about', title: (customTitle ?? aiTitle) || undefined}]};
    else yield* stepsOf([row], reading.eventsOf);
  }
}

export const transcripts: Transcripts = {
  moves: true,
  cutsMidTurn: true,
  steps: stepsFrom,
  stepsFrom,
  identify,
  ask: {args: ['-p', '--no-session-persistence', ...NO_TOOLS]},

  async subthreads(agentStore) {
    const {agent} = agentStore;
    const store = ['{id}', 'workflows/*/{id}'].map(name => `projects/*/*/subagents/${name}.jsonl`);
    const nested = await fileSources({...agentStore, agent: {...agent, resume: {...agent.resume, store}}});
    // Teammates lie among the user's conversations, and so did all subagents before 2.1.
    const beside = (await fileSources(agentStore)).map(source => ({
      ...source,
      parent: parentOf(source.path),
    }));
    return [
      // A workflow keeps its journal beside the transcripts of its agents.
      ...nested
        .filter(({id}) => id !== 'journal')
        .map(source => ({
          ...source,
          parent: basename(source.path.slice(0, source.path.lastIndexOf('/subagents/'))),
        })),
      ...beside.filter(({parent}) => parent !== undefined),
    ];
  },

  subagents: ({id, path}, _, since) =>
    filesUnder(join(dirname(path), id, 'subagents'), since).map(file =>
      stepsOf(rowsOf<Row>(file), new Reading(true).eventsOf),
    ),

  requests: ({id, path}) =>
    requestsIn([path, ...filesUnder(join(dirname(path), id, 'subagents'), 0)], requestIn),

  async branch({path}, _, branching) {
    const id = randomUUID();
    await writeDurably(join(dirname(path), `${id}.jsonl`), branchLines(path, id, branching));
    return id;
  },

  headless: (id, _, {autoApprove}) => ({
    args: [
      '-p',
      '--resume',
      id,
      ...(autoApprove ? ['--permission-mode', 'dontAsk', '--allowedTools', TOOLS] : NO_TOOLS),
    ],
  }),
};
