/** Taking, listing and deleting checkpoints. */
import {Failure} from '../../../base/failure.js';
import {textOf} from '../../../git/snapshots/names.js';
import {checkedName, consent, type Handlers} from '../../../mux/commands/call.js';
import type {Store} from '../../../mux/store.js';
import type {CheckpointListing} from '../../../protocol/results/checkpoints.js';
import type {TurnTimeline} from '../../../transcripts/timeline.js';
import {conversationStateAt, sealConversationState} from '../conversation-state.js';
import {isAmong} from '../numbering.js';
import {checkpointOf} from '../project.js';
import {skippedNote} from '../recorder.js';
import {cutShort, cutShortNote} from '../undoing.js';
import type {CheckpointCall, CheckpointServices} from './call.js';
import {
  type CheckpointRef,
  type Focus,
  focusOf,
  hasConversation,
  labelOf,
  ownerOf,
  refNamed,
  refsIn,
  refsOf,
  timelineAt,
} from './targets.js';

const OFF = 'Checkpoints are switched off, by checkpoints.enabled, REPRISE_CHECKPOINTS or --no-checkpoints';

export function listingOf(
  store: Store,
  ref: CheckpointRef,
  {conversation, timeline}: {conversation: string | undefined; timeline?: TurnTimeline},
): CheckpointListing {
  const {entry, checkpoint} = ref;
  const {id, turn, when, time, approximate, skipped} = checkpoint;
  const owner = ownerOf(entry, {conversation});
  const own = owner === conversation ? timeline : undefined;
  const isLeftBehind = own && turn?.time && !isAmong(turn, own.turns);
  return {
    id,
    turn: turn && turn.number > 0 && !isLeftBehind ? turn.number : null,
    when,
    time: new Date(time).toISOString(),
    kind: entry.kind,
    name: entry.name ?? null,
    approximate,
    pane: entry.pane ?? null,
    agent: entry.origin?.agent ?? null,
    conversation: owner === undefined || owner.startsWith('%') ? null : owner,
    ...conversationStateAt(store, checkpoint),
    scopes: hasConversation(store, ref, own) ? ['files', 'conversation', 'both'] : ['files'],
    skipped: skipped.map(textOf),
    folder: ref.project.root,
  };
}

async function take(call: CheckpointCall<'checkpoint'>, focus: Focus): Promise<{id: string}> {
  const {mux, checkpoints, client, operands} = call;
  const {store} = mux;
  const {folder, project, pane} = focus;
  const name = operands[0] === undefined ? undefined : checkedName(call, operands[0]);
  const refusal = checkpoints.isWanted(folder) ? checkpoints.obstacle(folder) : OFF;
  if (refusal !== undefined) throw new Failure(refusal);
  const timeline = await timelineAt(call, focus);
  const checkpoint = checkpointOf(await project.snapshot(checkpoints.projects.limits), 'after');
  const {agent, handle} = pane?.record ?? {};
  const {number = 0, time = null, id = null} = timeline?.turns.at(-1) ?? {};
  if (timeline) checkpoint.turn = {number, time, id};
  sealConversationState(store, checkpoint, {
    title: timeline?.title ?? null,
    prompt: null,
    goal: (pane && call.goals.of(pane)) ?? null,
  });
  project.records.entries.push({
    kind: 'named',
    name,
    pane: pane?.id,
    origin: agent !== undefined && handle ? {agent, cwd: handle.cwd, home: handle.home} : undefined,
    conversations: agent !== undefined && handle ? [handle.id] : [],
    checkpoints: [checkpoint],
    changes: [],
  });
  await project.saveOrFail();
  checkpoints.pruner.changed(project, folder.env);
  if (checkpoint.skipped.length > 0) client.notice(skippedNote(checkpoint.skipped));
  return {id: checkpoint.id};
}

async function remove(call: CheckpointCall<'checkpoint'>, focus: Focus): Promise<undefined> {
  const {pruner} = call.checkpoints;
  const ref = await refNamed(call, focus, call.operands[0] ?? '');
  const {project, entry} = ref;
  if (entry.kind !== 'named')
    throw new Failure('only a checkpoint taken by hand can be deleted; checkpoints.keep limits the others');
  await consent(call, `Delete ${entry.name === undefined ? '' : 'the checkpoint '}${labelOf(ref)}?`);
  project.records.entries = project.records.entries.filter(other => other !== entry);
  await project.save();
  pruner.changed(project, focus.folder.env);
  await pruner.run();
}

export const CHECKPOINTS: Handlers<'checkpoint' | 'checkpoints', CheckpointServices> = {
  checkpoint: async call => (call.flags.delete ? remove : take)(call, await focusOf(call)),

  async checkpoints(call) {
    const {mux, checkpoints, client, flags} = call;
    const {store} = mux;
    const focus = await focusOf(call);
    const {folder, project, conversation} = focus;
    const timeline = await timelineAt(call, focus);
    const ofProject = flags.all ?? (conversation === undefined && flags.target === undefined);
    const refs = ofProject ? refsIn(project, ({kind}) => flags.all ?? kind !== 'safety') : refsOf(focus);
    const skipped = refs.at(-1)?.checkpoint.skipped ?? [];
    const notes = [
      checkpoints.isWanted(folder)
        ? (checkpoints.obstacle(folder) ?? checkpoints.problems.get(folder.root))
        : OFF,
      skipped.length > 0 && skippedNote(skipped),
      cutShort(project) && cutShortNote(project),
    ];
    for (const note of notes) if (note) client.notice(note);
    return {
      checkpoints: refs.map(ref => listingOf(store, ref, {conversation, timeline})),
      ofProject,
      folder: project.root,
    };
  },
};
