/** Works out what an alias or a function of the user's shell runs in an agent's name. Pure. */
import {basename} from 'node:path';
import type {Environment} from '../base/environment.js';

export interface TracedCommand {
  /** The agent's program, after any wrapper such as `npx` or `firejail` and that one's arguments. */
  words: string[];
  /** The arguments that the definition gives the agent. */
  flags: string[];
  /** What it exported or unset on the way, or set for that command alone. */
  variables: Partial<Environment>;
}

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
/** These words only say how the next is run. */
const MODIFIERS = ['command', 'exec', 'builtin', 'noglob', 'nocorrect', 'env', '/usr/bin/env'];
/** These commands may have the agent's name among their words, and do not start it. */
const BYSTANDERS = ['eval', 'echo', 'printf', 'test', '[', '[[', 'set', 'local', 'case', 'for'];

/** Whether a definition is for the agent at all. `alias pi='pnpm install'` is not, and must not be run to find out. */
export function startsAgent(name: string, definition: string): boolean {
  const body = definition.replace(/^#.*\n/gm, '').replace(/^(alias )?[\w.+-]+=|^.*\n/, '');
  const word = new RegExp(`(?<![\\w.-])${name.replace(/[.+]/g, '\\$&')}(?![\\w.]|@(?!latest|\\d))`);
  return word.test(body) || /\$\{?(0|FUNCNAME)|autoload -X|status (current-)?function/.test(body);
}

/** Gives `NAME=value` for each variable that a command exports, and `NAME` for each that it unsets. */
function exportsOf([command = '', ...words]: readonly string[]): string[] {
  const hasFlag = words.some(word => /^(-\w*x|--export)/.test(word));
  const operands = words.filter(word => !word.startsWith('-'));
  if (command === 'set') return hasFlag && operands.length === 2 ? [operands.join('=')] : [];
  if (command === 'unset') return words.includes('-f') ? [] : operands;
  return command === 'export' || (hasFlag && ['local', 'declare', 'typeset'].includes(command))
    ? operands.filter(word => ASSIGNMENT.test(word))
    : [];
}

/** The position of the word that names the agent, or -1. A wrapper's own arguments may have that name too. */
function agentAt(name: string, words: readonly string[]): number {
  const isNamed = (word: string): boolean => !word.startsWith('-') && basename(word).startsWith(name);
  if (isNamed(words[0] ?? '')) return 0;
  const at = words.findLastIndex(isNamed);
  return at >= 0 ? at : words.findIndex(word => !word.startsWith('-') && word.includes(name));
}

/** `trace` is what the shell ran when it was given the name and `args`. The last command that has them is the program. */
export function tracedCommand(
  name: string,
  args: readonly string[],
  trace: readonly string[][],
): TracedCommand | undefined {
  for (const [line, all] of [...trace.entries()].reverse()) {
    // With an option, as in `env -u NAME`, the word is a wrapper like any other.
    const start = all.findIndex(
      (word, at) => !ASSIGNMENT.test(word) && (!MODIFIERS.includes(word) || all[at + 1]?.startsWith('-')),
    );
    const words = all.slice(start);
    const argsAt = words.findLastIndex((_, at) => at > 0 && args.every((arg, i) => words[at + i] === arg));
    const at = agentAt(name, words.slice(0, Math.max(argsAt, 0)));
    if (start < 0 || at < 0 || BYSTANDERS.includes(words[0] ?? '')) continue;

    const earlier = trace.slice(0, line);
    // bash traces each `NAME=value` before a command as a line of its own.
    const own = earlier.slice(
      earlier.findLastIndex(([first = '', more]) => more ?? !/^[A-Z_]\w*=/.test(first)) + 1,
    );
    const assignments = [...own.flat(), ...all.slice(0, start)].filter(word => ASSIGNMENT.test(word));
    const pairs = [...earlier.flatMap(exportsOf), ...assignments].map(word => {
      const [, variable = word, value] = ASSIGNMENT.exec(word) ?? [];
      return [variable, value] as const;
    });
    return {
      words: words.slice(0, at + 1),
      flags: [...words.slice(at + 1, argsAt), ...words.slice(argsAt + args.length)],
      variables: Object.fromEntries(pairs),
    };
  }
  return undefined;
}
