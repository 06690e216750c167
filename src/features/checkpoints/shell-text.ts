/**
 * What a command's text says about files. Pure. It is no shell: a path in a variable, a pattern or a script
 * is not found, so what it finds is only ever one more sign beside a file's time of change.
 */
import {basename, resolve} from 'node:path';
import {expandHome} from '../../platform/paths.js';

/** Each field is a list of absolute paths. */
export interface Mentions {
  /** Every word that could be a file's name. */
  named: string[];
  /** The command redirects to these, or gives them to a program that changes its operands. */
  written: string[];
  /** The last command of the text writes these. Any other was written before something that may run for hours. */
  writtenLast: string[];
  /** The command deletes these, so they cannot be looked for afterwards. */
  removed: string[];
  /** The command runs in these folders. */
  folders: string[];
}

const TOKEN = /(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;&|()<>])+|>&|>+\|?|[;&|()\n]/g;
const CHANGES_EACH = /^(touch|tee|rm|unlink|mv|truncate)$/;
const REMOVES = /^(rm|unlink|mv)$/;
const CHANGES_LAST = /^(cp|ln|install|rsync)$/;
const KEYWORD = /^(do|then|else|sudo|git|\{)$/;
const HERE_DOCUMENT = /<<-?\s*['"]?(\w+)['"]?(.*)[^]*?(?:\n\s*\1(?=\n|$)|$)/g;
/** Paths under /dev and /proc mean something else in each process that opens them. */
const NO_FILE = /^\/(dev|proc)\//;
const MAX_WORDS = 200;
/** A longer word is text, and no path. */
const MAX_WORD_LENGTH = 1024;

const unquoted = (word: string): string => word.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, '$1$2$3');

/** Sed's script is the first operand, unless a flag gives it. The empty word is macOS's suffix for a backup. */
function filesOfSed(args: readonly string[]): string[] {
  const givesScript = (arg = ''): boolean => /^(-[a-hj-zA-Z]*[ef]|--expression|--file)$/.test(arg);
  const operands = args.filter((arg, at) => arg !== '' && !arg.startsWith('-') && !givesScript(args[at - 1]));
  return args.some(arg => givesScript(arg.split('=')[0])) ? operands : operands.slice(1);
}

function changedBy([program = '', ...args]: readonly string[]): string[] {
  const name = basename(program);
  const operands = args.filter(arg => !arg.startsWith('-'));
  if (CHANGES_EACH.test(name)) return operands;
  if (name === 'sed' && args.some(arg => /^(-\w*i|--in-place)/.test(arg))) return filesOfSed(args);
  return CHANGES_LAST.test(name) ? operands.slice(-1) : [];
}

export function mentionsIn(command: string, {cwd, home}: {cwd: string; home: string | undefined}): Mentions {
  const mentions: Mentions = {named: [], written: [], writtenLast: [], removed: [], folders: [cwd]};
  const pathOf = (word: string): string =>
    resolve(mentions.folders.at(-1) ?? cwd, expandHome(word.replace(/^\$(HOME\b|\{HOME\})/, '~'), home));
  let [words, targets, previous]: [string[], string[], string] = [[], [], ''];
  for (const token of [
    ...(command.replace(HERE_DOCUMENT, '$2').match(TOKEN) ?? []).slice(0, MAX_WORDS),
    ';',
  ]) {
    if (/^[;&|()\n]$/.test(token)) {
      const changed = changedBy(words).map(pathOf);
      if (words.length + targets.length > 0) mentions.writtenLast = [...targets, ...changed];
      mentions.written.push(...targets, ...changed);
      if (REMOVES.test(basename(words[0] ?? ''))) mentions.removed.push(...changed);
      if (words[0] === 'cd' && words[1]) mentions.folders.push(pathOf(words[1]));
      [words, targets] = [[], []];
    } else if (!token.startsWith('>') && previous !== '>&' && !NO_FILE.test(unquoted(token))) {
      const word = token.length > MAX_WORD_LENGTH ? '…' : unquoted(token);
      if (previous.startsWith('>')) targets.push(pathOf(word));
      else if (words.length > 0 || !KEYWORD.test(word)) words.push(word);
      mentions.named.push(pathOf(word.replace(/^[\w-]+=/, '')));
    }
    previous = token;
  }
  return mentions;
}
