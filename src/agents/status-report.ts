/** OSC 7501, by which a program reports its status: `state=working:app=name[:id=…][:kind=…][:msg=BASE64]`. */
import type {Status} from '../model/status.js';

const STATES = new Map<string, Status>([
  ['idle', 'idle'],
  ['working', 'working'],
  ['blocked', 'blocked'],
  ['done', 'done'],
  ['error', 'error'],
  ['clear', 'unknown'],
]);

/** Undefined for a report that is malformed, or that is about a subagent. */
export function parseStatusReport(body: string): Status | undefined {
  const fields = new Map(body.split(':').map(field => field.split('=', 2) as [string, string | undefined]));
  return fields.has('id') ? undefined : STATES.get(fields.get('state') ?? '');
}
