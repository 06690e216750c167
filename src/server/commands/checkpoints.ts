/** Taking, listing and deleting checkpoints. */
import {checkpointOf} from '../../checkpoints/project.js';
import type {Entry} from '../../checkpoints/records.js';
import type {Chronicle} from '../../conversations/chronicle.js';
import {Failure} from '../../model/failure.js';
import {localTime} from '../../model/local-time.js';
import {shortened} from '../../model/printable.js';
import type {Scope} from '../../protocol/commands/checkpoints.js';
import {textOf} from '../../checkpoints/names.js';
import {isAmong} from '../../checkpoints/numbering.js';
import {abbreviateHome} from '../../storage/paths.js';
import {skippedNote} from '../checkpoints/checkpoints.js';
import {sealStanding, type Standing, standingAt} from '../checkpoints/standing.js';
import {cutShort, cutShortNote} from '../checkpoints/undoing.js';
import {goalOf} from '../goals.js';
import type {Store} from '../store.js';
import {type Call, checkedName, consent, type Handlers, printListing} from './call.js';
import {
  chronicleAt,
  type Focus,
  focusOf,
  hasConversation,
  labelOf,
  ownerOf,
  type Spot,
  spotNamed,
  spotsIn,
  spotsOf,
} from './checkpoint-targets.js';

export interface CheckpointListing extends Standing {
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
  spot: Spot,
  {conversation, chronicle}: {conversation: string | undefined; chronicle?: Chronicle},
): CheckpointListing {
  const {entry, checkpoint} = spot;
  const {id, turn, when, time, approximate, skipped} = checkpoint;
  const owner = ownerOf(entry, {conversation});
  const own = owner === conversation ? chronicle : undefined;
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
    ...standingAt(store, checkpoint),
    scopes: hasConversation(store, spot, own) ? ['files', 'conversation', 'both'] : ['files'],
    skipped: skipped.map(textOf),
    folder: spot.project.root,
  };
}

async function take(call: Call<'checkpoint'>, focus: Focus): Promise<void> {
  const {server, client, operands} = call;
  const {checkpoints, store} = server;
  const {site, project, pane} = focus;
  const name = operands[0] === undefined ? undefined : checkedName(call, operands[0]);
  const refusal = checkpoints.isWanted(site) ? checkpoints.obstacle(site) : OFF;
  if (refusal !== undefined) throw new Failure(refusal);
  const chronicle = await chronicleAt(call, focus);
  const checkpoint = checkpointOf(await project.snapshot(checkpoints.limits), 'after');
  const {agent, handle} = pane?.record ?? {};
  const {number = 0, time = null, id = null} = chronicle?.turns.at(-1) ?? {};
  if (chronicle) checkpoint.turn = {number, time, id};
  sealStanding(store, checkpoint, {
    title: chronicle?.title ?? null,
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
  checkpoints.upkeep.changed(project, site.env);
  if (checkpoint.skipped.length > 0) client.notice(skippedNote(checkpoint.skipped));
  await call.print(`${client.viewer ? 'Took checkpoint ' : ''}${checkpoint.id}\n`);
}

async function remove(call: Call<'checkpoint'>, focus: Focus): Promise<void> {
  const {upkeep} = call.server.checkpoints;
  const spot = await spotNamed(call, focus, call.operands[0] ?? '');
  const {project, entry} = spot;
  if (entry.kind !== 'named')
    throw new Failure('only a checkpoint taken by hand can be deleted; checkpoints.keep limits the others');
  await consent(call, `Delete ${entry.name === undefined ? '' : 'the checkpoint '}${labelOf(spot)}?`);
  project.records.entries = project.records.entries.filter(other => other !== entry);
  await project.save();
  upkeep.changed(project, focus.site.env);
  await upkeep.run();
}

export const CHECKPOINTS: Handlers<'checkpoint' | 'checkpoints'> = {
  checkpoint: async call => (call.flags.delete ? remove : take)(call, await focusOf(call)),

  async checkpoints(call) {
    const {server, client, flags} = call;
    const {checkpoints, store} = server;
    const focus = await focusOf(call);
    const {site, project, conversation} = focus;
    const chronicle = await chronicleAt(call, focus);
    const ofProject = flags.all ?? (conversation === undefined && flags.target === undefined);
    const spots = ofProject ? spotsIn(project, ({kind}) => flags.all ?? kind !== 'safety') : spotsOf(focus);
    const skipped = spots.at(-1)?.checkpoint.skipped ?? [];
    const notes = [
      checkpoints.isWanted(site) ? (checkpoints.obstacle(site) ?? checkpoints.problems.get(site.root)) : OFF,
      skipped.length > 0 && skippedNote(skipped),
      cutShort(project) && cutShortNote(project),
    ];
    for (const note of notes) if (note) client.notice(note);
    await printListing<CheckpointListing>(
      call,
      spots.map(spot => listingOf(store, spot, {conversation, chronicle})),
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
        ...(spots.some(spot => spot.project !== project) && {
          FOLDER: ({folder}: CheckpointListing) => abbreviateHome(folder),
        }),
        ABOUT: ({name, prompt}) => name ?? (prompt ? shortened(prompt, 60) : null),
      },
    );
  },
};
