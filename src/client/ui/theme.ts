/** The chrome's styles, as SGR parameters. No meaning rests on colour alone, so all of it reads with NO_COLOR. */
import type {Status} from '../../base/status.js';
import {COLOR_NAMES, type Settings} from '../../settings/table.js';

export interface Theme {
  accent: string;
  /** This style marks the active tab, the focused pane's title and a list's chosen row. */
  selected: string;
  border: string;
  bar: string;
  dim: string;
  bold: string;
  notice: string;
  /** `added` and `removed` style the lines of a diff. */
  added: string;
  removed: string;
  /** One of the terminal's own colours, by its name. */
  color: (name: string) => string;
  /** Each index gets a colour, to tell the lines of a graph, or agents, apart. */
  series: (index: number) => string;
  status: (status: Status) => string;
}

export const STATUS_LOOKS: Readonly<Record<Status, {mark: string; words: string; color: string}>> = {
  starting: {mark: '…', words: 'starting', color: 'default'},
  idle: {mark: '', words: '', color: 'default'},
  working: {mark: '●', words: 'working', color: 'blue'},
  blocked: {mark: '!', words: 'needs you', color: 'magenta'},
  done: {mark: '✓', words: 'done', color: 'green'},
  error: {mark: '✗', words: 'error', color: 'red'},
  exited: {mark: '■', words: 'exited', color: 'red'},
  unknown: {mark: '', words: '', color: 'default'},
};

/** Returns a status's mark, or a star for a pane that wants attention and whose status has no mark. */
export function markOf({status, unseen}: {status: Status | null; unseen: boolean}): string {
  return STATUS_LOOKS[status ?? 'unknown'].mark || (unseen ? '*' : '');
}

const SERIES = ['cyan', 'magenta', 'yellow', 'green', 'blue', 'red'];

export const joinStyles = (...styles: string[]): string => styles.filter(Boolean).join(';');

function sgrOf(color: string, base: 30 | 40): string {
  if (color === 'default' || process.env['NO_COLOR']) return '';
  if (color.startsWith('#')) return [base + 8, 2, ...Buffer.from(color.slice(1), 'hex')].join(';');
  const index = COLOR_NAMES.indexOf(color.replace(/^bright-?/, ''));
  return index < 0 ? `${base + 8};5;${color}` : String(base + index + (color.startsWith('bright') ? 60 : 0));
}

export function themeOf(settings: Settings): Theme {
  const accent = sgrOf(settings['colors.accent'], 30);
  return {
    accent,
    selected: joinStyles('1;7', accent),
    border: sgrOf(settings['colors.border'], 30) || '2',
    bar: joinStyles(sgrOf(settings['colors.barText'], 30), sgrOf(settings['colors.barBackground'], 40)),
    dim: '2',
    bold: '1',
    notice: '7',
    added: sgrOf('green', 30),
    removed: sgrOf('red', 30),
    color: name => sgrOf(name, 30),
    series: index => sgrOf(SERIES[index % SERIES.length] ?? 'default', 30),
    status: status => joinStyles('1', sgrOf(STATUS_LOOKS[status].color, 30)),
  };
}
