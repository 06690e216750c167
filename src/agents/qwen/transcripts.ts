import {randomUUID} from 'node:crypto';
import {existsSync, readFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {writeDurably} from '../../storage/durable-file.js';
import {detachedBy, filesUnder, textOf, type Transcripts, type TurnEvent} from '../transcripts/format.js';
import {copiesBefore, rowsOf, stepsOf} from '../transcripts/rows.js';
import {type Link, liveRows} from '../transcripts/tree.js';

interface Part {
  functionCall?: {id: string; name: string; args: unknown};
  functionResponse?: {id: string; response?: {output?: string; error?: string}};
}

interface Row {
  uuid?: string;
  parentUuid?: string | null;
  sessionId?: string;
  isSidechain?: boolean;
  type: string;
  subtype?: string;
  provenance?: string;
  cwd?: string;
  timestamp?: string;
  systemPayload?: {customTitle?: string};
  message?: {parts: Part[]};
}

const linkOf = ({uuid, parentUuid, isSidechain}: Row): Link | undefined =>
  uuid && !isSidechain ? {id: uuid, parent: parentUuid} : undefined;

function partEvents(
  {functionCall: call, functionResponse: result}: Part,
  time: string | undefined,
): TurnEvent[] {
  if (call) return [{kind: 'call', id: call.id, name: call.name, input: call.args, time}];
  const {output, error} = result?.response ?? {};
  return result
    ? [
        {kind: 'result', id: result.id, text: output ?? error ?? '', error: error !== undefined, time},
        ...detachedBy(/^Background shell started\.\nid: (\S+)/, output),
      ]
    : [];
}

export function eventsOf({
  uuid: id,
  type,
  subtype,
  provenance = 'real_user',
  cwd,
  timestamp: time,
  systemPayload,
  message,
}: Row): TurnEvent[] {
  const text = textOf(message?.parts);
  if (type === 'system')
    return subtype === 'chat_compression'
      ? [{kind: 'compaction'}]
      : [{kind: 'about', title: systemPayload?.customTitle}];
  if (subtype === 'notification')
    return [...text.matchAll(/<task-id>(.*?)</g)].map(([, job = '']) => ({kind: 'job-ended', job, time}));
  if (type === 'user')
    return provenance === 'real_user'
      ? [
          {kind: 'about', cwd},
          {kind: 'prompt', text, id, time, joins: subtype === 'mid_turn_user_message'},
        ]
      : [];
  return [
    ...(type === 'assistant' ? [{kind: 'answer', text} as const] : []),
    ...(message?.parts ?? []).flatMap(part => partEvents(part, time)),
  ];
}

export const transcripts: Transcripts = {
  steps: ({path}) => stepsOf(liveRows(path, linkOf), eventsOf),
  stepsFrom: ({path}, _, from) => stepsOf(liveRows(path, linkOf, from), eventsOf),
  subagents: ({id, path}, _, since) =>
    Promise.resolve(
      filesUnder(join(dirname(path), '../subagents', id), since).map(file =>
        stepsOf(rowsOf<Row>(file), eventsOf),
      ),
    ),
  identify: ({uuid, sessionId, message}: Row) =>
    uuid && sessionId && message?.parts ? {id: sessionId} : undefined,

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
