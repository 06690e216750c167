/** Reads OpenCode's SQLite store, and cannot write to it. The only module that loads libsql. */
import {statSync} from 'node:fs';
import {join, resolve} from 'node:path';
import {pathToFileURL} from 'node:url';
import type Database from 'libsql';
import {loadNative} from '../../storage/installation.js';
import type {Place} from '../store.js';

interface Open {
  inode: number;
  database: Database.Database;
  statements: Map<string, Database.Statement>;
}

/** Kept open, since libsql lets go of a file only when its statements are collected. */
const open = new Map<string, Open>();

export function databaseOf({home, env, agent}: Place): string {
  // The store's path in agents.json names the file, with no id in it.
  const file = join(home, agent.resume.store[0] ?? '');
  return resolve(file, '..', env['OPENCODE_DB'] ?? file);
}

/** Version 2 copies version 1's conversations into its own tables, so the installed version says which are live. */
export const isVersion2 = ({agent}: Pick<Place, 'agent'>): boolean => agent.args.includes('--standalone');
export const sessionTable = (place: Place): string => (isVersion2(place) ? 'session_v2' : 'session');

/** No rows if the file or a table is missing, as it is before the first launch and in other versions. */
export function query<Row>(path: string, sql: string, ...values: (string | number)[]): Row[] {
  try {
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
  } catch (error) {
    if (error instanceof Error && /^ENOENT|no such (table|column)/.test(error.message)) return [];
    throw error;
  }
}
