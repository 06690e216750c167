/**
 * Versions 1 and 2 share a file and use different tables; each query finds nothing in the other's.
 * Kilo has version 1's. Every query is bounded by an index or by row number, as it runs on the event loop.
 */
import {existsSync} from 'node:fs';
import {join} from 'node:path';
import type {Status} from '../../base/status.js';
import type {Driver} from '../driver.js';
import {parseRecord} from '../file-ends.js';
import type {AgentStore} from '../store.js';
import type {ToolCall} from '../tool-calls.js';
import {databaseOf, databasesOf, query, usualDatabase} from './database.js';
import type {Message, Part} from './messages.js';
import {setupReader} from './setup.js';

const RECENT = [
  `select p.session_id as id, p.data as text from (select * from part order by rowid desc limit 200) p
   join message m on m.id = p.message_id join session s on s.id = p.session_id
   where p.time_created >= ? and s.parent_id is null and m.data like '%"role":"user"%'`,
  `select m.session_id as id, m.data as text from (select * from session_message order by rowid desc limit 200) m
   join session_v2 s on s.id = m.session_id where m.time_created >= ? and s.parent_id is null and m.type = 'user'`,
];

function lastMessage(id: string, store: AgentStore): Partial<Message> {
  const [row] = query<{id: string; data: string}>(
    databaseOf(store, id),
    'select id, data from message where session_id = ? order by time_created desc, id desc limit 1',
    id,
  );
  return {...parseRecord(row?.data ?? ''), id: row?.id};
}

function statusOf({role, error, finish, time}: Partial<Message>): Status {
  if (error) return error.name === 'MessageAbortedError' ? 'idle' : 'error';
  return role === 'assistant' && time?.completed && finish !== 'tool-calls' ? 'done' : 'working';
}

export const driver: Driver = {
  ...setupReader,
  restoresSetup: true,
  recent: (since, store) =>
    Promise.resolve(
      databasesOf(store).flatMap(path =>
        RECENT.flatMap(sql => query<{id: string; text: string}>(path, sql, since)),
      ),
    ),

  hasTurns(id, store) {
    // Before it had a database, version 1 kept a folder of messages for each conversation.
    const inFiles = existsSync(join(usualDatabase(store), '../storage/message', id));
    return Promise.resolve(
      inFiles ||
        ['message', 'session_message'].some(
          table =>
            query(databaseOf(store, id), `select 1 from ${table} where session_id = ? limit 1`, id).length >
            0,
        ),
    );
  },

  /** Version 1 has no other sign of its status. A message from before this launch says nothing about now. */
  observe({agentStore, job, conversation}) {
    const message = conversation === undefined ? undefined : lastMessage(conversation, agentStore);
    return Promise.resolve(
      message && (message.time?.created ?? 0) >= (job[0]?.startedAt ?? Infinity)
        ? {status: statusOf(message)}
        : {},
    );
  },

  unfinishedCall(id, store) {
    const [newer] = query<{data: string}>(
      databaseOf(store, id),
      'select data from session_message where session_id = ? order by seq desc limit 1',
      id,
    );
    const older = (): Part[] =>
      query<{data: string}>(
        databaseOf(store, id),
        'select data from part where message_id = ?',
        lastMessage(id, store).id ?? '',
      ).map(({data}) => parseRecord(data) ?? {});
    const message: Partial<Message> | undefined = newer && parseRecord(newer.data);
    const open = (message ? (message.content ?? []) : older()).findLast(
      ({type, state}) => type === 'tool' && state?.status !== 'completed' && state?.status !== 'error',
    );
    return Promise.resolve(
      open && ({id: undefined, name: open.tool ?? open.name, input: open.state?.input} satisfies ToolCall),
    );
  },
};
