/** Gemini's file is a log of changes to a list of messages, so it is played through before any message is final. */
import {randomUUID} from 'node:crypto';
import {basename, dirname, join} from 'node:path';
import {writeDurably} from '../../storage/durable-file.js';
import {installedFile} from '../../storage/installation.js';
import {parseRecord, readEnd, readStart} from '../file-ends.js';
import {
  detachedBy,
  fileSources,
  filesUnder,
  type Step,
  textOf,
  type Transcripts,
  type TurnEvent,
} from '../transcripts/format.js';
import {copyOf, type Row, rowsOf, stepsOf} from '../transcripts/rows.js';

interface Response {
  functionResponse?: {id: string; response?: {output?: string; error?: string}};
}

interface Message {
  id: string;
  type?: string;
  timestamp?: string;
  content?: string | Response[];
  toolCalls?: {
    id: string;
    name: string;
    args: unknown;
    status?: string;
    timestamp?: string;
    result?: Response[] | null;
  }[];
}

interface Line extends Partial<Message> {
  sessionId?: string;
  projectHash?: string;
  kind?: string;
  $set?: {messages?: Message[]; summary?: string; directories?: string[]};
  $patch?: {updates?: Message[]; removeIds?: string[]; orderIds?: string[]};
  $rewindTo?: string;
}

/** A message is kept as its place in the file, and as what later records changed in it. */
interface Entry {
  row?: Row<unknown>;
  changes?: Message;
}

/** What Gemini itself puts in the user's role: its context, and its notices of an added folder and of leaving plan mode. */
const INJECTED =
  /^(<session_context>|- \*\*Workspace Directories:\*\*\n|User has manually exited Plan Mode\. )/;

function playThrough(path: string): {header: Line | undefined; title: string | undefined; entries: Entry[]} {
  let entries = new Map<string, Entry>();
  let header: Line | undefined;
  let title: string | undefined;
  const list = <Item>(items: Item[] | undefined): Item[] =>
    Array.isArray(items) ? items.filter(Boolean) : [];
  for (const row of rowsOf<Line>(path)) {
    const {id, sessionId, $set, $patch, $rewindTo} = row.record;
    if (sessionId) header ??= row.record;
    else if (id) entries.set(id, {row: {...row, record: undefined}});
    title = $set?.summary ?? title;
    if ($set?.messages)
      entries = new Map(list($set.messages).map(message => [message.id, {changes: message}]));
    for (const update of list($patch?.updates))
      entries.set(update.id, {
        ...entries.get(update.id),
        changes: {...entries.get(update.id)?.changes, ...update},
      });
    for (const removed of list($patch?.removeIds)) entries.delete(removed);
    if ($patch?.orderIds)
      entries = new Map(
        [...list($patch.orderIds), ...entries.keys()].flatMap(key =>
          entries.has(key) ? [[key, entries.get(key) ?? {}]] : [],
        ),
      );
    if ($rewindTo !== undefined && entries.has($rewindTo))
      entries = new Map([...entries].slice(0, [...entries.keys()].indexOf($rewindTo)));
  }
  return {header, title, entries: [...entries.values()]};
}

const messageOf = ({row, changes}: Entry): Message => ({
  id: '',
  ...(row && parseRecord(copyOf(row, new Map()).toString())),
  ...changes,
});

function resultsIn(parts: Message['content'] | null, time: string | undefined, failed = false): TurnEvent[] {
  return (Array.isArray(parts) ? parts : []).flatMap(({functionResponse: result}): TurnEvent[] =>
    result
      ? [
          {
            kind: 'result',
            id: result.id,
            time,
            text: result.response?.output ?? result.response?.error ?? '',
            error: failed || result.response?.error !== undefined,
          },
          ...detachedBy(/^Command moved to background \(PID: (\d+)/m, result.response?.output),
        ]
      : [],
  );
}

export function eventsOf({id, type, timestamp: time, content, toolCalls = []}: Message): TurnEvent[] {
  const text = textOf(content);
  if (type === 'gemini') {
    return [
      {kind: 'answer', text},
      ...toolCalls.flatMap(call => [
        {kind: 'call', id: call.id, name: call.name, input: call.args, time} as const,
        ...resultsIn(call.result, call.timestamp, call.status !== 'success'),
      ]),
    ];
  }
  if (type !== 'user') return /^Request cancelled/.test(text) ? [{kind: 'interruption'}] : [];
  if (text.includes('<state_snapshot>')) return [{kind: 'compaction'}];
  const results = resultsIn(content, time);
  return results.length > 0 || INJECTED.test(text) ? results : [{kind: 'prompt', text, id, time}];
}

async function projectOf(path: string): Promise<string | undefined> {
  const folder = dirname(dirname(path));
  const {projects = {}} = (parseRecord(await readEnd(join(folder, '../../projects.json'))) ?? {}) as {
    projects?: Record<string, unknown>;
  };
  return (
    Object.keys(projects).find(cwd => projects[cwd] === basename(folder)) ??
    ((await readStart(join(folder, '.project_root'))).trim() || undefined)
  );
}

export const transcripts: Transcripts = {
  identify: ({sessionId, projectHash}: Line) => (sessionId && projectHash ? {id: sessionId} : undefined),

  sources: (place, id) =>
    fileSources(
      place,
      id,
      async ({path}) =>
        /"sessionId":\s*"([\w-]+)"/.exec(path.endsWith('.jsonl') ? await readStart(path) : '')?.[1],
    ),

  subagents: ({id, path}, _, since) =>
    Promise.resolve(
      filesUnder(join(dirname(path), id), since).map(file =>
        stepsOf(
          playThrough(file).entries.map((entry, offset) => ({record: messageOf(entry), offset})),
          eventsOf,
        ),
      ),
    ),

  async *steps({path}): AsyncGenerator<Step> {
    const {header, title, entries} = playThrough(path);
    if (!header || header.kind === 'subagent') return;
    yield {at: 0, events: [{kind: 'about', cwd: await projectOf(path), title}]};
    for (const [offset, entry] of entries.entries())
      yield* stepsOf([{record: messageOf(entry), offset}], eventsOf);
  },

  async branch({path}, _, {before}) {
    const [sessionId, now] = [randomUUID(), new Date().toISOString()];
    const {header, entries} = playThrough(path);
    // Gemini restores the folders that the user added from this record.
    let directories: string[] | undefined;
    for (const {record} of rowsOf<Line>(path)) directories = record.$set?.directories ?? directories;
    function* lines(): Generator<string> {
      yield `${JSON.stringify({...header, sessionId, startTime: now, lastUpdated: now})}\n`;
      for (const entry of entries.slice(0, before)) yield `${JSON.stringify(messageOf(entry))}\n`;
      if (directories) yield `${JSON.stringify({$set: {directories}})}\n`;
    }
    await writeDurably(
      join(dirname(path), `session-${now.slice(0, 16).replace(':', '-')}-${sessionId.slice(0, 8)}.jsonl`),
      lines(),
    );
    return sessionId;
  },

  headless: (id, _, {autoApprove}) => ({
    args: [
      '--resume',
      id,
      ...(autoApprove ? ['--yolo'] : ['--policy', installedFile('hooks/gemini-no-tools.toml')]),
    ],
  }),
};
