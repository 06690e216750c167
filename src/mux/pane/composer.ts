/** Whether an agent's composer may hold text. Keys and statuses are all there is to go by, so in doubt it does. */
import {type Key, keyName, typedText} from '../../base/input.js';
import {isMidTurn, type Status} from '../../base/status.js';

/** These keys change a mode or move the cursor, and add no text. */
const HARMLESS = /^(Escape|S-Tab|Left|Right|Home|End|PageUp|PageDown|C-[aelot])$/;
/** After these commands an agent may stand at an earlier turn, which it records only with the next prompt. */
const REWINDS = /^\/(rew|checkpoint|undo|tree)/;
const MAX_LENGTH = 4096;

export class Composer {
  #text = '';
  /** The composer may hold more than `#text`: a recalled or restored prompt, or one that an Enter did not send. */
  #unsure = false;
  /** The user may have rewound the conversation inside the agent, since its last turn began. */
  mayHaveRewound = false;
  /** How many times Escape has been pressed since the last text. Twice opens an agent's own rewind. */
  #escapes = 0;
  /** There may be text after the cursor, which neither C-u nor Backspace deletes. */
  #isCursorBack = false;

  get mayHoldText(): boolean {
    return this.#unsure || this.#text !== '';
  }

  handOver(): {text: string; unsure: boolean; mayHaveRewound?: boolean} {
    return {text: this.#text, unsure: this.#unsure, mayHaveRewound: this.mayHaveRewound};
  }

  inherit({text, unsure, mayHaveRewound = false}: ReturnType<Composer['handOver']>): void {
    [this.#text, this.#unsure, this.mayHaveRewound] = [text, unsure, mayHaveRewound];
  }

  add(text: string): void {
    this.#escapes = 0;
    this.#unsure ||= this.#text.length + text.length > MAX_LENGTH;
    this.#text = (this.#text + text).slice(-MAX_LENGTH);
  }

  key(key: Key, status: Status): void {
    const name = keyName(key);
    if (name === 'Escape') this.#escapes++;
    this.mayHaveRewound ||= name === 'Enter' && (this.#escapes > 1 || REWINDS.test(this.#text));
    if (/^(Left|Home|C-a)$/.test(name)) this.#isCursorBack ||= this.mayHoldText;
    else if (/^(End|C-e|Enter)$/.test(name)) this.#isCursorBack = false;
    if (name === 'C-c') this.clear();
    else if (this.#isCursorBack && /^(C-u|BSpace)$/.test(name)) this.#unsure = true;
    else if (name === 'C-u' && !/[\r\n]/.test(this.#text)) this.clear();
    else if (name === 'Enter') this.#enter(status);
    else if (name === 'BSpace') this.#text = this.#text.replace(/.$/su, '');
    else if (/^(.-Enter|C-j)$/.test(name)) this.add('\n');
    else if (typedText(key)) this.add(name === 'Space' ? ' ' : name);
    else this.#unsure ||= !HARMLESS.test(name);
  }

  statusChanged(before: Status, now: Status): void {
    if (now === 'working' && !isMidTurn(before))
      [this.#unsure, this.mayHaveRewound, this.#escapes] = [false, false, 0];
    // An agent that is interrupted may put the prompt back.
    else if (now === 'idle' && isMidTurn(before)) this.#unsure = true;
  }

  clear(): void {
    [this.#text, this.#unsure, this.#isCursorBack] = ['', false, false];
  }

  /** An Enter may only add a line or take a completion. That it sent the text shows when a turn starts. */
  #enter(status: Status): void {
    if (this.#text.endsWith('\\')) this.add('\n');
    else {
      const startsNoTurn = isMidTurn(status) || this.#text.startsWith('/');
      this.#unsure = /(^|\s)@\S*$/.test(this.#text) || (this.mayHoldText && !startsNoTurn);
      this.#text = '';
    }
  }
}
