/** Finds the hunk or the file that is to be taken back, and what the file would hold without it. Text is bytes, one to a character. */
import {Failure} from '../../base/failure.js';
import {bytesOf, shownName, textOf} from '../../git/snapshots/names.js';
import {MODES, modeOf, objectOf, type Version} from '../../git/snapshots/repository.js';
import {diffTrees, type FileDiff} from '../../git/tree-diff.js';
import {type Hunk, parseHunks, wholeLine, wholeLines} from '../../protocol/review/hunks.js';
import {parsePlace, pathUnder, type ReviewCall} from './call.js';
import type {Comparison} from './comparison.js';

interface Form {
  /** The review's new side, and the same without what is picked. */
  shown: string;
  wanted: string;
}

export interface Picked {
  file: FileDiff;
  isWhole: boolean;
  /** The first is as git would check the file out. A file in a repository may also lie on the disk as git stores it. */
  forms: [Form, ...Form[]];
}

const bodyOf = ({lines}: Hunk, decode = (text: string): string => text): string =>
  lines.map(({sign, text}) => sign + decode(text)).join('\n');

/** With --hunk, it is the one that the user saw, wherever it has moved to. */
function hunkMeant({flags}: ReviewCall<'review revert'>, {path, hunks}: FileDiff, line: number): Hunk {
  const [all, [seen]] = [parseHunks(hunks ?? ''), parseHunks(flags.hunk ?? '')];
  const alike = all.filter(hunk =>
    seen
      ? bodyOf(hunk, textOf) === bodyOf(seen)
      : line >= hunk.newStart && line <= (hunk.lines.at(-1)?.newLine ?? 0),
  );
  const found =
    seen && alike.length > 1 ? alike.find(({newStart}) => newStart === seen.newStart) : alike.at(-1);
  if (found) return found;
  throw new Failure(
    seen
      ? `that hunk of ${shownName(path)} has changed since it was shown, so nothing was taken back; look again`
      : `line ${line} of ${shownName(path)} is in no hunk of this review`,
  );
}

function without(text: string, {newStart, lines}: Hunk): string {
  const all = wholeLines(text);
  const old = lines.filter(({sign}) => sign !== '+').map(wholeLine);
  const end = newStart - 1 + lines.filter(({sign}) => sign !== '-').length;
  return [all.slice(0, newStart - 1), old, all.slice(end)].flat().join('');
}

export async function pick(call: ReviewCall<'review revert'>, comparison: Comparison): Promise<Picked> {
  const {git, trees, project, notes, isOfRepository} = comparison;
  const [word] = call.operands;
  const diffs = await diffTrees(git, trees, {context: Number(call.flags.context ?? 3)});
  const named = (given: string): FileDiff | undefined => {
    const path = bytesOf(pathUnder(call, project.root, given));
    if (notes.has(path) && !diffs.some(diff => diff.path === path))
      throw new Failure(`${given} cannot be taken back: ${notes.get(path) ?? ''}`);
    return diffs.find(diff => textOf(diff.path) === textOf(path) || diff.oldPath === path);
  };
  // A file's own name may end like a line's number.
  const place = !named(word) && /:\d+$/.test(word) ? parsePlace(word) : undefined;
  const file = named(place?.file ?? word);
  if (!file) throw new Failure(`${place?.file ?? word} has no change in this review`);
  const {path, oldPath = path, from, to} = file;
  const hasMode = (mode: string): boolean => [from, to].some(version => modeOf(version) === mode);
  if (hasMode(MODES.submodule))
    throw new Failure(`${shownName(path)} is a submodule, which only git can take back`);
  const hunk = place
    ? hunkMeant(call, file, place.first)
    : call.flags.hunk === undefined
      ? undefined
      : hunkMeant(call, file, 0);
  const isWhole = !hunk || from === null || to === null || hasMode(MODES.link);

  const stored = async (version: Version): Promise<string> =>
    version === null ? '' : git.run(['cat-file', 'blob', objectOf(version)]);
  const shown = await stored(to);
  const wanted = isWhole ? await stored(from) : without(shown, hunk);
  if (!isOfRepository || hasMode(MODES.link)) return {file, isWhole, forms: [{shown, wanted}]};
  const checkedOut = async (text: string, name: string): Promise<string> => {
    const id = await git.text(['hash-object', '-w', '--no-filters', '--stdin'], {input: text});
    return text === '' ? '' : git.run(['cat-file', '--filters', `--path=${textOf(name)}`, id]);
  };
  const usual = {shown: await checkedOut(shown, path), wanted: await checkedOut(wanted, oldPath)};
  return {file, isWhole, forms: [usual, {shown, wanted}]};
}
