/** The choices that lead to a restore on the screen: a conversation, a checkpoint and a scope. */
import {shownName} from '../../checkpoints/names.js';
import type {Entry} from '../../checkpoints/records.js';
import {counted} from '../../model/amounts.js';
import {goalLabel} from '../../conversations/goal.js';
import {Failure} from '../../model/failure.js';
import {localTime} from '../../model/local-time.js';
import {shortened} from '../../model/printable.js';
import type {Scope} from '../../protocol/commands/checkpoints.js';
import type {Choice} from '../../protocol/messages.js';
import {standingAt} from '../checkpoints/standing.js';
import {stepsOf} from '../checkpoints/undoing.js';
import {type Call, choose} from './call.js';
import {
  chronicleAt,
  type Focus,
  hasConversation,
  labelOf,
  lastRestored,
  type Spot,
  spotsIn,
  spotsOf,
} from './checkpoint-targets.js';
import type {Wish} from './restore-proposal.js';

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

export const chooseScope = (call: Call, spot: Spot, scopes: readonly Scope[]): Promise<Scope> =>
  choose(
    call,
    `What goes back to ${labelOf(spot)}?`,
    scopes.map(value => ({...SCOPE_CHOICES[value], value})),
  );

const changedBy = ({changes}: Entry): string[] => [
  ...new Set(changes.filter(({by}) => by !== 'unclear').map(({path}) => shownName(path))),
];

function spotChoice({server}: Call, spot: Spot): Choice & {value: Spot} {
  const {entry, checkpoint} = spot;
  const {prompt, goal} = standingAt(server.store, checkpoint);
  const changed = changedBy(entry);
  return {
    value: spot,
    label: `${labelOf(spot)}${prompt ? `  ${shortened(prompt, 30)}` : ''}`,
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

/** The focused pane's first, and then the latest. */
function conversationChoices({server}: Call, focus: Focus): (Choice & {value: Focus})[] {
  const ids = focus.project.records.entries
    .filter(({kind}) => kind !== 'safety')
    .flatMap(({conversations}) => conversations);
  return [...new Set([focus.conversation ?? [], ids.reverse()].flat())].flatMap(conversation => {
    const pane =
      conversation === focus.conversation
        ? focus.pane
        : server.panes.find(({id, record}) => (record.handle?.id ?? id) === conversation);
    const value = {...focus, pane, conversation};
    const spots = spotsOf(value).reverse();
    const title = spots.map(({checkpoint}) => standingAt(server.store, checkpoint).title).find(Boolean);
    const agent = spots.find(({entry}) => entry.origin)?.entry.origin?.agent;
    if (spots.length === 0) return [];
    return {
      value,
      label: title ? shortened(title, 40) : `Pane ${spots[0]?.entry.pane ?? ''}`,
      detail: [agent, pane?.id].filter(Boolean).join(' '),
      preview: spots
        .slice(0, PREVIEWED)
        .map(spot => `${localTime(spot.checkpoint.time).slice(5)}  ${labelOf(spot)}`),
    };
  });
}

export async function chooseWish(call: Call<'restore'>, start: Focus): Promise<Wish | 'undo'> {
  const {checkpoints, store} = call.server;
  const {project, site} = start;
  await chronicleAt(call, start);
  const others = spotsIn(project, ({kind, conversations}) => kind === 'safety' || conversations.length === 0);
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
      checkpoints.obstacle(site) ??
        checkpoints.problems.get(site.root) ??
        'this project has no checkpoint yet; "checkpoint" takes one',
    );

  const chosen = await choose(call, 'Restore: choose a conversation', choices);
  if (chosen === 'undo') return chosen;
  const focus = chosen === 'others' ? start : chosen;
  const spots = (chosen === 'others' ? others : spotsOf(focus)).reverse();
  const spot = await choose(
    call,
    'Restore: choose a checkpoint',
    spots.map(spot => spotChoice(call, spot)),
  );
  const scopes: Scope[] = hasConversation(store, spot, await chronicleAt(call, focus))
    ? ['files', 'conversation', 'both']
    : ['files'];
  return {focus, spot, scope: await chooseScope(call, spot, scopes), all: call.flags.all};
}
