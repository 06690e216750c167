/** A branch is a cut copy of the transcript, with what Qwen Code looks for under the conversation's id when it resumes. */
import {randomUUID} from 'node:crypto';
import {existsSync, mkdirSync, readdirSync, readFileSync, rmSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {writeDurably} from '../../storage/durable-file.js';
import {parseRecord} from '../file-ends.js';
import type {Branching, Source} from '../parsing/format.js';
import {copiesBefore, rowsOf} from '../parsing/rows.js';
import {liveRows} from '../parsing/tree.js';
import type {AgentStore} from '../store.js';
import {type Entry, linkOf} from './events.js';

interface SubagentNote {
  isBackgrounded?: boolean;
  createdAt?: string;
}

const NOTE_END = '.meta.json';

export const subagentsFolder = ({id, path}: Pick<Source, 'id' | 'path'>): string =>
  join(dirname(path), '../subagents', id);

/** Qwen Code notes beside a conversation the worktree that its tool has entered, and goes back there. */
const worktreeNote = ({id, path}: Pick<Source, 'id' | 'path'>): string =>
  join(dirname(path), `${id}.worktree.json`);

function timeOfCut(path: string, before: number): number {
  if (before === Infinity) return Infinity;
  for (const {record} of rowsOf<Entry>(path, {from: before}))
    if (record.timestamp) return Date.parse(record.timestamp);
  return Infinity;
}

/** Qwen Code restores the subagents that ran in the background, and tells the model that it can go on with them. */
async function copySubagents(source: Source, branch: string, before: number): Promise<void> {
  const [from, to] = [subagentsFolder(source), subagentsFolder({...source, id: branch})];
  if (!existsSync(from)) return;
  const cutAt = timeOfCut(source.path, before);
  for (const name of readdirSync(from).filter(name => name.endsWith(NOTE_END))) {
    const note: SubagentNote | undefined = parseRecord(readFileSync(join(from, name), 'utf8'));
    if (!note || note.isBackgrounded === false || Date.parse(note.createdAt ?? '') >= cutAt) continue;
    mkdirSync(to, {recursive: true, mode: 0o700});
    const transcript = `${name.slice(0, -NOTE_END.length)}.jsonl`;
    if (existsSync(join(from, transcript)))
      await writeDurably(
        join(to, transcript),
        copiesBefore(rowsOf(join(from, transcript)), Infinity, new Map([[source.id, branch]])),
      );
    await writeDurably(join(to, name), JSON.stringify({...note, parentSessionId: branch}));
  }
}

export async function createBranch(source: Source, _: AgentStore, {before}: Branching): Promise<string> {
  const id = randomUUID();
  const branch = {id, path: join(dirname(source.path), `${id}.jsonl`)};
  try {
    await copySubagents(source, id, before);
    if (existsSync(worktreeNote(source)))
      await writeDurably(worktreeNote(branch), readFileSync(worktreeNote(source)));
    // The transcript comes last, since the branch is listed from the moment that it has one.
    await writeDurably(
      branch.path,
      copiesBefore(liveRows(source.path, linkOf), before, new Map([[source.id, id]])),
    );
  } catch (error) {
    for (const path of [subagentsFolder(branch), worktreeNote(branch)])
      rmSync(path, {recursive: true, force: true});
    throw error;
  }
  return id;
}
