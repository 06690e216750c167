/** Markdown as styled rows. Nothing in it is fetched or opened, and HTML stays text. */
import {lexer, type MarkedToken, type Token, type Tokens} from 'marked';
import {type Line, lineWidth, wrapPieces} from '../ui/sheet.js';
import {joinStyles, type Theme} from '../ui/theme.js';

const [ITALIC, UNDERLINED, STRUCK] = ['3', '4', '9'];
/** Nesting that would leave fewer columns than this is shown as it was written. */
const LEAST_COLS = 12;

export const plainRows = (text: string, style: string, cols: number): Line[] =>
  text.split('\n').flatMap(line => wrapPieces([{text: line.replaceAll('\t', '    '), style}], cols));

export const indented = (rows: readonly Line[], first: Line, rest = first): Line[] =>
  rows.map((row, at) => [...(at === 0 ? first : rest), ...row]);

function inline(tokens: readonly Token[], style: string, theme: Theme): Line {
  return (tokens as MarkedToken[]).flatMap((token): Line => {
    const within = (more: string): Line =>
      'tokens' in token && token.tokens
        ? inline(token.tokens, joinStyles(style, more), theme)
        : [{text: 'text' in token ? token.text : token.raw, style: joinStyles(style, more)}];
    switch (token.type) {
      case 'br':
        return [{text: '\n', style}];
      case 'checkbox':
        return [];
      case 'link':
      case 'image':
        return [
          ...within(UNDERLINED),
          ...(token.href.endsWith(token.text) ? [] : [{text: ` (${token.href})`, style: theme.dim}]),
        ];
      default:
        return within(
          {strong: theme.bold, em: ITALIC, del: STRUCK, codespan: theme.accent}[token.type as string] ?? '',
        );
    }
  });
}

/** Agents break lines where they mean to, so every break is kept. */
function flowed(line: Line, cols: number): Line[] {
  const lines: Line[] = [[]];
  for (const piece of line)
    for (const [at, text] of piece.text.split('\n').entries()) {
      if (at > 0) lines.push([]);
      lines.at(-1)?.push({...piece, text});
    }
  return lines.flatMap(each => wrapPieces(each, cols));
}

function table({header, rows}: Tokens.Table, theme: Theme, cols: number): Line[] {
  const cells = [header, ...rows].map((row, at) =>
    row.map(({tokens}) => inline(tokens, at === 0 ? theme.bold : '', theme)),
  );
  const widths = header.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, lineWidth(row[column] ?? [])), 1),
  );
  const room = Math.max(widths.length, cols - 3 * (widths.length - 1));
  let widest = room;
  while (widths.reduce((sum, width) => sum + Math.min(width, widest), 0) > room) widest--;
  const fitted = widths.map(width => Math.min(width, widest));
  const [top = [], ...rest] = cells.map(row => {
    const wrapped = fitted.map((width, column) => wrapPieces(row[column] ?? [], width));
    return Array.from({length: Math.max(...wrapped.map(({length}) => length))}, (_, y) =>
      wrapped.flatMap(({[y]: part = []}, column) => [
        {text: column > 0 ? ' │ ' : '', style: theme.border},
        ...part,
        {text: ' '.repeat(Math.max(0, (fitted[column] ?? 0) - lineWidth(part))), style: ''},
      ]),
    );
  });
  return [
    ...top,
    [{text: fitted.map(width => '─'.repeat(width)).join('─┼─'), style: theme.border}],
    ...rest.flat(),
  ];
}

function list({items, ordered, start}: Tokens.List, theme: Theme, cols: number): Line[] {
  return items.flatMap(({tokens, task, checked}, at) => {
    const mark = `${ordered ? `${Number(start) + at}.` : '•'} ${task ? (checked ? '[x] ' : '[ ] ') : ''}`;
    const rows = blocks(tokens, theme, cols - mark.length).filter(row => row.length > 0);
    return indented(rows, [{text: mark, style: theme.accent}], [{text: ' '.repeat(mark.length), style: ''}]);
  });
}

function block(token: MarkedToken, theme: Theme, cols: number): Line[] {
  if (cols < LEAST_COLS) return plainRows(token.raw.trim(), '', cols);
  switch (token.type) {
    case 'space':
    case 'checkbox':
      return [];
    case 'heading':
      return flowed(
        inline(token.tokens, joinStyles(theme.bold, token.depth < 3 ? theme.accent : ''), theme),
        cols,
      );
    case 'code':
      return indented(plainRows(token.text, '', cols - 2), [{text: '│ ', style: theme.border}]);
    case 'blockquote':
      return indented(blocks(token.tokens, theme, cols - 2), [{text: '▎ ', style: theme.dim}]);
    case 'hr':
      return [[{text: '─'.repeat(cols), style: theme.border}]];
    case 'list':
      return list(token, theme, cols);
    case 'table':
      return table(token, theme, cols);
    case 'paragraph':
    case 'text':
      return flowed(inline([token], '', theme), cols);
    default:
      return plainRows(token.raw.trimEnd(), '', cols);
  }
}

const blocks = (tokens: readonly Token[], theme: Theme, cols: number): Line[] =>
  (tokens as MarkedToken[])
    .map(token => block(token, theme, cols))
    .flatMap(rows => (rows.length > 0 ? [[], ...rows] : []))
    .slice(1);

export function markdownRows(text: string, theme: Theme, cols: number): Line[] {
  try {
    return blocks(lexer(text), theme, cols);
  } catch {
    // Nesting thousands deep overflows the lexer's stack.
    return plainRows(text, '', cols);
  }
}
