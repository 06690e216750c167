/** The rules of usage that the table cannot state. They need no server, so a mistake exits 2 without one too. */
import {didYouMean} from '../base/nearest.js';
import {type Status, STATUSES} from '../base/status.js';
import {parseTime, TIME_FORMS} from '../base/typed-time.js';
import {SORTS} from './atlas/cards.js';
import type {CommandName, Flags} from './command-table.js';
import {SCOPES} from './commands/checkpoints.js';

const wordsOf = (list: string): string[] => list.split(',').map(word => word.trim());

export const statusesIn = (list: string): Status[] =>
  STATUSES.filter(status => wordsOf(list).includes(status));

type Check<Name extends CommandName> = (flags: Flags<Name>, operands: string[]) => string | undefined;

const scopeProblem = ({scope}: {scope?: string}): string | undefined =>
  scope === undefined || SCOPES.some(known => known === scope)
    ? undefined
    : `a scope is one of ${SCOPES.join(', ')}, not "${scope}"`;

const CHECKS: {[Name in CommandName]?: Check<Name>} = {
  atlas: ({sort}) =>
    sort === undefined || SORTS.some(known => known === sort)
      ? undefined
      : `an order is one of ${SORTS.join(', ')}, not "${sort}"`,

  canvas: (_, [action, , , field = '']) =>
    action === 'edit' && !['prompt', 'answer'].includes(field)
      ? `expected prompt or answer before the text`
      : undefined,

  checkpoint: (flags, [name]) =>
    flags.delete && name === undefined ? '--delete needs a NAME or an id' : undefined,

  events: ({since}) =>
    since === undefined || (/^\d{4}-/.test(since.trim()) && parseTime(since, 0) !== undefined)
      ? undefined
      : `--since takes a date and a time, such as 2026-01-31T17:05:00Z, not "${since}"`,

  queue({at}, [action]) {
    if (at !== undefined && action !== 'add') return '--at goes with add';
    return at === undefined || at === 'reset' || parseTime(at, Date.now()) !== undefined
      ? undefined
      : `--at takes reset or a time, such as ${TIME_FORMS}; not "${at}"`;
  },

  restore(flags, operands) {
    const {undo, finish, all, scope} = flags;
    if ((undo ?? finish) && (all ?? operands.length > 0))
      return `--${undo ? 'undo' : 'finish'} is for the whole of the latest restore, and takes no CHECKPOINT or --all`;
    if (scope === 'conversation' && (all ?? operands.length > 1))
      return '--scope conversation leaves the files alone, and takes no FILE or --all';
    return all && operands.length > 1 ? 'give FILE or --all, not both' : scopeProblem(flags);
  },

  rewind: scopeProblem,

  send({stdin, enter}, [text]) {
    if (stdin && text !== undefined) return 'give TEXT or --stdin, not both';
    return stdin || enter || text !== undefined ? undefined : 'send needs TEXT';
  },

  wait({status, timeout}) {
    if (status === undefined) return 'wait needs --status';
    const unknown = wordsOf(status).find(word => statusesIn(word).length === 0);
    if (unknown !== undefined) return `unknown status "${unknown}"${didYouMean(unknown, STATUSES)}`;
    return /^\d*\.?\d+$/.test(timeout ?? '0') ? undefined : `--timeout takes seconds, not "${timeout ?? ''}"`;
  },
};

export function usageProblem<Name extends CommandName>(
  name: Name,
  flags: Flags<Name>,
  operands: string[],
): string | undefined {
  return CHECKS[name]?.(flags, operands);
}
