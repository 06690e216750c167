/** Whether an agent's composer may hold text. Keys are all there is to go by, so in doubt it does. */
import {type Key, keyName, typedText} from '../../model/input.js';

/** They change a mode, or move in what is there, and add nothing. */
const HARMLESS = /^(Escape|S-Tab|Left|Right|Home|End|PageUp|PageDown|C-[aelot])$/;

export class Composer {
  #length = 0;

  get mayHoldText(): boolean {
    return this.#length > 0;
  }

  add(text: string): void {
    this.#length += text.length;
  }

  key(key: Key): void {
    const name = keyName(key);
    if (/^(Enter|C-c|C-u)$/.test(name)) this.clear();
    else if (name === 'BSpace') this.#length = Math.max(0, this.#length - 1);
    else if (typedText(key)) this.#length++;
    // Such as Up, which recalls a prompt of any length.
    else if (!HARMLESS.test(name)) this.#length = Infinity;
  }

  clear(): void {
    this.#length = 0;
  }
}
