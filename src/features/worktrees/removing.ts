/** The part of a land and of a discard that removes the worktree, and what the user is told of it first. */
import {counted, sized} from '../../base/amounts.js';
import {Failure} from '../../base/failure.js';
import {fewNames, shownName, textOf} from '../../git/snapshots/names.js';
import {KEPT_DAYS} from '../../git/worktrees/archive.js';
import {baseOf} from '../../git/worktrees/base.js';
import {type Checkout, type Checkouts, isPresent, noteKey, whyAbsent} from '../../git/worktrees/checkouts.js';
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
  /** Other worktrees' branches that started from this one, and the base that they get in its place. */
  stacked: {branches: string[]; base: string} | undefined;
}

const MOST_PREVIEWED = 200;

const EXCESSES = {bytes: `over ${sized(MOST_KEPT.bytes)}`, files: `over ${counted(MOST_KEPT.files, 'file')}`};

/** Some lines under their heading, or nothing if there are none. */
export function section(heading: string, lines: readonly string[]): string[] {
  const more = lines.length - MOST_PREVIEWED;
  const shown = [...lines.slice(0, MOST_PREVIEWED), ...(more > 0 ? [`and ${more} more`] : [])];
  return lines.length > 0 ? [`${heading}:`, ...shown.map(line => `  ${line}`)] : [];
}

/** The work trees whose base is this one's branch. */
async function startedFrom(checkouts: Checkouts, {branch, path}: Checkout): Promise<Checkout[]> {
  const others = checkouts.all.filter(other => branch !== undefined && other.path !== path);
  const bases = await Promise.all(others.map(other => baseOf(checkouts, other)));
  return others.filter((_, at) => bases[at]?.branch === branch);
}

/** `into` is the branch that it is about to land in. */
export async function planRemoval(
  {mux}: WorktreeCall,
  checkouts: Checkouts,
  checkout: Checkout,
  into?: string,
): Promise<RemovalPlan> {
  const {path, lock, branch = ''} = checkout;
  checkRemovable(checkouts, checkout);
  await lookAtPanes(mux);
  const panes = recordsIn(mux, checkouts, checkout);
  // An agent that makes its own worktree locks it for as long as it runs, and that agent is about to be ended.
  if (lock !== undefined && !(isPresent(checkout) && panes.some(({agent}) => agent !== undefined)))
    throw new Failure(
      `${abbreviateHome(path)} is locked${lock && ` (${lock})`}; "git worktree unlock" frees it`,
    );
  const {kept = [], tooBig = []} = isPresent(checkout) ? await surveyIgnored(checkouts.git.in(path)) : {};
  const children = await startedFrom(checkouts, checkout);
  // Work that was stacked on a task's branch follows that into its base. Any other branch that is a base is a lasting one.
  const isTask = into !== undefined && checkouts.noted(branch, 'base') !== undefined;
  const branches = children.flatMap(child => child.branch ?? []);
  const stacked = isTask && branches.length > 0 ? {branches, base: into} : undefined;
  const keepsBranch = ['main', 'master'].includes(branch) || (children.length > 0 && !isTask);
  return {checkout, panes, ignored: kept, tooBig, keepsBranch, stacked};
}

export const notKeptOf = ({tooBig}: {tooBig: readonly TooBig[]}): string[] =>
  tooBig.map(({path}) => textOf(path));

export function removalLines(
  {mux}: WorktreeCall,
  {checkout, panes, ignored, tooBig, keepsBranch, stacked}: RemovalPlan,
): string[] {
  const {path, branch} = checkout;
  const working = agentsAmong(mux, panes).filter(isAtWork);
  const names = panes.map(({id, comments}) => {
    const pane = mux.pane(id);
    return `${id} (${pane ? paneName(pane) : 'stopped'}${pane && working.includes(pane) ? ', at work now' : ''}${comments === undefined ? '' : ', with unsent comments'})`;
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
    ...(stacked ? [`${stacked.base} becomes the base of ${stacked.branches.join(', ')}.`] : []),
    ...(isPresent(checkout) ? [] : [`Only its commits are kept, since ${whyAbsent(checkout)}.`]),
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
  for (const branch of plan.stacked?.branches ?? [])
    await before.git.change(['config', '--local', noteKey(branch, 'base'), plan.stacked?.base ?? '']);
  const checkouts = await before.again();
  const checkout = checkouts.at(path);
  // An agent may remove a worktree of its own making as it ends.
  if (!checkout) return;
  checkRemovable(checkouts, checkout);
  const keepsBranch = plan.keepsBranch || checkout.branch !== plan.checkout.branch;
  await removeWorktree(checkouts, {checkout, how, tooBig: plan.tooBig, keepsBranch});
}
