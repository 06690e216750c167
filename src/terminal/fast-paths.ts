/**
 * Shorter ways through xterm for what floods are made of: plain characters and erased rows. Each handles only the
 * common case, and leaves the rest to xterm. A property test holds them to the same result as xterm's own.
 */
import {Background, Content, isPlainLatin, Properties} from './cell-bits.js';
import type {Line, Xterm} from './xterm.js';

/** All panes share this cache. An entry is three words: a code point, the preceding character's properties, and its own. */
const measured = new Int32Array(3 * 1024);

function memoize(measure: (code: number, preceding: number) => number): typeof measure {
  return (code, preceding) => {
    const at = ((code + preceding * 31) & 1023) * 3;
    if (measured[at] !== code || measured[at + 1] !== preceding) {
      measured[at] = code;
      measured[at + 1] = preceding;
      measured[at + 2] = measure(code, preceding);
    }
    return measured[at + 2] ?? 0;
  };
}

function printQuickly({_core: core}: Xterm): void {
  const {_inputHandler: handler, _charsetService: charsets, coreService, buffers} = core;
  const parser = handler._parser;
  const provider = core.unicodeService._activeProvider;
  const measure = (provider.charProperties = memoize(provider.charProperties));
  const print = parser._printHandler;

  /** Returns the place of the first character that wraps, joins another or starts on half of a wide one. */
  function put(line: Line, codes: Uint32Array, start: number, end: number): number {
    const buffer = buffers.active;
    const {fg, bg} = handler._curAttrData;
    const cells = line._data;
    const limit = core._bufferService.cols * 3;
    let cell = buffer.x * 3;
    let preceding = parser.precedingJoinState;
    if (cell > 0 && (cells[cell - 3] ?? 0) >> Content.WidthShift === 2) return start;
    let at = start;
    for (; at < end; at++) {
      const code = codes[at] ?? 0;
      const properties = isPlainLatin(code, preceding) ? Properties.Plain : measure(code, preceding);
      const width = (properties >> 1) & 3;
      const next = cell + width * 3;
      if (properties & Properties.Joins || width === 0 || next > limit) break;
      cells[cell] = code | (width << Content.WidthShift);
      cells[cell + 1] = fg;
      cells[cell + 2] = bg;
      if (width === 2) {
        cells[cell + 3] = 0;
        cells[cell + 4] = fg;
        cells[cell + 5] = bg;
      }
      cell = next;
      preceding = properties;
    }
    // The right half of a wide character has lost its left.
    if (at === end && cell < limit && cells[cell] === 0) cells.set([Content.Narrow, fg, bg], cell);
    buffer.x = cell / 3;
    parser.precedingJoinState = preceding;
    return at;
  }

  parser._printHandler = (codes, start, end) => {
    const isUsual =
      coreService.decPrivateModes.wraparound && !coreService.modes.insertMode && !charsets.charset;
    if (!isUsual || handler._curAttrData.bg & Background.HasExtended) {
      print(codes, start, end);
      return;
    }
    for (let at = start; at < end; at++) {
      const {lines, ybase, y} = buffers.active;
      const line = lines.get(ybase + y);
      handler._dirtyRowTracker.markDirty(y);
      if (line) at = put(line, codes, at, end);
      if (at < end) print(codes, at, at + 1);
    }
  };
}

let erasesQuickly = false;
/** The cells of an erased row in the default colours, as wide as the last such row. */
let blankRow = new Uint32Array(0);

function blankRowOf(cols: number, content: number): Uint32Array {
  if (blankRow.length !== cols * 3 || blankRow[0] !== content) {
    blankRow = new Uint32Array(cols * 3);
    for (let cell = 0; cell < blankRow.length; cell += 3) blankRow[cell] = content;
  }
  return blankRow;
}

function eraseQuickly(prototype: Line): void {
  const replace = prototype.replaceCells;
  prototype.replaceCells = function (start, end, fill, respectProtect) {
    const last = Math.min(end, this.length) - 1;
    if (respectProtect || last - start < 2 || fill.bg & Background.HasExtended) {
      replace.call(this, start, end, fill, respectProtect);
      return;
    }
    if (start === 0 && end >= this.length && (fill.fg | fill.bg) === 0) {
      this._data.set(blankRowOf(this.length, fill.content));
      return;
    }
    // xterm erases the two end cells itself, since they may cut a wide character.
    replace.call(this, last, end, fill, false);
    replace.call(this, start, start + 1, fill, false);
    for (let done = 1; start + done < last; done *= 2)
      this._data.copyWithin((start + done) * 3, start * 3, (start + Math.min(done, last - start - done)) * 3);
  };
}

export function addFastPaths(xterm: Xterm): void {
  printQuickly(xterm);
  if (!erasesQuickly) eraseQuickly(Object.getPrototypeOf(xterm._core.buffers.normal.lines.get(0)) as Line);
  erasesQuickly = true;
}
