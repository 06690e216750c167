/** Decides whether a key is Reprise's or the pane's: the prefix, the bindings after it, and those that need none. */
import {ALT, CTRL, isCharacter, type Key, keyName, oneName} from '../../base/input.js';
import {LatinKeys} from '../../base/latin-keys.js';
import {type Binding, prefixBindings} from '../../protocol/bindings.js';
import type {Settings} from '../../settings/table.js';

/** This is the default of tmux's `repeat-time`. */
const REPEAT_MS = 500;

export type KeyMeaning = {for: 'pane'} | {for: 'prefix'} | {for: 'nothing'} | {for: 'command'; line: string};

const nameOf = (key: Key): string => oneName(keyName(key));

export class Keyboard {
  held = false;
  readonly #latinKeys: LatinKeys;
  #layout = '';
  #prefixes: string[] = [];
  #bound = new Map<string, Binding>();
  #rootBound = new Map<string, string | null>();
  #repeatUntil = 0;
  #bindsCharacters = false;

  constructor(env = process.env) {
    this.#latinKeys = new LatinKeys(env);
  }

  /** Whether plain characters can go straight to the pane, since none can be a binding now. */
  get passesText(): boolean {
    return !this.held && this.#repeatUntil === 0 && !this.#bindsCharacters;
  }

  applySettings(settings: Settings): void {
    this.#layout = settings.keyboardLayout;
    this.#prefixes = [settings.prefix, settings.prefix2 ?? []].flat().map(oneName);
    this.#bound = new Map(prefixBindings(settings).map(binding => [oneName(binding.key), binding]));
    this.#rootBound = new Map(
      Object.entries(settings.rootKeys).map(([key, command]) => [oneName(key), command]),
    );
    this.#bindsCharacters = [...this.#prefixes, ...this.#rootBound.keys()].some(
      name => name === 'Space' || isCharacter(name),
    );
  }

  noteTyped(text: string): void {
    this.#latinKeys.noteTyped(text);
  }

  /** If the key has any of `mods`, a non-Latin letter stands for the Latin key in its place. */
  asShortcut(key: Key, mods: number): Key {
    return key.mods & mods ? this.#latinKeys.inPlaceOf(key, this.#layout) : key;
  }

  isPrefix(key: Key): boolean {
    return [key, this.asShortcut(key, CTRL | ALT)].some(each => this.#prefixes.includes(nameOf(each)));
  }

  /** Drops a held prefix and ends a repeat, so that the next binding needs the prefix again. */
  reset(): void {
    this.held = false;
    this.#repeatUntil = 0;
  }

  /** A binding of the letter itself comes before one of the Latin key in its place. */
  press(key: Key, now: number): KeyMeaning {
    const {held} = this;
    const repeating = now < this.#repeatUntil;
    this.reset();
    if (held || repeating) {
      const binding =
        this.#bound.get(nameOf(key)) ?? this.#bound.get(nameOf(this.#latinKeys.inPlaceOf(key, this.#layout)));
      if (binding?.repeats) this.#repeatUntil = now + REPEAT_MS;
      if (binding && (held || binding.repeats)) return {for: 'command', line: binding.command};
      if (held) return {for: 'nothing'};
    }
    this.held = this.isPrefix(key);
    if (this.held) return {for: 'prefix'};
    const line =
      this.#rootBound.get(nameOf(key)) ?? this.#rootBound.get(nameOf(this.asShortcut(key, CTRL | ALT)));
    return line ? {for: 'command', line} : {for: 'pane'};
  }
}
