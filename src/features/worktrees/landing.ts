/** `worktree land`: the preview, and the refusals that are about agents. */
import {counted, lineCounts, totalOf} from '../../base/amounts.js';
import {Failure, messageOf} from '../../base/failure.js';
import {excerpt} from '../../base/printable.js';
import {shownName} from '../../git/snapshots/names.js';
import {type Checkout, type Checkouts, nameOf} from '../../git/worktrees/checkouts.js';
import {type LandPlan, planLand} from '../../git/worktrees/land-plan.js';
import {land} from '../../git/worktrees/land.js';
import {consent} from '../../mux/commands/call.js';
import type {Pane} from '../../mux/pane/pane.js';
import {usageError} from '../../protocol/parse-command.js';
import {fileCounts, type WorktreeReport} from '../../protocol/results/worktrees.js';
import {changing, checkoutsOf, type WorktreeCall, worktreeNamed} from './call.js';
import {offerToMend} from './mending.js';
import {agentsAmong, isAtWork, lookAtPanes, recordsIn} from './panes.js';
import {notKeptLines, notKeptOf, planRemoval, removalLines, remove, section} from './removing.js';

type LandCall = WorktreeCall<'worktree land'>;

const LONGEST_SUBJECT = 72;

/** Resolves to the worktree's agents, none of which is at work. */
async function restingAgents(
  {mux, queues}: LandCall,
  checkouts: Checkouts,
  checkout: Checkout,
): Promise<Pane[]> {
  await lookAtPanes(mux);
  const records = recordsIn(mux, checkouts, checkout);
  const settingUp = records.find(({id}) => mux.pane(id)?.program?.plan.setsUp);
  if (settingUp)
    throw new Failure(`its setup command is running in pane ${settingUp.id}, so nothing was landed`);
  const agents = agentsAmong(mux, records);
  const working = agents.find(pane => isAtWork(pane) || queues.of(pane).isAboutToSend);
  if (!working) return agents;
  const state = isAtWork(working) ? 'is working' : 'has a prompt on its way';
  throw new Failure(
    `the agent in pane ${working.id} ${state}, so nothing was landed; wait for it, or interrupt it`,
  );
}

/** The goal says best what the work is about, and then the conversation's title, which until an agent sets one is its first prompt. */
async function subjectOf(
  {goals, catalog, client}: LandCall,
  {checkout}: LandPlan,
  agents: readonly Pane[],
  task: string | undefined,
): Promise<string> {
  const handle = agents.map(({record}) => record.handle).find(Boolean);
  const found = handle && (await catalog.of(client, handle).catch(() => undefined));
  const goal = agents.map(pane => goals.of(pane)?.text).find(Boolean) ?? found?.summary.title;
  const name = task ?? checkout.branch ?? 'Work of a worktree';
  const words = /^[\p{L}\p{N}]+(-[\p{L}\p{N}]+)+$/u.test(name)
    ? name.charAt(0).toUpperCase() + name.slice(1).replaceAll('-', ' ')
    : name;
  return excerpt(goal ?? '', LONGEST_SUBJECT) ?? words;
}

function previewOf({flags}: LandCall, plan: LandPlan, subject: string): string[] {
  const {into, commits, uncommitted, changes, holder} = plan;
  const message = excerpt(flags.message ?? subject) ?? '';
  return [
    ...section(counted(commits.length, 'commit'), commits),
    ...section(
      `Committed first, as "${message}"`,
      uncommitted.map(({path}) => shownName(path)),
    ),
    ...section(
      `${into} gains ${counted(changes.length, 'file')}, ${lineCounts(totalOf(changes))}`,
      changes.map(change => `${shownName(change.path)}  ${fileCounts(change)}`),
    ),
    ...(changes.length === 0 ? [`${into} has all of its work already.`] : []),
    ...(holder ? [] : [`${into} is not checked out, so no folder's files change.`]),
  ];
}

const isSame = (one: LandPlan, other: LandPlan): boolean =>
  one.tip === other.tip && one.files === other.files && one.into === other.into;

async function previewAndLand(
  call: LandCall,
  checkouts: Checkouts,
  checkout: Checkout,
  agents: readonly Pane[],
): Promise<WorktreeReport> {
  const {client, flags} = call;
  const [name, {branch = null, path}] = [nameOf(checkout), checkout];
  const plan = await planLand(checkouts, checkout, flags);
  const {into} = plan;
  const removal = flags.keep ? undefined : await planRemoval(call, checkouts, checkout, into);
  const subject = await subjectOf(call, plan, agents, checkouts.noted(checkout.branch, 'task'));
  const [work, after] = [previewOf(call, plan, subject), removal ? removalLines(call, removal) : []];
  const facts = {branch, path, base: into, commit: null, notKept: removal ? notKeptOf(removal) : []};
  const question = `${flags.squash ? 'Squash' : 'Merge'} ${name} into ${into}`;
  if (flags['dry-run']) return {facts, lines: [`${question}:`, ...work, ...after]};
  await consent(call, `${question}?`, client.viewer ? [...after, ...work] : [...work, ...after]);

  return changing(call, checkouts, {
    what: 'a worktree is being landed',
    async work(now) {
      const current = worktreeNamed(call, now, path);
      await restingAgents(call, now, current);
      const again = await planLand(now, current, flags);
      if (!isSame(plan, again)) throw new Failure(`${name} changed after the preview, so nothing was landed`);

      const options = {
        squash: flags.squash ?? false,
        message: flags.message,
        subject,
        signal: call.cancelled,
      };
      const commit = await land(now, again, options);
      const landed =
        commit === again.base
          ? `${into} had all of ${name} already`
          : `Landed ${name} in ${into} as ${commit.slice(0, 8)}`;
      try {
        // The user may have given the agent a prompt while the hooks ran.
        if (removal && agents.some(isAtWork)) throw new Failure('its agent is at work again');
        if (removal) await remove(call, now, {plan: removal, how: 'landed'});
      } catch (error) {
        throw new Failure(`${landed}, but its worktree could not be cleared away: ${messageOf(error)}`);
      }
      const lost = removal && flags.yes ? notKeptLines(removal) : [];
      const hint =
        again.holder && again.movesSubmodules ? '; "git submodule update" brings its submodules along' : '';
      return {
        facts: {...facts, commit},
        lines: [...lost, `${landed}${removal ? ', and its worktree is removed' : ''}${hint}`],
      };
    },
  });
}

export async function landWorktree(call: LandCall): Promise<WorktreeReport> {
  if (call.flags.message?.trim() === '') throw usageError('worktree', '-m needs MESSAGE');
  const checkouts = await checkoutsOf(call);
  const checkout = worktreeNamed(call, checkouts, call.operands[0]);
  const agents = await restingAgents(call, checkouts, checkout);
  return previewAndLand(call, checkouts, checkout, agents).catch(async (error: unknown) => ({
    lines: [await offerToMend(call, agents, error)],
    facts: {branch: checkout.branch ?? null, path: checkout.path, notKept: []},
  }));
}
