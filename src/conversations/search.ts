/** Full-text search: a phrase, in any case, in what was said or what a tool was given or gave back. */
import {openTranscript} from '../agents/transcripts/bytes.js';
import type {Turn} from '../model/turn.js';

const buffer = Buffer.allocUnsafe(1024 * 1024);
const MAX_WORD_LENGTH = 200;

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/**
 * `inText` is the phrase itself. `inFile` is for a file's bytes read as Latin-1: the phrase's longest stretch
 * that JSON leaves as it is, each character in the bytes of either case, or as an escape.
 */
export function patternsOf(query: string): {inText: RegExp; inFile: RegExp} {
  const stretch = query
    .split(/["\\\s\p{Cc}<>&']/u)
    .reduce((best, piece) => (piece.length > best.length ? piece : best), '');
  const forms = (character: string): string => {
    if (character < '\x80') return escaped(character);
    const cases = [...new Set([character, character.toLowerCase(), character.toUpperCase()])];
    const asEscapes = (text: string): string =>
      text.replace(/[^]/g, unit => `\\\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
    return `(?:${cases.flatMap(text => [escaped(Buffer.from(text).toString('latin1')), asEscapes(text)]).join('|')})`;
  };
  return {
    inText: new RegExp(escaped(query.trim()).replace(/\s+/g, '\\s+'), 'iu'),
    inFile: new RegExp(Array.from(stretch).slice(0, MAX_WORD_LENGTH).map(forms).join(''), 'i'),
  };
}

export function fileHolds(path: string, pattern: RegExp): boolean {
  const file = openTranscript(path);
  try {
    // Reads overlap by the most that a match can span.
    for (let position = 0; ; position += buffer.length - MAX_WORD_LENGTH * 12) {
      const bytes = file.read(buffer, position);
      if (pattern.test(bytes.toString('latin1'))) return true;
      if (bytes.length < buffer.length) return false;
    }
  } finally {
    file.close();
  }
}

export function turnHolds({prompt, answer, tools, subthreads}: Turn, pattern: RegExp): boolean {
  return [
    prompt,
    answer,
    ...tools.flatMap(({input, result}) => [input, result]),
    ...subthreads.map(({report}) => report),
  ].some(text => text && pattern.test(text));
}
