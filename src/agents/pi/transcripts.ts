/** Reads and branches pi's conversations. Its rows form a tree, but in its first format they have no ids, and are a list. */
import {randomUUID} from 'node:crypto';
import {dirname, join} from 'node:path';
import {Failure} from '../../base/failure.js';
import {writeDurably} from '../../storage/durable-file.js';
import {installedFile} from '../../storage/installation.js';
import {type Step, type Transcripts, unknown} from '../parsing/format.js';
import {requestsIn} from '../parsing/requests.js';
import {copiesBefore, jsonLine, type Row, rowsOf, stepsOf} from '../parsing/rows.js';
import {type Link, liveRows} from '../parsing/tree.js';
import {type Entry, eventsOf, isKnown} from './entries.js';
import {requestIn} from './usage.js';

/** pi has no subagents of its own. The extensions that add them keep theirs in such places, or name them so at once. */
const SUBAGENT = {
  path: /\/run-\d+\/session\.jsonl$|\/sessions\/subagents\/[^/]+$/,
  name: /^[\w.-]+#[0-9a-f]{8}$/,
};

function linkOf(entry: Entry): Link | 'always' {
  const {type, id, parentId} = entry;
  return type === 'session' || typeof id !== 'string'
    ? 'always'
    : {id, parent: parentId, isAside: !isKnown(entry)};
}

/** The header, and the name that the conversation had before its first message. */
function openingOf(path: string): {header?: Entry; name?: string; hasRows: boolean} {
  const opening: ReturnType<typeof openingOf> = {hasRows: false};
  for (const {record} of rowsOf<Entry>(path)) {
    opening.hasRows = true;
    if (record.type === 'session' && typeof record.id === 'string') opening.header ??= record;
    if (record.type === 'session_info') opening.name = record.name;
    if (record.type === 'message' && record.message?.role !== 'system') break;
  }
  return opening;
}

/** A reply that failed ends its turn only if no other follows. If one does, pi tried again, and made none of its calls. */
function* withRetries(rows: Iterable<Row<Entry>>): Generator<Step> {
  let held: Step[] = [];
  for (const row of rows) {
    const {role, stopReason} = row.record.message ?? {};
    const [failed] = held;
    if (failed && role === 'assistant')
      held[0] = {
        ...failed,
        events: failed.events.filter(({kind}) => kind !== 'call' && kind !== 'interruption'),
      };
    if (role === 'assistant' || role === 'user') {
      yield* held;
      held = [];
    }
    const steps = stepsOf([row], eventsOf);
    if (held.length > 0 || stopReason === 'error') held.push(...steps);
    else yield* steps;
  }
  yield* held;
}

function* stepsFrom(path: string, from: number): Generator<Step> {
  if (from === 0) {
    const {header, name = '', hasRows} = openingOf(path);
    if (SUBAGENT.path.test(path) || SUBAGENT.name.test(name)) return;
    if (hasRows && !header) yield {at: 0, events: unknown('missing header', {isAside: true})};
  }
  let named: Entry | undefined;
  const noteName = (entry: Entry): Link | 'always' => {
    if (entry.type === 'session_info') named = entry;
    return linkOf(entry);
  };
  yield* withRetries(liveRows(path, noteName, from));
  // An empty name takes the earlier ones away.
  if (typeof named?.name === 'string' && named.name.trim() !== '')
    yield {at: from, events: [{kind: 'about', title: named.name}]};
}

export const transcripts: Transcripts = {
  steps: ({path}) => stepsFrom(path, 0),
  stepsFrom: ({path}, _, from) => stepsFrom(path, from),
  requests: ({path}) => requestsIn([path], requestIn),
  identify: ({type, id, cwd}: Entry) => (type === 'session' && id && cwd ? {id} : undefined),
  ask: {args: ['-p', '--no-session', '--no-tools']},

  async branch({path}, _, {before}) {
    const id = openingOf(path).header?.id;
    if (id === undefined)
      throw new Failure(`${path} has lost its header, without which pi cannot resume a branch of it`);
    const branch = randomUUID();
    // The user may choose any word as the id, so it is replaced in the header alone.
    function* lines(): Generator<Buffer | string> {
      for (const row of liveRows(path, linkOf)) {
        if (row.record.type === 'session') yield jsonLine({...row.record, id: branch});
        else yield* copiesBefore([row], before, new Map());
      }
    }
    const name = `${new Date().toISOString().replace(/[:.]/g, '-')}_${branch}.jsonl`;
    await writeDurably(join(dirname(path), name), lines());
    return branch;
  },

  headless: (id, _, {autoApprove}) => ({
    args: ['--session', id, '-p', ...(autoApprove ? [] : ['-e', installedFile('hooks/pi-no-tools.js')])],
  }),
};
