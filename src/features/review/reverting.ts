/** Takes back one hunk or one file of a review, as a restore that `restore --undo` reverses. */
import {applyPatch, reversePatch, type StructuredPatch} from 'diff';
import {Failure} from '../../base/failure.js';
import {readOnce} from '../../git/snapshots/disk.js';
import {bytesOf, shownName, textOf} from '../../git/snapshots/names.js';
import {idOf, MODES, objectOf, type Version} from '../../git/snapshots/repository.js';
import {diffTrees, type FileDiff, MOST_TEXT_BYTES} from '../../git/tree-diff.js';
import {type Hunk, parseHunks} from '../../protocol/review/hunks.js';
import {approve, type Proposal, withoutPruning} from '../checkpoints/approval.js';
import {requesterOf} from '../checkpoints/commands/targets.js';
import {restore} from '../checkpoints/going-back.js';
import {type Plan, planWrites} from '../checkpoints/plan.js';
import type {Project} from '../checkpoints/project.js';
import {cutShort, cutShortNote} from '../checkpoints/undoing.js';
import {parsePlace, pathUnder, type ReviewCall, subjectOf} from './call.js';
import {type Comparison, withComparison} from './comparison.js';
import {workOf} from './turns.js';

/** What is to be taken back. Its contents are bytes, one to a character, as they would lie on the disk. */
interface Picked {
  file: FileDiff;
  hunks: Hunk[];
  isWhole: boolean;
  before: string;
  /** It is undefined where the file on the disk is the review's new side, whatever it holds. */
  after: string | undefined;
}

/** Lines of context may differ, since the user may have edited near a hunk. The hunk's own lines may not. */
const FUZZ = 2;

const modeOf = (version: Version): string => version?.split(' ')[0] ?? MODES.plain;

async function pick(call: ReviewCall<'review revert'>, comparison: Comparison): Promise<Picked> {
  const {git, trees, project, notes, isOfRepository} = comparison;
  const [word] = call.operands;
  const diffs = await diffTrees(git, trees);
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
  if ([from, to].some(version => modeOf(version) === MODES.submodule))
    throw new Failure(`${shownName(path)} is a submodule, which only git can take back`);
  const all = parseHunks(file.hunks ?? '');
  const isWhole =
    !place || from === null || to === null || [from, to].some(version => modeOf(version) === MODES.link);
  const holds = ({newStart, lines}: Hunk, line: number): boolean =>
    line >= newStart && line <= (lines.at(-1)?.newLine ?? 0);
  const hunks = isWhole ? all : all.filter(hunk => holds(hunk, place.first)).slice(-1);
  if (!isWhole && hunks.length === 0)
    throw new Failure(`line ${place.first} of ${shownName(path)} is in no hunk of this review`);
  const contentOf = (version: Version, name: string): Promise<string> | string => {
    const how =
      isOfRepository && modeOf(version) !== MODES.link ? ['--filters', `--path=${textOf(name)}`] : ['blob'];
    return version === null ? '' : git.run(['cat-file', ...how, objectOf(version)]);
  };
  return {
    file,
    hunks,
    isWhole,
    before: await contentOf(from, oldPath),
    after: isOfRepository ? undefined : await contentOf(to, path),
  };
}

/** Returns undefined if the hunks' lines are no longer there. */
function withoutHunks(text: string, hunks: readonly Hunk[]): string | undefined {
  const patch: StructuredPatch = {
    ...{oldFileName: '', newFileName: '', oldHeader: '', newHeader: ''},
    hunks: hunks.map(({oldStart, newStart, lines}) => ({
      oldStart,
      newStart,
      oldLines: lines.filter(({sign}) => sign !== '+').length,
      newLines: lines.filter(({sign}) => sign !== '-').length,
      lines: lines.flatMap(({sign, text, isUnended}) => [
        sign + text,
        ...(isUnended ? ['\\ No newline at end of file'] : []),
      ]),
    })),
  };
  const result = applyPatch(text, reversePatch(patch), {fuzzFactor: FUZZ});
  return result === false ? undefined : result;
}

/** Works out the files' new versions from what is on the disk now, so that later changes to them stay. */
async function wantedVersions(
  {repository, root}: Project,
  {file, hunks, isWhole, before, after}: Picked,
): Promise<{path: string; from: Version; to: Version}[]> {
  const {path, oldPath, from, to} = file;
  const reading = await readOnce(root, path, MOST_TEXT_BYTES * 8);
  const isAbsent = reading === 'absent' || reading === 'folder';
  if (typeof reading === 'string' && !isAbsent) throw new Failure(`${shownName(path)} cannot be read`);
  const text = isAbsent ? undefined : reading.content.toString('latin1');
  const isAsShown = after === undefined || (to === null ? isAbsent : text === after);
  const canPatch = text !== undefined && to !== null && !file.isBinary;
  const result = isWhole && isAsShown ? before : canPatch ? withoutHunks(text, hunks) : undefined;
  if (result === undefined)
    throw new Failure(`those lines of ${shownName(path)} have changed since, so nothing was taken back`);
  const mode =
    isAbsent || (isWhole && from !== null && modeOf(from) !== modeOf(to)) ? modeOf(from) : reading.mode;
  const id = await repository.git.text(['hash-object', '-w', '--stdin'], {input: result});
  const [now, wanted] = [
    isAbsent ? null : `${reading.mode} ${idOf(reading.content, repository.hash)}`,
    from === null && result === '' ? null : `${mode} ${id}`,
  ];
  if (!isWhole || oldPath === undefined) return [{path, from: now, to: wanted}];
  return [
    {path, from: now, to: null},
    {path: oldPath, from: null, to: wanted},
  ];
}

export async function revert(call: ReviewCall<'review revert'>): Promise<{said: string}> {
  const {checkpoints, client} = call;
  const focus = await subjectOf(call);
  const {project, isOwn, picked} = await withComparison(
    call,
    {focus, work: await workOf(call, focus)},
    async comparison => ({
      project: comparison.project,
      isOwn: !comparison.isOfRepository,
      picked: await pick(call, comparison),
    }),
  );
  if (cutShort(project)) throw new Failure(cutShortNote(project));
  const what = `${picked.isWhole ? 'the changes to' : 'a hunk of'} ${shownName(picked.file.path)}`;
  const plan = async (): Promise<Plan> => {
    await project.repository.prepare();
    const wanted = await wantedVersions(project, picked);
    const planned = await planWrites(project, wanted, {
      author: isOwn ? 'named' : 'other',
      limits: checkpoints.projects.limits,
      isSnapshotted: checkpoints.isWanted(focus.folder) && checkpoints.obstacle(focus.folder) === undefined,
    });
    for (const {path, from, obstacle} of planned.rows) {
      const problem =
        obstacle ?? (wanted.some(each => each.path === path && each.from !== from) && 'it has changed since');
      if (problem) throw new Failure(`${shownName(path)} cannot be taken back: ${problem}`);
    }
    return planned;
  };
  const conversations = isOwn ? [focus.conversation ?? []].flat() : [];
  const proposal: Proposal = {
    project,
    title: `Take back ${what}`,
    plan,
    wanted: () => true,
    isPicked: true,
    besides: [],
    carryOut: (planned, rows) =>
      restore(call, project, {plan: planned, rows, conversations, askedFor: requesterOf(focus), note: ''}),
  };
  const {chosen} = await withoutPruning(call, project, () => approve(call, proposal));
  if (chosen.length === 0) return {said: `${shownName(picked.file.path)} is as it was already`};
  return {said: `Took back ${what}${client.viewer ? '' : '; "reprise restore --undo" brings it back'}`};
}
