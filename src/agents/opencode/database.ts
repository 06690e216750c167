/** Reads OpenCode's SQLite store, and cannot write to it. The only module that loads libsql. */
import {existsSync, readdirSync, statSync} from 'node:fs';
import {basename, dirname, join, resolve} from 'node:path';
import {pathToFileURL} from 'node:url';
import type Database from 'libsql';
import {Failure, messageOf} from '../../base/failure.js';
import {loadNative, rethrowMissingPart} from '../../storage/installation.js';
import {type AgentStore, storeOf} from '../store.js';

interface Open {
  inode: number;
  database: Database.Database;
  statements: Map<string, Database.Statement>;
}

/** Databases are kept open, since libsql lets go of a file only when its statements are collected. */
const open = new Map<string, Open>();

/** The store's paths in agents.json name files, with no id in them. The first is that of an ordinary release. */
export function usualDatabase(store: AgentStore): string {
  const {folder, paths} = storeOf(store);
  return resolve(folder, paths[0] ?? '');
}

/** The name in `path` may hold one `*`. */
function filesMatching(path: string): string[] {
  const [start = '', end] = basename(path).split('*');
  if (end === undefined) return existsSync(path) ? [path] : [];
  return (existsSync(dirname(path)) ? readdirSync(dirname(path)) : [])
    .filter(name => name.startsWith(start) && name.endsWith(end))
    .map(name => join(dirname(path), name));
}

/** A write goes to the write-ahead log first, and reaches the file itself much later. */
const writtenAt = (path: string): number =>
  Math.max(...[path, `${path}-wal`].map(file => statSync(file, {throwIfNoEntry: false})?.mtimeMs ?? 0));

/**
 * A build of another release channel has a file of its own, and its version does not say which channel that is. So all
 * are read. The one last written comes first, since another may hold an older copy of the same conversation.
 */
export function databasesOf(store: AgentStore): string[] {
  const {folder, paths} = storeOf(store);
  return paths
    .flatMap(path => filesMatching(resolve(folder, path)))
    .sort((a, b) => writtenAt(b) - writtenAt(a));
}

/** Returns the database file that holds a conversation. */
export function databaseOf(store: AgentStore, id: string): string {
  const holds = (path: string): boolean =>
    ['session', 'session_v2'].some(
      table => query(path, `select 1 from ${table} where id = ?`, id).length > 0,
    );
  const files = databasesOf(store);
  return (files.length > 1 ? files.find(holds) : files[0]) ?? usualDatabase(store);
}

/** Version 2 copies version 1's conversations into its own tables, so the installed version says which are live. */
export const isVersion2 = ({agent}: Pick<AgentStore, 'agent'>): boolean =>
  agent.args.includes('--standalone');
export const sessionTable = (store: AgentStore): string => (isVersion2(store) ? 'session_v2' : 'session');

function rowsFrom<Row>(path: string, sql: string, values: (string | number)[]): Row[] {
  const {ino} = statSync(path);
  const known = open.get(path);
  const current =
    known?.inode === ino
      ? known
      : {
          inode: ino,
          database: new (loadNative('libsql') as typeof Database)(`${pathToFileURL(path).href}?mode=ro`),
          statements: new Map<string, Database.Statement>(),
        };
  open.set(path, current);
  const statement = current.statements.get(sql) ?? current.database.prepare(sql);
  current.statements.set(sql, statement);
  return statement.all(values) as Row[];
}

/** Returns no rows if the file, a table or a column is missing, as before the first launch and in other versions. */
export function query<Row>(path: string, sql: string, ...values: (string | number)[]): Row[] {
  try {
    return strictQuery(path, sql, ...values);
  } catch (error) {
    if (/^ENOENT|no such (table|column)/.test(messageOf((error as Error).cause))) return [];
    throw error;
  }
}

/** Throws if a table or a column is missing. For those that every version has, no rows would hide conversations. */
export function strictQuery<Row>(path: string, sql: string, ...values: (string | number)[]): Row[] {
  try {
    return rowsFrom(path, sql, values);
  } catch (error) {
    rethrowMissingPart(error);
    throw new Failure(`cannot read ${path}: ${messageOf(error)}`, {cause: error});
  }
}
