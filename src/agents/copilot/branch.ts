/** A branch is a new folder, with a cut copy of the transcript and what lies beside it. */
import {randomUUID} from 'node:crypto';
import {mkdir, rm} from 'node:fs/promises';
import {join} from 'node:path';
import {writeDurably} from '../../storage/durable-file.js';
import type {Branching, Source} from '../parsing/format.js';
import {copyOf, isCopied, jsonLine, rowsOf} from '../parsing/rows.js';
import type {AgentStore} from '../store.js';
import type {Event} from './events.js';
import {changeOf, RESETS, SETUP_EVENTS} from './setup.js';
import {copyWorkspace, type LeftOut, pastesNamedIn} from './workspace.js';

/** Copilot restores its permissions from its setup events, and has no flag that takes them back, so those after the cut are kept. */
function* branchLines(
  path: string,
  {before, changes = {}}: Branching,
  renames: ReadonlyMap<string, string>,
): Generator<Buffer | string> {
  let parentId: string | null = null;
  const latest = new Map<string, Event>();
  for (const row of rowsOf<Event>(path)) {
    const {record, offset} = row;
    const isSetup = SETUP_EVENTS.includes(record.type) && record.agentId === undefined;
    if (isSetup) latest.set(record.type, record);
    if (offset < before && isCopied(row)) yield copyOf(row, renames);
    else if (isSetup) yield jsonLine({...record, parentId});
    else continue;
    parentId = record.id;
  }
  // The transcript may still allow what the user has just turned off.
  for (const {aspect, type, data} of RESETS) {
    const last = {type, data: latest.get(type)?.data ?? {}};
    if (changes[aspect]?.length !== 0 || !changeOf(last)?.set?.[aspect]?.length) continue;
    const id = randomUUID();
    yield jsonLine({type, data: data(last.data), id, timestamp: new Date().toISOString(), parentId});
    parentId = id;
  }
}

function leftOutFrom(path: string, before: number): LeftOut {
  const leftOut: LeftOut = {pastes: new Set(), checkpoint: Infinity};
  if (before === Infinity) return leftOut;
  const kept = new Set<string>();
  for (const {record, offset} of rowsOf<Event>(path)) {
    const {content, checkpointNumber = Infinity} = record.data ?? {};
    if (record.type === 'session.compaction_complete' && offset >= before)
      leftOut.checkpoint = Math.min(leftOut.checkpoint, checkpointNumber);
    if (record.type !== 'user.message' || typeof content !== 'string') continue;
    for (const name of pastesNamedIn(content))
      (offset < before || kept.has(name) ? kept : leftOut.pastes).add(name);
  }
  return leftOut;
}

export async function createBranch(
  {id, path}: Source,
  {home}: AgentStore,
  branching: Branching,
): Promise<string> {
  const branch = randomUUID();
  const folder = join(home, 'session-state', branch);
  await mkdir(folder, {mode: 0o700});
  try {
    // The transcript comes last, since the branch is listed from the moment that it has one.
    await copyWorkspace(path, folder, leftOutFrom(path, branching.before));
    await writeDurably(join(folder, 'events.jsonl'), branchLines(path, branching, new Map([[id, branch]])));
  } catch (error) {
    await rm(folder, {recursive: true, force: true});
    throw error;
  }
  return branch;
}
