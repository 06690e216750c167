/** What each complete sequence from the outer terminal means. Finding where one ends is the decoder's job. */
import {
  ALT,
  BYTE_KEYS,
  CTRL,
  type Key,
  LETTER_KEYS,
  type Mouse,
  NO_BUTTON,
  SHIFT,
  SUPER,
  TILDE_KEYS,
} from '../../base/input.js';

export type TerminalEvent =
  | {type: 'key'; key: Key}
  | {type: 'paste'; data: Buffer}
  | {type: 'mouse'; mouse: Mouse}
  | {type: 'focus'; focused: boolean}
  /** A reply is an answer to a query, less its introducer and terminator. It never reaches a pane. */
  | {type: 'reply'; text: string};

const inverse = <Value>(table: Readonly<Record<string, Value>>): [Value, string][] =>
  Object.entries(table).map(([name, value]) => [value, name]);

const BY_LETTER = new Map(inverse(LETTER_KEYS));
const BY_BYTE = new Map(inverse(BYTE_KEYS));
const BY_NUMBER = new Map<number, string>([
  ...inverse(TILDE_KEYS),
  [1, 'Home'],
  [7, 'Home'],
  [4, 'End'],
  [8, 'End'],
  [11, 'F1'],
  [12, 'F2'],
  [13, 'F3'],
  [14, 'F4'],
]);

/** The kitty protocol numbers the keypad from here. Its other private codes are keys with no meaning to a pane. */
const FIRST_KEYPAD_CODE = 57399;
const KEYPAD =
  '0 1 2 3 4 5 6 7 8 9 . / * - + Enter = , Left Right Up Down PageUp PageDown Home End Insert Delete Begin'.split(
    ' ',
  );
/** What the keypad sends after `ESC O`, from `j` on, in application mode. */
const APPLICATION_KEYPAD = '*+,-./0123456789';
const META = 32;

const key = (name: string | undefined, mods = 0): TerminalEvent | undefined =>
  name === undefined ? undefined : {type: 'key', key: {name, mods}};

function modifiers(parameter: number | undefined): number {
  const bits = Math.max(0, (parameter || 1) - 1);
  return (bits & (SHIFT | ALT | CTRL | SUPER)) | (bits & META ? ALT : 0);
}

/** One character or control byte, as legacy encoding sends it. */
export function plainKey(character: string): Key {
  const code = character.codePointAt(0) ?? 0;
  const named = BY_BYTE.get(code);
  if (named || code >= 0x20) return {name: named ?? character, mods: 0};
  return {name: code === 0 ? ' ' : String.fromCharCode(code + 0x40).toLowerCase(), mods: CTRL};
}

function nameOfCode(code: number): string | undefined {
  if (code >= 0xe000 && code <= 0xf8ff) return KEYPAD[code - FIRST_KEYPAD_CODE];
  if (code === 8) return 'BSpace';
  return BY_BYTE.get(code) ?? (code >= 0x20 && code <= 0x10ffff ? String.fromCodePoint(code) : undefined);
}

/** Decodes a key of kitty's protocol or modifyOtherKeys. `base` is the key in the same place on a Latin keyboard. */
function codedKey([code = 0, shifted, base]: number[], mods: number): TerminalEvent | undefined {
  const name = nameOfCode(mods & CTRL && code > 0x7f && base ? base : (mods & SHIFT && shifted) || code);
  if (name?.length !== 1) return key(name, mods);
  if (mods & SHIFT) return key(name.toUpperCase().length === 1 ? name.toUpperCase() : name, mods);
  return key(mods & CTRL ? name.toLowerCase() : name, mods);
}

export function mouseEvent(code: number, x: number, y: number, released: boolean): TerminalEvent {
  const button = code & 0b11000011;
  const mods = (code & 4 ? SHIFT : 0) | (code & 8 ? ALT : 0) | (code & 16 ? CTRL : 0);
  const action = code & 32 ? 'move' : released || button === NO_BUTTON ? 'release' : 'press';
  // The old encoding does not say which button was let go.
  const named = action === 'release' && button === NO_BUTTON ? 0 : button;
  return {type: 'mouse', mouse: {action, button: named, mods, x: x - 1, y: y - 1}};
}

export function ss3Event(final: string): TerminalEvent | undefined {
  return key(
    BY_LETTER.get(final) ?? (final === 'M' ? 'Enter' : APPLICATION_KEYPAD[final.charCodeAt(0) - 0x6a]),
  );
}

/** Returns undefined for a sequence that Reprise does not use. */
export function csiEvent(parameters: string, final: string): TerminalEvent | undefined {
  const mouse = /^<(\d+);(-?\d+);(-?\d+)[Mm]$/.exec(parameters + final);
  if (mouse) return mouseEvent(Number(mouse[1]), Number(mouse[2]), Number(mouse[3]), final === 'm');
  if (final === 't' || !/^[\d:;]*$/.test(parameters)) return {type: 'reply', text: parameters + final};
  const [first = [], [modifier, kind] = [], third = []] = parameters
    .split(';')
    .map(part => part.split(':').map(Number));
  const [number = 0] = first;
  const mods = modifiers(modifier);
  const isRelease = kind === 3;
  if (isRelease) return undefined;
  if (final === 'u') return codedKey(first, mods);
  if (final === '~') return number === 27 ? codedKey(third, mods) : key(BY_NUMBER.get(number), mods);
  if (parameters === '' && (final === 'I' || final === 'O')) return {type: 'focus', focused: final === 'I'};
  if (final === 'Z') return key('Tab', mods | SHIFT);
  // A cursor report ends as F3 does, and can be told from it unless the cursor was at the start of the top row.
  const isReport = number > 1 || (final === 'R' && (modifier === 1 || (modifier ?? 0) > 8));
  return isReport ? undefined : key(BY_LETTER.get(final), mods);
}
