import {existsSync} from 'node:fs';
import {totalOf} from '../../base/amounts.js';
import {Failure, messageOf} from '../../base/failure.js';
import {inBatches} from '../../git/snapshots/disk.js';
import {textOf} from '../../git/snapshots/names.js';
import {Archive} from '../../git/worktrees/archive.js';
import {type Checkout, type Checkouts, isPresent, whyAbsent} from '../../git/worktrees/checkouts.js';
import {progressOf} from '../../git/worktrees/progress.js';
import type {Handlers} from '../../mux/commands/call.js';
import type {WorktreeList, WorktreeListing} from '../../protocol/results/worktrees.js';
import {checkoutsOf, type WorktreeCall, worktreeNamed, type WorktreeServices} from './call.js';
import {agentsAmong, lookAtPanes, recordsIn} from './panes.js';

/** Each worktree takes several runs of git. */
const AT_ONCE = 4;

async function listingOf(
  {mux}: WorktreeCall,
  checkouts: Checkouts,
  checkout: Checkout,
): Promise<WorktreeListing> {
  const {branch, path, lock} = checkout;
  // One that cannot be read must not hide the others.
  const found = await progressOf(checkouts, checkout).catch(messageOf);
  const progress = typeof found === 'string' ? undefined : found;
  const files = progress?.changes.map(change => ({...change, path: textOf(change.path)})) ?? [];
  const records = recordsIn(mux, checkouts, checkout);
  return {
    branch: branch ?? null,
    path,
    base: progress?.base?.name ?? null,
    ahead: progress?.ahead ?? null,
    behind: progress?.behind ?? null,
    changed: progress?.uncommitted.length ?? 0,
    landed: progress?.isLanded ?? false,
    panes: records.map(({id}) => id),
    files,
    ...totalOf(files),
    task: checkouts.noted(branch, 'task') ?? null,
    agents: agentsAmong(mux, records).map(({id, record, status}) => ({
      pane: id,
      agent: record.agent ?? '',
      status: status.current,
    })),
    number: mux.store.state.worktreeNumbers?.[path] ?? null,
    missing: !existsSync(path),
    locked: lock !== undefined,
    problem:
      typeof found === 'string'
        ? found
        : existsSync(path) && !isPresent(checkout)
          ? whyAbsent(checkout)
          : null,
  };
}

/** They come in the order of their branches' names, which keeps the tries of one task together. */
async function listed(
  call: WorktreeCall,
  checkouts: Checkouts,
  wanted: readonly Checkout[],
): Promise<WorktreeListing[]> {
  await lookAtPanes(call.mux);
  const sorted = wanted.toSorted((a, b) => (a.branch ?? a.path).localeCompare(b.branch ?? b.path));
  return inBatches(sorted, checkout => listingOf(call, checkouts, checkout), AT_ONCE);
}

async function list(call: WorktreeCall<'worktree'> | WorktreeCall<'worktree list'>): Promise<WorktreeList> {
  const checkouts = await checkoutsOf(call);
  if (!call.flags.removed) return {present: await listed(call, checkouts, checkouts.linked)};
  const removed = (await Archive.all(checkouts.git)).flatMap(each => each.removed ?? []);
  return {
    removed: removed.map(({branch = null, path, how, time, notKept}) => ({
      ...{branch, path, how},
      time: new Date(time).toISOString(),
      notKept,
    })),
  };
}

export const LISTING: Handlers<'worktree' | 'worktree list' | 'worktree compare', WorktreeServices> = {
  worktree: list,
  'worktree list': list,

  async 'worktree compare'(call) {
    const checkouts = await checkoutsOf(call);
    const {linked} = checkouts;
    const triesOf = (task: string | undefined): Checkout[] =>
      linked.filter(({branch}) => task !== undefined && checkouts.noted(branch, 'task') === task);
    const named = call.operands.flatMap(word => {
      if (triesOf(word).length > 0 && !checkouts.holding(word)) return triesOf(word);
      const checkout = worktreeNamed(call, checkouts, word);
      return [
        checkout,
        ...(call.operands.length === 1 ? triesOf(checkouts.noted(checkout.branch, 'task')) : []),
      ];
    });
    if (linked.length === 0) throw new Failure('there is no worktree to compare');
    return listed(call, checkouts, named.length > 0 ? [...new Set(named)] : linked);
  },
};
