/**
 * The bottom row: the workspace, its tabs, a lone pane's label, what waits elsewhere and hints. Room goes first to what
 * nothing else shows, then to whole names, then to the pane's status, the hints and the rest of its label.
 */
import type {PaneState, ScreenState} from '../../protocol/screen-state.js';
import {tabSpans} from './bar-tabs.js';
import {briefLabel, paneLabel} from './pane-label.js';
import {drawSpans, type Span, spansWidth, type Surface} from './surface.js';
import {widthOf} from './text.js';
import {joinStyles, markOf, type Theme} from './theme.js';

export interface BarKeys {
  /** Set to the prefix key's name from when it is pressed until the next key. */
  held: string | undefined;
  /** These name the keys to press, and are undefined if the user has unbound them. */
  help: string | undefined;
  pickAgent: string | undefined;
}

/** The most of the bar that tabs give up to a lone pane's badge and tags. */
const LABEL_SHARE = 0.45;
const HELP_FROM_COLS = 50;

function agentOffer({agentsToOffer: agents}: ScreenState, key: string | undefined, room: number): string {
  if (!agents || !key) return '';
  if (agents.length === 0) return room >= 18 ? ' no agents found ·' : '';
  const offers = agents.map(
    (_, dropped) =>
      ` ${key} ${agents.slice(0, agents.length - dropped).join(', ')}${dropped > 0 ? ` +${dropped}` : ''} ·`,
  );
  return offers.find(offer => widthOf(offer) <= room) ?? '';
}

const elsewhereCounts = ({elsewhere}: ScreenState, theme: Theme): Span[] =>
  elsewhere.map(({status, count}) => ({
    text: ` ${markOf({status, unseen: true})} ${count} `,
    style: joinStyles(theme.bar, theme.status(status)),
    click: ['overview'],
  }));

/** The spans that follow the counts. Each is left out if `room` is used up. */
function hintSpans(state: ScreenState, keys: BarKeys, {room, theme}: {room: number; theme: Theme}): Span[] {
  const ifRoom = (text: string, left: number): string => (widthOf(text) <= left ? text : '');
  const elsewhere = ifRoom(state.elsewhere.length > 0 ? 'elsewhere ' : '', room);
  const help = ifRoom(keys.help ? ` ${keys.help} help ` : '', room - elsewhere.length);
  const offer = agentOffer(state, keys.pickAgent, room - widthOf(elsewhere + help));
  return [
    {text: elsewhere, style: theme.bar, click: ['overview']},
    {text: help ? offer : offer.replace(/·$/, ''), style: theme.bar, click: ['pick-agent']},
    {text: help, style: joinStyles(theme.bar, theme.dim), click: ['keys']},
  ].filter(({text}) => text !== '');
}

/** The whole label takes the brief one's place only where it can say all of that too, after the pane's whole name. */
function loneLabel(pane: PaneState, theme: Theme, room: number): Span[] {
  const base = theme.bar;
  const nameCols = widthOf(` ${pane.icon ? `${pane.icon} ` : ''}${pane.name} ·`);
  return nameCols + spansWidth(briefLabel(pane, theme, {room: Infinity, base})) <= room
    ? paneLabel(pane, theme, {room, base, nameStyle: base})
    : briefLabel(pane, theme, {room, base});
}

export function drawBar(surface: Surface, state: ScreenState, keys: BarKeys): void {
  const {chrome, theme} = surface;
  const {cols, rows} = chrome.size;
  const y = rows - 1;
  const [lone] = state.panes.length === 1 ? state.panes : [];
  /** The columns that the brief label takes, with the line after it. */
  const briefCols = (room: number): number => {
    const label = lone ? briefLabel(lone, theme, {room: room - 1, base: theme.bar}) : [];
    return label.length > 0 ? spansWidth(label) + 1 : 0;
  };

  const counts = elsewhereCounts(state, theme);
  const reserved = Math.min(briefCols(0), Math.floor(cols * LABEL_SHARE));
  const left = tabSpans(state, cols - spansWidth(counts) - reserved, theme);
  const free = cols - spansWidth([...left, ...counts]);
  const hinted = cols >= HELP_FROM_COLS ? keys : {...keys, help: undefined};
  const right = [...counts, ...hintSpans(state, hinted, {room: free - briefCols(free), theme})];
  const labelEnd = cols - spansWidth(right) - Number(right.length > 0);
  const label = lone ? loneLabel(lone, theme, labelEnd - spansWidth(left)) : [];
  const labelStart = Math.max(spansWidth(left), labelEnd - spansWidth(label));

  chrome.fill({x: 0, y, cols, rows: 1}, theme.bar);
  drawSpans(surface, {x: 0, y}, left, cols);
  if (label.length > 0 && labelStart < labelEnd) {
    drawSpans(surface, {x: labelStart, y}, label, labelEnd);
    if (right.length > 0) chrome.text(labelEnd, y, '│', joinStyles(theme.bar, theme.dim));
  }
  drawSpans(surface, {x: cols - spansWidth(right), y}, right, cols);
  if (!keys.held) return;
  // It lies over the end of the bar, so that nothing shifts while the prefix is held.
  const help = right.find(({click}) => click?.[0] === 'keys')?.text ?? '';
  const held = ` ${keys.held} … `.padEnd(widthOf(help));
  chrome.text(Math.max(0, cols - widthOf(held)), y, held, theme.selected);
}
