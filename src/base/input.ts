import type {Point} from './geometry.js';

/** Modifier bits, as xterm and kitty number them on the wire (less one). */
export const SHIFT = 1;
export const ALT = 2;
export const CTRL = 4;
export const SUPER = 8;

export interface Key {
  /** One character, already shifted (`A`, `%`), or one of NAMED_KEYS. */
  name: string;
  mods: number;
}

export interface Mouse extends Point {
  action: 'press' | 'release' | 'move';
  /** xterm's numbering: 0 to 2 are left, middle and right, 3 is none, 64 to 67 the wheel, 128 on extra buttons. */
  button: number;
  mods: number;
}

export const LEFT_BUTTON = 0;
export const NO_BUTTON = 3;
export const WHEEL_UP = 64;
export const WHEEL_DOWN = 65;

/** The outer terminal's colours, as `rgb:rrrr/gggg/bbbb`. */
export interface Palette {
  foreground: string;
  background: string;
  cursor?: string;
  /** The first sixteen numbered colours. */
  theme?: string[];
}

/** The size of one of the outer terminal's cells. */
export interface CellPixels {
  width: number;
  height: number;
}

export const MAX_CELL_PIXELS = 1000;

/** Keys sent as `CSI letter` or `SS3 letter`. */
export const LETTER_KEYS: Readonly<Record<string, string>> = {
  Up: 'A',
  Down: 'B',
  Right: 'C',
  Left: 'D',
  Begin: 'E',
  End: 'F',
  Home: 'H',
  F1: 'P',
  F2: 'Q',
  F3: 'R',
  F4: 'S',
};

/** Keys sent as `CSI number ~`. */
export const TILDE_KEYS: Readonly<Record<string, number>> = {
  Insert: 2,
  Delete: 3,
  PageUp: 5,
  PageDown: 6,
  F5: 15,
  F6: 17,
  F7: 18,
  F8: 19,
  F9: 20,
  F10: 21,
  F11: 23,
  F12: 24,
};

/** Keys sent as one control byte. */
export const BYTE_KEYS: Readonly<Record<string, number>> = {Tab: 9, Enter: 13, Escape: 27, BSpace: 127};

const NAMED_KEYS = [LETTER_KEYS, TILDE_KEYS, BYTE_KEYS].flatMap(table => Object.keys(table));

const SPELLINGS = new Map([
  ...NAMED_KEYS.map(name => [name.toLowerCase(), name] as const),
  ...Object.entries({
    space: ' ',
    esc: 'Escape',
    backspace: 'BSpace',
    ic: 'Insert',
    dc: 'Delete',
    ppage: 'PageUp',
    pgup: 'PageUp',
    npage: 'PageDown',
    pgdn: 'PageDown',
  }),
]);

const PREFIXES: Readonly<Record<string, number>> = {c: CTRL, m: ALT, s: SHIFT};

export function isCharacter(name: string): boolean {
  return /^.$/su.test(name);
}

/** Reads one of tmux's key names, such as `C-b`, `M-Left`, `^c` or `BTab`. */
export function parseKey(spelling: string): Key | undefined {
  const [, prefixes = '', rest = ''] =
    /^((?:[cms]-)*)(.+)$/isu.exec(spelling.replace(/^\^(?=.$)/, 'C-')) ?? [];
  const mods = prefixes.split('-').reduce((sum, letter) => sum | (PREFIXES[letter.toLowerCase()] ?? 0), 0);
  if (rest.toLowerCase() === 'btab') return {name: 'Tab', mods: mods | SHIFT};
  const name = isCharacter(rest) ? rest : SPELLINGS.get(rest.toLowerCase());
  if (name === undefined) return undefined;
  if (!isCharacter(name)) return {name, mods};
  // The capital of ß is two letters, and so no key.
  if (mods & SHIFT) return {name: isCharacter(name.toUpperCase()) ? name.toUpperCase() : name, mods};
  return {name: mods & CTRL ? name.toLowerCase() : name, mods};
}

/** The one spelling of a key, by which bindings are looked up. */
export function keyName({name, mods}: Key): string {
  // A character already shows its shift, except under Ctrl, where C-B would read as C-b.
  const shift = mods & SHIFT && (!isCharacter(name) || (mods & CTRL && name !== name.toLowerCase()));
  const prefixes = [mods & SUPER && 'Super-', mods & CTRL && 'C-', mods & ALT && 'M-', shift && 'S-'];
  return prefixes.filter(Boolean).join('') + (name === ' ' ? 'Space' : name);
}

/** Legacy encoding sends each pair as the same byte, so a binding of one name must also answer to the other. */
const SAME_BYTE: Readonly<Record<string, string>> = {
  'C-@': 'C-Space',
  'C-2': 'C-Space',
  'C-/': 'C-_',
  'C-6': 'C-^',
  'C-i': 'Tab',
  'C-m': 'Enter',
  'C-[': 'Escape',
};

/** The name that stands for all the keys which a terminal may not tell apart. */
export const oneName = (name: string): string => SAME_BYTE[name] ?? name;

/** The character that a key types, if it types one. */
export function typedText({name, mods}: Key): string | undefined {
  return isCharacter(name) && (mods & ~SHIFT) === 0 ? name : undefined;
}

/** Copied text as a paste. A terminal's own paste sends a newline as a return, and programs expect that. */
export const asPasted = (text: string): Buffer => Buffer.from(text.replace(/\r?\n/g, '\r'));
