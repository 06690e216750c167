/**
 * What a command's text says about files. Pure. It is no shell: a path in a variable, a pattern or a script
 * is not found, so what it finds is only ever one more sign beside a file's time of change.
 */
import {basename, resolve} from 'node:path';
import {expandHome} from '../storage/paths.js';

/** Each is a list of absolute paths. */
export interface Mentions {
  /** Every word that could be a file's name. */
  named: string[];
  /** Those that it redirects to, or gives to a program that changes its operands. */
  written: string[];
  /** The folders that it runs in. */
  folders: string[];
}

const TOKEN = /(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;&|()<>])+|>&|>+\|?|[;&|()\n]/g;
const CHANGES_EACH = /^(touch|tee|rm|rmdir|unlink|mv|mkdir|truncate|chmod)$/;
const CHANGES_LAST = /^(cp|ln|install|rsync)$/;
const KEYWORD = /^(do|then|else|sudo|git|\{)$/;
const HERE_DOCUMENT = /<<-?\s*['"]?(\w+)['"]?(.*)[^]*?(?:\n\s*\1(?=\n|$)|$)/g;
/** These mean something else in each process that opens them. */
const NO_FILE = /^\/(dev|proc)\//;
const MAX_WORDS = 200;

const unquoted = (word: string): string => word.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, '$1$2$3');

function changedBy([program = '', ...args]: readonly string[]): string[] {
  const name = basename(program);
  const operands = args.filter(arg => !arg.startsWith('-'));
  if (CHANGES_EACH.test(name)) return operands;
  if (name === 'sed' && args.some(arg => /^(-\w*i|--in-place)/.test(arg))) return operands.slice(1);
  return CHANGES_LAST.test(name) ? operands.slice(-1) : [];
}

export function mentionsIn(command: string, {cwd, home}: {cwd: string; home: string | undefined}): Mentions {
  const mentions: Mentions = {named: [], written: [], folders: [cwd]};
  const pathOf = (word: string): string =>
    resolve(mentions.folders.at(-1) ?? cwd, expandHome(word.replace(/^\$(HOME\b|\{HOME\})/, '~'), home));
  let [words, previous]: [string[], string] = [[], ''];
  for (const token of [
    ...(command.replace(HERE_DOCUMENT, '$2').match(TOKEN) ?? []).slice(0, MAX_WORDS),
    ';',
  ]) {
    if (/^[;&|()\n]$/.test(token)) {
      mentions.written.push(...changedBy(words).map(pathOf));
      if (words[0] === 'cd' && words[1]) mentions.folders.push(pathOf(words[1]));
      words = [];
    } else if (!token.startsWith('>') && previous !== '>&' && !NO_FILE.test(unquoted(token))) {
      const word = unquoted(token);
      if (previous.startsWith('>')) mentions.written.push(pathOf(word));
      else if (words.length > 0 || !KEYWORD.test(word)) words.push(word);
      mentions.named.push(pathOf(word.replace(/^[\w-]+=/, '')));
    }
    previous = token;
  }
  return mentions;
}
