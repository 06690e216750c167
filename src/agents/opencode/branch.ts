/** Only OpenCode may write to its database, so a branch is exported, cut and imported by its own commands. */
import {randomBytes} from 'node:crypto';
import {mkdtempSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {Failure} from '../../base/failure.js';
import {parseRecord} from '../file-ends.js';
import type {Branching, Source} from '../parsing/format.js';
import {wouldLose} from '../parsing/rows.js';
import type {AgentStore} from '../store.js';
import {runOpenCode} from './command.js';
import {isVersion2, query} from './database.js';
import {liveMessages, type Message, pendingUndo} from './messages.js';

/** Version 1 has `info` and `parts`, and version 2 the message as it is stored. */
interface Exported extends Partial<Message> {
  info?: {id: string; role?: string; model?: unknown};
  parts?: {id: string}[];
}

/** Each message that the branch keeps is noted, so that the export can be checked for losses. */
interface Kept {
  id: string;
  kind: string;
  parts: number;
  /** Version 2 does not export an answer that never ended, though it sends it to the model on a resume. */
  unfinished?: Exported;
}

/** The start of an id, which holds its time. */
const ID_TIME_LENGTH = 16;
/** These keys hold the model's and the provider's own ids, which can look like OpenCode's. */
const FOREIGN_KEYS = ['input', 'native'];

const idOf = ({id, info}: Exported): string => info?.id ?? id ?? '';

const transfer = (store: AgentStore, command: 'export' | 'import'): string[] =>
  isVersion2(store) ? ['session', command, '--standalone'] : [command];

function keptBefore(source: Source, store: AgentStore, before: number): Kept[] {
  const kept: Kept[] = [];
  let at = 0;
  for (const {message, damaged} of liveMessages(source, store)) {
    if (at++ >= before) break;
    if (damaged > 0) throw wouldLose('a damaged message');
    const {id, type, role, status, content, time} = message;
    // A shell command or a compaction is neither exported nor sent to the model until it has ended.
    if ((type === 'shell' || type === 'compaction') && status === 'running') continue;
    const isUnfinished = type === 'assistant' && time?.completed === undefined;
    kept.push({
      id,
      kind: type ?? role ?? 'unknown',
      parts: content?.length ?? 0,
      unfinished: isUnfinished ? {...message, time: {...time, completed: time?.created}} : undefined,
    });
  }
  return kept;
}

function exportedOf({id, kind, parts, unfinished}: Kept, exported: ReadonlyMap<string, Exported>): Exported {
  const message = exported.get(id) ?? unfinished;
  if (!message) throw wouldLose(`a message of the type "${kind}"`);
  if (((message.parts ?? message.content)?.length ?? 0) < parts) throw wouldLose('a part of a message');
  return message.parts ? {...message, parts: message.parts.slice(0, parts)} : message;
}

/** Version 2 holds a notice, such as the output of the user's own command, until the next prompt. */
function waitingNotices({id, path}: Source): Exported[] {
  const sql = `select id, payload, time_created as created from session_inbox
    where session_id = ? and type = 'synthetic' order by enqueued_seq`;
  return query<{id: string; payload: string; created: number}>(path, sql, id).map(
    ({id, payload, created}) => ({
      ...parseRecord(payload),
      id,
      type: 'synthetic',
      time: {created},
    }),
  );
}

/** Version 1 takes its model from the last prompt, whatever flag it is given, so that gets the model now in use. */
function withCurrentModel(kept: Exported[], all: Exported[]): Exported[] {
  const isPrompt = ({info}: Exported): boolean => info?.role === 'user';
  const [last, model] = [kept.findLast(isPrompt), all.findLast(isPrompt)?.info?.model];
  return kept.map(message =>
    message === last && message.info ? {...message, info: {...message.info, model}} : message,
  );
}

/** Every message and part needs a new id. They sort by their ids, so the new ones are in the order of the old. */
function newIds(messages: Exported[]): [string, string][] {
  const salt = randomBytes(4).toString('hex');
  const startOf = (id: string): string => id.slice(0, ID_TIME_LENGTH).padEnd(ID_TIME_LENGTH, '0');
  return messages
    .flatMap(message => [idOf(message), ...(message.parts ?? []).map(({id}) => id)])
    .sort()
    .map((id, at) => [id, startOf(id) + salt + at.toString(16).padStart(6, '0')]);
}

function renamed(value: unknown, names: ReadonlyMap<unknown, string>): unknown {
  if (Array.isArray(value)) return value.map(item => renamed(item, names));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]: [string, unknown]) => [
      key,
      FOREIGN_KEYS.includes(key)
        ? field
        : ((/id$/i.test(key) ? names.get(field) : undefined) ?? renamed(field, names)),
    ]),
  );
}

export async function createBranch(source: Source, store: AgentStore, {before}: Branching): Promise<string> {
  const branch = `ses_${randomBytes(13).toString('hex')}`;
  const kept = keptBefore(source, store, before);
  const isWhole = before === Infinity && pendingUndo(source, store).messageID === undefined;
  const notices = isWhole && isVersion2(store) ? waitingNotices(source) : [];
  // The export goes in OpenCode's own folder, so that a crash leaves the text nowhere that it was not already.
  const folder = mkdtempSync(join(dirname(source.path), 'reprise-branch-'));
  try {
    const file = join(folder, 'conversation.json');
    await runOpenCode(store, [...transfer(store, 'export'), source.id], file);
    const exported: {info?: object; messages?: Exported[]} = parseRecord(readFileSync(file, 'utf8')) ?? {};
    if (!exported.messages) throw new Failure(`${store.agent.name} did not export the conversation`);
    const byId = new Map(exported.messages.map(message => [idOf(message), message]));
    const messages = [
      ...withCurrentModel(
        kept.map(each => exportedOf(each, byId)),
        exported.messages,
      ),
      ...notices,
    ];
    // The undone messages are left out, so the branch has nothing to redo.
    const copy = {...exported, info: {...exported.info, revert: undefined}, messages};
    writeFileSync(file, JSON.stringify(renamed(copy, new Map([[source.id, branch], ...newIds(messages)]))));
    await runOpenCode(store, [...transfer(store, 'import'), file]);
  } finally {
    rmSync(folder, {recursive: true});
  }
  return branch;
}
