/** Taking, listing and deleting checkpoints. */
import {Failure} from '../../../base/failure.js';
import {localTime} from '../../../base/local-time.js';
import {shortened} from '../../../base/printable.js';
import {textOf} from '../../../git/snapshots/names.js';
import {type Call, checkedName, consent, type Handlers, printListing} from '../../../mux/commands/call.js';
import type {Store} from '../../../mux/store.js';
import {abbreviateHome} from '../../../platform/paths.js';
import type {Scope} from '../../../protocol/commands/checkpoints.js';
import type {TurnTimeline} from '../../../transcripts/timeline.js';
import {goalOf} from '../../goals/goals.js';
import {skippedNote} from '../checkpoints.js';
import {type ConversationState, conversationStateAt, sealConversationState} from '../conversation-state.js';
import {isAmong} from '../numbering.js';
import {checkpointOf} from '../project.js';
import type {Entry} from '../records.js';
import {cutShort, cutShortNote} from '../undoing.js';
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

export interface CheckpointListing extends ConversationState {
  id: string;
  turn: number | null;
  when: 'before' | 'after';
  time: string;
  kind: Entry['kind'];
  name: string | null;
  approximate: boolean;
  pane: string | null;
  agent: string | null;
  conversation: string | null;
  scopes: Scope[];
  /** The files that were too large, or could not be stored. */
  skipped: string[];
  /** The one that it is a snapshot of. */
  folder: string;
}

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

async function take(call: Call<'checkpoint'>, focus: Focus): Promise<void> {
  const {server, client, operands} = call;
  const {checkpoints, store} = server;
  const {folder, project, pane} = focus;
  const name = operands[0] === undefined ? undefined : checkedName(call, operands[0]);
  const refusal = checkpoints.isWanted(folder) ? checkpoints.obstacle(folder) : OFF;
  if (refusal !== undefined) throw new Failure(refusal);
  const timeline = await timelineAt(call, focus);
  const checkpoint = checkpointOf(await project.snapshot(checkpoints.limits), 'after');
  const {agent, handle} = pane?.record ?? {};
  const {number = 0, time = null, id = null} = timeline?.turns.at(-1) ?? {};
  if (timeline) checkpoint.turn = {number, time, id};
  sealConversationState(store, checkpoint, {
    title: timeline?.title ?? null,
    prompt: null,
    goal: (pane && goalOf(pane)) ?? null,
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
  await call.print(`${client.viewer ? 'Took checkpoint ' : ''}${checkpoint.id}\n`);
}

async function remove(call: Call<'checkpoint'>, focus: Focus): Promise<void> {
  const {pruner} = call.server.checkpoints;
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

export const CHECKPOINTS: Handlers<'checkpoint' | 'checkpoints'> = {
  checkpoint: async call => (call.flags.delete ? remove : take)(call, await focusOf(call)),

  async checkpoints(call) {
    const {server, client, flags} = call;
    const {checkpoints, store} = server;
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
    await printListing<CheckpointListing>(
      call,
      refs.map(ref => listingOf(store, ref, {conversation, timeline})),
      {
        ID: ({id}) => id,
        TIME: ({time}) => localTime(time),
        ...(ofProject && {
          PANE: ({pane}: CheckpointListing) => pane,
          AGENT: ({agent}: CheckpointListing) => agent,
        }),
        TURN: ({turn}) => turn,
        WHEN: ({kind, when, approximate}) =>
          ({turn: when, named: 'by hand', safety: 'safety'})[kind] + (approximate ? ' (approximate)' : ''),
        ...(refs.some(ref => ref.project !== project) && {
          FOLDER: ({folder}: CheckpointListing) => abbreviateHome(folder),
        }),
        ABOUT: ({name, prompt}) => name ?? (prompt ? shortened(prompt, 60) : null),
      },
    );
  },
};
