/**
 * The word after a flag that agents.json does not list may be that flag's value, which lasts, or the first
 * prompt, which must never be sent twice. Pure.
 */
import {splitOptions} from './options.js';
import type {Agent} from './registry.js';

export interface DoubtfulWord {
  flag: string;
  word: string;
}

const isPhrase = (text: string): boolean => /\s/.test(text.trim());

/** There is one prompt at most: the last phrase, or else the last word. `valued` lists flags known to take a value. */
export function doubtfulWord(
  agent: Agent,
  args: readonly string[],
  valued: readonly string[] = [],
): DoubtfulWord | undefined {
  const {values, lists, choosing, once, folder, worktree, operands} = agent.options;
  if (operands !== 'prompt') return undefined;
  const known = [values ?? [], lists, choosing, once, folder, worktree, valued, ['--', '--model']].flat();
  const split = splitOptions(agent, args);
  if (split.some(({flag, words: [word = '']}) => flag === undefined && isPhrase(word))) return undefined;
  const candidates = split.flatMap(({flag, words: [, word]}) =>
    flag !== undefined && word !== undefined && !known.includes(flag) ? {flag, word} : [],
  );
  // An agent whose entry has no `values` relies on each unlisted flag having one, so only a phrase is doubted for it.
  return candidates.findLast(({word}) => isPhrase(word)) ?? (values && candidates.at(-1));
}

/** The flag goes last, where a parser that wants a value for it finds none and says so. */
export function withoutWord(agent: Agent, args: readonly string[], {flag, word}: DoubtfulWord): string[] {
  const others = splitOptions(agent, args).filter(({words}) => words[0] !== flag || words[1] !== word);
  return [...others.flatMap(({words}) => words), flag];
}

/** Whether a program's last output complains that the flag was given no value, as commander, clap, argparse and Go's parsers do. */
export function asksForValue(output: string, flag: string): boolean {
  return output
    .split('\n')
    .some(
      line =>
        line.split(/[^\w-]+/).includes(flag) &&
        /missing|require|expected|needs/i.test(line) &&
        /argument|value/i.test(line),
    );
}
