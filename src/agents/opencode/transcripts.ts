/** Reads OpenCode's conversations from its database. A step's position is the number of messages before it. */
import {parseRecord} from '../file-ends.js';
import type {HeadlessRun, Source, Step, Transcripts} from '../parsing/format.js';
import type {AgentStore} from '../store.js';
import {createBranch} from './branch.js';
import {databasesOf, isVersion2, query, sessionTable, strictQuery} from './database.js';
import {messageSteps} from './events.js';
import {liveMessages} from './messages.js';
import {requestsOf} from './usage.js';

interface SessionRow {
  id: string;
  title: string | null;
  parent: string | null;
  updatedAt: number | null;
}

type Parent = 'is null' | 'is not null';

const DEFAULT_TITLE = /^(New|Child) session - /;

function sourcesInFile(path: string, store: AgentStore, parent: Parent): Source[] {
  const table = sessionTable(store);
  // The file of another version, or of a first launch that is under way, has no such table.
  if (query(path, `select 1 from ${table} limit 1`).length === 0) return [];
  // A conversation's own time does not move with each message.
  const latest = `(select max(time_updated) from ${isVersion2(store) ? 'session_message' : 'message'} where session_id = s.id)`;
  const sql = `select id, title, parent_id as parent, ${latest} as updatedAt from ${table} s where parent_id ${parent}`;
  // An undo changes the turns and touches no message.
  const undone = new Map(
    query<{id: string; upTo: string}>(
      path,
      `select id, substr(revert, 1, 100) as upTo from ${table} where revert is not null`,
    ).map(({id, upTo}) => [id, ` ${upTo.match(/(?:msg|prt)_\w+/g)?.join(' ') ?? ''}`]),
  );
  return strictQuery<SessionRow>(path, sql).flatMap(({id, title, parent, updatedAt}) =>
    updatedAt
      ? {
          id,
          path,
          updatedAt,
          stamp: `${updatedAt}${undone.get(id) ?? ''}`,
          title: title && !DEFAULT_TITLE.test(title) ? title : undefined,
          parent: parent ?? undefined,
        }
      : [],
  );
}

function sourcesIn(store: AgentStore, parent: Parent): Source[] {
  const all = databasesOf(store)
    .toReversed()
    .flatMap(path => sourcesInFile(path, store, parent));
  // Of two with one id the map keeps the later, which is then the one that `databaseOf` finds.
  return [...new Map(all.map(source => [source.id, source])).values()];
}

function* stepsIn(source: Source, store: AgentStore): Generator<Step> {
  const [session] = strictQuery<{directory: string}>(
    source.path,
    `select directory from ${sessionTable(store)} where id = ?`,
    source.id,
  );
  yield {at: 0, events: [{kind: 'about', cwd: session?.directory}]};
  yield* messageSteps(liveMessages(source, store));
}

/** Returns a conversation, and then its subagents at any depth. */
function familyOf(source: Source, store: AgentStore): Source[] {
  const all = sourcesIn(store, 'is not null');
  const family = [source];
  for (const {id} of family) family.push(...all.filter(({parent}) => parent === id));
  return family;
}

const subagentSteps = (source: Source, store: AgentStore, since: number): Iterable<Step>[] =>
  familyOf(source, store)
    .slice(1)
    .flatMap(child => (child.updatedAt >= since ? [stepsIn(child, store)] : []));

/** What `read` throws becomes a rejection. */
const promised = <Value>(read: () => Value): Promise<Value> => Promise.resolve().then(read);

export const transcripts: Transcripts = {
  sources: store => promised(() => sourcesIn(store, 'is null')),
  listingBlocks: store => databasesOf(store).length > 0,
  subthreads: store => promised(() => sourcesIn(store, 'is not null')),
  subagents: subagentSteps,
  requests: (source, store) =>
    requestsOf(
      familyOf(source, store).map(({id}) => id),
      source.path,
      store,
    ),
  filesOf: () => undefined,
  steps: stepsIn,
  branch: createBranch,

  headless(id, store, {autoApprove}): HeadlessRun {
    const permission = {'*': autoApprove ? 'allow' : 'deny'};
    if (!isVersion2(store))
      return {
        args: ['run', '-s', id, '--dir', store.cwd],
        env: {OPENCODE_PERMISSION: JSON.stringify(permission)},
      };
    const config = {...parseRecord(store.env['OPENCODE_CONFIG_CONTENT'] ?? ''), permission};
    return {args: ['run', '--standalone', '-s', id], env: {OPENCODE_CONFIG_CONTENT: JSON.stringify(config)}};
  },
};
