/** How a plan is put to the user. Pure. */
import {shownName} from './names.js';
import {actionOf, goesBackUnasked, type Row} from './plan.js';
import {counted} from '../model/amounts.js';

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

export const remarkOn = ({obstacle, author}: Row): string => obstacle ?? REMARKS[author];

export const explanationOf = ({obstacle, author}: Row): string | undefined =>
  obstacle ? `It cannot be put back: ${obstacle}.` : EXPLANATIONS[author];

export function lineOf(row: Row): string {
  const remark = remarkOn(row);
  return `${actionOf(row)}  ${shownName(row.path)}${remark && `  (${remark})`}`;
}

function whyLeft(row: Row, going: ReadonlySet<string>): string {
  if (row.obstacle ?? !goesBackUnasked(row)) return remarkOn(row);
  const blocker = row.needs.find(path => !going.has(path));
  return blocker === undefined ? 'not chosen' : `${shownName(blocker)} is in the way`;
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
