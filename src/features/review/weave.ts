/**
 * Separates a conversation's changes to one file from other people's. Pure. The new side of the review is the file as
 * it is, so that line numbers are true. The old side is what it would be with only the others' changes, which is found
 * by taking the file through every change and remembering who added and removed each line.
 */
import type {Version} from '../../git/snapshots/repository.js';
import type {Hunk} from '../../protocol/review/hunks.js';

export interface Step {
  from: Version;
  to: Version;
  isOwn: boolean;
}

/** A `removed` line was removed by the conversation. A `withdrawn` one was added by it, and removed by someone else. */
interface Line {
  /** It includes the line's end. */
  text: string;
  state: 'kept' | 'added' | 'removed' | 'withdrawn';
}

/**
 * Lists all that happened to a file, given the conversation's own changes in order. Whatever lies between two of
 * them, or between the last and `current`, was someone else's.
 */
export function stepsOf(changes: readonly {from: Version; to: Version}[], current?: Version): Step[] {
  const steps: Step[] = [];
  const arriveAt = (version: Version): void => {
    const last = steps.at(-1);
    if (!last || last.to === version) return;
    // A restore, a checkout or a deletion takes the file back, and what had happened since is as if it never had.
    const earlier = version === null ? 0 : steps.findLastIndex(({from}) => from === version);
    if (earlier >= 0) steps.length = earlier;
    else steps.push({from: last.to, to: version, isOwn: false});
  };
  for (const {from, to} of changes) {
    arriveAt(from);
    steps.push({from, to, isOwn: true});
  }
  if (current !== undefined) arriveAt(current);
  return steps.reduce<Step[]>((joined, step) => {
    const last = joined.at(-1);
    if (last?.isOwn === step.isOwn) last.to = step.to;
    else joined.push({...step});
    return joined;
  }, []);
}

const isPresent = ({state}: Line): boolean => state === 'kept' || state === 'added';

/** `hunks` have no lines of context. */
function apply(lines: readonly Line[], hunks: readonly Hunk[], isOwn: boolean): Line[] {
  const result: Line[] = [];
  let [at, passed] = [0, 0];
  for (const hunk of hunks) {
    for (let line; passed < hunk.oldStart - 1 && (line = lines[at++]); passed += Number(isPresent(line)))
      result.push(line);
    // The hunk's place holds the lines that it removes, and those around them that went earlier.
    const gone: Line[] = [];
    const end = passed + hunk.lines.filter(({sign}) => sign === '-').length;
    for (let line; (line = lines[at]) && (passed < end || !isPresent(line)); at++) {
      passed += Number(isPresent(line));
      if (!isPresent(line)) gone.push(line);
      else if (isOwn === (line.state === 'kept'))
        gone.push({...line, state: isOwn ? 'removed' : 'withdrawn'});
    }
    let next = 0;
    for (const {sign, text: bare, isUnended} of hunk.lines) {
      if (sign !== '+') continue;
      const text = isUnended ? bare : `${bare}\n`;
      // A line that comes back where it was is the same line, as when a hunk is taken back.
      let found = next;
      while (found < gone.length && gone[found]?.text !== text) found++;
      const former = gone[found];
      while (former && next < found) result.push(gone[next++] as Line);
      next += Number(former !== undefined);
      result.push({text, state: (former ? former.state === 'withdrawn' : isOwn) ? 'added' : 'kept'});
    }
    while (next < gone.length) result.push(gone[next++] as Line);
  }
  return result.concat(lines.slice(at));
}

/** Returns the text that the file would have without the conversation's changes. */
export function withoutOwnChanges(
  start: string,
  steps: readonly {hunks: readonly Hunk[]; isOwn: boolean}[],
): string {
  const first = (start.match(/[^\n]*\n|[^\n]+/g) ?? []).map((text): Line => ({text, state: 'kept'}));
  const old = steps
    .reduce((lines, {hunks, isOwn}) => apply(lines, hunks, isOwn), first)
    .filter(({state}) => state === 'kept' || state === 'removed');
  return old.map(({text}, at) => (at < old.length - 1 && !text.endsWith('\n') ? `${text}\n` : text)).join('');
}
