/** What a restore to a checkpoint would do, in each scope. */
import {dirname} from 'node:path';
import {isWithin, pathIn, shownName} from '../../checkpoints/names.js';
import {changesSince, checkpointFrom} from '../../checkpoints/not-taken-back.js';
import {isAmong, renumber, turnsAt} from '../../checkpoints/numbering.js';
import {goesBackUnasked, type Plan, planRestore, type Row} from '../../checkpoints/plan.js';
import type {Miss} from '../../checkpoints/records.js';
import {counted} from '../../model/amounts.js';
import {goalLabel} from '../../conversations/goal.js';
import {Failure} from '../../model/failure.js';
import type {Handle} from '../../model/handle.js';
import {inTurn} from '../../model/status.js';
import type {Scope} from '../../protocol/commands/checkpoints.js';
import {abbreviateHome, canonical} from '../../storage/paths.js';
import {isFolder} from '../../storage/project.js';
import {annotate} from '../annotations.js';
import type {Reopenable} from '../catalog.js';
import type {Proposal} from '../checkpoints/approval.js';
import {restore} from '../checkpoints/going-back.js';
import {chronicleOf, type Standing, standingAt} from '../checkpoints/standing.js';
import {goalOf, sealGoal} from '../goals.js';
import type {Pane} from '../pane/pane.js';
import type {Call} from './call.js';
import {
  askerOf,
  type Focus,
  hasConversation,
  labelOf,
  otherFolders,
  ownerOf,
  type Spot,
} from './checkpoint-targets.js';
import {openTab} from './creating.js';
import {paneFor, paneWith, reopenable} from './reopening.js';
import {pathOf} from './targets.js';

export interface Wish {
  focus: Focus;
  spot: Spot;
  scope: Scope;
  all?: boolean;
  /** As the user typed them. */
  files?: readonly string[];
}

/** Where a conversation is to go back to. With no pane, it opens in a new tab. */
interface Return {
  found: Reopenable;
  standing: Standing;
  kept: number;
  left: number;
  cut: number;
  pane: Pane | undefined;
}

export function stopWarnings({status}: Pane): string[] {
  return [
    ...(inTurn(status.current) ? ['The agent is working, and will be stopped.'] : []),
    'An unsent draft will be lost. The conversation stays in history.',
  ];
}

/** The checkpoint that the files go back to. A restore is of one folder. */
type Holder = Pick<Spot, 'project' | 'checkpoint'>;

/** The spot itself, unless the files that are named, or all of the conversation's changes since, lie in another of its folders. */
async function holderOf(call: Call, {focus, spot, scope, files: [file] = []}: Wish): Promise<Holder> {
  const conversation = ownerOf(spot.entry, focus);
  const since = spot.checkpoint.time;
  const others = otherFolders(focus, spot.project, conversation).flatMap(project => {
    const checkpoint = checkpointFrom(project, conversation, since);
    return checkpoint && isFolder(project.root) && scope !== 'conversation' ? {project, checkpoint} : [];
  });
  const holders = [spot, ...others.sort((a, b) => a.checkpoint.time - b.checkpoint.time)];
  if (file !== undefined) {
    const path = pathOf(call, file);
    const folders = [path, canonical(dirname(path))];
    // One worktree may lie within another, and the innermost is meant.
    const innermostFirst = holders.sort((a, b) => b.project.root.length - a.project.root.length);
    return innermostFirst.find(({project}) => folders.some(folder => isWithin(project.root, folder))) ?? spot;
  }
  for (const holder of others.length > 0 ? holders : []) {
    const changes = isFolder(holder.project.root)
      ? await changesSince(holder.project, conversation, since)
      : [];
    if (changes.some(({by}) => by !== 'unclear')) return holder;
  }
  return spot;
}

function pathsOf(call: Call, {project}: Holder, {files = []}: Wish): string[] {
  return files.map(file => {
    // The file itself may be a symlink, which is not to be followed.
    const absolute = pathOf(call, file);
    const path = pathIn(project.root, absolute) ?? pathIn(project.root, canonical(absolute));
    if (path === undefined) throw new Failure(`${file} is not in ${abbreviateHome(project.root)}`);
    return path;
  });
}

const covers = (named: string, path: string): boolean => named === '' || isWithin(named, path);

function wantedBy(paths: readonly string[], {all}: Wish): (row: Row) => boolean {
  if (paths.length > 0) return row => paths.some(path => covers(path, row.path));
  return all ? () => true : goesBackUnasked;
}

/** A file that no snapshot holds must not pass for one that is already as it was. */
async function checkHeld(
  {project, checkpoint}: Holder,
  paths: readonly string[],
  {rows}: Plan,
): Promise<void> {
  const unlisted = paths.filter(path => path !== '' && !rows.some(row => covers(path, row.path)));
  const held = unlisted.length > 0 ? await project.repository.pathsIn(checkpoint.tree) : [];
  const lacking = unlisted.find(path => !held.some(file => covers(path, file)));
  if (lacking !== undefined)
    throw new Failure(
      `checkpoint ${checkpoint.id} does not hold ${shownName(lacking)}; check the name, and that the file is neither ignored nor too large`,
    );
}

async function returnTo(call: Call, {focus, spot}: Wish): Promise<Return> {
  const {server, client} = call;
  const {entry, checkpoint} = spot;
  const id = ownerOf(entry, focus);
  const only = `checkpoint ${checkpoint.id} offers files only`;
  if (!entry.origin || id === undefined || !hasConversation(server.store, spot))
    throw new Failure(`${only}, since it has no conversation state`);
  const found = await server.catalog.of(client, {...entry.origin, id, recorded: true});
  const chronicle = await chronicleOf(server.store, {place: found?.place, id});
  if (!found || !chronicle)
    throw new Failure(`${only}, since its conversation is no longer in the agent's store`);
  renumber(spot.project.records.entries, id, chronicle.turns);
  if (!isAmong(checkpoint.turn, chronicle.turns))
    throw new Failure(`${only}, since its conversation no longer has that turn`);
  const kept = turnsAt(checkpoint);
  const {agent, cwd} = entry.origin;
  // The pane that took it may have gone on to a branch since.
  const former = [server.pane(entry.pane)].find(
    pane => pane?.record.agent === agent && pane.record.cwd === cwd,
  );
  return {
    found: await reopenable(call, {...found, summary: {...found.summary, cwd: found.summary.cwd || cwd}}),
    standing: standingAt(server.store, checkpoint),
    kept,
    left: chronicle.turns.length - kept,
    cut: chronicle.turns[kept]?.at ?? Infinity,
    pane:
      focus.conversation === id && focus.pane?.record.handle
        ? focus.pane
        : (paneWith(server, {agent, id}) ?? former),
  };
}

function linesOf({found, standing: {title, goal}, kept, left, pane}: Return): string[] {
  const where = pane ? `Pane ${pane.id}` : 'A new tab';
  const behind = left > 0 ? `, leaving ${counted(left, 'turn')} behind` : '';
  return [
    kept > 0
      ? `${where} continues on a branch after turn ${kept}${behind}.`
      : `${where} starts ${found.entry.startsCompacted ? 'again from the opening summary' : 'an empty conversation'}${behind}.`,
    ...(kept > 0 && title !== found.summary.title ? [`Title: ${title ?? ''}`] : []),
    ...(goal ? [goalLabel(goal)] : pane && goalOf(pane) ? ['It had no goal then, and will have none.'] : []),
    ...(pane ? stopWarnings(pane) : []),
  ];
}

/** Undefined where a new conversation does as well. */
async function branchOf(
  {server, client}: Call,
  {found, standing: {title}, kept, cut}: Return,
): Promise<Handle | undefined> {
  const handle = await server.catalog.branchKeeping(found, {kept, before: cut});
  if (!handle) return undefined;
  const own = (await server.catalog.of(client, handle))?.summary.title;
  if (title && own !== undefined && own !== title)
    annotate(server.store, handle.id, {title: {text: title, replaces: own}});
  return handle;
}

export async function proposalOf(call: Call, wish: Wish): Promise<Proposal> {
  const {server} = call;
  const {focus, spot, scope} = wish;
  const holder = await holderOf(call, wish);
  const {project, checkpoint} = holder;
  const conversation = ownerOf(spot.entry, focus);
  const elsewhere = otherFolders(focus, project, conversation);
  const isOneOfSeveral = scope !== 'conversation' && (elsewhere.length > 0 || project !== focus.project);
  const back = scope === 'files' ? undefined : await returnTo(call, wish);
  const label = labelOf(spot);
  const paths = pathsOf(call, holder, wish);
  let branching: Promise<Handle | undefined> | undefined;
  const plan = async (): Promise<Plan> => {
    for (const {root} of [project, ...elsewhere]) await server.checkpoints.current({...focus.site, root});
    const planned = await planRestore(project, checkpoint, {
      conversation,
      elsewhere,
      since: spot.checkpoint.time,
      all: wish.all,
      limits: server.checkpoints.limits,
    });
    await checkHeld(holder, paths, planned);
    const isMeant = ({path}: Miss): boolean => paths.length === 0 || paths.some(named => covers(named, path));
    return {...planned, misses: planned.misses.filter(isMeant)};
  };
  return {
    project,
    where: isOneOfSeveral ? ` in ${abbreviateHome(project.root)}` : undefined,
    title: `Restore ${{files: 'files', conversation: 'the conversation', both: 'files and conversation'}[scope]} to ${label}`,
    plan: scope === 'conversation' ? undefined : plan,
    wanted: wantedBy(paths, wish),
    besides: back ? [...(scope === 'conversation' ? ['Files stay as they are.'] : []), ...linesOf(back)] : [],
    stops: back?.pane?.id,
    async carryOut(plan, rows) {
      const handle = back && (await (branching ??= branchOf(call, back)));
      const pane = back?.pane;
      const move = pane && {
        pane: pane.id,
        agent: back.found.summary.agent,
        from: {handle: pane.record.handle && {...pane.record.handle}, goal: pane.record.goal},
        to: {handle, goal: sealGoal(pane, back.standing.goal ?? undefined)},
      };
      const conversations = [conversation ?? [], handle?.id ?? []].flat();
      await restore(server, project, {
        plan,
        rows,
        conversations,
        move,
        askedFor: askerOf(focus),
        note: `back to ${label}`,
      });
      if (!back || pane) return;
      await openTab(call, {...paneFor(back.found, handle), goal: back.standing.goal ?? undefined});
    },
  };
}
