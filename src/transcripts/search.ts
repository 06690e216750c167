/**
 * Full-text search: a phrase, in any case, in what was said or what a tool was given or gave back. Only a parse of the
 * conversation can say that it holds the phrase. A scan of its files' bytes is far faster, and can say that it does not.
 */
import {openTranscript} from '../agents/parsing/bytes.js';
import {escaped} from '../base/search-pattern.js';
import type {Turn} from '../base/turn.js';

const buffer = Buffer.allocUnsafe(1024 * 1024);
const MAX_WORD_LENGTH = 200;
/** A longer phrase is scanned for by its longest words. */
const MOST_WORDS = 6;

/** Keys whose values every row repeats. Without them, a search for the project's name would parse every file. */
const LABEL = '"(?:type|role|cwd|model|gitBranch)": ?"';
const MARKUP = new RegExp(`${LABEL}[^"]*|"[\\w-]+":`, 'gi');
const OUTSIDE_MARKUP = `(?!(?<="[\\w-]{1,300})[\\w-]{0,99}":)(?<!${LABEL}[^"]{1,300})`;

/** JSON may write these characters in more than one way, so a phrase is split into words at them. */
const BETWEEN_WORDS = /["\\\s\p{Cc}<>&']+/u;
const GAP = '(?:[ \\\\]|\\\\[nrt])*';
/**
 * Where the neighbour of a word cannot be told: at the end of a string or beside a tag, since a reader joins such pieces,
 * and beside a rarer separator, which is here in its UTF-8 bytes or its escape.
 */
const EDGE = `(?:^|$|["<>&'[\\]\\0-\\x1f\\x7f]|\\\\[bf]|\\\\u....|\\xc2[\\x80-\\xa0]|\\xe1\\x9a\\x80|\\xe2[\\x80\\x81].|\\xe3\\x80\\x80|\\xef\\xbb\\xbf)`;

/** Other forms of letters, such as the micro sign and the last sigma of a word, to which a change of case does not lead. */
const VARIANTS = Array.from('\u00b5\u03c2\u03d0\u03d1\u03d5\u03d6\u03f0\u03f1\u03f4\u03f5\u1e9e\u2126\u212b');

/** A character in the bytes of any of its cases, or as an escape. */
function formsOf(character: string): string {
  if (character < '\x80') return character === '/' ? '\\\\?/' : escaped(character);
  const upper = character.toUpperCase();
  const lower = character.toLowerCase();
  const variants = VARIANTS.filter(variant => variant.toLowerCase().toUpperCase() === lower.toUpperCase());
  const cases = new Set([character, lower, upper, upper.toLowerCase(), lower.toUpperCase(), ...variants]);
  const asEscapes = (text: string): string =>
    text.replace(/[^]/g, unit => `\\\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `(?:${[...cases].flatMap(text => [escaped(Buffer.from(text).toString('latin1')), asEscapes(text)]).join('|')})`;
}

/** A tool's input is searched as compact JSON, and the file may have it laid out with white space. */
function spelled(word: string): string[] {
  const characters = Array.from(word);
  const mayBeSpaced = (at: number): boolean =>
    at > 0 && /^(?:[:,[{].|.[\]}])$/u.test(characters.slice(at - 1, at + 1).join(''));
  return characters.map((character, at) => (mayBeSpaced(at) ? '\\s*' : '') + formsOf(character));
}

export const phrasePattern = (query: string): RegExp =>
  new RegExp(escaped(query.trim()).replace(/\s+/g, '\\s+'), 'iu');

/**
 * For a file's bytes read as Latin-1, one pattern for each word, which looks for it beside its neighbours. A file that
 * holds the phrase matches them all. With `outsideMarkup`, JSON's keys and labels do not count.
 */
export function filePatterns(query: string, {outsideMarkup = false} = {}): RegExp[] {
  const words = query.split(BETWEEN_WORDS).filter(Boolean).map(spelled);
  const patternAt = (at: number): RegExp => {
    const [before, word = [], after] = [words[at - 1], words[at], words[at + 1]];
    const own = word.slice(0, MAX_WORD_LENGTH).join('');
    const ahead =
      after && word.length <= MAX_WORD_LENGTH && `(?=${GAP}(?:${after.slice(0, 8).join('')}|${EDGE}))`;
    const behind = before && `(?<=(?:${before.slice(-8).join('')}|${EDGE})${GAP}${own})`;
    return new RegExp([own, ahead, behind, outsideMarkup && OUTSIDE_MARKUP].filter(Boolean).join(''), 'i');
  };
  return [...words.keys()]
    .sort((a, b) => (words[b]?.length ?? 0) - (words[a]?.length ?? 0))
    .slice(0, MOST_WORDS)
    .map(patternAt);
}

/** The keys and labels of a text that may have been an object in the file, as a tool's input often is. */
export const markupIn = (text: string): string[] =>
  ((/^[[{]/.test(text) || text.includes('{"')) && text.match(MARKUP)) || [];

/** Whether a match may lie in the part of a conversation's text that `markupIn` found. */
export function markupTest(query: string): (markup: string) => boolean {
  const words = query
    .split(BETWEEN_WORDS)
    .filter(Boolean)
    .map(word => phrasePattern(Array.from(word).slice(0, MAX_WORD_LENGTH).join('')));
  return markup => words.some(word => word.test(markup));
}

/**
 * The words of a prompt that its reader may have put together, as it makes `!ls` of `<bash-input>ls`. No scan of the file
 * would find those.
 */
export const composedIn = (prompt: string): string[] =>
  prompt.match(/(?<=^|\n\n)(?:[/!#@[][^\s#]\S*(?: |(?!\S)))+/g)?.flatMap(run => run.trim().split(' ')) ?? [];

/** Matches a list of such words if the phrase may begin in one of them. */
export function composedPattern(query: string): RegExp {
  const [first = '', next] = query.trim().split(/\s+/);
  return new RegExp(escaped(first) + (next === undefined ? '' : '(?!\\S)'), 'iu');
}

/** Whether each pattern is in at least one of the files. */
export function filesMatch(paths: readonly string[], patterns: readonly RegExp[]): boolean {
  let missing = patterns;
  for (const [at, path] of paths.entries()) {
    const file = openTranscript(path);
    try {
      // Reads overlap by the most that a word can span.
      for (let position = 0, isLast = false; !isLast; position += buffer.length - MAX_WORD_LENGTH * 24) {
        const bytes = file.read(buffer, position);
        const text = bytes.toString('latin1');
        isLast = bytes.length < buffer.length;
        if (isLast && at === paths.length - 1) return missing.every(pattern => pattern.test(text));
        missing = missing.filter(pattern => !pattern.test(text));
        if (missing.length === 0) return true;
      }
    } finally {
      file.close();
    }
  }
  return false;
}

export const textsOf = ({prompt, answer, tools, subthreads}: Turn): string[] => [
  prompt,
  answer,
  ...tools.flatMap(({input, result}) => [input, result ?? '']),
  ...subthreads.map(({report}) => report ?? ''),
];
