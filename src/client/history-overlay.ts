/** The project's conversations, and within one its turns, twenty at a time. */
import {turnLines} from '../conversations/turn-text.js';
import {shortened} from '../model/printable.js';
import type {Summary, Turn} from '../model/turn.js';
import type {ScreenContext} from './screen-commands.js';
import {Dialog} from './ui/dialog.js';
import {type Item, Picker} from './ui/picker.js';
import {ago} from '../model/amounts.js';

const PAGE = 20;

type Choice = 'resume' | 'branch' | 'earlier' | Turn;

async function pageOf(
  {command}: ScreenContext,
  {id}: Summary,
  {before, hold}: {before?: number; hold: boolean},
): Promise<Turn[]> {
  const words = [
    'show',
    '--json',
    '--last',
    String(PAGE),
    ...(before === undefined ? [] : ['--before', String(before)]),
    id,
  ];
  return (JSON.parse(await command(words, {hold})) as {turns: Turn[]}).turns;
}

/** False if the user went back to the list. */
async function within(context: ScreenContext, summary: Summary): Promise<boolean> {
  const {screen, command} = context;
  let turns = await pageOf(context, summary, {hold: true});
  for (let selected: Choice | undefined; ;) {
    const first = turns[0]?.number ?? 1;
    const items: Item<Choice>[] = [
      {label: 'Resume', value: 'resume'},
      {label: 'Continue as a branch', value: 'branch'},
      ...turns
        .toReversed()
        .map(turn => ({label: `${turn.number} ${shortened(turn.prompt, 40)}`, value: turn})),
      ...(first > 1 ? [{label: 'Earlier turns…', value: 'earlier' as const}] : []),
    ];
    const notes = {
      resume: 'Open this conversation in a pane.',
      branch: 'Open a copy, and leave this one as it is.',
      earlier: `Turns 1 to ${first - 1} are not listed yet.`,
    };
    const preview = (choice: Choice): string[] =>
      typeof choice === 'string' ? [notes[choice]] : turnLines(choice, summary.cwd);
    const chosen = await screen.open<Choice>(
      host =>
        new Picker(
          {title: summary.title, items, action: 'choose', preview, selected: choice => choice === selected},
          host,
        ),
    );
    if (chosen === undefined) return false;
    if (chosen === 'resume' || chosen === 'branch') {
      await command(['resume', ...(chosen === 'branch' ? ['--fork'] : []), summary.id]);
      return true;
    }
    if (chosen === 'earlier')
      turns = [...(await pageOf(context, summary, {before: first, hold: true})), ...turns];
    else
      await screen.open<true>(
        host => new Dialog({title: summary.title, lines: turnLines(chosen, summary.cwd)}, host),
      );
    selected = chosen === 'earlier' ? turns.find(({number}) => number === first - 1) : chosen;
  }
}

/** `filter` is the words that follow `history`. */
export async function chooseFromHistory(context: ScreenContext, filter: string[]): Promise<void> {
  const {screen, command} = context;
  const summaries = JSON.parse(await command(['history', '--json', ...filter])) as Summary[];
  screen.notices.clear();
  if (summaries.length === 0) {
    screen.notices.add(
      filter.length > 0 ? 'No conversation matches' : 'This project has no conversations yet',
    );
    return;
  }
  const items = summaries.map(value => ({
    label: shortened(value.title, 40),
    detail: `${value.agent} · ${value.turns} · ${ago(value.updated)}`,
    keywords: `${value.title} ${value.id}`,
    value,
  }));
  const preview = async (summary: Summary): Promise<string[]> =>
    (await pageOf(context, summary, {hold: false}).catch(() => [])).flatMap(turn =>
      turnLines(turn, summary.cwd),
    );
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
            selected: summary => summary === last,
          },
          host,
        ),
    );
    if (!last || (await within(context, last))) return;
  }
}
