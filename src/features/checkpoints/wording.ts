/** How a plan is put to the user. Pure. */
import {counted} from '../../base/amounts.js';
import {shownName} from '../../git/snapshots/names.js';
import {abbreviateHome} from '../../platform/paths.js';
import type {Missed} from './not-taken-back.js';
import {actionOf, isRestoredByDefault, type Plan, type Row} from './plan.js';
import type {Miss} from './records.js';

const REMARKS: Record<Row['author'], string> = {
  named: '',
  probable: 'probable',
  both: 'also changed by others',
  unclear: 'author unclear',
  other: 'changed by others',
  restore: '',
  since: 'changed since the restore',
};

const EXPLANATIONS: Partial<Record<Row['author'], string>> = {
  probable: "It changed while one of this conversation's commands ran.",
  both: 'This conversation changed it, and so did someone else.',
  unclear: 'Reprise cannot tell who changed it.',
  other: 'Another pane or you changed it.',
};

const REASONS: Record<Miss['why'], string> = {
  ignored: 'ignored',
  outside: 'outside the project',
  skipped: 'too large, or unreadable',
  git: 'inside .git',
  worktree: 'in another worktree',
};

const MOST_MISSES_LISTED = 30;

export const nameOfMiss = ({path}: Miss): string => abbreviateHome(shownName(path));

export const remarkOnMiss = ({why, by, checkpoint}: Missed): string =>
  [REASONS[why], by === 'unclear' && REMARKS[by], checkpoint && `checkpoint ${checkpoint} holds it`]
    .filter(Boolean)
    .join('; ');

export const explanationOfMiss = (miss: Missed): string[] =>
  [
    `It is not taken back, since this checkpoint does not hold it.`,
    `(${remarkOnMiss(miss)})`,
    EXPLANATIONS[miss.by] ?? [],
  ].flat();

export function missedLines({misses}: Plan): string[] {
  if (misses.length === 0) return [];
  const more = misses.length - MOST_MISSES_LISTED;
  return [
    'Not taken back, since the checkpoint does not hold them:',
    ...misses.slice(0, MOST_MISSES_LISTED).map(miss => `  ${nameOfMiss(miss)}  (${remarkOnMiss(miss)})`),
    ...(more > 0 ? [`  and ${more} more, which --json lists`] : []),
  ];
}

/** The names of all that the conversation may have changed and that cannot go back. */
export const unrestorableNames = ({rows, misses}: Plan): string[] => [
  ...rows.filter(({obstacle, author}) => obstacle && author !== 'other').map(({path}) => shownName(path)),
  ...misses.map(nameOfMiss),
];

export const remarkOn = ({obstacle, author}: Row): string => obstacle ?? REMARKS[author];

export const explanationOf = ({obstacle, author}: Row): string | undefined =>
  obstacle ? `It cannot be put back: ${obstacle}.` : EXPLANATIONS[author];

export function lineOf(row: Row): string {
  const remark = remarkOn(row);
  return `${actionOf(row)}  ${shownName(row.path)}${remark && `  (${remark})`}`;
}

function whyLeft(row: Row, going: ReadonlySet<string>): string {
  if (row.obstacle ?? !isRestoredByDefault(row)) return remarkOn(row);
  const blocker = row.needs.find(path => !going.has(path));
  if (blocker === undefined) return 'not chosen';
  return row.to === null
    ? `renamed from ${shownName(blocker)}; choose both`
    : `${shownName(blocker)} is in the way`;
}

/** What only others changed is counted, not listed. */
export function previewOf(rows: readonly Row[], chosen: readonly Row[]): string[] {
  const going = new Set(chosen.map(({path}) => path));
  const staying = rows.filter(({path}) => !going.has(path));
  const left = staying.filter(({author}) => author !== 'other');
  const kept = staying.length - left.length;
  return [
    ...(chosen.length > 0 ? chosen.map(lineOf) : ['No file goes back.']),
    ...(left.length > 0
      ? ['Left alone:', ...left.map(row => `  ${shownName(row.path)}  (${whyLeft(row, going)})`)]
      : []),
    ...(kept > 0 ? [`Kept: ${counted(kept, 'file')} that others changed.`] : []),
  ];
}
