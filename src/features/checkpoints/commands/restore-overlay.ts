/**
 * The menu of `restore` on the screen. It opens on one conversation, with the usual wish under the cursor: to take back the
 * last turn's files, or to undo that. Below are its checkpoints, and then the ways to all others.
 */
import {counted} from '../../../base/amounts.js';
import {Failure} from '../../../base/failure.js';
import {localTime} from '../../../base/local-time.js';
import {shortened} from '../../../base/printable.js';
import {isMidTurn} from '../../../base/status.js';
import {shownName} from '../../../git/snapshots/names.js';
import {choose} from '../../../mux/commands/call.js';
import type {Choice} from '../../../protocol/messages.js';
import {goalLabel} from '../../../protocol/results/steering.js';
import {conversationStateAt} from '../conversation-state.js';
import type {Entry} from '../records.js';
import type {CheckpointCall} from './call.js';
import {type LastChanges, lastChanges} from './last-changes.js';
import type {RestoreRequest} from './restore-proposal.js';
import {chooseScope} from './scopes.js';
import {
  type CheckpointRef,
  type Focus,
  hasConversation,
  labelOf,
  lastRestored,
  refsIn,
  refsOf,
  timelineAt,
} from './targets.js';

const PREVIEWED = 30;
const CHANGES_IN = 'Enter shows what would change in:';

type Chosen = RestoreRequest | 'undo';
/** Choosing it gives the answer, or opens the next menu. */
type Offer = Choice & {value: () => Chosen | Promise<Chosen>};

const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
const timeText = (time: number): string => localTime(time).slice(5);
const indented = (names: readonly string[]): string[] => names.slice(0, PREVIEWED).map(name => `  ${name}`);

const changedBy = ({changes}: Entry): string[] => [
  ...new Set(changes.filter(({by}) => by !== 'unclear').map(({path}) => shownName(path))),
];

function checkpointOffer(call: CheckpointCall<'restore'>, focus: Focus, ref: CheckpointRef): Offer {
  const {store} = call.mux;
  const {entry, checkpoint} = ref;
  const {prompt, goal} = conversationStateAt(store, checkpoint);
  const changed = changedBy(entry);
  return {
    async value() {
      const hasChoice = hasConversation(store, ref, await timelineAt(call, focus));
      return {
        focus,
        ref,
        scope: hasChoice ? await chooseScope(call, ref, 'files') : 'files',
        all: call.flags.all,
      };
    },
    label: `${capitalized(labelOf(ref))}${prompt ? `  ${shortened(prompt, 24)}` : ''}`,
    detail: timeText(checkpoint.time),
    // On a small screen only the first lines show, and the label has the start of the prompt.
    preview: [
      ...(checkpoint.approximate ? ['Approximate: the agent was not held.'] : []),
      {
        turn: `This turn changed ${counted(changed.length, 'file')}${changed.length > 0 ? ':' : '.'}`,
        named: 'Taken by hand.',
        safety: 'The files as they were before that restore.',
      }[entry.kind],
      ...(entry.kind === 'turn' ? indented(changed) : []),
      ...(prompt ? ['', `> ${prompt}`] : []),
      ...(goal ? ['', goalLabel(goal)] : []),
    ],
  };
}

/** The latest comes first. The ends of turns follow all else, since the start of the next is nearly always the same. */
function checkpointOffers(
  call: CheckpointCall<'restore'>,
  focus: Focus,
  refs: readonly CheckpointRef[],
): Offer[] {
  const isEnd = ({entry, checkpoint}: CheckpointRef): number =>
    Number(entry.kind === 'turn' && checkpoint.when === 'after');
  return refs
    .toReversed()
    .sort((a, b) => isEnd(a) - isEnd(b))
    .map(ref => checkpointOffer(call, focus, ref));
}

function turnName({ref, isLast, isLeftBehind}: LastChanges): string {
  const number = ref.checkpoint.turn?.number;
  if (isLeftBehind) return 'the abandoned turn';
  return isLast ? 'the last turn' : number ? `turn ${number}` : 'an earlier turn';
}

function takeBackOffer(call: CheckpointCall<'restore'>, focus: Focus, last: LastChanges): Offer {
  const {ref, paths, isLast, isLeftBehind} = last;
  const {prompt} = conversationStateAt(call.mux.store, ref.checkpoint);
  const isRunning = isLast && !isLeftBehind && isMidTurn(focus.pane?.status.current ?? 'idle');
  return {
    value: () => ({focus, ref, scope: 'files', all: call.flags.all}),
    label: `Take back ${isRunning ? 'this turn' : turnName(last)}'s files`,
    detail: isRunning ? 'still running' : counted(paths.length, 'file'),
    preview: [
      ...(isLast ? [] : ['Later turns left nothing to take back.', '']),
      ...(prompt ? [`> ${shortened(prompt, 60)}`, ''] : []),
      CHANGES_IN,
      ...indented(paths.map(path => shownName(path))),
      '',
      'The conversation stays as it is.',
    ],
  };
}

/** An undo comes first if the latest restore came after the last turn, and left nothing of that turn to take back. */
async function usualOffers(call: CheckpointCall<'restore'>, focus: Focus, start: Focus): Promise<Offer[]> {
  const refs = refsOf(focus);
  const last = await lastChanges(focus);
  const takeBack = last ? [takeBackOffer(call, focus, last)] : [];
  const {restore: journal} = lastRestored(start).records;
  if (!journal) return takeBack;
  const undo: Offer = {
    value: () => 'undo',
    label: 'Undo what was last taken back',
    detail: timeText(journal.time),
    preview: [
      ...(journal.move ? [`Pane ${journal.move.pane} gets the conversation that it had.`, ''] : []),
      ...(journal.steps.length > 0
        ? [CHANGES_IN, ...indented(journal.steps.map(({path}) => shownName(path)))]
        : []),
    ],
  };
  const isNews = refs.every(({checkpoint}) => checkpoint.when === 'after' || checkpoint.time < journal.time);
  return isNews && (!last || last.followsRestore) ? [undo, ...takeBack] : [...takeBack, undo];
}

/** The project's conversations that have checkpoints, the latest first. */
function conversationsIn({mux}: CheckpointCall, start: Focus): Focus[] {
  const ids = start.project.records.entries
    .filter(({kind}) => kind !== 'safety')
    .flatMap(({conversations}) => conversations);
  return [...new Set([ids.reverse(), start.conversation ?? []].flat())]
    .map(conversation => {
      const pane = mux.panes.find(({id, record}) => (record.handle?.id ?? id) === conversation);
      return conversation === start.conversation ? start : {...start, pane, conversation};
    })
    .filter(focus => refsOf(focus).length > 0);
}

function describe({mux}: CheckpointCall, focus: Focus): {title: string; where: string} {
  const refs = refsOf(focus).reverse();
  const title = refs.map(({checkpoint}) => conversationStateAt(mux.store, checkpoint).title).find(Boolean);
  const agent = refs.find(({entry}) => entry.origin)?.entry.origin?.agent;
  return {
    title: title ? `"${shortened(title, 30)}"` : `pane ${refs[0]?.entry.pane ?? ''}`,
    where: [agent, focus.pane?.id].filter(Boolean).join(' '),
  };
}

const follow = async (call: CheckpointCall, title: string, offers: readonly Offer[]): Promise<Chosen> =>
  (await choose(call, title, offers))();

/** `start` is the caller's own focus, and `more` go at the end of the menu. */
async function chooseIn(
  call: CheckpointCall<'restore'>,
  focus: Focus,
  {start, more = []}: {start: Focus; more?: Offer[]},
): Promise<Chosen> {
  if (focus !== start) await timelineAt(call, focus);
  const {title, where} = describe(call, focus);
  return follow(call, `Go back in ${title}${where && ` · ${where}`}`, [
    ...(await usualOffers(call, focus, start)),
    ...checkpointOffers(call, focus, refsOf(focus)),
    ...more,
  ]);
}

function conversationOffer(call: CheckpointCall<'restore'>, focus: Focus, start: Focus): Offer {
  const {title, where} = describe(call, focus);
  return {
    value: () => chooseIn(call, focus, {start}),
    label: `In ${title}`,
    detail: where,
    preview: refsOf(focus)
      .reverse()
      .slice(0, PREVIEWED)
      .map(ref => `${timeText(ref.checkpoint.time)}  ${labelOf(ref)}`),
  };
}

function otherCheckpoints(call: CheckpointCall<'restore'>, start: Focus): Offer[] {
  const refs = refsIn(
    start.project,
    ({kind, conversations}) => kind === 'safety' || conversations.length === 0,
  );
  const offer = {
    value: () => follow(call, 'Go back to a checkpoint', checkpointOffers(call, start, refs)),
    label: 'Other checkpoints',
    preview: refs.map(labelOf).reverse().slice(0, PREVIEWED),
  };
  return refs.length > 0 ? [offer] : [];
}

export async function chooseRestore(call: CheckpointCall<'restore'>, start: Focus): Promise<Chosen> {
  const {checkpoints} = call;
  await timelineAt(call, start);
  const conversations = conversationsIn(call, start);
  // A shell stands for the latest conversation. An agent that has done nothing yet must not stand for another's work.
  const own =
    start.conversation === undefined ? conversations[0] : conversations.find(focus => focus === start);
  const more = [
    ...conversations.filter(focus => focus !== own).map(focus => conversationOffer(call, focus, start)),
    ...otherCheckpoints(call, start),
  ];
  if (own) return chooseIn(call, own, {start, more});
  const offers = [...more, ...(await usualOffers(call, start, start))];
  if (offers.length === 0)
    throw new Failure(
      checkpoints.obstacle(start.folder) ??
        checkpoints.problems.get(start.folder.root) ??
        'this project has no checkpoint yet; "checkpoint" takes one',
    );
  return follow(call, 'Go back', offers);
}
