/** Takes back one hunk or one file of a review, as a restore that `restore --undo` reverses. */
import {writeFile} from 'node:fs/promises';
import {join} from 'node:path';
import {Failure} from '../../base/failure.js';
import type {Git} from '../../git/git.js';
import {inTemporaryFolder} from '../../git/scratch.js';
import {readOnce} from '../../git/snapshots/disk.js';
import {shownName} from '../../git/snapshots/names.js';
import {idOf, modeOf, type Version} from '../../git/snapshots/repository.js';
import {MOST_TEXT_BYTES} from '../../git/tree-diff.js';
import {scratchPrefix} from '../../mux/git-access.js';
import {approve, type Proposal, withoutPruning} from '../checkpoints/approval.js';
import {requesterOf} from '../checkpoints/commands/targets.js';
import {restore} from '../checkpoints/going-back.js';
import {type Plan, planWrites} from '../checkpoints/plan.js';
import type {Project} from '../checkpoints/project.js';
import {cutShort, cutShortNote} from '../checkpoints/undoing.js';
import {type ReviewCall, subjectOf} from './call.js';
import {withComparison} from './comparison.js';
import {pick, type Picked} from './picking.js';
import {workOf} from './turns.js';

/** Takes the change from `shown` to `wanted` to a file that has moved on. Resolves to undefined if it has changed in or next to those lines. */
function merged(
  git: Git,
  prefix: string,
  texts: Record<'now' | 'shown' | 'wanted', string>,
): Promise<string | undefined> {
  return inTemporaryFolder(prefix, async folder => {
    for (const [name, text] of Object.entries(texts)) await writeFile(join(folder, name), text, 'latin1');
    return git
      .run(['merge-file', '-p', '-q', ...['now', 'shown', 'wanted'].map(name => join(folder, name))])
      .catch(() => undefined);
  });
}

/** Works out the files' new versions from what is on the disk now, so that later changes to them stay. */
async function wantedVersions(
  {mux}: ReviewCall,
  {repository, root}: Project,
  {file, isWhole, forms}: Picked,
): Promise<{path: string; from: Version; to: Version}[]> {
  const {path, oldPath, from, to} = file;
  const reading = await readOnce(root, path, MOST_TEXT_BYTES * 8);
  const isAbsent = reading === 'absent' || reading === 'folder';
  if (typeof reading === 'string' && !isAbsent) throw new Failure(`${shownName(path)} cannot be read`);
  const now = isAbsent ? undefined : reading.content.toString('latin1');
  const [usual] = forms;
  const exact = to === null ? isAbsent && usual : forms.find(({shown}) => shown === now);
  const canMerge = now !== undefined && to !== null && !file.isBinary;
  const isBack = from === null ? isAbsent : now === usual.wanted;
  const result = exact
    ? exact.wanted
    : isBack
      ? usual.wanted
      : canMerge
        ? await merged(repository.git, scratchPrefix(mux), {now, ...usual})
        : undefined;
  if (result === undefined)
    throw new Failure(
      `${shownName(path)} has changed since, in or next to those lines, so nothing was taken back`,
    );
  const mode =
    isAbsent || (isWhole && from !== null && modeOf(from) !== modeOf(to)) ? modeOf(from) : reading.mode;
  const id = await repository.git.text(['hash-object', '-w', '--stdin'], {input: result});
  const [current, wanted] = [
    isAbsent ? null : `${reading.mode} ${idOf(reading.content, repository.hash)}`,
    from === null && result === '' ? null : `${mode} ${id}`,
  ];
  if (!isWhole || oldPath === undefined) return [{path, from: current, to: wanted}];
  return [
    {path, from: current, to: null},
    {path: oldPath, from: null, to: wanted},
  ];
}

export async function revert(call: ReviewCall<'review revert'>): Promise<{said: string}> {
  const {checkpoints, client} = call;
  const focus = await subjectOf(call);
  const {project, isOwn, picked} = await withComparison(
    call,
    {focus, work: Promise.resolve(await workOf(call, focus))},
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
    const wanted = await wantedVersions(call, project, picked);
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
