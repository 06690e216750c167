/** Reads and branches Gemini's conversations. A step's position is the number of messages before it. */
import {randomUUID} from 'node:crypto';
import {basename, dirname, join} from 'node:path';
import {Failure} from '../../base/failure.js';
import {writeDurably} from '../../storage/durable-file.js';
import {installedFile} from '../../storage/installation.js';
import {filesUnder, type Step, type Transcripts, type TurnEvent, unknown} from '../parsing/format.js';
import {requestsIn} from '../parsing/requests.js';
import {stepsOf} from '../parsing/rows.js';
import {isDocument, readDocument} from './document.js';
import {messageReader} from './in-order.js';
import {logBranch, WITHOUT_SUMMARY} from './log-branch.js';
import {type Line, Log, type Metadata} from './log.js';
import type {Message} from './messages.js';
import {projectOf} from './project.js';
import {type Chat, chatsIn} from './sources.js';
import {requestIn} from './usage.js';

/** Gives a document and a log the same interface. */
interface ChatFile {
  metadata: Metadata;
  /** These events are for what was not understood outside the messages. */
  unknown: TurnEvent[];
  length: number;
  /** A message that stands in for others is returned as 'summary' or 'copy'. */
  messageAt(index: number): Message | 'summary' | 'copy';
  extension: string;
  branch(before: number, fresh: object): Iterable<Buffer | string>;
}

function openDocument(path: string): ChatFile {
  const {metadata, messages, isTorn} = readDocument(path);
  return {
    metadata,
    unknown: isTorn ? unknown('damaged document') : [],
    length: messages.length,
    messageAt: index => messages[index] ?? {id: ''},
    // Every Gemini resumes a document, and only a newer one a log.
    extension: 'json',
    branch(before, fresh) {
      const {sessionId, ...rest} = {...metadata, ...fresh};
      return [JSON.stringify({sessionId, ...rest, messages: messages.slice(0, before)}, null, 2)];
    },
  };
}

function openLog(path: string): ChatFile {
  const log = new Log(path);
  const {history} = log.list;
  return {
    metadata: log.metadata,
    unknown: log.unknown,
    length: history.length,
    messageAt(index) {
      const entry = history[index];
      return entry ? (entry.standsIn ?? log.unmasked(entry)) : {id: ''};
    },
    extension: 'jsonl',
    branch: (before, fresh) => logBranch(log, before, fresh),
  };
}

const open = (path: string): ChatFile => (isDocument(path) ? openDocument(path) : openLog(path));

const filesOf = ({earlier = [], path}: Chat): string[] => [...earlier, path];

function* messagesIn(file: ChatFile, from = 0, count = Infinity): Generator<Message> {
  for (let index = from; index < Math.min(file.length, from + count); index++) {
    const message = file.messageAt(index);
    if (typeof message !== 'string') yield message;
  }
}

function* stepsIn(file: ChatFile, start = 0): Generator<Step> {
  const eventsOf = messageReader();
  if (file.unknown.length > 0) yield {at: start, events: file.unknown};
  for (let index = 0; index < file.length; index++)
    yield* stepsOf([{record: index, offset: start + index}], () => {
      const message = file.messageAt(index);
      if (message === 'summary') return [{kind: 'compaction'}];
      return message === 'copy' ? [] : eventsOf(message, () => [...messagesIn(file, index + 1, 2)]);
    });
}

export const transcripts: Transcripts = {
  identify: ({sessionId, projectHash}: Line) => (sessionId && projectHash ? {id: sessionId} : undefined),
  sources: chatsIn,
  filesOf,

  subagents: ({id, path}, _, since) =>
    filesUnder(join(dirname(path), id), since).map(file => stepsIn(openLog(file))),

  requests: source =>
    [...filesOf(source), ...filesUnder(join(dirname(source.path), source.id), 0)].flatMap(path =>
      isDocument(path)
        ? [...messagesIn(openDocument(path))].flatMap(message => requestIn(message) ?? [])
        : [...requestsIn([path], requestIn)],
    ),

  async *steps(source, store): AsyncGenerator<Step> {
    let [start, cwd]: [number, string | undefined] = [0, undefined];
    for (const path of filesOf(source)) {
      const file = open(path);
      const {sessionId, projectHash: hash, kind, summary: title} = file.metadata;
      if (kind === 'subagent') return;
      if (sessionId === undefined && file.length === 0 && file.unknown.length > 0)
        throw new Failure(`${path} has neither a header nor a message`);
      cwd ??= await projectOf({path, hash, messages: messagesIn(file)}, store);
      const lost =
        sessionId === undefined && file.length > 0 ? unknown('missing header', {isAside: true}) : [];
      yield {at: start, events: [{kind: 'about', cwd, title}, ...lost]};
      yield* stepsIn(file, start);
      start += file.length;
    }
  },

  async branch(source, _, {before}) {
    const [sessionId, now] = [randomUUID(), new Date().toISOString()];
    let left = before;
    for (const path of filesOf(source)) {
      const file = open(path);
      if (file.metadata.sessionId === undefined)
        throw new Failure(`${path} has lost its header, without which Gemini cannot resume a branch of it`);
      const isLast = path === source.path || left <= file.length;
      // Of several files Gemini resumes the one last updated, and it clears away those that are a month old.
      const time = isLast ? now : new Date(Date.parse(now) - 1000).toISOString();
      const fresh = {sessionId, ...WITHOUT_SUMMARY, startTime: time, lastUpdated: time};
      const stem = isLast
        ? `session-${now.slice(0, 16).replace(':', '-')}`
        : basename(path).replace(/-\w+\.json$/, '');
      await writeDurably(
        join(dirname(path), `${stem}-${sessionId.slice(0, 8)}.${file.extension}`),
        file.branch(left, fresh),
      );
      if (isLast) break;
      left -= file.length;
    }
    return sessionId;
  },

  headless: (id, _, {autoApprove}) => ({
    args: [
      '--resume',
      id,
      ...(autoApprove ? ['--yolo'] : ['--policy', installedFile('hooks/gemini-no-tools.toml')]),
    ],
  }),
};
