/** What another agent is told, so that it can go on with a conversation's work. Pure. */
import {printable, shortened} from '../../base/printable.js';
import {filesOf, NO_PROMPT} from '../../base/turn-text.js';
import type {Turn} from '../../base/turn.js';
import type {Goal} from '../../protocol/results/steering.js';

export type BriefTurn = Pick<Turn, 'prompt' | 'answer' | 'written' | 'interrupted' | 'endAt'> & {
  tools: Pick<Turn['tools'][number], 'name' | 'input' | 'result' | 'error'>[];
};

export interface Work {
  from: string;
  cwd: string;
  first: BriefTurn;
  last: BriefTurn;
  /** This is the last turn, unless that one has no answer. */
  answered: BriefTurn | undefined;
  /** The turns that are carried in full. */
  carried: readonly BriefTurn[];
  goal: Goal | undefined;
  files: readonly string[];
  /** Why the last turn failed, if it did. */
  failure: string | undefined;
}

const MOST = {files: 200, calls: 5, callLength: 200};

const section = (heading: string, ...lines: (string | false | undefined | null)[]): string =>
  `## ${heading}\n\n${lines.filter(Boolean).join('\n')}\n`;

function fileList({files, cwd}: Work): string {
  const named = files.slice(0, MOST.files).map(path => `- ${filesOf([path], cwd)}`);
  const more = files.length > MOST.files ? [`- and ${files.length - MOST.files} more`] : [];
  return [...named, ...more].join('\n') || 'None that are known.';
}

function lastSteps({tools}: BriefTurn): string[] {
  const steps = tools.slice(-MOST.calls).map(({name, input, result, error}) => {
    const outcome = result === null ? ' (no result; check its effects)' : error ? ' (failed)' : '';
    return `- ${printable(shortened(`${name} ${input}`, MOST.callLength))}${outcome}`;
  });
  return steps.length > 0 ? ['Its last steps were:', ...steps] : [];
}

function whereItStopped({from, first, last, answered, carried, failure}: Work): string {
  const isUnfinished = failure !== undefined || last.interrupted || last.answer === '';
  const request = last === first ? 'the task' : 'my last request';
  if (!isUnfinished && carried.length > 0) return '';
  return section(
    'Where the work stopped',
    last !== first && carried.length === 0 && `My last request was:\n\n${last.prompt || NO_PROMPT}\n`,
    isUnfinished && `${from} did not finish ${request}${failure === undefined ? '.' : `: ${failure}`}`,
    ...(isUnfinished ? lastSteps(last) : []),
    answered &&
      carried.length === 0 &&
      `${isUnfinished ? '\n' : ''}This is the latest answer of ${from}:\n\n${answered.answer}`,
  );
}

const turnText = ({prompt, answer, written}: BriefTurn, {from, cwd}: Work): string =>
  [
    section('User', prompt || NO_PROMPT),
    section(from, answer || '(no answer)', written.length > 0 && `\nFiles written: ${filesOf(written, cwd)}`),
  ].join('\n');

export function handoffText(work: Work): string {
  const {from, first, goal, carried} = work;
  const state = goal?.state === 'achieved' ? `${from} has said that it is achieved.` : undefined;
  return [
    `You are taking over from ${from}, in the same folder.\n`,
    // Someone who names the turns to carry has chosen to leave the others out.
    carried.length === 0 && section('Task', first.prompt || NO_PROMPT),
    goal && section('Goal', goal.text, goal.criteria && `It is achieved when: ${goal.criteria}`, state),
    section('Files changed', fileList(work)),
    carried.length > 0 && `This is my conversation with ${from} so far:\n`,
    ...carried.map(turn => turnText(turn, work)),
    whereItStopped(work),
  ]
    .filter(Boolean)
    .join('\n');
}
