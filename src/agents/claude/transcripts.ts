import {randomUUID} from 'node:crypto';
import {basename, dirname, join} from 'node:path';
import {writeDurably} from '../../storage/durable-file.js';
import type {Place} from '../store.js';
import {
  fileSources,
  filesUnder,
  type Source,
  type Step,
  textOf,
  type Transcripts,
  type TurnEvent,
} from '../transcripts/format.js';
import {copiesBefore, rowsOf, stepsOf} from '../transcripts/rows.js';
import {type Link, liveRows} from '../transcripts/tree.js';

interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: unknown;
  is_error?: boolean;
}

interface Row {
  type: string;
  subtype?: string;
  uuid?: string;
  parentUuid?: string | null;
  logicalParentUuid?: string;
  sessionId?: string;
  agentId?: string;
  isSidechain?: boolean;
  isMeta?: boolean;
  isCompactSummary?: boolean;
  isApiErrorMessage?: boolean;
  rowSource?: string;
  turnOrigin?: string;
  cwd?: string;
  timestamp?: string;
  aiTitle?: string;
  customTitle?: string;
  attachment?: {type: string; prompt?: unknown};
  toolUseResult?: {status?: string; agentId?: string; backgroundTaskId?: string; task_id?: string} | null;
  message?: {model?: string; content?: string | Block[]} | null;
}

/** With --auto-approve. Its bypass mode would stay on the conversation, and is refused to root. */
const TOOLS = 'Agent,Bash,Edit,Glob,Grep,NotebookEdit,Read,Skill,WebFetch,WebSearch,Write';
const NO_TOOLS = ['--strict-mcp-config', '--tools', ''];

const blocksOf = ({message}: Row): Block[] =>
  Array.isArray(message?.content) ? message.content.filter(Boolean) : [];
const inTag = (text: string, tag: string): string | undefined =>
  new RegExp(`<${tag}>([^]*?)</${tag}>`).exec(text)?.[1]?.trim();

function linkOf(row: Row, isSubthread = false): Link | undefined {
  const hangs = blocksOf(row).some(({type}) => type === 'tool_result');
  return row.uuid && (isSubthread || !row.isSidechain)
    ? {id: row.uuid, parent: row.parentUuid ?? row.logicalParentUuid, hangs}
    : undefined;
}

function typed(text: string, {uuid: id, timestamp: time, turnOrigin}: Row, joins = false): TurnEvent[] {
  if (text.startsWith('[Request interrupted by user')) return [{kind: 'interruption'}];
  if (turnOrigin === 'task_notification' || text.startsWith('<task-notification>')) {
    const task = inTag(text, 'task-id') ?? '';
    return [
      {kind: 'job-ended', job: task, time},
      {kind: 'report', id: task, text: inTag(text, 'result') ?? text, takesOver: !joins},
    ];
  }
  if (text.startsWith('<bash-input>'))
    return [{kind: 'prompt', text: `!${inTag(text, 'bash-input') ?? ''}`, id, time}];
  if (/^<(bash-std|local-command-)/.test(text)) return [];
  const command =
    /^<command-(name|message)>/.test(text) &&
    [inTag(text, 'command-name'), inTag(text, 'command-args')].filter(Boolean).join(' ');
  // A built-in command starts no turn.
  if (command && !turnOrigin) return [];
  return [
    {
      kind: 'prompt',
      text:
        command ||
        text.replace(/<pasted_content id="[^"]*">\n?([^]*?)\n?<\/pasted_content[^>]*>/g, '$1').trim(),
      id,
      time,
      joins,
    },
  ];
}

function fromUser(row: Row): TurnEvent[] {
  const results = blocksOf(row).filter(({type}) => type === 'tool_result');
  if (results.length === 0)
    return row.isMeta || row.isCompactSummary || row.rowSource === 'harness'
      ? []
      : typed(textOf(row.message?.content), row);
  const {agentId, status, backgroundTaskId: job, task_id: stopped} = row.toolUseResult ?? {};
  return results.flatMap(({tool_use_id: id = '', content, is_error: error}): TurnEvent[] => [
    {kind: 'result', id, text: textOf(content), error, time: row.timestamp},
    ...(job ? [{kind: 'detached', job} as const] : []),
    ...(stopped ? [{kind: 'job-ended', job: stopped, time: row.timestamp} as const] : []),
    ...(agentId ? [{kind: 'subthread', id: agentId} as const] : []),
    ...(agentId && status !== 'async_launched'
      ? [{kind: 'report', id: agentId, text: textOf(content)} as const]
      : []),
  ]);
}

function fromAssistant(row: Row): TurnEvent[] {
  if (row.message?.model === '<synthetic>') return row.isApiErrorMessage ? [{kind: 'interruption'}] : [];
  if (typeof row.message?.content === 'string') return [{kind: 'answer', text: row.message.content}];
  return blocksOf(row).flatMap(({type, text = '', id = '', name = '', input}): TurnEvent[] =>
    type === 'text'
      ? [{kind: 'answer', text}]
      : type === 'tool_use'
        ? [{kind: 'call', id, name, input, time: row.timestamp}]
        : [],
  );
}

export function eventsOf(row: Row): TurnEvent[] {
  if (row.type === 'user') return [{kind: 'about', cwd: row.cwd}, ...fromUser(row)];
  if (row.type === 'assistant') return fromAssistant(row);
  if (row.subtype === 'compact_boundary') return [{kind: 'compaction'}];
  return row.attachment?.type === 'queued_command' ? typed(textOf(row.attachment.prompt), row, true) : [];
}

function stepsFrom({path, parent}: Source, _: Place, from = 0): Iterable<Step> {
  let named = false;
  const rows = liveRows<Row>(
    path,
    row => ((row.aiTitle ?? row.customTitle) ? 'always' : linkOf(row, parent !== undefined)),
    from,
  );
  return stepsOf(rows, row => {
    named ||= row.customTitle !== undefined;
    // The user's own title beats one that the agent writes later.
    return row.uuid
      ? eventsOf(row)
      : [{kind: 'about', title: named ? row.customTitle : from > 0 ? undefined : row.aiTitle}];
  });
}

export const transcripts: Transcripts = {
  moves: true,
  cutsMidTurn: true,
  steps: stepsFrom,
  stepsFrom,
  ask: {args: ['-p', '--no-session-persistence', ...NO_TOOLS]},

  async subthreads({agent, ...place}) {
    const store = ['projects/*/*/subagents/{id}.jsonl'];
    const sources = await fileSources({...place, agent: {...agent, resume: {...agent.resume, store}}});
    return sources.map(source => ({...source, parent: basename(dirname(dirname(source.path)))}));
  },

  subagents: ({id, path}, _, since) =>
    Promise.resolve(
      filesUnder(join(dirname(path), id, 'subagents'), since).map(file =>
        stepsOf(rowsOf<Row>(file), eventsOf),
      ),
    ),

  identify({uuid, sessionId, agentId, isSidechain, message}: Row) {
    if (!uuid || !sessionId || message?.content === undefined) return undefined;
    return isSidechain && agentId ? {id: `agent-${agentId}`, parent: sessionId} : {id: sessionId};
  },

  /** Only the tree's rows: one of the others would bring back a call that was cut off. */
  async branch({id, path}, _, {before, from, to}) {
    const branch = randomUUID();
    await writeDurably(
      join(dirname(path), `${branch}.jsonl`),
      copiesBefore(
        liveRows(path, linkOf),
        before,
        new Map([
          [id, branch],
          [from, to],
        ]),
      ),
    );
    return branch;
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
