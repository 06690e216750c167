/** The rules of usage that the table cannot state. They need no server, so a mistake exits 2 without one too. */
import {didYouMean} from '../model/nearest.js';
import {type Status, STATUSES} from '../model/status.js';
import type {CommandName, Flags} from './command-table.js';

const wordsOf = (list: string): string[] => list.split(',').map(word => word.trim());

export const statusesIn = (list: string): Status[] =>
  STATUSES.filter(status => wordsOf(list).includes(status));

type Check<Name extends CommandName> = (flags: Flags<Name>, operands: string[]) => string | undefined;

const CHECKS: {[Name in CommandName]?: Check<Name>} = {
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
