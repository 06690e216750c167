/** Reads the status that a program gives through the terminal, in an OSC 7501 report or in its title. */
import {printable, shortened} from '../base/printable.js';
import type {Status} from '../base/status.js';
import type {Agent} from './registry.js';

export interface StatusReport {
  status: Status;
  /** The report is about this part of the program, such as a subagent, and not the whole. */
  id: string | undefined;
  /** Says what the program is blocked on, such as `permission` or `question`. */
  kind: string | undefined;
  /** The program's words are made safe to show on one line. They may quote a command or a prompt, so they are never stored. */
  message: string | undefined;
  /** What the program asks, as the user would put it. Only an agent's driver can tell that from the message. */
  question?: string;
}

const MAX_LENGTH = {kind: 40, message: 200};

const STATES = new Map<string, Status>([
  ['idle', 'idle'],
  ['working', 'working'],
  ['blocked', 'blocked'],
  ['done', 'done'],
  ['error', 'error'],
  ['clear', 'unknown'],
]);

const shown = (text: string, most: number): string | undefined =>
  shortened(printable(text).trim(), most) || undefined;

/** Node would skip what is not base64, and make nonsense of the rest. */
const decoded = (text: string): string =>
  /^[\w+/-]*$/.test(text) ? Buffer.from(text, 'base64').toString() : '';

/** OSC 7501: `state=working:app=name[:id=…][:kind=…][:msg=BASE64]`. Undefined if it is malformed. */
export function parseStatusReport(body: string): StatusReport | undefined {
  const fields = new Map(body.split(':').map(field => field.split('=', 2) as [string, string | undefined]));
  const status = STATES.get(fields.get('state') ?? '');
  return (
    status && {
      status,
      id: fields.get('id'),
      kind: shown(fields.get('kind') ?? '', MAX_LENGTH.kind),
      message: shown(decoded(fields.get('msg') ?? ''), MAX_LENGTH.message),
    }
  );
}

export function statusInTitle(agent: Agent, title: string): Status | undefined {
  return (['blocked', 'working', 'done', 'idle'] as const).find(status => agent.title[status]?.test(title));
}
