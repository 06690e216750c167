/** Writes a branch as one whole file, so that it depends on no other. Rows are copied as bytes, understood or not. */
import {randomBytes} from 'node:crypto';
import {existsSync, mkdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {Failure} from '../../base/failure.js';
import {writeDurably} from '../../storage/durable-file.js';
import type {Branching, Source} from '../parsing/format.js';
import {copyOf, isCopied, jsonLine, type Row} from '../parsing/rows.js';
import type {AgentStore} from '../store.js';
import {headerIn, type Line, wrapped} from './line.js';
import {chainOf, chainRows, headerRowOf, isDocument, threadOf} from './rollout.js';

type Renames = ReadonlyMap<string, string>;

/**
 * `response_item` and `compacted` rows are sent to the model, and must stay word for word. `world_state` records what
 * the model has been told, so with the new folder in it Codex would not tell the model of a move.
 */
const NOT_RENAMED = ['response_item', 'compacted', 'world_state'];

/** Makes a UUID of version 7, since Codex's ids sort by time. */
function newId(): string {
  const hex = Date.now().toString(16).padStart(12, '0') + randomBytes(10).toString('hex');
  return hex.replace(/(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-7$3-8$4-');
}

/** The provider that a new thread would have. Keys at the top of a TOML file come before its first table. */
function defaultProvider({home}: AgentStore): string {
  const path = join(home, 'config.toml');
  const [top = ''] = existsSync(path) ? readFileSync(path, 'utf8').split(/^\s*\[/m, 1) : [];
  return /^\s*model_provider\s*=\s*["']([^"']+)/m.exec(top)?.[1] ?? 'openai';
}

/** Codex no longer resumes its first formats, so their branches are written in the one that followed. */
function copiedHeader(row: Row<Line>, renames: Renames, cwd: string): Line {
  if (row.record.type === 'session_meta' && !isDocument(row.path))
    return JSON.parse(copyOf(row, renames).toString()) as Line;
  const timestamp = headerIn(row.record)?.timestamp;
  const payload = {timestamp, cwd, originator: 'codex_cli_rs', cli_version: '0.0.0', source: 'cli'};
  return {timestamp, type: 'session_meta', payload};
}

function headerLine(header: Line, id: string, store: AgentStore): string {
  const payload = {
    ...header.payload,
    id,
    // Headers named no provider until late 2025, and Codex's screen takes that for a provider that has been removed.
    model_provider: header.payload?.model_provider ?? defaultProvider(store),
    history_base: undefined,
    forked_from_id: undefined,
    forked_from_ordinal_exclusive: undefined,
  };
  return jsonLine({...header, ordinal: header.ordinal === undefined ? undefined : 0, payload});
}

function rowLine(
  row: Row<Line>,
  renames: Renames,
  {ordinal, timestamp}: {ordinal: number; timestamp: string},
): string | Buffer {
  const {record} = row;
  if (isDocument(row.path)) return jsonLine({timestamp, ...record});
  const {type = ''} = wrapped(record);
  const text = copyOf(row, NOT_RENAMED.includes(type) ? new Map() : renames).toString('latin1');
  const line =
    type === 'response_item' && record.type !== type
      ? `{"timestamp":"${timestamp}","type":"${type}","payload":${text.slice(0, -1)}}\n`
      : record.ordinal === undefined
        ? text
        : text.replace(/"ordinal":\s*\d+/, `"ordinal":${ordinal}`);
  return Buffer.from(line, 'latin1');
}

export async function createBranch(
  source: Source,
  store: AgentStore,
  {before, from, to}: Branching,
): Promise<string> {
  const [chain, header] = [chainOf(source.path, store), headerRowOf(source.path)];
  if (chain.missing !== undefined)
    throw new Failure(
      `the earlier part of this conversation is in Codex's file for ${chain.missing}, which is gone`,
    );
  if (!header)
    throw new Failure('this conversation has lost its header, so Codex could not resume a branch of it');
  const [id, timestamp] = [newId(), new Date().toISOString()];
  const renames = new Map([
    ...chain.files.map(({path}) => [threadOf(path) ?? source.id, id] as const),
    [from, to],
  ]);
  // An old conversation may not say where it ran, and then every empty string would become the folder.
  renames.delete('');

  function* lines(first: Row<Line>): Generator<string | Buffer> {
    yield headerLine(copiedHeader(first, renames, to), id, store);
    let ordinal = 0;
    let settings: Row<Line> | undefined;
    for (const row of chainRows(chain)) {
      if (row.at >= before)
        settings = row.record.payload?.type === 'thread_settings_applied' ? row : settings;
      else if (isCopied(row) && wrapped(row.record).type !== 'state')
        yield rowLine(row, renames, {ordinal: ++ordinal, timestamp});
    }
    // No flag sets plan mode, so the branch gets the latest settings from beyond its cut.
    if (settings) yield rowLine(settings, renames, {ordinal: ordinal + 1, timestamp});
  }

  const now = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString();
  const folder = join(store.home, 'sessions', ...now.slice(0, 10).split('-'));
  mkdirSync(folder, {recursive: true});
  await writeDurably(
    join(folder, `rollout-${now.slice(0, 19).replaceAll(':', '-')}-${id}.jsonl`),
    lines(header),
  );
  return id;
}
