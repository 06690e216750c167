/** What an agent's `transcripts.ts` gives: how to read its conversations, branch them, and add a turn with no screen. */
import {existsSync, readdirSync, statSync} from 'node:fs';
import {join} from 'node:path';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {Failure} from '../../base/failure.js';
import type {ModelRequest} from '../../base/usage.js';
import {hasAgentModule} from '../built-modules.js';
import type {Agent} from '../registry.js';
import type {Aspects} from '../setup.js';
import {type AgentStore, storeFolders} from '../store.js';

/** Where one conversation is stored. */
export interface Source {
  id: string;
  path: string;
  updatedAt: number;
  /** The stamp changes whenever the conversation does. */
  stamp: string;
  /** Set only by an agent that keeps titles apart from its transcripts. */
  title?: string;
  bytes?: number;
  /** A sub-thread names the conversation that started it. */
  parent?: string;
}

/** Thrown when the rows after an offset do not continue what was read before, so the whole file must be read. */
export class Rewound extends Error {}

/** A time is a date string or milliseconds since 1970. */
export type Time = string | number;

export type TurnEvent =
  | {kind: 'about'; cwd?: string; title?: string}
  /**
   * With `joins`, the prompt was sent in the middle of a turn, and is part of that turn. With `ifAnswered`, it may be
   * a command that the agent carries out by itself, and is a turn only if the model answers it.
   */
  | {kind: 'prompt'; text: string; id?: string; time?: Time; joins?: boolean; ifAnswered?: boolean}
  /** An answer's `time` dates a turn whose prompt is not in the file. */
  | {kind: 'answer'; text: string; time?: Time}
  /** `replaces` is a call that only wrapped this one. Calls with the same `message` were made together. */
  | {kind: 'call'; id: string; name: string; input: unknown; replaces?: string; message?: string; time?: Time}
  | {kind: 'result'; id: string; text: string; error?: boolean; time?: Time}
  /** The call whose result came last read or wrote these files. */
  | {kind: 'files'; paths: string[]; written: boolean}
  /** The command whose result came last runs on as this job. */
  | {kind: 'detached'; job: string}
  | {kind: 'job-ended'; job: string; time?: Time}
  /** A subagent was started, and will report later. */
  | {kind: 'subthread'; id: string}
  /** With `takesOver`, what the agent says next is in reply to the report. */
  | {kind: 'report'; id: string | undefined; text: string; takesOver?: boolean}
  /** The reader does not know a row, or a part of one. With `isAside`, that cannot hold anything that was said. */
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
  /** The branch keeps the steps before this position. Infinity makes a whole copy. */
  before: number;
  /** `from` is the source's working folder, and `to` is the branch's. */
  from: string;
  to: string;
  /** How the source's setup has changed. Its screen can show a change that its transcript has yet to get. */
  changes?: Aspects;
}

export interface HeadlessRun {
  /** The prompt goes to stdin. */
  args: string[];
  env?: Record<string, string>;
  /** Tells the user how the run falls short of having no tools. */
  caveat?: string;
}

export interface Transcripts {
  /**
   * Lists the conversations, by default from the files that agents.json names. With `id`, any other may be left out.
   * It runs on the server's event loop, and so reads little at a time, unless `listingBlocks`.
   */
  sources?(store: AgentStore, id?: string): Promise<Source[]>;
  listingBlocks?(store: AgentStore): boolean;
  /** Lists the conversations of the agent's subagents. */
  subthreads?(store: AgentStore): Promise<Source[]>;
  /** Returns the steps of each subagent of a conversation, at any depth. One unchanged since `since` may be left out. */
  subagents?(source: Source, store: AgentStore, since: number): Iterable<Step>[] | Promise<Iterable<Step>[]>;
  /** On a busy machine the agent can take this long to record a call that has begun. */
  lagMs?: number;
  /** Returns a file's conversation, if this record from near its start shows the file to be this agent's. */
  identify?(record: never): Pick<Source, 'id' | 'parent'> | undefined;
  /** Lists the files to search, where the source's file is not all. Returns undefined if the text is not in text files. */
  filesOf?(source: Source, store: AgentStore): string[] | undefined | Promise<string[]>;
  /** Yields the live branch, oldest first, or nothing for a file that is not the user's conversation. Throws if unreadable. */
  steps(source: Source, store: AgentStore): AsyncIterable<Step> | Iterable<Step>;
  /** Yields the steps from an offset on, for a file that only grows. `at` is an offset in it, or 0 for a step from elsewhere. */
  stepsFrom?(source: Source, store: AgentStore, offset: number): Iterable<Step>;
  /** Yields the requests of a conversation and of its subagents. One may come again, and the last of it then counts. */
  requests(source: Source, store: AgentStore): Iterable<ModelRequest> | Promise<Iterable<ModelRequest>>;
  /** Writes a new conversation and returns its id. The source is only read. What is not understood is copied, or else refused. */
  branch(source: Source, store: AgentStore, branching: Branching): Promise<string>;
  headless(id: string, store: AgentStore, options: {autoApprove: boolean}): HeadlessRun;
  /** Runs one turn with no tools, which leaves no conversation behind and prints only its answer. */
  ask?: HeadlessRun;
  /** A branch can be resumed in another folder. */
  moves?: true;
  /** A branch can stop in the middle of a turn. */
  cutsMidTurn?: true;
  /** Part of the agent's setup lives only in a conversation, so even going back to before the first turn makes a branch. */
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

/** If `skipped` is given, it gets the error in place of a throw, so that one unreadable file does not hide a store. */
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
  store: AgentStore,
  only?: string,
  idOf = (file: {id: string; path: string}): string | undefined => file.id,
): Promise<Source[]> {
  const sources = new Map<string, Source>();
  let count = 0;
  for await (const files of storeFolders(store, only))
    for (const file of files) {
      if (++count % FILES_AT_A_TIME === 0) await nextTurn();
      const [id, source] = [idOf(file), fileSource(file.path, store.skipped)];
      if (source && id !== undefined && source.updatedAt > (sources.get(id)?.updatedAt ?? -1))
        sources.set(id, Object.assign(source, {id}));
    }
  return [...sources.values()];
}

/** Some agents say only in a result's text that a command runs on. The pattern's one group is the job's id. */
export function detachedBy(pattern: RegExp, result: string | undefined): TurnEvent[] {
  const job = pattern.exec(result ?? '')?.[1];
  return job === undefined ? [] : [{kind: 'detached', job}];
}

/** A table of the types that a reader knows, written with white space between them. */
export const typeSet = (list: string): ReadonlySet<unknown> => new Set(list.trim().split(/\s+/));

/** `type` is as the transcript has it, so it may be anything. */
export const unknown = (type: unknown, {isAside = false} = {}): TurnEvent[] => [
  {kind: 'unknown', type: typeof type === 'string' && type !== '' ? type : 'row with no type', isAside},
];

/** This text stands for a prompt that has only pictures. */
export const IMAGE_PROMPT = '[Image]';

/** The text in a message's content, which agents give as a string or as blocks. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  const blocks = Array.isArray(content) ? (content as ({text?: unknown; thought?: boolean} | null)[]) : [];
  return blocks
    .flatMap(block => (typeof block?.text === 'string' && !block.thought ? block.text : []))
    .join('\n');
}
