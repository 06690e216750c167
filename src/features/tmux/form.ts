/** The shape of one row in the tables that turn tmux's commands into Reprise's. */
import {type Arguments, type Definitions, Skip, textOf} from './commands.js';
import type {Argument} from './parser.js';

export interface Translating {
  known: Definitions;
  /** The files that `import-tmux` reads when it is given none. */
  usualFiles: readonly string[];
  /** Has tabs numbered as tmux's windows are, for a binding that names one by its number. */
  useTmuxNumbers: () => void;
  /** Tells the user how the binding differs from tmux's. */
  note: (text: string) => void;
}

/** The words of one command. What is false or undefined is left out. */
export type Words = (string | false | undefined)[];

/** The flags that can be carried over, as getopt lists them, and the command that they make. */
export type Form = readonly [flags: string, (given: Arguments, translating: Translating) => Words];

/** Text that means the same without tmux to expand it. */
export function plainText(word: Argument | undefined): string {
  const text = textOf(word);
  if (/#[{(A-Z]/.test(text)) throw new Skip("it uses one of tmux's formats");
  if (/[\0\ufffd]/.test(text)) throw new Skip('it is not UTF-8 text');
  return text;
}

export function shellText(word: Argument | undefined): string {
  const text = plainText(word);
  if (text.includes('tmux')) throw new Skip('the program that it starts is for tmux');
  return text;
}

export const option = (name: string, value: string | undefined): string[] =>
  value === undefined
    ? []
    : value.startsWith('-')
      ? [`${name}=${plainText(value)}`]
      : [name, plainText(value)];

export const operands = (words: readonly string[]): string[] => [
  ...(words.some(word => word.startsWith('-')) ? ['--'] : []),
  ...words,
];
