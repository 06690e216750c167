/** Tells a program that the user ended from one that was ended for them. Only the first gives up its pane's place. */
import {constants} from 'node:os';
import type {Exit} from '../../terminal/pty.js';

/** An ending that follows input within this time is taken for its result. */
export const OWN_ENDING_MS = 5000;
const {SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGTERM} = constants.signals;
/** The signals that a key can send. */
const TYPED_SIGNALS = [SIGINT, SIGQUIT];
/** How a shell or a launcher reports a hang-up or a kill. */
const KILLED_STATUSES = [SIGHUP, SIGKILL, SIGTERM].map(signal => 128 + signal);

/** An unknown status counts as a kill, since an inherited process reports none. */
export const wasKilled = ({code, signal}: Exit): boolean =>
  code === null || signal !== 0 || KILLED_STATUSES.includes(code);

/** With no status to go by, the last input must have been one that `asked` for the end. */
export function isEndedByUser({code, signal}: Exit, sinceInputMs: number, asked: boolean): boolean {
  if (code === null) return asked;
  return (
    sinceInputMs <= OWN_ENDING_MS &&
    (signal === 0 ? !KILLED_STATUSES.includes(code) : TYPED_SIGNALS.includes(signal))
  );
}

export function describeExit({code, signal}: Exit): string {
  if (code === null) return 'ended';
  if (signal === 0) return `exited with status ${code}`;
  return `ended by ${Object.entries(constants.signals).find(([, number]) => number === signal)?.[0] ?? `signal ${signal}`}`;
}
