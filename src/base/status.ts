/** `unknown` is a shell or a command: a running program that reports nothing. */
export const STATUSES = [
  'starting',
  'idle',
  'working',
  'blocked',
  'done',
  'error',
  'exited',
  'unknown',
] as const;

export type Status = (typeof STATUSES)[number];

/** In these an agent is between turns. */
export const RESTING = ['idle', 'done', 'error'] as const;

export const isResting = (status: Status): status is (typeof RESTING)[number] =>
  (RESTING as readonly Status[]).includes(status);

export const isMidTurn = (status: Status): boolean => status === 'working' || status === 'blocked';

const BY_URGENCY: readonly Status[] = ['blocked', 'error', 'done', 'working', 'exited', 'starting', 'idle'];

/** The status that stands for a group of panes: the one that most needs the user. */
export function mostUrgent(statuses: readonly Status[]): Status {
  return BY_URGENCY.find(status => statuses.includes(status)) ?? 'unknown';
}

/** A question waits until it is answered. Anything else waits only until it has been seen. */
export const isWaiting = ({status, unseen}: {status: Status; unseen: boolean}): boolean =>
  status === 'blocked' || unseen;
