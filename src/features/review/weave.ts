/**
 * Separates a conversation's changes to one file from other people's. Pure. The new side of the review is the file as
 * it is, so that line numbers are true. The old side is what it would be with only the others' changes, which is found
 * by taking the file through every change and remembering who added and removed each line.
 */
import type {Version} from '../../git/snapshots/repository.js';
import {type Hunk, wholeLine, wholeLines} from '../../protocol/review/hunks.js';
import {groupBy} from '../checkpoints/records.js';

export interface Step {
  from: Version;
  to: Version;
  isOwn: boolean;
}

/**
 * A `removed` line was removed by the conversation, and a `restored` one has been put back since. A `withdrawn` one was
 * added by the conversation, and removed by someone else.
 */
type State = 'kept' | 'added' | 'removed' | 'restored' | 'withdrawn';

interface Line {
  /** It includes the line's end. */
  text: string;
  state: State;
}

/** What a line becomes when it is removed. One that has no entry leaves no trace. */
const ON_REMOVAL: Record<'own' | 'other', Partial<Record<State, State>>> = {
  own: {kept: 'removed', restored: 'removed'},
  other: {added: 'withdrawn', restored: 'removed'},
};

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

const isPresent = ({state}: Line): boolean => state !== 'removed' && state !== 'withdrawn';

/**
 * Puts a hunk's new lines among those that are gone from its place. A line that comes back where it was is the same
 * line, as when a hunk is taken back. The conversation's new lines follow the old ones that they replace, so that
 * what someone adds below them stays below those too.
 */
function among(gone: readonly Line[], texts: readonly string[], isOwn: boolean): Line[] {
  const parts: (readonly Line[])[] = [];
  let [next, fresh] = [0, [] as Line[]];
  const passTo = (end: number): void => {
    parts.push(...(isOwn ? [gone.slice(next, end), fresh] : [fresh, gone.slice(next, end)]));
    [next, fresh] = [end + 1, []];
  };
  const places = groupBy([...gone.keys()], at => gone[at]?.text ?? '');
  for (const text of texts) {
    const at = places.get(text)?.find(place => place >= next);
    if (at === undefined) fresh.push({text, state: isOwn ? 'added' : 'kept'});
    else {
      passTo(at);
      parts.push([{text, state: gone[at]?.state === 'withdrawn' ? 'added' : isOwn ? 'kept' : 'restored'}]);
    }
  }
  passTo(gone.length);
  return parts.flat();
}

/** `hunks` have no lines of context. */
function apply(
  lines: readonly Line[],
  hunks: readonly Hunk[],
  isOwnStep: boolean,
): {lines: Line[]; isRewritten: boolean} {
  let isRewritten = false;
  const parts: Line[][] = [];
  let [at, passed] = [0, 0];
  for (const hunk of hunks) {
    const from = at;
    for (let line; passed < hunk.oldStart - 1 && (line = lines[at]); at++) passed += Number(isPresent(line));
    parts.push(lines.slice(from, at));
    // The hunk's place holds the lines that it removes, and those around them that went earlier.
    const [start, end] = [at, passed + hunk.lines.filter(({sign}) => sign === '-').length];
    for (let line; (line = lines[at]) && (passed < end || !isPresent(line)); at++)
      passed += Number(isPresent(line));
    const place = lines.slice(start, at);
    const added = hunk.lines.filter(({sign}) => sign === '+').map(wholeLine);
    // A formatter or a tweak leaves no line of the conversation's as it was. Left out, that would hide the change itself.
    const known = new Set(place.map(({text}) => text));
    const isRewrite =
      !isOwnStep && place.some(({state}) => state === 'added') && added.some(text => !known.has(text));
    const isOwn = isOwnStep || isRewrite;
    const gone = place.flatMap((line): Line[] => {
      const state = isPresent(line) ? ON_REMOVAL[isOwn ? 'own' : 'other'][line.state] : line.state;
      return state ? [{...line, state}] : [];
    });
    isRewritten ||= isRewrite;
    parts.push(among(gone, added, isOwn));
  }
  return {lines: [...parts, lines.slice(at)].flat(), isRewritten};
}

export interface Separated {
  /** The text that the file would have without the conversation's changes, after the first `steps` steps. */
  old: string;
  /** If someone has rewritten the conversation's lines since its last change, that step is left out, and the lines are shown as it wrote them. */
  steps: number;
  /** Someone rewrote its lines before it went on, and those lines count as its own. */
  isMixed: boolean;
}

export function withoutOwnChanges(
  start: string,
  steps: readonly {hunks: readonly Hunk[]; isOwn: boolean}[],
): Separated {
  let lines = wholeLines(start).map((text): Line => ({text, state: 'kept'}));
  let [taken, isMixed] = [0, false];
  for (const {hunks, isOwn} of steps) {
    const next = apply(lines, hunks, isOwn);
    if (next.isRewritten && taken === steps.length - 1) break;
    [lines, taken, isMixed] = [next.lines, taken + 1, isMixed || next.isRewritten];
  }
  const kept = lines.filter(({state}) => state !== 'added' && state !== 'withdrawn');
  const old = kept
    .map(({text}, at) => (at < kept.length - 1 && !text.endsWith('\n') ? `${text}\n` : text))
    .join('');
  return {old, steps: taken, isMixed};
}
