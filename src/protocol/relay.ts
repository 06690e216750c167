/**
 * What a client and `reprise relay` say to each other over ssh, besides the messages of a link, which the relay passes
 * on. One connection carries one link after another, so that a restart of the server needs no new login.
 */
import type {Finding} from './finding.js';
import type {ClientMessage, ServerMessage} from './messages.js';

/** Begins each line that is printed on the host before the relay's first message. It is the same in every release. */
export const MARK = 'reprise-link';

/** The relay says something at least this often. */
export const HEARTBEAT_MS = 1000;

/** With no server running, the relay starts one, waits for one, or fails. */
export type IfAbsent = 'start' | 'wait' | 'fail';

export type ToRelay = {type: 'open'; ifAbsent: IfAbsent} | {type: 'close'} | {type: 'doctor'} | ClientMessage;

export type FromRelay =
  | {type: 'ready'}
  | {type: 'heartbeat'}
  /** It is sent once for each `open`. */
  | {type: 'closed'; error?: string}
  | {type: 'findings'; findings: Finding[]}
  | ServerMessage;
