/** Encodes keys and pastes in the form that a pane's program asked for. */
import {
  ALT,
  BYTE_KEYS,
  CTRL,
  isCharacter,
  type Key,
  LETTER_KEYS,
  SHIFT,
  SUPER,
  TILDE_KEYS,
  typedText,
} from '../base/input.js';

export interface KeyModes {
  applicationCursor: boolean;
  /** In mode 20, Enter sends a line feed too. */
  newline: boolean;
  /** These are the flags of kitty's keyboard protocol. */
  kitty: number;
  modifyOtherKeys: number;
}

const KITTY_DISAMBIGUATE = 1;
const KITTY_ALTERNATES = 4;
const KITTY_ALL_KEYS = 8;
const KITTY_TEXT = 16;

const CONTROL_OF: Readonly<Record<string, number>> = {
  ' ': 0,
  '2': 0,
  '`': 0,
  '3': 27,
  '4': 28,
  '5': 29,
  '6': 30,
  '~': 30,
  '7': 31,
  '/': 31,
  '-': 31,
  '8': 127,
  '?': 127,
};

const codeOf = (name: string): number => BYTE_KEYS[name] ?? name.codePointAt(0) ?? 0;

function controlByte(name: string): number | undefined {
  return /^[@-_a-z]$/.test(name) ? codeOf(name) & 0x1f : CONTROL_OF[name];
}

function functionKey({name, mods}: Key, modes: KeyModes): string | undefined {
  const letter = LETTER_KEYS[name];
  // With kitty's protocol F3 has a number, since CSI 1;2 R is also a cursor report.
  const number = name === 'F3' && modes.kitty ? 13 : TILDE_KEYS[name];
  if (number !== undefined) return mods ? `\x1b[${number};${mods + 1}~` : `\x1b[${number}~`;
  if (letter === undefined) return undefined;
  if (mods) return `\x1b[1;${mods + 1}${letter}`;
  return !modes.kitty && (modes.applicationCursor || /^F\d/.test(name)) ? `\x1bO${letter}` : `\x1b[${letter}`;
}

function legacy({name, mods}: Key): string {
  // Legacy encoding has no form for keys with Super, and the bare character would be wrong.
  if (mods & SUPER) return '';
  let text = isCharacter(name) ? name : String.fromCharCode(codeOf(name));
  if (name === 'Tab' && mods & SHIFT) text = '\x1b[Z';
  else if (mods & CTRL) {
    const control = name === 'BSpace' ? 8 : controlByte(name);
    if (control !== undefined) text = String.fromCharCode(control);
  }
  return mods & ALT ? `\x1b${text}` : text;
}

function kitty(key: Key, flags: number): string {
  const text = typedText(key);
  const keepsLegacyForm = text !== undefined || (key.mods === 0 && key.name !== 'Escape');
  if (keepsLegacyForm && !(flags & KITTY_ALL_KEYS)) return legacy(key);
  const base = isCharacter(key.name) ? key.name.toLowerCase() : key.name;
  const mods = base === key.name ? key.mods : key.mods | SHIFT;
  const shifted = base !== key.name && flags & KITTY_ALTERNATES ? `:${codeOf(key.name)}` : '';
  const suffix =
    text !== undefined && flags & KITTY_TEXT ? `;${mods + 1};${codeOf(text)}` : mods ? `;${mods + 1}` : '';
  return `\x1b[${codeOf(base)}${shifted}${suffix}u`;
}

/** Level 1 covers only the keys whose modifiers legacy encoding would lose. */
function needsModifyOtherKeys(key: Key, level: number): boolean {
  const {name, mods} = key;
  if (level === 0 || mods === 0 || typedText(key) !== undefined || (name === 'Tab' && mods === SHIFT))
    return false;
  if (level === 2) return true;
  return isCharacter(name)
    ? (mods & CTRL) !== 0 && controlByte(name) === undefined
    : name !== 'BSpace' && mods !== ALT;
}

export function encodeKey(key: Key, modes: KeyModes): string {
  const kittyFlags = modes.kitty & (KITTY_DISAMBIGUATE | KITTY_ALL_KEYS) ? modes.kitty : 0;
  const encoded = functionKey(key, {...modes, kitty: kittyFlags});
  if (encoded !== undefined) return encoded;
  if (kittyFlags) return kitty(key, kittyFlags);
  if (modes.newline && key.name === 'Enter' && key.mods === 0) return '\r\n';
  return needsModifyOtherKeys(key, modes.modifyOtherKeys)
    ? `\x1b[27;${key.mods + 1};${codeOf(key.name)}~`
    : legacy(key);
}

/** Passes a paste on as it is, except that nothing in a bracketed paste may close the brackets early. */
export function encodePaste(data: Buffer, bracketed: boolean): Buffer {
  if (!bracketed) return data;
  // Dropping only the escapes leaves text behind, which cannot join its neighbours into a new marker.
  const inert = data
    .toString('latin1')
    .replace(/(\x1b+)(\[201~)?/g, (all, _escapes, marker?: string) => marker ?? all);
  return Buffer.from(`\x1b[200~${inert}\x1b[201~`, 'latin1');
}
