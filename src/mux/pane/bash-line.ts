/**
 * Works out which line bash is running. It can tell only the last entry of its history, and it keeps some lines out of
 * that: a repeat, one that begins with a space, or all of them. Such a line is that entry again, what the keys spelled
 * or what a revival put there, and the screen shows which. No text is ever taken from the screen, where any program
 * can write.
 */
import {plainLines} from '../../base/styled-text.js';
import {joinRows} from '../../scrollback/pane-text.js';
import type {PaneOutput} from '../../scrollback/pane-output.js';
import type {CommandMark} from './shell-marks.js';

export interface LiveBashLine {
  /** The number of the history's last entry, before the line was read. */
  history: number | undefined;
  /** The prompt's last line, without its spaces. It is undefined if its end was not marked. */
  prompt: string | undefined;
  /** These keys came before the prompt, and an earlier program may have read them. */
  early: string;
  /** What the keys spelled before the last Enter. */
  typed: string;
}

const withoutSpaces = (text: string): string => text.replace(/\s/g, '');

/** Such a line would mean something else with another history. */
const refersToHistory = (line: string): boolean =>
  /^\^|![^\s=(]/.test(line.replace(/\\.|'[^']*'|("(?:\\.|[^"\\])*")/g, '$1'));

export class BashLine {
  #state: LiveBashLine = {history: undefined, prompt: undefined, early: '', typed: ''};

  constructor(
    private readonly pane: {readonly output: PaneOutput; readonly input: {readonly draft: string}},
  ) {}

  handOver(): LiveBashLine {
    return this.#state;
  }

  inherit(state: LiveBashLine): void {
    this.#state = state;
  }

  promptBegan(history: number | undefined): void {
    Object.assign(this.#state, {history, prompt: undefined, early: this.pane.input.draft});
  }

  promptDrawn(): void {
    this.#state.prompt ??= withoutSpaces(this.#shown().trimEnd().split('\n').at(-1) ?? '');
  }

  entered(typed: string): void {
    this.#state.typed = typed;
  }

  /** `offered` is the line that a revival has put at this prompt. */
  lineOf({entry, history}: CommandMark, offered: string | undefined): string | undefined {
    const {history: before, prompt, early, typed} = this.#state;
    this.#state.history = history;
    if (history !== undefined && before !== undefined && history > before) return entry;
    // The draft has a line break for each key that may have moved the cursor.
    const spelled = [typed, typed.startsWith(early) ? typed.slice(early.length) : ''].filter(
      line => prompt !== undefined && line.trim() && !/\p{Cc}/u.test(line) && !refersToHistory(line),
    );
    const shown = withoutSpaces(this.#shown());
    const isShown = (line: string): boolean => shown.endsWith((prompt ?? '') + withoutSpaces(line));
    if (typed === '!!') return entry;
    return [...spelled, offered, entry].find(line => line !== undefined && isShown(line));
  }

  /** The screen's text, down to the cursor's row. */
  #shown(): string {
    const {emulator} = this.pane.output;
    return plainLines(joinRows(emulator.rows().slice(0, emulator.cursor.y + 1)));
  }
}
