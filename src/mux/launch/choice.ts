/**
 * The question that a pane asks before it launches its agent: when the `resume` setting is `ask`, or when the
 * agent would come back in another setup. Text that was meant for the agent must not answer it.
 */
import {type Key, keyName, typedText} from '../../base/input.js';

export type Answer = 'resume' | 'fresh' | 'shell';

export interface Question {
  /** How the setup would differ from the one that the agent had. */
  differences: string[];
  canResume: boolean;
}

interface Option {
  answer: Answer;
  label: string;
  /** The letter that chooses it, beside its number. */
  letter?: string;
}

const MOVES = new Map(Object.entries({Up: -1, Left: -1, k: -1, Down: 1, Right: 1, Tab: 1, j: 1}));
const IGNORED = 'Typing is ignored here. Choose with the arrows, then press Enter.';

function optionsFor({differences, canResume}: Question): Option[] {
  if (differences.length === 0)
    return [
      {answer: 'resume', label: 'Resume Conversation', letter: 'r'},
      {answer: 'fresh', label: 'Start Fresh', letter: 'f'},
    ];
  const shell: Option = {answer: 'shell', label: 'Open a Shell, to Set It Right'};
  return canResume
    ? [{answer: 'resume', label: 'Resume Anyway'}, {answer: 'fresh', label: 'Start Fresh'}, shell]
    : [{answer: 'resume', label: 'Start Anyway'}, shell];
}

export class ResumeChoice {
  readonly #options: Option[];
  readonly #usual: number;
  #at: number;
  /** Text has been typed, so the next Enter, digit or letter is probably more of it. */
  #isTypedAt = false;

  constructor(
    readonly question: Question,
    private readonly write: (text: string) => void,
    private readonly answered: (answer: Answer) => void,
  ) {
    this.#options = optionsFor(question);
    // A stray Enter must not send a conversation to another provider.
    this.#at = this.#usual = Math.max(
      0,
      this.#options.findIndex(({answer}) => answer === 'shell'),
    );
    write(`\x1b[?25l\x1b[?7l${'\n'.repeat(this.#options.length)}`);
    this.#draw();
  }

  /** Takes a key that a script names, which answers at once. Returns false if it neither answers nor moves the choice. */
  press(key: Key): boolean {
    const name = keyName(key);
    const chosen = this.#options[name === 'Enter' ? this.#at : this.#indexFor(name)];
    if (chosen) this.answered(chosen.answer);
    return chosen !== undefined || this.#move(name);
  }

  /** A typed key may be the start of a prompt, so a letter or a digit only points at an option, and Enter answers. */
  key(key: Key): void {
    const [name, isText] = [keyName(key), typedText(key) !== undefined];
    if (this.#isTypedAt && (isText || name === 'Enter')) return;
    if (name === 'Enter') this.press(key);
    else if (this.#indexFor(name) >= 0) this.#pointAt(this.#indexFor(name));
    else if (!this.#move(name) && isText) this.ignoreText();
  }

  ignoreText(): void {
    [this.#at, this.#isTypedAt] = [this.#usual, true];
    this.#draw();
  }

  erase(): void {
    this.write(`\r\x1b[${this.#options.length}A\x1b[J\x1b[?7h\x1b[?25h`);
  }

  #indexFor(name: string): number {
    return this.#options.findIndex(
      ({letter}, at) => name === String(at + 1) || name.toLowerCase() === letter,
    );
  }

  #move(name: string): boolean {
    const [step, {length}] = [MOVES.get(name), this.#options];
    if (step) this.#pointAt((this.#at + step + length) % length);
    return step !== undefined;
  }

  #pointAt(at: number): void {
    [this.#at, this.#isTypedAt] = [at, false];
    this.#draw();
  }

  #draw(): void {
    const lines = this.#options.map(
      ({label}, index) =>
        `${index === this.#at ? '\x1b[1;7m›' : ' '} ${index + 1}. ${label} \x1b[m\x1b[K\r\n`,
    );
    this.write(`\r\x1b[${lines.length}A${lines.join('')}${this.#isTypedAt ? IGNORED : ''}\x1b[K`);
  }
}
