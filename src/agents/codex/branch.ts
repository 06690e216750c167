/** Writes a branch as one whole file, so that it depends on no other. Rows are copied as bytes, understood or not. */
import {randomBytes} from 'node:crypto';
import {mkdirSync} from 'node:fs';
import {join} from 'node:path';
import {Failure} from '../../model/failure.js';
import {writeDurably} from '../../storage/durable-file.js';
import type {Place} from '../store.js';
import type {Branching, Source} from '../transcripts/format.js';
import {copyOf, isCopied, type Row} from '../transcripts/rows.js';
import {headerIn, type Line, wrapped} from './line.js';
import {chainOf, chainRows, headerRowOf, isDocument, threadOf} from './rollout.js';

type Renames = ReadonlyMap<string, string>;

/**
 * The first two are what the model is sent, which must stay word for word. By the others Codex knows what the model
 * has been told, so with the new folder in them it would not tell the model of a move.
 */
const NOT_RENAMED = ['response_item', 'compacted', 'world_state', 'turn_context'];

/** Codex's ids sort by time. */
function newId(): string {
  const hex = Date.now().toString(16).padStart(12, '0') + randomBytes(10).toString('hex');
  return hex.replace(/(.{8})(.{4}).(.{3}).(.{3})/, '$1-$2-7$3-8$4-');
}

const jsonLine = (record: object): string => `${JSON.stringify(record)}\n`;

function headerLine(row: Row<Line>, renames: Renames, own: {id: string; cwd: string}): string {
  if (row.record.type === 'session_meta' && !isDocument(row.path)) {
    const header = JSON.parse(copyOf(row, renames).toString()) as Line;
    const unforked = {
      history_base: undefined,
      forked_from_id: undefined,
      forked_from_ordinal_exclusive: undefined,
    };
    const ordinal = header.ordinal === undefined ? undefined : 0;
    return jsonLine({...header, ordinal, payload: {...header.payload, ...unforked, id: own.id}});
  }
  // Codex no longer resumes its first formats, so their branches are written in the one that followed.
  const timestamp = headerIn(row.record)?.timestamp;
  const payload = {...own, timestamp, originator: 'codex_cli_rs', cli_version: '0.0.0', source: 'cli'};
  return jsonLine({timestamp, type: 'session_meta', payload});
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
  place: Place,
  {before, from, to}: Branching,
): Promise<string> {
  const [chain, header] = [chainOf(source.path, place), headerRowOf(source.path)];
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
    yield headerLine(first, renames, {id, cwd: to});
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
  const folder = join(place.home, 'sessions', ...now.slice(0, 10).split('-'));
  mkdirSync(folder, {recursive: true});
  await writeDurably(
    join(folder, `rollout-${now.slice(0, 19).replaceAll(':', '-')}-${id}.jsonl`),
    lines(header),
  );
  return id;
}
