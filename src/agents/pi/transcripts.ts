import {randomUUID} from 'node:crypto';
import {dirname, join} from 'node:path';
import {writeDurably} from '../../storage/durable-file.js';
import {installedFile} from '../../storage/installation.js';
import {textOf, type Transcripts, type TurnEvent} from '../transcripts/format.js';
import {copiesBefore, stepsOf} from '../transcripts/rows.js';
import {type Link, liveRows} from '../transcripts/tree.js';

interface Row {
  type: string;
  id?: string;
  parentId?: string | null;
  timestamp?: string;
  cwd?: string;
  name?: string;
  message?: {
    role: string;
    toolCallId?: string;
    isError?: boolean;
    stopReason?: string;
    content: string | {type: string; id: string; name: string; arguments: unknown}[];
  };
}

const linkOf = ({type, id, parentId}: Row): Link | 'always' | undefined =>
  type === 'session' ? 'always' : id ? {id, parent: parentId} : undefined;

export function eventsOf({type, id, timestamp: time, cwd, name, message}: Row): TurnEvent[] {
  if (type === 'session' || type === 'session_info') return [{kind: 'about', cwd, title: name}];
  if (!message) return type === 'compaction' ? [{kind: 'compaction'}] : [];
  const {role, content, toolCallId = '', isError, stopReason} = message;
  const text = textOf(content);
  if (role === 'user') return [{kind: 'prompt', text, id, time}];
  if (role === 'toolResult') return [{kind: 'result', id: toolCallId, text, error: isError, time}];
  if (role !== 'assistant') return [];
  const calls = typeof content === 'string' ? [] : content.filter(block => block.type === 'toolCall');
  return [
    {kind: 'answer', text},
    ...calls.map(
      call => ({kind: 'call', id: call.id, name: call.name, input: call.arguments, time}) as const,
    ),
    ...(stopReason === 'aborted' || stopReason === 'error' ? [{kind: 'interruption'} as const] : []),
  ];
}

export const transcripts: Transcripts = {
  steps: ({path}) => stepsOf(liveRows(path, linkOf), eventsOf),
  stepsFrom: ({path}, _, from) => stepsOf(liveRows(path, linkOf, from), eventsOf),
  identify: ({type, id, cwd}: Row) => (type === 'session' && id && cwd ? {id} : undefined),
  ask: {args: ['-p', '--no-session', '--no-tools']},

  async branch({id, path}, _, {before}) {
    const branch = randomUUID();
    const name = `${new Date().toISOString().replace(/[:.]/g, '-')}_${branch}.jsonl`;
    await writeDurably(
      join(dirname(path), name),
      copiesBefore(liveRows(path, linkOf), before, new Map([[id, branch]])),
    );
    return branch;
  },

  headless: (id, _, {autoApprove}) => ({
    args: ['--session', id, '-p', ...(autoApprove ? [] : ['-e', installedFile('hooks/pi-no-tools.js')])],
  }),
};
