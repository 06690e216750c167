/** All that xterm knows of a screen, as plain data for another process. Cells travel as styled text, not as xterm packs them. */
import {toCells} from '../base/styled-text.js';
import {Content} from './cell-bits.js';
import type {Links} from './guards.js';
import {encodeRow} from './row-encoder.js';
import type {Row} from './screen-rows.js';
import {marksOf, setMarks} from './shell-marks.js';
import type {Attributes, Core, ScreenBuffer, Xterm} from './xterm.js';

/** Past `written`, a row's cells were only coloured by an erase. */
type BufferCopy = Omit<ScreenBuffer, 'lines' | 'ybase' | 'getBlankLine'> & {
  rows: (Row & {written: number})[];
};

export interface ScreenCopy {
  normal: BufferCopy;
  /** The alternate screen's rows count only while it is in use. */
  alternate: BufferCopy;
  onAlternate: boolean;
  modes: Core['coreService'];
  mouse: Core['coreMouseService'];
  charsets: Core['_charsetService'];
  pen: Attributes & {extended: number; link: string};
  newlineReturns: boolean;
  joinState: number;
  title: string;
  titles: string[];
}

export function copyScreen(xterm: Xterm, links: Links): ScreenCopy {
  const {buffers, coreService, coreMouseService, _charsetService, _inputHandler: handler} = xterm._core;
  const copy = (buffer: ScreenBuffer): BufferCopy => {
    const {x, y, savedX, savedY, scrollTop, scrollBottom, tabs, savedCharset, savedCurAttrData, lines} =
      buffer;
    const rows = Array.from({length: lines.length}, (_, at) => lines.get(at)).flatMap(line =>
      line
        ? {
            text: encodeRow(line, xterm.cols, links),
            joins: line.isWrapped,
            written: line.getTrimmedLength(),
            marks: marksOf(line),
          }
        : [],
    );
    const {fg, bg} = savedCurAttrData;
    return {
      x,
      y,
      savedX,
      savedY,
      scrollTop,
      scrollBottom,
      tabs,
      savedCharset,
      savedCurAttrData: {fg, bg},
      rows,
    };
  };
  const {isCursorHidden, modes, decPrivateModes} = coreService;
  const {activeEncoding, activeProtocol} = coreMouseService;
  const {glevel, charset, _charsets} = _charsetService;
  const {fg, bg, extended} = handler._curAttrData;
  return {
    normal: copy(buffers.normal),
    alternate: copy(buffers.alt),
    onAlternate: buffers.active === buffers.alt,
    modes: {isCursorHidden, modes, decPrivateModes},
    mouse: {activeEncoding, activeProtocol},
    charsets: {glevel, charset, _charsets},
    pen: {fg, bg, extended: extended._ext, link: links.uri(extended._urlId)},
    newlineReturns: xterm.options.convertEol ?? false,
    joinState: handler._parser.precedingJoinState,
    title: handler._windowTitle,
    titles: handler._windowTitleStack,
  };
}

const linkTo = (uri: string): string => `\x1b]8;;${uri}\x07`;

/** Each cell that might join the one before it is placed outright. */
function drawing({text}: Row, y: number): string {
  let pen = {style: '', link: ''};
  const cells = toCells(text).map((cell, x) => {
    const change =
      (cell.style === pen.style ? '' : `\x1b[0;${cell.style}m`) +
      (cell.link === pen.link ? '' : linkTo(cell.link));
    pen = cell;
    return (
      change +
      (cell.text > '~' || cell.text.length > 1
        ? `\x1b[${x + 1}G${cell.text}\x1b[${x + 1 + cell.width}G`
        : cell.text)
    );
  });
  return `\x1b[${y + 1}H${cells.join('')}\x1b[m${linkTo('')}`;
}

/** The terminal must be new, and have the size of the copy. */
export function pasteScreen(xterm: Xterm, copy: ScreenCopy): void {
  const {buffers, coreService, coreMouseService, _charsetService, _inputHandler: handler} = xterm._core;
  const paste = (buffer: ScreenBuffer, {rows, savedCurAttrData, ...fields}: BufferCopy): void => {
    for (const [y, {joins, written, marks}] of rows.entries()) {
      const line = buffer.lines.get(y);
      if (!line) continue;
      line.isWrapped = joins;
      setMarks(line, marks);
      // These cells have no character, and are one column wide.
      for (let x = written; x < line.length; x++) line._data[x * 3] = Content.Narrow;
    }
    Object.assign(buffer, fields);
    Object.assign(buffer.savedCurAttrData, savedCurAttrData);
  };
  const {fg, bg, extended, link} = copy.pen;
  handler.parse(`\x1b[?7l${copy.normal.rows.map(drawing).join('')}`);
  if (copy.onAlternate) handler.parse(`\x1b[?47h${copy.alternate.rows.map(drawing).join('')}`);
  handler.parse(linkTo(link));
  paste(buffers.normal, copy.normal);
  paste(buffers.alt, copy.alternate);
  Object.assign(coreService, copy.modes);
  Object.assign(coreMouseService, copy.mouse);
  // Release 0.1.0 let a program ask for pixels, and went on sending it cells.
  if (copy.mouse.activeEncoding === 'SGR_PIXELS') coreMouseService.activeEncoding = 'SGR';
  Object.assign(_charsetService, copy.charsets);
  Object.assign(handler, {_windowTitle: copy.title, _windowTitleStack: copy.titles});
  Object.assign(handler._curAttrData, {fg, bg}).extended._ext = extended;
  handler._parser.precedingJoinState = copy.joinState;
  xterm.options.convertEol = copy.newlineReturns;
}
