/** The text as part of a regular expression that matches just that text. */
export const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** The query as literal text. As in tmux, one with no capitals ignores case. */
export const patternOf = (query: string): RegExp =>
  new RegExp(escaped(query), query === query.toLowerCase() ? 'giu' : 'gu');
