import {randomUUID} from 'node:crypto';
import {mkdirSync} from 'node:fs';
import {readdir} from 'node:fs/promises';
import {dirname, join} from 'node:path';
import {readText} from '../../settings/json-file.js';
import {writeDurably} from '../../storage/durable-file.js';
import {detachedBy, type Step, type Transcripts, type TurnEvent} from '../transcripts/format.js';
import {copyOf, rowsOf, stepsOf} from '../transcripts/rows.js';
import {SETUP_EVENTS} from './setup.js';

interface Event {
  type: string;
  id: string;
  timestamp?: string;
  /** Set on a subagent's events. */
  agentId?: string;
  data: {
    sessionId?: string;
    context?: {cwd?: string};
    title?: string;
    content?: string;
    source?: string;
    delivery?: string;
    parentToolCallId?: string;
    toolCallId?: string;
    toolRequests?: {toolCallId: string; name: string; arguments: unknown}[];
    success?: boolean;
    result?: {content?: string};
    error?: {message?: string};
    kind?: {shellId?: string};
    fileEdits?: {path: string}[];
  };
}

const RUNS_ON = /<command (?:started in \w* ?background )?with shellId: ([^\s>]+)(?:>| is still running)/;
/** Copilot stamps a subagent's call when it gets round to logging it, which can be this long after the call began. */
const LOGGING_LAG_MS = 2000;

export function eventsOf({type, id, timestamp: time, agentId, data}: Event): TurnEvent[] {
  const {content: text = '', toolCallId = ''} = data;
  if (type === 'subagent.started') return [{kind: 'subthread', id: toolCallId}];
  if (agentId ?? data.parentToolCallId) return [];
  switch (type) {
    case 'session.start':
    case 'session.title_changed':
      return [{kind: 'about', cwd: data.context?.cwd, title: data.title}];
    case 'user.message':
      // One with another source was put in by Copilot itself.
      return (data.source ?? 'user') === 'user'
        ? [{kind: 'prompt', text, id, time, joins: data.delivery === 'steering'}]
        : [];
    case 'assistant.message':
      return [
        {kind: 'answer', text},
        ...(data.toolRequests ?? []).map(
          call =>
            ({kind: 'call', id: call.toolCallId, name: call.name, input: call.arguments, time}) as const,
        ),
      ];
    case 'tool.execution_complete': {
      const result = data.result?.content ?? data.error?.message ?? '';
      return [
        {kind: 'result', id: toolCallId, text: result, error: data.success === false, time},
        ...detachedBy(RUNS_ON, result),
        ...[...result.matchAll(/<shellId: (\S+) completed/g)].map(
          ([, job = '']) => ({kind: 'job-ended', job, time}) as const,
        ),
        {kind: 'report', id: toolCallId, text: result},
        {kind: 'files', paths: data.fileEdits?.map(({path}) => path) ?? [], written: true},
      ];
    }
    case 'system.notification':
      return data.kind?.shellId === undefined ? [] : [{kind: 'job-ended', job: data.kind.shellId, time}];
    case 'session.compaction_complete':
      return [{kind: 'compaction'}];
    default:
      return type === 'abort' ? [{kind: 'interruption'}] : [];
  }
}

/** A long paste is kept in a file here, and the prompt only names it. */
const pastesBeside = (transcript: string): string => join(dirname(transcript), 'files');

function withPastes(prompt: string, transcript: string): string {
  return prompt.replace(/<pasted_content file="[^"]*\/(paste-[\w-]+\.txt)"[^>]*>/g, (tag, name: string) => {
    try {
      return readText(join(pastesBeside(transcript), name)) ?? tag;
    } catch {
      return tag;
    }
  });
}

const stepsIn = (path: string, from?: number): Iterable<Step> =>
  stepsOf(rowsOf<Event>(path, {from}), record =>
    eventsOf(record).map(event =>
      event.kind === 'prompt' ? {...event, text: withPastes(event.text, path)} : event,
    ),
  );

/** Copilot restores its permissions from these events, and has no flag that takes them back, so those after the cut are kept. */
function* branchLines(
  path: string,
  before: number,
  renames: ReadonlyMap<string, string>,
): Generator<Buffer | string> {
  let parentId: string | null = null;
  for (const row of rowsOf<Event>(path)) {
    const {record, offset} = row;
    if (offset < before) yield copyOf(row, renames);
    else if (SETUP_EVENTS.includes(record.type) && record.agentId === undefined)
      yield `${JSON.stringify({...record, parentId})}\n`;
    else continue;
    parentId = record.id;
  }
}

/** Subagents' events lie among the conversation's own, and all of them are read as one turn. */
function* subagentSteps(path: string): Generator<Step> {
  yield {at: 0, events: [{kind: 'prompt', text: ''}]};
  yield* stepsOf(rowsOf<Event>(path), ({agentId, data: {parentToolCallId, ...data}, ...record}) => {
    const isWanted =
      (agentId ?? parentToolCallId) ? record.type !== 'user.message' : record.type === 'system.notification';
    return (isWanted ? eventsOf({...record, data}) : []).map(event =>
      event.kind === 'call' ? {...event, time: Date.parse(record.timestamp ?? '') - LOGGING_LAG_MS} : event,
    );
  });
}

export const transcripts: Transcripts = {
  steps: ({path}) => stepsIn(path),
  stepsFrom: ({path}, _, from) => stepsIn(path, from),
  subagents: ({path}) => Promise.resolve([subagentSteps(path)]),
  identify: ({type, data}: Partial<Event>) =>
    type === 'session.start' && data?.sessionId ? {id: data.sessionId} : undefined,

  async filesOf({path}) {
    const names = await readdir(pastesBeside(path)).catch(() => []);
    return [
      path,
      ...names.filter(name => /^paste-.*\.txt$/.test(name)).map(name => join(pastesBeside(path), name)),
    ];
  },

  async branch({id, path}, {home}, {before}) {
    const branch = randomUUID();
    const folder = join(home, 'session-state', branch);
    mkdirSync(folder, {mode: 0o700});
    await writeDurably(join(folder, 'events.jsonl'), branchLines(path, before, new Map([[id, branch]])));
    return branch;
  },

  headless: (id, _, {autoApprove}) => ({
    args: [`--resume=${id}`, '-s', autoApprove ? '--allow-all-tools' : '--available-tools=none'],
  }),
};
