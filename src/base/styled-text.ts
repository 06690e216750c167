/**
 * Styled text is the one form in which a row travels to a client and a line rests in history.
 * It is the text itself plus the marks below. Cells never hold control characters, so marks need
 * no escaping, and since widths are marked, reading it back needs no Unicode table and cannot
 * disagree with the emulator that wrote it. Each string starts and ends in the default style.
 */
export type Styled = string;

/** The next code point belongs to the cell before it. */
export const JOIN = '\x01';
/** The cell before it is two columns wide. */
export const WIDE = '\x02';
/** Surrounds the URI of the cells that follow; an empty URI ends the link. */
export const LINK = '\x03';
/** Ends a line that was cut for its length and goes on in the next. */
export const CONTINUES = '\x05';
/** Ends a divider, which fills exactly one row of the pane. */
export const RULE = '\x06';
/** Starts SGR parameters, ended by `m`, that replace the whole style. */
export const STYLE = '\x1b';

export interface Cell {
  readonly text: string;
  /** 0 is the right half of a wide cell. */
  readonly width: 0 | 1 | 2;
  /** SGR parameters; empty is the default style. */
  readonly style: string;
  readonly link: string;
}

export const BLANK: Cell = {text: ' ', width: 1, style: '', link: ''};

const MARKS = /\x1b[^m]*m|\x03[^\x03]*\x03|[\x01\x02\x05\x06]/g;

export function plainText(styled: Styled): string {
  return styled.replace(MARKS, '');
}

/** Most cells are one of these, and are shared. */
const PLAIN_CELLS = Array.from({length: 0x7f}, (_, code): Cell =>
  code === 0x20 ? BLANK : {text: String.fromCharCode(code), width: 1, style: '', link: ''},
);

const codePointEnd = (text: string, at: number): number =>
  at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);

export function toCells(styled: Styled): Cell[] {
  const cells: Cell[] = [];
  let style = '';
  let link = '';
  for (let at = 0; at < styled.length;) {
    const code = styled.charCodeAt(at);
    if (code < 0x20) {
      const mark = styled[at++];
      if (mark !== STYLE && mark !== LINK) continue;
      const found = styled.indexOf(mark === STYLE ? 'm' : LINK, at);
      const value = styled.slice(at, found < 0 ? undefined : found);
      at += value.length + 1;
      if (mark === STYLE) style = value;
      else link = value;
      continue;
    }
    let text = styled.slice(at, (at = code < 0xd800 ? at + 1 : codePointEnd(styled, at)));
    while (styled[at] === JOIN) text += styled.slice(at + 1, (at = codePointEnd(styled, at + 1)));
    if (styled[at] === WIDE) cells.push({text, width: 2, style, link}, {text: '', width: 0, style, link});
    else {
      const isShared = code < 0x7f && text.length === 1 && style === '' && link === '';
      cells.push((isShared && PLAIN_CELLS[code]) || {text, width: 1, style, link});
    }
  }
  return cells;
}

export function fromCells(cells: readonly Cell[]): Styled {
  let styled = '';
  let style = '';
  let link = '';
  for (const cell of cells) {
    if (cell.width === 0) continue;
    if (cell.style !== style) styled += `${STYLE}${(style = cell.style)}m`;
    if (cell.link !== link) styled += LINK + (link = cell.link) + LINK;
    styled += cell.text.length > 1 ? Array.from(cell.text).join(JOIN) : cell.text;
    if (cell.width === 2) styled += WIDE;
  }
  return styled + (style && `${STYLE}m`) + (link && LINK + LINK);
}

export interface WrappedLine {
  cells: Cell[];
  /** The index in `cells` at which each row starts. There is always at least one row. */
  starts: number[];
}

/** What a divider gives up in a narrow pane, in order: the time, the rule before its words, the date. */
const DISPENSABLE = [/ \d\d:\d\d/, /\u2500\u2500 /, / \xb7 .*(?= \u2500)/];
const CLOSING_RULE = ' ──';

/** A divider is always one row: its rule is drawn out, or it is shortened, and only then cut. */
function fitDivider(divider: Styled, cols: number): Cell[] {
  const fits = (text: Styled): boolean => toCells(text).length - CLOSING_RULE.length <= cols;
  const cells = toCells(
    DISPENSABLE.reduce((text, part) => (fits(text) ? text : text.replace(part, '')), divider),
  );
  const rule = cells.at(-1) ?? BLANK;
  return Array.from({length: cols}, (_, x) => {
    const cell = cells[x] ?? rule;
    return x + cell.width > cols ? rule : cell;
  });
}

/** Lays a logical line out in rows. Trailing blanks never make a row, and a wide cell is never cut. */
export function wrapLine(styled: Styled, cols: number): WrappedLine {
  if (styled.endsWith(RULE)) return {cells: fitDivider(styled, cols), starts: [0]};
  const cells = toCells(styled);
  const end = cells.findLastIndex(cell => cell.text !== ' ') + 1;
  const starts = [0];
  let start = 0;
  while (start + cols < end) {
    start += cols > 1 && cells[start + cols]?.width === 0 ? cols - 1 : cols;
    starts.push(start);
  }
  cells.length = Math.min(cells.length, start + cols);
  return {cells, starts};
}

export function rowsOf({cells, starts}: WrappedLine): Cell[][] {
  return starts.map((start, row) => cells.slice(start, starts[row + 1]));
}

/** Logical lines as plain text, each ended by a newline, without trailing blanks. */
export function plainLines(lines: readonly Styled[]): string {
  return lines
    .map(line => (line.endsWith(CONTINUES) ? plainText(line) : `${plainText(line).trimEnd()}\n`))
    .join('');
}
