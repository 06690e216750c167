/** Works out which project, conversation and checkpoint a command means. */
import {Failure} from '../../../base/failure.js';
import {localTime} from '../../../base/local-time.js';
import {isWithin} from '../../../git/snapshots/names.js';
import {addressOf, folderOf, paneOf, type Targeted} from '../../../mux/commands/targets.js';
import {loadKey} from '../../../mux/key.js';
import type {Pane} from '../../../mux/pane/pane.js';
import type {Store} from '../../../mux/store.js';
import type {TurnTimeline} from '../../../transcripts/timeline.js';
import {conversationStateAt, timelineOf} from '../conversation-state.js';
import {type CheckpointFolder, checkpointFolderAt} from '../folder.js';
import {worktreeAround} from '../left-out.js';
import {isAmong, shareWithMatchingBranch, renumber, turnsAt} from '../numbering.js';
import type {Project} from '../project.js';
import {type Checkpoint, entriesOf, type Entry} from '../records.js';
import type {CheckpointCall, CheckpointServices} from './call.js';

export interface Focus {
  folder: CheckpointFolder;
  project: Project;
  /** Every project with checkpoints. A conversation that moved to a worktree has them in several. */
  projects: Project[];
  pane: Pane | undefined;
  /** The id of the pane's conversation. While its agent's conversation is not known, the pane's own id stands for it. */
  conversation: string | undefined;
}

export interface CheckpointRef {
  project: Project;
  entry: Entry;
  checkpoint: Checkpoint;
}

/** From outside Reprise, the focused pane counts only if it is in the caller's own project. */
function paneMeant(call: Targeted & CheckpointServices, here: CheckpointFolder): Pane | undefined {
  const {mux, client, flags} = call;
  if (flags.target !== undefined) return paneOf(call);
  const {project, name} = addressOf(call);
  const pane = mux.workspaceAt({project, name}) && paneOf(call);
  if (!pane || client.viewer || pane.id === client.caller.pane) return pane;
  // An agent's own worktree may lie outside the project that it was started in.
  const folders = [call.checkpoints.folderOf(pane).root, pane.setup.current.startedIn ?? []].flat();
  return folders.some(folder => isWithin(here.root, folder)) ? pane : undefined;
}

export async function focusOf(call: Targeted & CheckpointServices): Promise<Focus> {
  const {mux, checkpoints, client, flags} = call;
  const here = checkpointFolderAt(folderOf(call), call.env, addressOf(call).project);
  const pane = paneMeant(call, here);
  await Promise.all([pane?.refreshRecord({thorough: true}), loadKey(mux, client)]);
  const folder = pane ? call.checkpoints.folderOf(pane) : here;
  const {agent, handle, aside} = pane?.record ?? {};
  const conversation = agent === undefined ? flags.target && aside?.id : (handle?.id ?? pane?.id);
  const project = await checkpoints.current(folder);
  const projects = await checkpoints.projects.all(folder.env);
  const focus = {
    folder: {...folder, declined: folder.declined || here.declined},
    project,
    projects,
    pane,
    conversation,
  };
  for (const {root} of otherFolders(focus, project, conversation))
    await checkpoints.current({...folder, root});
  return focus;
}

/** Lists a conversation's folders other than `project`. A pane's id stands for a conversation in one folder only. */
export const otherFolders = (
  {projects}: Pick<Focus, 'projects'>,
  project: Project,
  conversation: string | undefined,
): Project[] =>
  conversation === undefined || conversation.startsWith('%')
    ? []
    : projects.filter(other => other !== project && entriesOf(other, conversation).length > 0);

/** Whom a restore is made for: an agent's pane wherever it goes, or else the folder in which it was asked for. */
export const requesterOf = ({project, pane, conversation}: Focus): string =>
  (conversation !== undefined && pane?.id) || project.root;

/** The folder of the latest restore that was made here, or for this pane elsewhere. With no agent in focus, the worktrees within count too. */
export function lastRestored(focus: Focus): Project {
  const {project, projects, conversation} = focus;
  const isMeant = ({root, records: {restore}}: Project): boolean =>
    restore?.askedFor === requesterOf(focus) ||
    (conversation === undefined &&
      isWithin(project.root, root) &&
      worktreeAround(project.root, root) === root);
  const timeOf = ({records}: Project): number => records.restore?.time ?? 0;
  return [project, ...projects.filter(isMeant)].sort((a, b) => timeOf(b) - timeOf(a))[0] ?? project;
}

/** The oldest checkpoint comes first. */
export const refsIn = (project: Project, wanted: (entry: Entry) => boolean = () => true): CheckpointRef[] =>
  project.records.entries
    .filter(wanted)
    .flatMap(entry => entry.checkpoints.map(checkpoint => ({project, entry, checkpoint})))
    .sort((a, b) => a.checkpoint.time - b.checkpoint.time);

/**
 * Lists a conversation's checkpoints in all its folders, with those taken by hand in its pane before it began.
 * A turn that went from one folder to another has its first "before" and its last "after".
 */
export function refsOf(
  focus: Pick<Focus, 'project' | 'projects' | 'pane' | 'conversation'>,
): CheckpointRef[] {
  const {project, pane, conversation} = focus;
  const isOwn = ({kind, conversations, pane: takenIn}: Entry): boolean => {
    const isUnowned = conversations.every(id => id === takenIn);
    return (
      kind !== 'safety' &&
      (conversations.includes(conversation ?? '') || (pane !== undefined && takenIn === pane.id && isUnowned))
    );
  };
  const refs = [project, ...otherFolders(focus, project, conversation)]
    .flatMap(folder => refsIn(folder, isOwn))
    .sort((a, b) => a.checkpoint.time - b.checkpoint.time);
  const keyOf = ({entry, checkpoint: {turn, when, id}}: CheckpointRef): string =>
    entry.kind === 'turn' && turn?.time ? [when, turn.number, turn.time].join() : id;
  return refs.filter((ref, at) =>
    (ref.checkpoint.when === 'before' ? refs.slice(0, at) : refs.slice(at + 1)).every(
      other => other.project === ref.project || keyOf(other) !== keyOf(ref),
    ),
  );
}

/** Reads the focused conversation's turns. It also renumbers its checkpoints, and gives a branch those of its source. */
export async function timelineAt(
  {mux, catalog}: CheckpointCall,
  {project, projects, pane, folder}: Focus,
): Promise<TurnTimeline | undefined> {
  const handle = pane?.record.handle;
  if (!handle) return undefined;
  const agentStore = await catalog.agentStoreOf(handle, folder.env).catch(() => undefined);
  const timeline = await timelineOf(mux.store, {agentStore, id: handle.id});
  if (!timeline) return undefined;
  for (const {records} of projects) renumber(records.entries, handle.id, timeline.turns);
  shareWithMatchingBranch(project.records.entries, handle.id, timeline.turns);
  return timeline;
}

/** `word` is a name, an id, or the start of only one. Of several with one name, the latest is meant. */
export async function refNamed(
  {checkpoints}: CheckpointCall,
  focus: Focus,
  word: string,
): Promise<CheckpointRef> {
  const own = [focus.project, ...otherFolders(focus, focus.project, focus.conversation)].flatMap(project =>
    refsIn(project),
  );
  const named = [...refsIn(focus.project), ...refsOf(focus)].findLast(({entry}) => entry.name === word);
  const exact = (refs: CheckpointRef[]): CheckpointRef | undefined =>
    refs.find(({checkpoint}) => checkpoint.id === word);
  const [started, other] = own.filter(({checkpoint}) => word.length >= 4 && checkpoint.id.startsWith(word));
  if (!named && other) throw new Failure(`several checkpoints start with ${word}; give more of the id`);
  const ref = exact(own) ?? named ?? started ?? exact(focus.projects.flatMap(project => refsIn(project)));
  if (!ref) throw new Failure(`there is no checkpoint "${word}"; "reprise checkpoints --all" lists them`);
  if (ref.project !== focus.project) await checkpoints.current({...focus.folder, root: ref.project.root});
  return ref;
}

/** The conversation whose changes a restore takes back. */
export const ownerOf = (
  {conversations}: Entry,
  {conversation}: Pick<Focus, 'conversation'>,
): string | undefined =>
  conversation !== undefined && (conversations.length === 0 || conversations.includes(conversation))
    ? conversation
    : conversations[0];

/** Whether the conversation can go back to a checkpoint. With `timeline`, it must also still have that turn. */
export const hasConversation = (
  store: Store,
  {checkpoint}: CheckpointRef,
  timeline?: TurnTimeline,
): boolean =>
  conversationStateAt(store, checkpoint).title !== null &&
  (!timeline || isAmong(checkpoint.turn, timeline.turns));

export function labelOf({entry: {kind, name}, checkpoint}: CheckpointRef): string {
  const {when, turn, time} = checkpoint;
  if (kind === 'turn') return turn ? `${when} turn ${turn.number}` : `${when} the turn of ${localTime(time)}`;
  if (kind === 'safety') return `before the restore of ${localTime(time)}`;
  const turns = turnsAt(checkpoint);
  return name === undefined
    ? `the checkpoint of ${localTime(time)}${turns > 0 ? `, after turn ${turns}` : ''}`
    : `"${name}"`;
}
