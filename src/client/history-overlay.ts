/** The project's conversations, and within one its turns, twenty at a time. */
import {Failure} from '../base/failure.js';
import {shortened} from '../base/printable.js';
import {NO_PROMPT, turnLines} from '../base/turn-text.js';
import type {Summary, Turn} from '../base/turn.js';
import {lastTurns, type ScreenContext} from './screen-context.js';
import {Dialog} from './ui/dialog.js';
import {LiveSearch} from './ui/live-search.js';
import {type Item, Picker} from './ui/picker.js';

const PAGE = 20;
/** Each match is read through, and nobody scrolls further than this. */
const MOST_FOUND = 500;

type Choice = 'resume' | 'branch' | 'earlier' | Turn;

function itemOf({server}: ScreenContext, value: Summary): Item<Summary> {
  const {id, agent, title, turns, updated, unreadable} = value;
  return {
    label: shortened(title || id, 40),
    detail: `${agent} · ${unreadable ? 'unreadable' : turns} · ${server.ago(updated)}`,
    keywords: `${title} ${id}`,
    value,
  };
}

/** A conversation that is found has the same item as in the list, so that it is shown once. */
function fullTextSearch(
  context: ScreenContext,
  scope: {all?: true},
  listed: Item<Summary>[],
): LiveSearch<Item<Summary>> {
  const keyOf = ({agent, id, cwd}: Summary): string => `${agent} ${id} ${cwd}`;
  const items = new Map(listed.map(item => [keyOf(item.value), item]));
  return new LiveSearch((query, found, signal) => {
    const take = (batch: Summary[]): void => {
      for (const summary of batch) {
        const item = items.get(keyOf(summary)) ?? itemOf(context, summary);
        items.set(keyOf(summary), item);
        found(item);
      }
    };
    const flags = {...scope, stream: true, limit: String(MOST_FOUND)} as const;
    return context.stream('history', {flags, operands: [query]}, take, signal);
  });
}

/** Resolves to false if the user went back to the list. */
async function browseConversation(context: ScreenContext, summary: Summary): Promise<boolean> {
  const {screen, call} = context;
  const {unreadable} = summary;
  const {label: name} = itemOf(context, summary);
  let turns = unreadable ? [] : await lastTurns(context, summary.id, {last: PAGE});
  for (let selected: Choice | undefined; ;) {
    const first = turns[0]?.number ?? 1;
    const items: Item<Choice>[] = [
      {label: 'Continue it', value: 'resume'},
      ...(unreadable ? [] : [{label: 'Continue as a branch', value: 'branch' as const}]),
      ...turns.toReversed().map(turn => ({
        label: `${turn.number} ${shortened(turn.prompt || `${NO_PROMPT} ${turn.answer}`, 40)}`,
        value: turn,
      })),
      ...(first > 1 ? [{label: 'Earlier turns…', value: 'earlier' as const}] : []),
    ];
    const notes = {
      resume: unreadable
        ? `Its agent may be able to open it, though Reprise cannot read it: ${unreadable}`
        : 'Open this conversation in a pane.',
      branch: 'Open a copy, and leave this one as it is.',
      earlier: `Turns 1 to ${first - 1} are not listed yet.`,
    };
    const preview = (choice: Choice): string[] =>
      typeof choice === 'string' ? [notes[choice]] : turnLines(choice, summary.cwd);
    const chosen = await screen.open<Choice>(
      host =>
        new Picker(
          {
            title: summary.title || name,
            items,
            action: 'choose',
            preview,
            selected: choice => choice === selected,
          },
          host,
        ),
    );
    if (chosen === undefined) return false;
    if (chosen === 'resume' || chosen === 'branch') {
      await call('resume', {flags: chosen === 'branch' ? {fork: true} : {}, operands: [summary.id]});
      return true;
    }
    if (chosen === 'earlier')
      turns = [...(await lastTurns(context, summary.id, {last: PAGE, before: first})), ...turns];
    else
      await screen.open<true>(
        host => new Dialog({title: summary.title, lines: turnLines(chosen, summary.cwd)}, host),
      );
    selected = chosen === 'earlier' ? turns.find(({number}) => number === first - 1) : chosen;
  }
}

export async function chooseFromHistory(
  context: ScreenContext,
  {all, query = ''}: {all: boolean; query?: string},
): Promise<void> {
  const {screen, call} = context;
  const scope = {all: all || undefined};
  screen.notices.clear();
  const items = (await call('history', {flags: scope})).map(summary => itemOf(context, summary));
  // The progress of the indexing is over, but what could not be read is still to be seen.
  screen.notices.removeProgress();
  if (items.length === 0) {
    screen.notices.add(all ? 'There are no conversations yet' : 'This project has no conversations yet');
    return;
  }
  const preview = async (summary: Summary): Promise<string[]> => {
    if (summary.unreadable) throw new Failure(`Cannot be read: ${summary.unreadable}`);
    return (await lastTurns(context, summary.id, {last: PAGE, hold: false})).flatMap(turn =>
      turnLines(turn, summary.cwd),
    );
  };
  const search = fullTextSearch(context, scope, items);
  search.ask(query.trim());
  try {
    for (let last: Summary | undefined; ;) {
      last = await screen.open<Summary>(
        host =>
          new Picker(
            {
              title: 'History',
              items,
              action: 'open',
              preview,
              previewsScreen: true,
              search,
              selected: summary => summary === last,
            },
            host,
          ),
      );
      if (!last || (await browseConversation(context, last))) return;
    }
  } finally {
    search.ask('');
  }
}
