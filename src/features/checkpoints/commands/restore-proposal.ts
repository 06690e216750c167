/** What a restore to a checkpoint would do, in each scope. */
import {dirname} from 'node:path';
import {counted} from '../../../base/amounts.js';
import {Failure} from '../../../base/failure.js';
import type {Handle} from '../../../base/handle.js';
import {isWithin, pathIn, shownName} from '../../../git/snapshots/names.js';
import {openTab} from '../../../mux/commands/creating.js';
import {pathOf} from '../../../mux/commands/targets.js';
import type {Pane} from '../../../mux/pane/pane.js';
import {abbreviateHome, canonical, isFolder} from '../../../platform/paths.js';
import type {Scope} from '../../../protocol/commands/checkpoints.js';
import type {ConversationState} from '../../../protocol/results/checkpoints.js';
import {goalLabel} from '../../../protocol/results/steering.js';
import {annotate} from '../../conversations/annotations.js';
import {paneFor, paneWith, reopenable, stopWarnings} from '../../conversations/commands/reopening.js';
import type {Reopenable} from '../../conversations/found.js';
import type {Proposal} from '../approval.js';
import {conversationStateAt, timelineOf} from '../conversation-state.js';
import {restore} from '../going-back.js';
import {changesSince, checkpointFrom} from '../not-taken-back.js';
import {isAmong, renumber, turnsAt} from '../numbering.js';
import {isRestoredByDefault, type Plan, planRestore, type Row} from '../plan.js';
import type {Miss} from '../records.js';
import type {CheckpointCall} from './call.js';
import {SCOPE_WORDS} from './scopes.js';
import {
  requesterOf,
  type CheckpointRef,
  type Focus,
  hasConversation,
  labelOf,
  otherFolders,
  ownerOf,
} from './targets.js';

export interface RestoreRequest {
  focus: Focus;
  ref: CheckpointRef;
  scope: Scope;
  all?: boolean;
  /** The paths as the user typed them. */
  files?: readonly string[];
}

/** Where a conversation is to go back to. With no pane, it opens in a new tab. */
interface ConversationTarget {
  found: Reopenable;
  state: ConversationState;
  kept: number;
  left: number;
  cut: number;
  pane: Pane | undefined;
}

/** The checkpoint that the files go back to. A restore is of one folder. */
type FilesTarget = Pick<CheckpointRef, 'project' | 'checkpoint'>;

/** The requested checkpoint is used, unless the named files or all later changes are in another folder. */
async function filesTargetOf(
  call: CheckpointCall,
  {focus, ref, scope, files: [file] = []}: RestoreRequest,
): Promise<FilesTarget> {
  const conversation = ownerOf(ref.entry, focus);
  const since = ref.checkpoint.time;
  const others = otherFolders(focus, ref.project, conversation).flatMap(project => {
    const checkpoint = checkpointFrom(project, conversation, since);
    return checkpoint && isFolder(project.root) && scope !== 'conversation' ? {project, checkpoint} : [];
  });
  const targets = [ref, ...others.sort((a, b) => a.checkpoint.time - b.checkpoint.time)];
  if (file !== undefined) {
    const path = pathOf(call, file);
    const folders = [path, canonical(dirname(path))];
    // One worktree may lie within another, and the innermost is meant.
    const innermostFirst = targets.sort((a, b) => b.project.root.length - a.project.root.length);
    return innermostFirst.find(({project}) => folders.some(folder => isWithin(project.root, folder))) ?? ref;
  }
  for (const target of others.length > 0 ? targets : []) {
    const changes = isFolder(target.project.root)
      ? await changesSince(target.project, conversation, since)
      : [];
    if (changes.some(({by}) => by !== 'unclear')) return target;
  }
  return ref;
}

function pathsOf(call: CheckpointCall, {project}: FilesTarget, {files = []}: RestoreRequest): string[] {
  return files.map(file => {
    // The file itself may be a symlink, which is not to be followed.
    const absolute = pathOf(call, file);
    const path = pathIn(project.root, absolute) ?? pathIn(project.root, canonical(absolute));
    if (path === undefined) throw new Failure(`${file} is not in ${abbreviateHome(project.root)}`);
    return path;
  });
}

const covers = (named: string, path: string): boolean => named === '' || isWithin(named, path);

function wantedBy(paths: readonly string[], {all}: RestoreRequest): (row: Row) => boolean {
  if (paths.length > 0) return row => paths.some(path => covers(path, row.path));
  return all ? () => true : isRestoredByDefault;
}

/** A file that no snapshot holds must not pass for one that is already as it was. */
async function checkHeld(
  {project, checkpoint}: FilesTarget,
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

async function conversationTargetOf(
  call: CheckpointCall,
  {focus, ref}: RestoreRequest,
): Promise<ConversationTarget> {
  const {mux, catalog, client} = call;
  const {entry, checkpoint} = ref;
  const id = ownerOf(entry, focus);
  const only = `checkpoint ${checkpoint.id} offers files only`;
  if (!entry.origin || id === undefined || !hasConversation(mux.store, ref))
    throw new Failure(`${only}, since it has no conversation state`);
  const found = await catalog.of(client, {...entry.origin, id, recorded: true});
  const timeline = await timelineOf(mux.store, {agentStore: found?.agentStore, id});
  if (!found || !timeline)
    throw new Failure(`${only}, since its conversation is no longer in the agent's store`);
  renumber(ref.project.records.entries, id, timeline.turns);
  if (!isAmong(checkpoint.turn, timeline.turns))
    throw new Failure(`${only}, since its conversation no longer has that turn`);
  const kept = turnsAt(checkpoint);
  const {agent, cwd} = entry.origin;
  // The pane that took it may have gone on to a branch since.
  const former = [mux.pane(entry.pane)].find(pane => pane?.record.agent === agent && pane.record.cwd === cwd);
  return {
    found: await reopenable(call, {...found, summary: {...found.summary, cwd: found.summary.cwd || cwd}}),
    state: conversationStateAt(mux.store, checkpoint),
    kept,
    left: timeline.turns.length - kept,
    cut: timeline.turns[kept]?.at ?? Infinity,
    pane:
      focus.conversation === id && focus.pane?.record.handle
        ? focus.pane
        : (paneWith(mux, {agent, id}) ?? former),
  };
}

function conversationLines(
  {goals}: CheckpointCall,
  {found, state: {title, goal}, kept, left, pane}: ConversationTarget,
): string[] {
  const where = pane ? `Pane ${pane.id}` : 'A new tab';
  const behind = left > 0 ? `, leaving ${counted(left, 'turn')} behind` : '';
  return [
    kept > 0
      ? `${where} continues on a branch after turn ${kept}${behind}.`
      : `${where} starts ${found.entry.startsCompacted ? 'again from the opening summary' : 'an empty conversation'}${behind}.`,
    ...(kept > 0 && title !== found.summary.title ? [`Title: ${title ?? ''}`] : []),
    ...(goal
      ? [goalLabel(goal)]
      : pane && goals.of(pane)
        ? ['It had no goal then, and will have none.']
        : []),
    ...(pane ? stopWarnings(pane) : []),
  ];
}

/** Makes no branch where a new conversation would do as well. */
async function createBranch(
  {mux, catalog, client}: CheckpointCall,
  {found, state: {title}, kept, cut}: ConversationTarget,
): Promise<Handle | undefined> {
  const handle = await catalog.branchKeeping(found, {kept, before: cut});
  if (!handle) return undefined;
  const own = (await catalog.of(client, handle))?.summary.title;
  if (title && own !== undefined && own !== title)
    annotate(mux.store, handle.id, {title: {text: title, replaces: own}});
  return handle;
}

export async function proposalOf(call: CheckpointCall, request: RestoreRequest): Promise<Proposal> {
  const {checkpoints} = call;
  const {focus, ref, scope} = request;
  const target = await filesTargetOf(call, request);
  const {project, checkpoint} = target;
  const conversation = ownerOf(ref.entry, focus);
  const elsewhere = otherFolders(focus, project, conversation);
  const isOneOfSeveral = scope !== 'conversation' && (elsewhere.length > 0 || project !== focus.project);
  const back = scope === 'files' ? undefined : await conversationTargetOf(call, request);
  const label = labelOf(ref);
  const paths = pathsOf(call, target, request);
  let branching: Promise<Handle | undefined> | undefined;
  const plan = async (): Promise<Plan> => {
    for (const {root} of [project, ...elsewhere]) await checkpoints.current({...focus.folder, root});
    const planned = await planRestore(project, checkpoint, {
      conversation,
      elsewhere,
      since: ref.checkpoint.time,
      all: request.all,
      limits: checkpoints.projects.limits,
    });
    await checkHeld(target, paths, planned);
    const isMeant = ({path}: Miss): boolean => paths.length === 0 || paths.some(named => covers(named, path));
    return {...planned, misses: planned.misses.filter(isMeant)};
  };
  return {
    project,
    where: isOneOfSeveral ? ` in ${abbreviateHome(project.root)}` : undefined,
    // A shell's wording is part of what a dry run prints.
    title: call.client.caller.screen
      ? `Take ${SCOPE_WORDS[scope].what} back to ${label}`
      : `Restore ${{files: 'files', conversation: 'the conversation', both: 'files and conversation'}[scope]} to ${label}`,
    plan: scope === 'conversation' ? undefined : plan,
    wanted: wantedBy(paths, request),
    besides: back
      ? [...(scope === 'conversation' ? ['Files stay as they are.'] : []), ...conversationLines(call, back)]
      : [],
    stops: back?.pane?.id,
    async carryOut(plan, rows) {
      const handle = back && (await (branching ??= createBranch(call, back)));
      const pane = back?.pane;
      const move = pane && {
        pane: pane.id,
        agent: back.found.summary.agent,
        from: {handle: pane.record.handle && {...pane.record.handle}, goal: pane.record.goal},
        to: {handle, goal: call.goals.seal(pane.id, back.state.goal ?? undefined)},
      };
      const conversations = [conversation ?? [], handle?.id ?? []].flat();
      const askedFor = requesterOf(focus);
      await restore(call, project, {plan, rows, conversations, move, askedFor, note: `back to ${label}`});
      if (!back || pane) return;
      const prepare = call.goals.giving(back.state.goal ?? undefined);
      await openTab(call, {...paneFor(back.found, handle), prepare});
    },
  };
}
