/** Reads what a rollout says of subagents. Older ones are known by id, and newer ones send messages from a path. */
import {parseRecord} from '../file-ends.js';
import type {TurnEvent} from '../parsing/format.js';
import type {Header, Line} from './line.js';

type Status = {completed?: string | null; errored?: string} | string | null | undefined;

function reportOf(id: string | undefined, status: Status): TurnEvent[] {
  const text = typeof status === 'string' ? undefined : (status?.completed ?? status?.errored);
  return text === undefined ? [] : [{kind: 'report', id, text}];
}

/** Reads the start or the reports of subagents from the result of a `spawn_agent` or `wait` call. */
export function subagentsIn(tool: string, result: string): TurnEvent[] {
  if (!/^(spawn_agent|wait(_agent)?)$/.test(tool)) return [];
  const {agent_id: id, status} = (parseRecord(result) ?? {}) as {
    agent_id?: string;
    status?: Record<string, Status>;
  };
  return id
    ? [{kind: 'subthread', id}]
    : Object.entries(status ?? {}).flatMap(([id, each]) => reportOf(id, each));
}

/** Reads a subagent's report from a notification in the user's role. */
export function notificationIn(text: string): TurnEvent[] {
  const json = /^\s*<subagent_notification>([^]*)<\/subagent_notification>/.exec(text)?.[1];
  if (json === undefined) return [];
  const notice = (parseRecord(json.trim()) ?? {}) as {
    agent_id?: string;
    agent_path?: string;
    status?: Status;
  };
  const id = notice.agent_id ?? notice.agent_path;
  return reportOf(id?.startsWith('/') ? undefined : id, notice.status);
}

/** Some releases wrote a message between agents as JSON in the assistant's role. */
export function agentMessageIn(text: string): {author?: string; content?: string} | undefined {
  const message = text.startsWith('{"author":"/') ? parseRecord(text) : undefined;
  return message && 'recipient' in message ? (message as object) : undefined;
}

/** Returns the timestamp that starts a version 7 UUID, or '' for any other id. */
const timeIn = (id: string | undefined): string => /^[0-9a-f]{8}-[0-9a-f]{4}(?=-7)/.exec(id ?? '')?.[0] ?? '';

/** A subagent may begin with a copy of its parent's history. Returns true for the first row after that copy. */
export function endsCopy(header: Header, {ordinal, payload}: Line): boolean {
  const start = header.subagent_history_start_ordinal;
  if (!header.forked_from_id || (typeof start === 'number' && (ordinal ?? start) >= start)) return true;
  // A migration puts the start at the end of the file, so the first task that is younger than the thread counts too.
  const created = timeIn(header.id);
  if (created === '') return typeof start !== 'number';
  return payload?.type === 'task_started' && timeIn(payload.turn_id) >= created;
}
