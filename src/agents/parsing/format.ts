/** What an agent's `transcripts.ts` gives: how to read its conversations, branch them, and add a turn with no screen. */
import {existsSync, readdirSync, statSync} from 'node:fs';
import {join} from 'node:path';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {Failure} from '../../base/failure.js';
import {hasAgentModule} from '../built-modules.js';
import type {Agent} from '../registry.js';
import {type AgentStore, storeFolders} from '../store.js';

/** Where one conversation is stored. */
export interface Source {
  id: string;
  path: string;
  updatedAt: number;
  /** Changes whenever the conversation does. */
  stamp: string;
  /** For an agent that keeps it apart from the transcript. */
  title?: string;
  bytes?: number;
  /** The conversation of which it is a sub-thread. */
  parent?: string;
}

/** What follows an offset does not go on from what stands there, so the whole must be read. */
export class Rewound extends Error {}

/** As a date or as milliseconds. */
export type Time = string | number;

export type TurnEvent =
  | {kind: 'about'; cwd?: string; title?: string}
  /**
   * With `joins`, it was sent in the middle of a turn, and is part of that turn. With `ifAnswered`, it may be a command
   * that the agent carries out by itself, and is a turn only if the model answers it.
   */
  | {kind: 'prompt'; text: string; id?: string; time?: Time; joins?: boolean; ifAnswered?: boolean}
  /** `time` serves a turn whose prompt is not in the file. */
  | {kind: 'answer'; text: string; time?: Time}
  /** `replaces` is a call that only wrapped this one. Calls with the same `message` were made together. */
  | {kind: 'call'; id: string; name: string; input: unknown; replaces?: string; message?: string; time?: Time}
  | {kind: 'result'; id: string; text: string; error?: boolean; time?: Time}
  /** Those of the call whose result came last. */
  | {kind: 'files'; paths: string[]; written: boolean}
  /** The command whose result came last runs on as this job. */
  | {kind: 'detached'; job: string}
  | {kind: 'job-ended'; job: string; time?: Time}
  /** A subagent was started, and will report later. */
  | {kind: 'subthread'; id: string}
  /** With `takesOver`, what the agent says next is in reply to the report. */
  | {kind: 'report'; id: string | undefined; text: string; takesOver?: boolean}
  /** A row or a part of one that the reader does not know. With `isAside`, it lies where the agent keeps nothing that was said. */
  | {kind: 'unknown'; type: string; isAside?: boolean}
  /** A request to the model failed. That has interrupted the turn, unless the model goes on in it. */
  | {kind: 'failure'}
  | {kind: 'compaction' | 'interruption'};

export interface Step {
  /** A branch that is cut here has every earlier step, and not this one. */
  at: number;
  events: readonly TurnEvent[];
}

export interface Branching {
  /** Infinity for a whole copy. */
  before: number;
  /** The source's folder, and the branch's. */
  from: string;
  to: string;
}

export interface HeadlessRun {
  /** The prompt goes to stdin. */
  args: string[];
  env?: Record<string, string>;
  /** How the mode falls short of having no tools. */
  caveat?: string;
}

export interface Transcripts {
  /**
   * By default, the files that agents.json names. With `id`, any other may be left out. It runs on the server's event
   * loop, and so reads little at a time, unless `listingBlocks`.
   */
  sources?(agentStore: AgentStore, id?: string): Promise<Source[]>;
  listingBlocks?(agentStore: AgentStore): boolean;
  /** The conversations of its subagents. */
  subthreads?(agentStore: AgentStore): Promise<Source[]>;
  /** The steps of each of one conversation's subagents, and of theirs. One that has been still since `since` may be left out. */
  subagents?(source: Source, agentStore: AgentStore, since: number): Promise<Iterable<Step>[]>;
  /** Whose file it is, if this record near its start shows it to be this agent's. */
  identify?(record: never): Pick<Source, 'id' | 'parent'> | undefined;
  /** The files to search, if a conversation's text is not all in its source's. Undefined if it is not in text files. */
  filesOf?(source: Source, agentStore: AgentStore): Promise<string[] | undefined>;
  /** The live branch, oldest first. None for a file that is not a conversation of the user's. It throws why a file cannot be read. */
  steps(source: Source, agentStore: AgentStore): AsyncIterable<Step> | Iterable<Step>;
  /** The same from an offset on, for a file that only grows. `at` is an offset in it, or 0 for a step from elsewhere. */
  stepsFrom?(source: Source, agentStore: AgentStore, offset: number): Iterable<Step>;
  /** Writes a new conversation and returns its id. The source is only read. What is not understood is copied, or else refused. */
  branch(source: Source, agentStore: AgentStore, branching: Branching): Promise<string>;
  headless(id: string, agentStore: AgentStore, options: {autoApprove: boolean}): HeadlessRun;
  /** One turn with no tools that leaves no conversation behind, and prints only its answer. */
  ask?: HeadlessRun;
  /** A branch can be resumed in another folder. */
  moves?: true;
  /** A branch can stop in the middle of a turn. */
  cutsMidTurn?: true;
  /** Part of its setup can be given only by a conversation, so even going back to before the first turn makes a branch. */
  branchesEmpty?: true;
}

/** An agent may borrow another's driver, whose commands need not work for it, so it must also be `tested`. */
export const hasTranscripts = ({driver, tested}: Agent): boolean =>
  driver !== undefined && tested.length > 0 && hasAgentModule(driver, 'transcripts');

export async function loadTranscripts(agent: Agent): Promise<Transcripts> {
  if (!hasTranscripts(agent))
    throw new Failure(
      `Reprise cannot read the conversations of ${agent.name}, so it cannot list, branch or continue them`,
    );
  return ((await import(`../${agent.driver ?? ''}/transcripts.js`)) as {transcripts: Transcripts})
    .transcripts;
}

/** With `skipped`, that is told why a file cannot be seen, so that one such file does not hide a store. */
export function fileSource(path: string, skipped?: AgentStore['skipped']): Omit<Source, 'id'> | undefined {
  try {
    const stats = statSync(path, {throwIfNoEntry: false});
    return stats?.isFile()
      ? {path, updatedAt: stats.mtimeMs, stamp: `${stats.mtimeMs} ${stats.size}`, bytes: stats.size}
      : undefined;
  } catch (error) {
    if (!skipped) throw error;
    skipped(error);
    return undefined;
  }
}

/** The transcripts anywhere under a folder that were written to since a time. */
export function filesUnder(folder: string, since: number): string[] {
  return (existsSync(folder) ? readdirSync(folder, {recursive: true, encoding: 'utf8'}) : [])
    .map(name => join(folder, name))
    .filter(path => path.endsWith('.jsonl') && (fileSource(path)?.updatedAt ?? -1) >= since);
}

/** Files' times are asked for with blocking calls, which are the cheapest. This many take a millisecond or two. */
const FILES_AT_A_TIME = 200;

/** Of a conversation's files, the one last written is live. */
export async function fileSources(
  agentStore: AgentStore,
  only?: string,
  idOf = (file: {id: string; path: string}): string | undefined => file.id,
): Promise<Source[]> {
  const sources = new Map<string, Source>();
  let count = 0;
  for await (const files of storeFolders(agentStore, only))
    for (const file of files) {
      if (++count % FILES_AT_A_TIME === 0) await nextTurn();
      const [id, source] = [idOf(file), fileSource(file.path, agentStore.skipped)];
      if (source && id !== undefined && source.updatedAt > (sources.get(id)?.updatedAt ?? -1))
        sources.set(id, Object.assign(source, {id}));
    }
  return [...sources.values()];
}

/** For an agent that says only in a result's text that its command runs on. The pattern's one group is the job. */
export function detachedBy(pattern: RegExp, result: string | undefined): TurnEvent[] {
  const job = pattern.exec(result ?? '')?.[1];
  return job === undefined ? [] : [{kind: 'detached', job}];
}

/** `type` is as the transcript has it, so it may be anything. */
export const unknown = (type: unknown, {isAside = false} = {}): TurnEvent[] => [
  {kind: 'unknown', type: typeof type === 'string' && type !== '' ? type : 'row with no type', isAside},
];

/** It stands for a prompt that has only pictures. */
export const IMAGE_PROMPT = '[Image]';

/** The text in a message's content, which agents give as a string or as blocks. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  const blocks = Array.isArray(content) ? (content as ({text?: unknown; thought?: boolean} | null)[]) : [];
  return blocks
    .flatMap(block => (typeof block?.text === 'string' && !block.thought ? block.text : []))
    .join('\n');
}
