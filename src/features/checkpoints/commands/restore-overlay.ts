/** The choices that lead to a restore on the screen: a conversation, a checkpoint and a scope. */
import {counted} from '../../../base/amounts.js';
import {Failure} from '../../../base/failure.js';
import {localTime} from '../../../base/local-time.js';
import {shortened} from '../../../base/printable.js';
import {shownName} from '../../../git/snapshots/names.js';
import {choose} from '../../../mux/commands/call.js';
import type {Scope} from '../../../protocol/commands/checkpoints.js';
import type {Choice} from '../../../protocol/messages.js';
import {goalLabel} from '../../../protocol/results/steering.js';
import {conversationStateAt} from '../conversation-state.js';
import type {Entry} from '../records.js';
import {stepsOf} from '../undoing.js';
import type {CheckpointCall} from './call.js';
import type {RestoreRequest} from './restore-proposal.js';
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

const SCOPE_CHOICES: Record<Scope, Choice> = {
  files: {
    label: 'Files',
    preview: [
      'What this conversation changed goes back. You see each file first.',
      '',
      'The conversation stays as it is.',
    ],
  },
  conversation: {
    label: 'Conversation',
    preview: [
      'It continues on a branch from there, with the title and goal that it had.',
      '',
      'The files stay as they are.',
    ],
  },
  both: {label: 'Both', preview: ['The files and the conversation go back together, or neither does.']},
};

export const chooseScope = (
  call: CheckpointCall,
  ref: CheckpointRef,
  scopes: readonly Scope[],
): Promise<Scope> =>
  choose(
    call,
    `What goes back to ${labelOf(ref)}?`,
    scopes.map(value => ({...SCOPE_CHOICES[value], value})),
  );

const changedBy = ({changes}: Entry): string[] => [
  ...new Set(changes.filter(({by}) => by !== 'unclear').map(({path}) => shownName(path))),
];

function refChoice({mux}: CheckpointCall, ref: CheckpointRef): Choice & {value: CheckpointRef} {
  const {entry, checkpoint} = ref;
  const {prompt, goal} = conversationStateAt(mux.store, checkpoint);
  const changed = changedBy(entry);
  return {
    value: ref,
    label: `${labelOf(ref)}${prompt ? `  ${shortened(prompt, 30)}` : ''}`,
    detail: localTime(checkpoint.time).slice(5),
    // On a small screen only the first lines show, and the label has the start of the prompt.
    preview: [
      ...(checkpoint.approximate ? ['Approximate: the agent was not held.'] : []),
      {
        turn: `This turn changed ${counted(changed.length, 'file')}${changed.length > 0 ? ':' : '.'}`,
        named: 'Taken by hand.',
        safety: 'The files as they were before that restore.',
      }[entry.kind],
      ...(entry.kind === 'turn' ? changed.slice(0, PREVIEWED).map(name => `  ${name}`) : []),
      ...(prompt ? ['', `> ${prompt}`] : []),
      ...(goal ? ['', goalLabel(goal)] : []),
    ],
  };
}

/** The focused pane's conversation comes first, and then the others from the latest. */
function conversationChoices({mux}: CheckpointCall, focus: Focus): (Choice & {value: Focus})[] {
  const ids = focus.project.records.entries
    .filter(({kind}) => kind !== 'safety')
    .flatMap(({conversations}) => conversations);
  return [...new Set([focus.conversation ?? [], ids.reverse()].flat())].flatMap(conversation => {
    const pane =
      conversation === focus.conversation
        ? focus.pane
        : mux.panes.find(({id, record}) => (record.handle?.id ?? id) === conversation);
    const value = {...focus, pane, conversation};
    const refs = refsOf(value).reverse();
    const title = refs.map(({checkpoint}) => conversationStateAt(mux.store, checkpoint).title).find(Boolean);
    const agent = refs.find(({entry}) => entry.origin)?.entry.origin?.agent;
    if (refs.length === 0) return [];
    return {
      value,
      label: title ? shortened(title, 40) : `Pane ${refs[0]?.entry.pane ?? ''}`,
      detail: [agent, pane?.id].filter(Boolean).join(' '),
      preview: refs
        .slice(0, PREVIEWED)
        .map(ref => `${localTime(ref.checkpoint.time).slice(5)}  ${labelOf(ref)}`),
    };
  });
}

export async function chooseRestore(
  call: CheckpointCall<'restore'>,
  start: Focus,
): Promise<RestoreRequest | 'undo'> {
  const {checkpoints} = call;
  const {store} = call.mux;
  const {project, folder} = start;
  await timelineAt(call, start);
  const others = refsIn(project, ({kind, conversations}) => kind === 'safety' || conversations.length === 0);
  const {restore: journal} = lastRestored(start).records;
  const choices: (Choice & {value: Focus | 'others' | 'undo'})[] = conversationChoices(call, start);
  if (others.length > 0)
    choices.push({
      value: 'others',
      label: 'Other checkpoints',
      preview: others.map(labelOf).reverse().slice(0, PREVIEWED),
    });
  if (journal)
    choices.push({
      value: 'undo',
      label: 'Undo the last restore',
      detail: localTime(journal.time).slice(5),
      preview: stepsOf(journal).slice(0, PREVIEWED),
    });
  if (choices.length === 0)
    throw new Failure(
      checkpoints.obstacle(folder) ??
        checkpoints.problems.get(folder.root) ??
        'this project has no checkpoint yet; "checkpoint" takes one',
    );

  const chosen = await choose(call, 'Restore: choose a conversation', choices);
  if (chosen === 'undo') return chosen;
  const focus = chosen === 'others' ? start : chosen;
  const refs = (chosen === 'others' ? others : refsOf(focus)).reverse();
  const ref = await choose(
    call,
    'Restore: choose a checkpoint',
    refs.map(ref => refChoice(call, ref)),
  );
  const scopes: Scope[] = hasConversation(store, ref, await timelineAt(call, focus))
    ? ['files', 'conversation', 'both']
    : ['files'];
  return {focus, ref, scope: await chooseScope(call, ref, scopes), all: call.flags.all};
}
