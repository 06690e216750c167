/** The rules of usage that the table cannot state. They need no server, so a mistake exits 2 without one too. */
import {didYouMean} from '../base/nearest.js';
import {type Status, STATUSES} from '../base/status.js';
import {parseTime, TIME_FORMS} from '../base/typed-time.js';
import {holdsBindings, isSettingName} from '../settings/table.js';
import {SORTS} from './atlas/cards.js';
import type {CommandName, Flags} from './command-table.js';
import {SCOPES} from './commands/checkpoints.js';
import {REVIEW_SCOPES} from './commands/review.js';

const wordsOf = (list: string): string[] => list.split(',').map(word => word.trim());

export const statusesIn = (list: string): Status[] =>
  STATUSES.filter(status => wordsOf(list).includes(status));

/** What the PATTERN of `if-program` stands for. */
export const namePattern = (pattern: string): RegExp =>
  new RegExp(`^(?:${new RegExp(pattern).source})$`, 'i');

type Check<Name extends CommandName> = (flags: Flags<Name>, operands: string[]) => string | undefined;

const scopeProblem = (scope: string | undefined, scopes: readonly string[]): string | undefined =>
  scope === undefined || scopes.includes(scope)
    ? undefined
    : `a scope is one of ${scopes.join(', ')}, not "${scope}"`;

const pastTimeProblem = (taker: string, time: string | undefined): string | undefined =>
  time === undefined || (/^\d{4}-/.test(time.trim()) && parseTime(time, 0) !== undefined)
    ? undefined
    : `${taker} takes a date and a time, such as 2026-01-31T17:05:00Z, not "${time}"`;

function newPaneProblem({worktree, base, agent, prompt}: Flags<'new-tab'>): string | undefined {
  if (base !== undefined && worktree === undefined) return '--base goes with --worktree';
  if (prompt?.trim() === '') return '--prompt needs TEXT';
  return prompt !== undefined && agent === undefined ? '--prompt goes with --agent' : undefined;
}

const CHECKS: {[Name in CommandName]?: Check<Name>} = {
  atlas: ({sort}) =>
    sort === undefined || SORTS.some(known => known === sort)
      ? undefined
      : `an order is one of ${SORTS.join(', ')}, not "${sort}"`,

  canvas: (_, [action, , , field = '']) =>
    action === 'edit' && !['prompt', 'answer'].includes(field)
      ? `expected prompt or answer before the text`
      : undefined,

  'if-program'(_, [pattern = '']) {
    try {
      namePattern(pattern);
      return undefined;
    } catch {
      return `"${pattern}" is not a regular expression`;
    }
  },

  checkpoint: (flags, [name]) =>
    flags.delete && name === undefined ? '--delete needs a NAME or an id' : undefined,

  events: ({since}) => pastTimeProblem('--since', since),

  'new-tab': newPaneProblem,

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
    return all && operands.length > 1 ? 'give FILE or --all, not both' : scopeProblem(flags.scope, SCOPES);
  },

  review({scope, turn, base, since, context = '3', hunk, removed}, [action, time]) {
    const unknown = scopeProblem(scope, REVIEW_SCOPES);
    if (unknown) return unknown;
    for (const [flag, value, own] of [
      ['turn', turn, 'turn'],
      ['base', base, 'branch'],
      ['since', since, 'new'],
    ])
      if (value !== undefined && (scope ?? own) !== own)
        return `--${flag ?? ''} goes with --scope ${own ?? ''}`;
    if (turn !== undefined && !/^[1-9]\d{0,5}$/.test(turn))
      return `a turn's number is 1 or more, not "${turn}"`;
    if (!/^\d{1,6}$/.test(context)) return `--context takes a number of lines, not "${context}"`;
    if (removed && hunk === undefined) return '--removed goes with --hunk';
    return (
      pastTimeProblem('--since', since) ?? (action === 'seen' ? pastTimeProblem('seen', time) : undefined)
    );
  },

  rewind: ({scope}) => scopeProblem(scope, SCOPES),

  set: (_, [name = '', key]) =>
    isSettingName(name) && holdsBindings(name) && key === undefined ? `set ${name} needs a key` : undefined,

  split: newPaneProblem,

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
