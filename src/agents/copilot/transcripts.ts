/** Copilot's own rewind takes the undone turns out of the file, so all that is in it is live. */
import type {Step, Transcripts} from '../parsing/format.js';
import {requestsIn} from '../parsing/requests.js';
import {type Row, rowsOf, stepsOf} from '../parsing/rows.js';
import {createBranch} from './branch.js';
import {type Event, eventsOf, isSubagents, ownEventsOf} from './events.js';
import {requestIn} from './usage.js';
import {pastesBeside, withPastes, workspaceOf} from './workspace.js';

/** Copilot stamps a subagent's call when it gets round to logging it, which can be this long after the call began. */
const LOGGING_LAG_MS = 2000;

/** A skill is recorded before the prompt that calls for it, and would stay in force in a branch that was cut between them. */
function* startingAtSkills(rows: Iterable<Row<Event>>): Generator<Row<Event>> {
  let skillAt: number | undefined;
  for (const row of rows) {
    const {type, data} = row.record;
    const isOwn = !isSubagents(row.record);
    yield isOwn && type === 'user.message' ? {...row, at: skillAt} : row;
    if (!isOwn) continue;
    if (type === 'user.message' || type === 'assistant.message') skillAt = undefined;
    else if (/^skill\.invoked/.test(type) && data?.trigger === 'user-invoked') skillAt ??= row.offset;
  }
}

/** A hook that keeps Copilot from stopping gives a reason, which is then recorded just as a typed prompt is. */
function* withoutHooksPrompts(rows: Iterable<Row<Event>>): Generator<Row<Event>> {
  let reasons: string[] = [];
  for (const row of rows) {
    const {type, data} = row.record;
    const {decision, reason} = (type === 'hook.end' && data?.hookType === 'agentStop' && data.output) || {};
    if (decision === 'block' && typeof reason === 'string' && reason.trim() !== '')
      reasons.push(reason.trim());
    const text = type === 'user.message' && !isSubagents(row.record) ? data?.content : undefined;
    // A prompt of the user's that was queued may come first.
    if (typeof text === 'string' && reasons.some(given => text.trimStart().startsWith(given)))
      reasons = reasons.filter(given => !text.includes(given));
    else yield row;
  }
}

function* stepsIn(path: string, from?: number): Generator<Step> {
  yield* stepsOf(startingAtSkills(withoutHooksPrompts(rowsOf<Event>(path, {from}))), record =>
    eventsOf(record).map(event =>
      event.kind === 'prompt' ? {...event, text: withPastes(event.text, path)} : event,
    ),
  );
  yield {at: 0, events: [{kind: 'about', ...workspaceOf(path)}]};
}

/** All of the subagents are read as one turn. */
function* subagentSteps(path: string): Generator<Step> {
  yield {at: 0, events: [{kind: 'prompt', text: ''}]};
  yield* stepsOf(rowsOf<Event>(path), record => {
    const isWanted = isSubagents(record)
      ? record.type !== 'user.message'
      : record.type === 'system.notification';
    return (isWanted ? ownEventsOf(record) : []).map(event =>
      event.kind === 'call' ? {...event, time: Date.parse(record.timestamp ?? '') - LOGGING_LAG_MS} : event,
    );
  });
}

export const transcripts: Transcripts = {
  steps: ({path}) => stepsIn(path),
  stepsFrom: ({path}, _, from) => stepsIn(path, from),
  subagents: ({path}) => [subagentSteps(path)],
  // An event that has been stamped still waits in a buffer.
  lagMs: 2 * LOGGING_LAG_MS,
  requests: ({path}) => requestsIn([path], requestIn),
  identify: ({type, data}: Partial<Event>) =>
    type === 'session.start' && data?.sessionId ? {id: data.sessionId} : undefined,
  filesOf: async ({path}) => [path, ...(await pastesBeside(path))],
  branch: createBranch,

  headless: (id, _, {autoApprove}) => ({
    args: [`--resume=${id}`, '-s', autoApprove ? '--allow-all-tools' : '--available-tools=none'],
  }),
};
