/** The part of a land and of a discard that removes the worktree, and what the user is told of it first. */
import {counted, sized} from '../../base/amounts.js';
import {Failure} from '../../base/failure.js';
import {fewNames, shownName, textOf} from '../../git/snapshots/names.js';
import {KEPT_DAYS} from '../../git/worktrees/archive.js';
import {baseOf} from '../../git/worktrees/base.js';
import {type Checkout, type Checkouts, isPresent} from '../../git/worktrees/checkouts.js';
import {MOST_KEPT, surveyIgnored, type TooBig} from '../../git/worktrees/kept-files.js';
import {checkRemovable, type Removal, removeWorktree} from '../../git/worktrees/remove.js';
import {loadKey} from '../../mux/key.js';
import {paneName} from '../../mux/pane/description.js';
import {abbreviateHome} from '../../platform/paths.js';
import type {PaneRecord} from '../../workspace/records.js';
import type {WorktreeCall} from './call.js';
import {agentsAmong, closePanes, isAtWork, lookAtPanes, recordsIn} from './panes.js';

export interface RemovalPlan extends Omit<Removal, 'how'> {
  panes: PaneRecord[];
  /** The ignored files and folders that can be recovered. */
  ignored: string[];
}

const MOST_PREVIEWED = 200;

const EXCESSES = {bytes: `over ${sized(MOST_KEPT.bytes)}`, files: `over ${counted(MOST_KEPT.files, 'file')}`};

/** Some lines under their heading, or nothing if there are none. */
export function section(heading: string, lines: readonly string[]): string[] {
  const more = lines.length - MOST_PREVIEWED;
  const shown = [...lines.slice(0, MOST_PREVIEWED), ...(more > 0 ? [`and ${more} more`] : [])];
  return lines.length > 0 ? [`${heading}:`, ...shown.map(line => `  ${line}`)] : [];
}

/** Other work starts from such a branch, or lands in it. */
async function isSomeBase(checkouts: Checkouts, {branch, path}: Checkout): Promise<boolean> {
  const bases = await Promise.all(
    checkouts.all.flatMap(other => (other.path === path ? [] : baseOf(checkouts, other))),
  );
  return ['main', 'master', ...bases.map(base => base?.branch ?? '')].includes(branch ?? 'HEAD');
}

export async function planRemoval(
  {mux}: WorktreeCall,
  checkouts: Checkouts,
  checkout: Checkout,
): Promise<RemovalPlan> {
  const {path, lock} = checkout;
  checkRemovable(checkouts, checkout);
  await lookAtPanes(mux);
  const panes = recordsIn(mux, checkouts, checkout);
  // An agent that makes its own worktree locks it for as long as it runs, and that agent is about to be ended.
  if (lock !== undefined && !(isPresent(checkout) && panes.some(({agent}) => agent !== undefined)))
    throw new Failure(
      `${abbreviateHome(path)} is locked${lock && ` (${lock})`}; "git worktree unlock" frees it`,
    );
  const {kept = [], tooBig = []} = isPresent(checkout) ? await surveyIgnored(checkouts.git.in(path)) : {};
  return {checkout, panes, ignored: kept, tooBig, keepsBranch: await isSomeBase(checkouts, checkout)};
}

export const notKeptOf = ({tooBig}: {tooBig: readonly TooBig[]}): string[] =>
  tooBig.map(({path}) => textOf(path));

export function removalLines(
  {mux}: WorktreeCall,
  {checkout, panes, ignored, tooBig, keepsBranch}: RemovalPlan,
): string[] {
  const {path, branch} = checkout;
  const working = agentsAmong(mux, panes).filter(isAtWork);
  const names = panes.map(({id}) => {
    const pane = mux.pane(id);
    return `${id} (${pane ? paneName(pane) : 'stopped'}${pane && working.includes(pane) ? ', at work now' : ''})`;
  });
  const ofBranch =
    branch === undefined
      ? ''
      : keepsBranch
        ? `, and keeps the branch ${branch}`
        : ` and the branch ${branch}`;
  return [
    ...section(
      'Too big to keep, and so lost for good',
      tooBig.map(big => `${shownName(big.path)}  ${EXCESSES[big.why]}`),
    ),
    ...(panes.length > 0 ? [`Closes ${panes.length > 1 ? 'the panes' : 'pane'} ${names.join(', ')}.`] : []),
    `Removes ${abbreviateHome(path)}${ofBranch}.`,
    `"worktree recover" brings it back for ${KEPT_DAYS} days${ignored.length > 0 ? `, with the ignored ${fewNames(ignored)}` : ''}.`,
  ];
}

export const notKeptLines = (plan: RemovalPlan): string[] =>
  plan.tooBig.length > 0
    ? [
        `Too big to keep: ${fewNames(
          plan.tooBig.map(({path}) => path),
          MOST_PREVIEWED,
        )}`,
      ]
    : [];

/** `plan` is what the user agreed to. A pane that has come to the worktree since is not closed. */
export async function remove(
  call: WorktreeCall,
  before: Checkouts,
  {plan, how}: {plan: RemovalPlan; how: Removal['how']},
): Promise<void> {
  const {mux, client, catalog} = call;
  const {path} = plan.checkout;
  // Once the folder has gone, only this tells History whose its conversations are.
  await loadKey(mux, client);
  catalog.worktrees.survey([path, before.git.folder]);
  await closePanes(call, plan.panes, {worktree: path, stays: before.git.folder});
  const checkouts = await before.again();
  const checkout = checkouts.at(path);
  // An agent may remove a worktree of its own making as it ends.
  if (!checkout) return;
  checkRemovable(checkouts, checkout);
  const keepsBranch = plan.keepsBranch || checkout.branch !== plan.checkout.branch;
  await removeWorktree(checkouts, {checkout, how, tooBig: plan.tooBig, keepsBranch});
}
