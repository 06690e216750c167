/**
 * Versions 1 and 2 share a file and use different tables; each query finds nothing in the other's.
 * Kilo has version 1's. Every query is bounded by an index or by row number, as it runs on the event loop.
 */
import {existsSync} from 'node:fs';
import {join} from 'node:path';
import type {Status} from '../../base/status.js';
import type {Driver} from '../driver.js';
import type {Recap} from '../recap.js';
import type {AgentStore} from '../store.js';
import type {ToolCall} from '../tool-calls.js';
import {databaseOf, databasesOf, isVersion2, query, usualDatabase} from './database.js';
import {latestMessages, type Message} from './messages.js';
import {setupReader} from './setup.js';
import {endingOf, recapOf} from './usage.js';

const RECENT = [
  `select p.session_id as id, p.data as text from (select * from part order by rowid desc limit 200) p
   join message m on m.id = p.message_id join session s on s.id = p.session_id
   where p.time_created >= ? and s.parent_id is null and m.data like '%"role":"user"%'`,
  `select m.session_id as id, m.data as text from (select * from session_message order by rowid desc limit 200) m
   join session_v2 s on s.id = m.session_id where m.time_created >= ? and s.parent_id is null and m.type = 'user'`,
];

const lastMessage = (id: string, store: AgentStore): Message | undefined =>
  latestMessages({id, path: databaseOf(store, id)}, store, 1)[0]?.message;

function statusOf(message: Message): Status {
  const {role, finish, time} = message;
  const isAnswered = role === 'assistant' && time?.completed && finish !== 'tool-calls';
  return endingOf(message)?.status ?? (isAnswered ? 'done' : 'working');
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
    const message =
      conversation === undefined || isVersion2(agentStore)
        ? undefined
        : lastMessage(conversation, agentStore);
    return Promise.resolve(
      message && (message.time?.created ?? 0) >= (job[0]?.startedAt ?? Infinity)
        ? {status: statusOf(message)}
        : {},
    );
  },

  follow(id, store) {
    let recap: Recap | undefined;
    return () => Promise.resolve((recap = recapOf(id, store, recap)));
  },

  /** Version 2 says the same of every dialog, so what it asks is taken from its call. */
  readReport: report => (report.status === 'blocked' ? {...report, message: undefined} : report),

  unfinishedCall(id, store) {
    const open = lastMessage(id, store)?.content?.findLast(
      ({type, state}) => type === 'tool' && state?.status !== 'completed' && state?.status !== 'error',
    );
    return Promise.resolve(
      open && ({id: undefined, name: open.tool ?? open.name, input: open.state?.input} satisfies ToolCall),
    );
  },
};
