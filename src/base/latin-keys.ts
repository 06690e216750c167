/**
 * Finds the key of a US keyboard in whose place a non-Latin letter is. A terminal names the letter and
 * not the layout, and layouts of one script disagree: Ctrl with с is C-c in Russian and C-s in Serbian.
 * So the layout is the one that the user has set, or else the one that fits what was typed lately.
 */
import {CTRL, type Key, SHIFT} from './input.js';
import {KEYBOARD_LAYOUTS, type KeyboardLayout, US_KEYS, USUAL_LAYOUTS} from './keyboard-layout-table.js';

/** This is enough for a language's own letters to appear, and few enough to follow a change of layout. */
const RECENT_LETTERS = 40;
/** Every alphabet but the Latin one starts after its accents. */
const BEYOND_LATIN = /[^\0-\u036f]/u;

const has = ({plain, shifted = ''}: KeyboardLayout, letter: string): boolean =>
  plain.includes(letter) || shifted.includes(letter);

/** The character of the US key, if the layout has that letter. */
function placeIn({plain, shifted = ''}: KeyboardLayout, {name, mods}: Key): string | undefined {
  const small = name.toLowerCase();
  const at = plain.indexOf(small);
  if (at >= 0) return US_KEYS[mods & SHIFT || small !== name ? 'shifted' : 'plain'][at];
  // Text comes without its Shift, but a key that comes with Ctrl names every modifier.
  return mods & CTRL && !(mods & SHIFT) ? undefined : US_KEYS.shifted[shifted.indexOf(name)];
}

export class LatinKeys {
  readonly #local: KeyboardLayout[];
  #recent: string[] = [];

  constructor(env: Readonly<Record<string, string | undefined>>) {
    const given = env.LC_ALL || env.LC_CTYPE || env.LANG || '';
    const names = [given.split(/[.@]/)[0], given.split(/[_.@]/)[0]];
    this.#local = Object.values(KEYBOARD_LAYOUTS).filter(({locale}) => locale && names.includes(locale));
  }

  noteTyped(text: string): void {
    if (!BEYOND_LATIN.test(text)) return;
    const letters = Array.from(text.toLowerCase()).filter(letter => BEYOND_LATIN.test(letter));
    this.#recent = [...this.#recent, ...letters].slice(-RECENT_LETTERS);
  }

  /** Any key but a non-Latin letter comes back as it is. `layout` is the `keyboardLayout` setting. */
  inPlaceOf(key: Key, layout: string): Key {
    if (!BEYOND_LATIN.test(key.name)) return key;
    const chosen = KEYBOARD_LAYOUTS[layout];
    const name =
      (chosen && placeIn(chosen, key)) ??
      this.#likeliestFirst()
        .map(each => placeIn(each, key))
        .find(Boolean);
    return name === undefined ? key : {name, mods: key.mods};
  }

  #likeliestFirst(): KeyboardLayout[] {
    const count = (fits: (letter: string) => boolean): number => this.#recent.filter(fits).length;
    return [...this.#local, ...Object.values(USUAL_LAYOUTS)]
      .map(layout => ({
        layout,
        typable: count(letter => has(layout, letter)),
        local: Number(this.#local.includes(layout)),
        unshifted: count(letter => layout.plain.includes(letter)),
      }))
      .sort((a, b) => b.typable - a.typable || b.local - a.local || b.unshifted - a.unshifted)
      .map(({layout}) => layout);
  }
}
