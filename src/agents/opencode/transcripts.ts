/** Read from the database. Only OpenCode may write there, so a branch is exported, cut and imported by its own commands. */
import {randomBytes} from 'node:crypto';
import {mkdtempSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {Failure} from '../../model/failure.js';
import {parseRecord} from '../file-ends.js';
import type {Place} from '../store.js';
import {
  detachedBy,
  type HeadlessRun,
  type Source,
  type Step,
  textOf,
  type Transcripts,
  type TurnEvent,
} from '../transcripts/format.js';
import {stepsOf} from '../transcripts/rows.js';
import {runOpenCode} from './command.js';
import {databaseOf, databasesOf, isVersion2, query, sessionTable} from './database.js';

interface Part {
  type: string;
  text?: string;
  synthetic?: boolean;
  id?: string;
  callID?: string;
  tool?: string;
  name?: string;
  /** Version 2 has the times here, and version 1 in the state. */
  time?: {created?: number; ran?: number; completed?: number};
  state?: {
    time?: {start?: number; end?: number};
    status?: string;
    input?: unknown;
    output?: string;
    content?: unknown;
    error?: unknown;
    metadata?: {sessionId?: string; sessionID?: string};
  };
}

/** Version 1 has a `role` and rows of parts; version 2 has a `type`, and its text or content within. */
interface Message {
  id: string;
  type?: string;
  role?: string;
  text?: string;
  content?: Part[];
  summary?: unknown;
  error?: unknown;
  outcome?: string;
  /** On the notice that a command in the background has ended. */
  metadata?: {shellID?: string};
  time?: {created?: number};
}

interface Exported {
  id?: string;
  info?: {id: string; role?: string; model?: unknown};
}

const PAGE = 200;

function* messagesOf(id: string, place: Place): Generator<Message> {
  const file = databaseOf(place, id);
  const select = isVersion2(place)
    ? 'select id, type, data from session_message where session_id = ? order by seq'
    : 'select id, data from message where session_id = ? order by time_created, id';
  for (let skipped = 0; ; skipped += PAGE) {
    const rows = query<{id: string; type?: string; data: string}>(
      file,
      `${select} limit ${PAGE} offset ?`,
      id,
      skipped,
    );
    for (const {data, ...row} of rows) {
      const parts = (): Part[] =>
        query<{data: string}>(file, 'select data from part where message_id = ? order by id', row.id).flatMap(
          part => (parseRecord(part.data) ?? []) as Part[],
        );
      yield {...parseRecord(data), ...row, ...(row.type === undefined && {content: parts()})};
    }
    if (rows.length < PAGE) return;
  }
}

function partEvents({
  type,
  text = '',
  callID,
  id = callID ?? '',
  tool,
  name = tool ?? '',
  time,
  state,
}: Part): TurnEvent[] {
  if (type !== 'tool') return type === 'text' ? [{kind: 'answer', text}] : [];
  const result = state?.output ?? textOf(state?.content ?? state?.error);
  const child = state?.metadata?.sessionId ?? state?.metadata?.sessionID;
  return [
    {kind: 'call', id, name, input: state?.input, time: state?.time?.start ?? time?.ran ?? time?.created},
    ...(state?.status === 'completed' || state?.status === 'error'
      ? [
          {
            kind: 'result',
            id,
            text: result,
            error: state.status === 'error',
            time: state.time?.end ?? time?.completed,
          } as const,
          ...detachedBy(/^Command moved to the background \(shell ID: (\w+)/, result),
        ]
      : []),
    ...(child
      ? ([
          {kind: 'subthread', id: child},
          {kind: 'report', id: child, text: result},
        ] as const)
      : []),
  ];
}

function eventsOf({
  id,
  type,
  role = type,
  text,
  content = [],
  summary,
  error,
  outcome,
  metadata,
  time,
}: Message): TurnEvent[] {
  if (type === 'synthetic' && metadata?.shellID)
    return [{kind: 'job-ended', job: metadata.shellID, time: time?.created}];
  if (role === 'compaction' || content.some(part => part.type === 'compaction'))
    return [{kind: 'compaction'}];
  const prompt = text ?? textOf(content.filter(part => part.type === 'text' && !part.synthetic));
  if (role === 'user') return prompt ? [{kind: 'prompt', text: prompt, id, time: time?.created}] : [];
  const stopped = error !== undefined || (outcome !== undefined && outcome !== 'succeeded');
  return [
    ...(role === 'assistant' && summary !== true ? content.flatMap(partEvents) : []),
    ...(stopped ? [{kind: 'interruption'} as const] : []),
  ];
}

const transfer = (place: Place, command: 'export' | 'import'): string[] =>
  isVersion2(place) ? ['session', command, '--standalone'] : [command];

/** Version 1 takes its model from the last prompt, whatever flag it is given, so that gets the model now in use. */
function cutAt(end: number, messages: Exported[]): Exported[] {
  const isPrompt = ({info}: Exported): boolean => info?.role === 'user';
  const kept = messages.slice(0, end);
  const [last, model] = [kept.findLast(isPrompt), messages.findLast(isPrompt)?.info?.model];
  return kept.map(message =>
    message === last && message.info ? {...message, info: {...message.info, model}} : message,
  );
}

interface SessionRow {
  id: string;
  title: string | null;
  parent: string | null;
  updatedAt: number | null;
}

function sourcesIn(place: Place, parent: 'is null' | 'is not null'): Promise<Source[]> {
  // A conversation's own time does not move with each message.
  const latest = `(select max(time_updated) from ${isVersion2(place) ? 'session_message' : 'message'} where session_id = s.id)`;
  const sql = `select id, title, parent_id as parent, ${latest} as updatedAt from ${sessionTable(place)} s where parent_id ${parent}`;
  // Of two rows with one id the map keeps the later, which is then the one that `databaseOf` finds.
  const rows = new Map(
    databasesOf(place)
      .toReversed()
      .flatMap(path => query<SessionRow>(path, sql).map(row => [row.id, {...row, path}] as const)),
  );
  return Promise.resolve(
    [...rows.values()].flatMap(({id, path, title, parent, updatedAt}) =>
      updatedAt
        ? {
            id,
            path,
            updatedAt,
            stamp: `${updatedAt}`,
            title: title && !title.startsWith('New session - ') ? title : undefined,
            parent: parent ?? undefined,
          }
        : [],
    ),
  );
}

function* stepsIn({id, path}: Source, place: Place): Generator<Step> {
  const [session] = query<{directory: string}>(
    path,
    `select directory from ${sessionTable(place)} where id = ?`,
    id,
  );
  yield {at: 0, events: [{kind: 'about', cwd: session?.directory}]};
  let offset = 0;
  for (const record of messagesOf(id, place)) yield* stepsOf([{record, offset: offset++}], eventsOf);
}

export const transcripts: Transcripts = {
  sources: place => sourcesIn(place, 'is null'),
  subthreads: place => sourcesIn(place, 'is not null'),
  filesOf: () => Promise.resolve(undefined),

  steps: stepsIn,

  async subagents(source, place, since) {
    const all = await sourcesIn(place, 'is not null');
    const family = [source];
    for (const {id} of family) family.push(...all.filter(({parent}) => parent === id));
    return family.slice(1).flatMap(child => (child.updatedAt >= since ? [stepsIn(child, place)] : []));
  },

  async branch({id}, place, {before}) {
    const [branch, salt] = [`ses_${randomBytes(13).toString('hex')}`, randomBytes(4).toString('hex')];
    const [firstLeft] = Array.from(messagesOf(id, place), message => message.id).slice(before);
    // In OpenCode's own folder, so that a crash leaves the text nowhere that it was not already.
    const folder = mkdtempSync(join(dirname(databaseOf(place, id)), 'reprise-branch-'));
    try {
      const file = join(folder, 'conversation.json');
      await runOpenCode(place, [...transfer(place, 'export'), id], file);
      const exported = JSON.parse(readFileSync(file, 'utf8')) as {messages: Exported[]};
      const end = exported.messages.findIndex(message => (message.id ?? message.info?.id) === firstLeft);
      if (firstLeft !== undefined && end < 0)
        throw new Failure(`${place.agent.name} did not export the turn to branch at`);
      const text = JSON.stringify({
        ...exported,
        messages: firstLeft === undefined ? exported.messages : cutAt(end, exported.messages),
      });
      // Every message and part needs a new id. Their starts stay, since they sort by those.
      writeFileSync(
        file,
        text.replaceAll(`"${id}"`, `"${branch}"`).replace(/"((?:msg|prt)_\w{12,})\w{8}"/g, `"$1${salt}"`),
      );
      await runOpenCode(place, [...transfer(place, 'import'), file]);
    } finally {
      rmSync(folder, {recursive: true});
    }
    return branch;
  },

  headless(id, place, {autoApprove}): HeadlessRun {
    const permission = {'*': autoApprove ? 'allow' : 'deny'};
    if (!isVersion2(place))
      return {
        args: ['run', '-s', id, '--dir', place.cwd],
        env: {OPENCODE_PERMISSION: JSON.stringify(permission)},
      };
    const config = {...parseRecord(place.env['OPENCODE_CONFIG_CONTENT'] ?? ''), permission};
    return {args: ['run', '--standalone', '-s', id], env: {OPENCODE_CONFIG_CONTENT: JSON.stringify(config)}};
  },
};
