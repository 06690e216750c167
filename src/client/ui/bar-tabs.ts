/** The left of the bar: the workspace's name and its tabs. Names are cut only as far as they must be, the longest first. */
import {isWaiting} from '../../base/status.js';
import type {ScreenState, TabState} from '../../protocol/screen-state.js';
import {type Span, spansWidth} from './surface.js';
import {cut, widthOf} from './text.js';
import {joinStyles, markOf, type Theme} from './theme.js';

/** Past these lengths a name says too little, and tabs leave the bar instead. */
const SHORTEST = {workspace: 8, tab: 6, activeTab: 16};

/** A part of the bar with a name in it, which may be cut as far as `shortest` columns. */
interface Named {
  name: string;
  shortest: number;
  spans: (name: string) => Span[];
}

const leastWidth = (parts: readonly Named[]): number =>
  spansWidth(parts.flatMap(({name, shortest, spans}) => spans(cut(name, shortest))));

/** Returns each part's spans. They overflow `room` only if the shortest names do. */
function fitNames(parts: readonly Named[], room: number): Span[][] {
  const sized = parts.map(part => ({
    ...part,
    cols: Math.min(widthOf(part.name), Math.max(room, part.shortest)),
  }));
  const width = sized.reduce((sum, {cols, spans}) => sum + cols + spansWidth(spans('')), 0);
  for (let excess = width - room; excess > 0; excess--) {
    const cuttable = sized.filter(({cols, shortest}) => cols > shortest);
    const most = Math.max(...cuttable.map(({cols}) => cols));
    const longest = cuttable.findLast(({cols}) => cols === most);
    if (!longest) break;
    longest.cols--;
  }
  return sized.map(({name, cols, spans}) => spans(cut(name, cols)));
}

function tabPart(
  tab: TabState,
  {number, active, theme}: {number: number; active: boolean; theme: Theme},
): Named {
  const click = ['select-tab', String(number)];
  const style = active ? theme.selected : joinStyles(theme.bar, tab.unseen ? theme.bold : '');
  const mark = markOf(tab);
  const markStyle = active ? style : joinStyles(theme.bar, theme.status(tab.status));
  return {
    name: tab.name,
    shortest: active ? SHORTEST.activeTab : SHORTEST.tab,
    spans: name => [
      {text: ` ${number} ${tab.icon ? `${tab.icon} ` : ''}${name} ${tab.zoomed ? '[Z] ' : ''}`, style, click},
      ...(mark ? [{text: `${mark} `, style: markStyle, click}] : []),
    ],
  };
}

/** All of the tabs if they fit, else those around the active one, with arrows for the rest. */
export function tabSpans(state: ScreenState, room: number, theme: Theme): Span[] {
  const {tabs, activeTab, baseIndex = 1} = state;
  const bold = joinStyles(theme.bar, theme.bold);
  const workspace: Named = {
    name: state.title,
    shortest: SHORTEST.workspace,
    spans: name => [{text: ` ${name} `, style: bold, click: ['tree']}],
  };
  const parts = tabs.map((tab, at) =>
    tabPart(tab, {number: at + baseIndex, active: at === activeTab, theme}),
  );
  const arrow = (text: string, hidden: readonly TabState[], to: number): Span[] => {
    const click = ['select-tab', String(to + baseIndex)];
    return hidden.length === 0
      ? []
      : [{text: text + (hidden.some(isWaiting) ? '!' : ' '), style: bold, click}];
  };
  const arrows = (from: number, to: number): [Span[], Span[]] => [
    arrow('‹', tabs.slice(0, from), from - 1),
    arrow('›', tabs.slice(to), to),
  ];
  const fits = (from: number, to: number): boolean =>
    from >= 0 &&
    to <= tabs.length &&
    leastWidth([workspace, ...parts.slice(from, to)]) + spansWidth(arrows(from, to).flat()) <= room;

  let [first, end] = fits(0, tabs.length) ? [0, tabs.length] : [activeTab, activeTab + 1];
  while (fits(first - 1, end) || fits(first, end + 1)) {
    if (fits(first, end + 1)) end++;
    if (fits(first - 1, end)) first--;
  }
  const [before, after] = arrows(first, end);
  const [title = [], ...shown] = fitNames(
    [workspace, ...parts.slice(first, end)],
    room - spansWidth([...before, ...after]),
  );
  return [...title, ...before, ...shown.flat(), ...after];
}
