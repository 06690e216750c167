/** Reads a line that was typed at the prompt. It is like a binding's, except that text for an agent needs no quotes. */
import {type CommandName, COMMANDS, isCommandName} from './command-table.js';
import {typedWords} from './completion.js';
import {firstCommand, invocationOf, optionsOf, splitLine, startsWithCommand} from './parse-command.js';

/** The commands that take free text, each with the form of the operands that come before it. */
const BEFORE_TEXT: Partial<Record<CommandName, RegExp>> = {
  send: /^$/,
  queue: /^(add|edit \d+)$/,
  goal: /^set$/,
};

/** `goal` followed by several words, of which the first is no action. */
const GOAL_SENTENCE = /^\s*goal(?=\s+(?!(?:show|set|achieved|abandon)\b)[^\s-]\S*\s+[^\s;\\-])/;

interface FreeText {
  name: CommandName;
  before: string[];
  text: string;
}

/** Finds where a command's free text begins: after its name, its action, and any options. */
function textIn(line: string): FreeText | undefined {
  const [name = '', ...words] = typedWords(line);
  if (!isCommandName(name) || !BEFORE_TEXT[name]) return undefined;
  const takingValues = Object.entries(optionsOf(name)).flatMap(([long, {short, value}]) =>
    value ? [`--${long}`, ...(short ? [`-${short}`] : [])] : [],
  );
  const operands: string[] = [];
  let [end, last] = [line.indexOf(name) + name.length, ''];
  for (const word of words) {
    if (last === '--' || (!/^-\S/.test(word) && !takingValues.includes(last))) {
      if (BEFORE_TEXT[name].test(operands.join(' ')))
        return {name, before: splitLine(line.slice(0, end)), text: line.slice(end).trim()};
      operands.push(word);
    }
    [end, last] = [line.indexOf(word, end) + word.length, word];
  }
  return undefined;
}

/** Text that is wholly in quotes may be followed by options and more commands, and one plain word by options. */
function isWrittenAsInShell(line: string, {name, text}: FreeText): boolean {
  const [word = '', next] = typedWords(text);
  if (/^\$?['"].*['"](\\?;)?$/s.test(word)) {
    const [command, rest] = firstCommand(line, startsWithCommand);
    return invocationOf(command) !== undefined && (rest.trim() === '' || startsWithCommand(rest));
  }
  const flags = /['"\\;]/.test(word) || !next?.startsWith('-') ? undefined : invocationOf(line)?.flags;
  // The -C of `send make -C src` is make's.
  return flags !== undefined && Object.keys(flags).every(flag => flag in (COMMANDS[name].options ?? {}));
}

/** Each command's words. Free text runs to the end of the line, so its command is the last. */
export function splitPromptLine(typed: string): string[][] {
  if (typed.trim() === '') return [];
  const line = typed.replace(GOAL_SENTENCE, 'goal set');
  const found = textIn(line);
  if (found?.text && !isWrittenAsInShell(line, found)) {
    const {before, text} = found;
    return [[...before, ...(before.includes('--') ? [] : ['--']), text]];
  }
  const [command, rest] = firstCommand(line, startsWithCommand);
  return [...(command.trim() === '' ? [] : [splitLine(command)]), ...splitPromptLine(rest)];
}
