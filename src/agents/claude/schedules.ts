/** Reads Claude Code's scheduled prompts from its transcript, for when no Stop hook has listed them, as after an interruption. */
import type {Driver} from '../driver.js';
import {rowsWith} from '../rows-with.js';

interface Row {
  timestamp: string;
  message: {content?: unknown};
  toolUseResult: {
    id?: string;
    recurring?: boolean;
    nextFireAt?: number;
    maxAgeMs?: number;
    scheduledFor?: number;
  } | null;
}

/** A prompt that is due waits for the agent's next look at its schedule. */
const LATE_MS = 5 * 60_000;

const deletedIn = (content: unknown): unknown[] =>
  (Array.isArray(content) ? (content as ({name?: string; input?: {id?: string}} | null)[]) : []).flatMap(
    block => (block?.name === 'CronDelete' ? block.input?.id : []),
  );

/** A resume brings a cron back, and a wake-up ends with the process that made it. */
export const leftBehind: NonNullable<Driver['leftBehind']> = async (id, store, {since, now}) => {
  const ends = new Map<unknown, number>();
  for await (const row of rowsWith<Row>(id, store, /"(humanSchedule|scheduledFor|CronDelete)"/)) {
    const at = Date.parse(row.timestamp ?? '') || now;
    const {
      id: cron,
      recurring,
      nextFireAt = Infinity,
      maxAgeMs = Infinity,
      scheduledFor,
    } = row.toolUseResult ?? {};
    if (scheduledFor !== undefined && at >= since) ends.set('wake-up', scheduledFor);
    else if (recurring !== undefined) ends.set(cron, recurring ? at + maxAgeMs : nextFireAt);
    for (const deleted of deletedIn(row.message?.content)) ends.delete(deleted);
  }
  return [...ends.values()].some(end => end + LATE_MS > now) ? 'wake-up' : undefined;
};
