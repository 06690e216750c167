/** The bottom row: the workspace, its tabs, what waits elsewhere, a lone pane's label and a hint. When room is short the tabs keep it. */
import {isWaiting} from '../../base/status.js';
import type {ScreenState, TabState} from '../../protocol/screen-state.js';
import {paneLabel} from './pane-label.js';
import {drawSpans, type Span, spansWidth, type Surface} from './surface.js';
import {cut, widthOf} from './text.js';
import {joinStyles, markOf, type Theme} from './theme.js';

export interface BarKeys {
  /** Set to the prefix key's name from when it is pressed until the next key. */
  held: string | undefined;
  /** These name the keys to press, and are undefined if the user has unbound them. */
  help: string | undefined;
  pickAgent: string | undefined;
}

/** The lengths that names are cut to, one after another, until the tabs fit. */
const NAME_LENGTHS = [30, 16, 10, 6];

function tabSpans(
  tab: TabState,
  index: number,
  {active, length, theme}: {active: boolean; length: number; theme: Theme},
): Span[] {
  const click = ['select-tab', String(index + 1)];
  const text = ` ${[index + 1, tab.icon, cut(tab.name, active ? Math.max(16, length) : length), tab.zoomed && '[Z]'].filter(Boolean).join(' ')} `;
  const style = active ? theme.selected : joinStyles(theme.bar, tab.unseen ? theme.bold : '');
  const mark = markOf(tab);
  return [
    {text, style, click},
    ...(mark
      ? [{text: `${mark} `, style: active ? style : joinStyles(theme.bar, theme.status(tab.status)), click}]
      : []),
  ];
}

/** All of the tabs if they fit, else those around the active one, with arrows for the rest. */
function fitTabs({tabs, activeTab}: ScreenState, room: number, theme: Theme): Span[] {
  let each: Span[][] = [];
  for (const length of NAME_LENGTHS) {
    each = tabs.map((tab, index) => tabSpans(tab, index, {active: index === activeTab, length, theme}));
    if (spansWidth(each.flat()) <= room) return each.flat();
  }
  let [first, end] = [activeTab, activeTab + 1];
  const fits = (from: number, to: number): boolean =>
    from >= 0 && to <= each.length && spansWidth(each.slice(from, to).flat()) <= room - 4;
  while (fits(first - 1, end) || fits(first, end + 1)) {
    if (fits(first, end + 1)) end++;
    if (fits(first - 1, end)) first--;
  }
  const arrow = (text: string, hidden: readonly TabState[], to: number): Span[] => {
    const mark = hidden.some(isWaiting) ? '!' : ' ';
    const style = joinStyles(theme.bar, theme.bold);
    return hidden.length === 0 ? [] : [{text: text + mark, style, click: ['select-tab', String(to)]}];
  };
  return [
    ...arrow('‹', tabs.slice(0, first), first),
    ...each.slice(first, end).flat(),
    ...arrow('›', tabs.slice(end), end + 1),
  ];
}

function agentOffer({agentsToOffer: agents}: ScreenState, key: string | undefined, room: number): string {
  if (!agents || !key) return '';
  if (agents.length === 0) return room >= 18 ? ' no agents found ·' : '';
  const offers = agents.map(
    (_, dropped) =>
      ` ${key} ${agents.slice(0, agents.length - dropped).join(', ')}${dropped > 0 ? ` +${dropped}` : ''} ·`,
  );
  return offers.find(offer => widthOf(offer) <= room) ?? '';
}

function elsewhereSpans({elsewhere}: ScreenState, theme: Theme, cols: number): Span[] {
  const click = ['overview'];
  const counts = elsewhere.map(({status, count}) => ({
    text: ` ${markOf({status, unseen: true})} ${count} `,
    style: joinStyles(theme.bar, theme.status(status)),
    click,
  }));
  return counts.length > 0 && cols >= 60
    ? [...counts, {text: 'elsewhere ', style: theme.bar, click}]
    : counts;
}

export function drawBar(surface: Surface, state: ScreenState, keys: BarKeys): void {
  const {chrome, theme} = surface;
  const {cols, rows} = chrome.size;
  const dim = joinStyles(theme.bar, theme.dim);
  const title: Span = {
    text: ` ${cut(state.title, Math.max(8, Math.floor(cols / 4)))} `,
    style: joinStyles(theme.bar, theme.bold),
    click: ['tree'],
  };
  const help = keys.help ? ` ${keys.help} help ` : '';
  const hint: Span = keys.held
    ? {text: ` ${keys.held} … `.padEnd(help.length), style: theme.selected}
    : {text: cols >= 50 ? help : '', style: dim, click: ['keys']};

  const [lone] = state.panes.length === 1 ? state.panes : [];
  const labelIn = (room: number): Span[] =>
    lone ? paneLabel(lone, theme, {room, base: theme.bar, nameStyle: theme.bar}) : [];
  // A badge says whether a conversation came back, so the tabs make room for it.
  const reserved = lone?.badge && cols >= 60 ? spansWidth(labelIn(0)) + 2 : 0;
  const waiting = elsewhereSpans(state, theme, cols);
  const left = [title, ...fitTabs(state, cols - spansWidth([title, ...waiting, hint]) - reserved, theme)];
  const room = cols - spansWidth([...left, ...waiting, hint]);
  const offered = agentOffer(state, keys.pickAgent, room - reserved);
  const offer: Span = {
    text: hint.text ? offered : offered.replace(/\xb7$/, ''),
    style: theme.bar,
    click: ['pick-agent'],
  };
  const label = labelIn(room - spansWidth([offer]) - 2);
  const separator: Span = {text: offer.text || hint.text || waiting.length > 0 ? '│' : '', style: dim};
  const right = [
    ...(label.length > 0 && spansWidth([...label, offer]) < room ? [...label, separator] : []),
    ...waiting,
    offer,
    hint,
  ];

  chrome.fill({x: 0, y: rows - 1, cols, rows: 1}, theme.bar);
  drawSpans(surface, {x: 0, y: rows - 1}, left, cols);
  drawSpans(surface, {x: cols - spansWidth(right), y: rows - 1}, right, cols);
}
