/** `worktree discard`, and `recover` and `forget` for what it keeps. */
import {quote} from 'shlex';
import {counted} from '../../base/amounts.js';
import {Failure} from '../../base/failure.js';
import {localTime} from '../../base/local-time.js';
import {shownName} from '../../git/snapshots/names.js';
import {Archive, type Removed} from '../../git/worktrees/archive.js';
import {type Checkouts, nameOf} from '../../git/worktrees/checkouts.js';
import {type Progress, progressOf} from '../../git/worktrees/progress.js';
import {recoverWorktree} from '../../git/worktrees/recover.js';
import {consent, type Handlers} from '../../mux/commands/call.js';
import {pathOf} from '../../mux/commands/targets.js';
import {abbreviateHome, canonical} from '../../platform/paths.js';
import {changing, checkoutsOf, type WorktreeCall, worktreeNamed, type WorktreeServices} from './call.js';
import {notKeptLines, notKeptOf, planRemoval, removalLines, remove, section} from './removing.js';

function workLines({base, ahead = 0, uncommitted, isLanded}: Progress): string[] {
  const commits = isLanded
    ? `Its work has landed in ${base?.name ?? ''}.`
    : ahead > 0 && `It has ${counted(ahead, 'commit')} that ${base?.name ?? ''} lacks.`;
  return [
    ...section(
      'Not committed',
      uncommitted.map(({path}) => shownName(path)),
    ),
    ...(commits ? [commits] : []),
  ];
}

/** `word` is a branch, a folder or the time of a removal. Of several that it fits, the latest is meant. */
async function archiveNamed(
  call: WorktreeCall,
  {git}: Checkouts,
  word: string | undefined,
): Promise<{archive: Archive; removed: Removed}> {
  const names = ({branch, path, time}: Removed): boolean =>
    word === undefined ||
    [branch, new Date(time).toISOString()].includes(word) ||
    path === canonical(pathOf(call, word));
  for (const {archive, removed} of await Archive.all(git))
    if (removed && names(removed)) return {archive, removed};
  throw new Failure(
    word === undefined
      ? 'no worktree of this repository has been removed'
      : `no worktree "${word}" has been removed; "reprise worktree list --removed" lists those that have`,
  );
}

export const DISCARDING: Handlers<
  'worktree discard' | 'worktree recover' | 'worktree forget',
  WorktreeServices
> = {
  async 'worktree discard'(call) {
    const checkouts = await checkoutsOf(call);
    const checkout = worktreeNamed(call, checkouts, call.operands[0]);
    const {branch = null, path} = checkout;
    const plan = await planRemoval(call, checkouts, checkout);
    // All of its work is kept, whether or not it can be described.
    const work = await progressOf(checkouts, checkout).then(workLines, () => []);
    const removal = removalLines(call, plan);
    const facts = {branch, path, notKept: notKeptOf(plan)};
    const question = `Discard ${nameOf(checkout)}`;
    if (call.flags['dry-run']) return {facts, lines: [`${question}:`, ...work, ...removal]};
    // What is lost must stay in view: an overlay shows the start of a long list, and a terminal its end.
    await consent(call, `${question}?`, call.client.viewer ? [...removal, ...work] : [...work, ...removal]);
    await changing(call, checkouts, {
      what: 'a worktree is being discarded',
      work: now => remove(call, now, {plan, how: 'discarded'}),
    });
    const command = `${call.client.viewer ? '' : 'reprise '}worktree recover ${quote(branch ?? path)}`;
    const lost = call.flags.yes ? notKeptLines(plan) : [];
    return {facts, lines: [...lost, `Discarded ${nameOf(checkout)}; "${command}" brings it back`]};
  },

  async 'worktree recover'(call) {
    return changing(call, await checkoutsOf(call), {
      what: 'a worktree is being recovered',
      async work(checkouts) {
        const {archive, removed} = await archiveNamed(call, checkouts, call.operands[0]);
        const {branch = null, path} = await recoverWorktree(checkouts, archive, removed);
        const {notKept} = removed;
        const renamed = branch !== null && branch !== removed.branch ? ` as ${branch}` : '';
        const without = notKept.length > 0 ? `, without ${notKept.join(', ')}` : '';
        return {
          facts: {branch, path, notKept},
          lines: [
            `Recovered ${removed.branch ?? 'a worktree'}${renamed} in ${abbreviateHome(path)}${without}`,
          ],
        };
      },
    });
  },

  async 'worktree forget'(call) {
    const checkouts = await checkoutsOf(call);
    const {archive, removed} = await archiveNamed(call, checkouts, call.operands[0]);
    await consent(
      call,
      `Delete for good what is kept of ${nameOf(removed)}, ${removed.how} ${localTime(removed.time)}?`,
    );
    await changing(call, checkouts, {what: 'a worktree is being forgotten', work: () => archive.delete()});
  },
};
