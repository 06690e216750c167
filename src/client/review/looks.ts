/** The styles of a diff. Tints are mixed from the terminal's own background, so they suit a light theme and a dark one. */
import type {Rgb} from '../../base/colors.js';
import type {Palette} from '../../base/input.js';
import type {Depth} from '../ui/color-depth.js';
import {joinStyles, type Theme} from '../ui/theme.js';
import type {TokenKind} from './syntax.js';

interface SignLook {
  /** It lies under the whole line. */
  line: string;
  word: string;
  gutter: string;
  hasSyntax: boolean;
}

export interface Looks {
  signs: Record<' ' | '+' | '-', SignLook>;
  tokens: Record<TokenKind, string>;
  match: string;
}

const HUES: Record<'+' | '-', Rgb> = {'+': [46, 160, 67], '-': [248, 81, 73]};
const TINTS = {line: 0.16, word: 0.42};
/** The nearest of the 256 colours to so faint a tint is a grey, so these are named. */
const NUMBERED = {dark: {'+': [22, 28], '-': [52, 88]}, light: {'+': [194, 157], '-': [224, 217]}};

function backgroundOf(palette: Palette | undefined): number[] | undefined {
  const parts = /^rgba?:(\w+)\/(\w+)\/(\w+)/.exec(palette?.background ?? '')?.slice(1);
  return parts?.map(hex => (255 * parseInt(hex, 16)) / (16 ** hex.length - 1));
}

export function looksOf(theme: Theme, {palette, depth}: {palette: Palette | undefined; depth: Depth}): Looks {
  const background = depth === '16' || theme.added === '' ? undefined : backgroundOf(palette);
  const look = (sign: '+' | '-'): SignLook => {
    const color = sign === '+' ? theme.added : theme.removed;
    const gutter = joinStyles(theme.bold, color);
    // With no tint to tell them by, removed lines are red, and only added ones have syntax colours.
    if (!background)
      return {line: sign === '-' ? color : '', word: joinStyles('7', color), gutter, hasSyntax: sign === '+'};
    const mixed = (share: number): string =>
      `48;2;${background.map((part, at) => Math.round(part + share * ((HUES[sign][at] ?? 0) - part))).join(';')}`;
    const isLight = background.reduce((sum, part) => sum + part) > 384;
    const [line = '', word = ''] =
      depth === '256'
        ? NUMBERED[isLight ? 'light' : 'dark'][sign].map(number => `48;5;${number}`)
        : [mixed(TINTS.line), mixed(TINTS.word)];
    return {line, word: joinStyles(theme.bold, word), gutter: joinStyles(line, gutter), hasSyntax: true};
  };
  return {
    signs: {' ': {line: '', word: '', gutter: theme.dim, hasSyntax: true}, '+': look('+'), '-': look('-')},
    tokens: {
      plain: '',
      comment: theme.dim,
      keyword: theme.color('magenta'),
      string: theme.color('green'),
      constant: theme.color('cyan'),
      name: theme.color('yellow'),
    },
    match: joinStyles('7;4', theme.color('yellow')),
  };
}
