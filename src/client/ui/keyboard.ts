/** Decides whether a key is Reprise's or the pane's: the prefix, the bindings after it, and those that need none. */
import {isCharacter, type Key, keyName} from '../../model/input.js';
import {prefixBindings, repeats} from '../../protocol/bindings.js';
import type {Settings} from '../../settings/table.js';

/** tmux's `repeat-time`. */
const REPEAT_MS = 500;

export type KeyMeaning = {for: 'pane'} | {for: 'prefix'} | {for: 'nothing'} | {for: 'command'; line: string};

/** Legacy encoding sends these as one byte, so a binding of one name must also answer to the other. */
const SAME_BYTE: Readonly<Record<string, string>> = {
  'C-@': 'C-Space',
  'C-2': 'C-Space',
  'C-/': 'C-_',
  'C-6': 'C-^',
  'C-i': 'Tab',
  'C-m': 'Enter',
  'C-[': 'Escape',
};

const oneName = (name: string): string => SAME_BYTE[name] ?? name;

export class Keyboard {
  held = false;
  #prefix = '';
  #bound = new Map<string, string>();
  #rootBound = new Map<string, string | null>();
  #repeatUntil = 0;
  #bindsCharacters = false;

  /** No character, by itself, can mean anything but itself now. */
  get passesText(): boolean {
    return !this.held && this.#repeatUntil === 0 && !this.#bindsCharacters;
  }

  applySettings(settings: Settings): void {
    this.#prefix = oneName(settings.prefix);
    this.#bound = new Map(prefixBindings(settings).map(({key, command}) => [oneName(key), command]));
    this.#rootBound = new Map(
      Object.entries(settings.rootKeys).map(([key, command]) => [oneName(key), command]),
    );
    this.#bindsCharacters = [this.#prefix, ...this.#rootBound.keys()].some(
      name => name === 'Space' || isCharacter(name),
    );
  }

  isPrefix(key: Key): boolean {
    return oneName(keyName(key)) === this.#prefix;
  }

  press(key: Key, now: number): KeyMeaning {
    const name = oneName(keyName(key));
    const {held} = this;
    const line = this.#bound.get(name);
    const repeating = now < this.#repeatUntil;
    this.held = false;
    this.#repeatUntil = 0;
    if (line !== undefined && (held || (repeating && repeats(line)))) {
      if (repeats(line)) this.#repeatUntil = now + REPEAT_MS;
      return {for: 'command', line};
    }
    if (held) return {for: 'nothing'};
    this.held = name === this.#prefix;
    if (this.held) return {for: 'prefix'};
    const rootLine = this.#rootBound.get(name);
    return rootLine ? {for: 'command', line: rootLine} : {for: 'pane'};
  }
}
