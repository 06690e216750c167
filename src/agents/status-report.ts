/** The two ways in which a program says its status through the terminal. */
import type {Status} from '../model/status.js';
import type {Agent} from './registry.js';

export interface StatusReport {
  status: Status;
  /** The report is about this part of the program, such as a subagent, and not the whole. */
  id: string | undefined;
}

const STATES = new Map<string, Status>([
  ['idle', 'idle'],
  ['working', 'working'],
  ['blocked', 'blocked'],
  ['done', 'done'],
  ['error', 'error'],
  ['clear', 'unknown'],
]);

/** OSC 7501: `state=working:app=name[:id=…][:kind=…][:msg=BASE64]`. Undefined if it is malformed. */
export function parseStatusReport(body: string): StatusReport | undefined {
  const fields = new Map(body.split(':').map(field => field.split('=', 2) as [string, string | undefined]));
  const status = STATES.get(fields.get('state') ?? '');
  return status && {status, id: fields.get('id')};
}

export function statusInTitle(agent: Agent, title: string): Status | undefined {
  return (['blocked', 'working', 'done', 'idle'] as const).find(status => agent.title[status]?.test(title));
}
