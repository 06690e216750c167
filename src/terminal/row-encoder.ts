/**
 * Turns one of xterm's rows into styled text. Every line of a flood passes through here, so it
 * reads the packed cells directly and builds the text in one reused buffer.
 */
import {JOIN, LINK, STYLE, type Styled, WIDE} from '../base/styled-text.js';
import {Background, Colour, Content, Foreground} from './cell-bits.js';
import type {Links} from './guards.js';
import type {Line} from './xterm.js';

const FOREGROUND_FLAGS = [
  {flag: 0x8000000, code: 1},
  {flag: 0x20000000, code: 5},
  {flag: 0x4000000, code: 7},
  {flag: 0x40000000, code: 8},
  {flag: 0x80000000, code: 9},
];
const BACKGROUND_FLAGS = [
  {flag: 0x8000000, code: 2},
  {flag: 0x4000000, code: 3},
  {flag: 0x40000000, code: 53},
];

/** No one cell adds this many bytes, counting its style, its link and its text. */
const CELL_BYTES = 16_384;
const [SEMICOLON, COLON] = [0x3b, 0x3a];

let bytes = Buffer.allocUnsafeSlow(4 * CELL_BYTES);

/** Each `put` function writes at an offset in `bytes`, and returns the offset after what it wrote. */
function putNumber(separator: number, number: number, at: number): number {
  bytes[at++] = separator;
  if (number > 99) bytes[at++] = 0x30 + ((number / 100) | 0);
  if (number > 9) bytes[at++] = 0x30 + (((number / 10) | 0) % 10);
  bytes[at++] = 0x30 + (number % 10);
  return at;
}

function putColour(word: number, base: 30 | 40 | 50, at: number): number {
  const isBasic = (word & Colour.Indexed) === 0;
  const isRgb = (~word & Colour.Mode) === 0;
  const index = word & 0xff;
  if ((word & Colour.Mode) === 0) return at;
  if (isBasic && base !== 50) return putNumber(SEMICOLON, base + index + (index < 8 ? 0 : 52), at);
  const separator = base === 50 ? COLON : SEMICOLON;
  at = putNumber(separator, isRgb ? 2 : 5, putNumber(SEMICOLON, base + 8, at));
  if (isRgb) {
    if (base === 50) bytes[at++] = COLON;
    at = putNumber(separator, (word >> 8) & 0xff, putNumber(separator, (word >> 16) & 0xff, at));
  }
  return putNumber(separator, index, at);
}

/** Writes a style's SGR parameters, each after a semicolon. */
function putParameters(foreground: number, background: number, extended: number, at: number): number {
  if ((foreground | background) & ~Colour.All) {
    for (const {flag, code} of FOREGROUND_FLAGS) if (foreground & flag) at = putNumber(SEMICOLON, code, at);
    for (const {flag, code} of BACKGROUND_FLAGS) if (background & flag) at = putNumber(SEMICOLON, code, at);
  }
  if (foreground & Foreground.Underline) {
    const shape = (extended >> 26) & 7;
    at = putNumber(SEMICOLON, 4, at);
    if (shape > 1) at = putNumber(COLON, shape, at);
    // SGR 59 leaves every colour bit set.
    if (~extended & Colour.All) at = putColour(extended, 50, at);
  }
  return putColour(background, 40, putColour(foreground, 30, at));
}

function putText(text: string, at: number): number {
  for (let index = 0; index < text.length; index++) bytes[at++] = text.charCodeAt(index);
  return at;
}

function putCodePoint(code: number, at: number): number {
  if (code < 0x800) bytes[at++] = 0xc0 | (code >> 6);
  else {
    if (code < 0x10000) bytes[at++] = 0xe0 | (code >> 12);
    else {
      bytes[at++] = 0xf0 | (code >> 18);
      bytes[at++] = 0x80 | ((code >> 12) & 0x3f);
    }
    bytes[at++] = 0x80 | ((code >> 6) & 0x3f);
  }
  bytes[at++] = 0x80 | (code & 0x3f);
  return at;
}

/** Copies ASCII for as long as it has the style of the cell before it. Returns how much. */
function putPlain(data: Uint32Array, start: number, end: number, at: number): number {
  const to = bytes;
  const foreground = data[start * 3 - 2] ?? 0;
  const background = data[start * 3 - 1] ?? 0;
  let x = start;
  for (let cell = x * 3; x < end; x++, cell += 3) {
    const code = (data[cell] ?? 0) ^ Content.Narrow;
    if (code < 0x20 || code > 0x7e || data[cell + 1] !== foreground || data[cell + 2] !== background) break;
    to[at++] = code;
  }
  return x - start;
}

/** How many cells show something: a character, or a background whose colour has one of the bits of `visible`. */
function usedCells(data: Uint32Array, cols: number, visible: number): number {
  let cell = cols * 3 - 3;
  while (
    cell >= 0 &&
    (((data[cell] ?? 0) & (Content.CodePoint | Content.Combined)) | ((data[cell + 2] ?? 0) & visible)) === 0
  )
    cell -= 3;
  return cell / 3 + 1;
}

/**
 * Cells at the end that were never written are left out, unless an erase coloured them. In a row
 * that `continues`, they are the gap that a wide character left, and always go.
 */
function putRow(line: Line, cols: number, links: Links, continues: boolean): number {
  const data = line._data;
  const end = usedCells(data, Math.min(cols, line.length), continues ? 0 : Colour.Mode);
  let at = 0;
  let lastForeground = 0;
  let lastBackground = 0;
  let lastExtended = 0;
  let lastLink = 0;
  let styled = false;
  for (let x = 0; x < end; x++) {
    // The buffer must have room for this cell, and for all the others if they are plain.
    if (at + CELL_BYTES + end > bytes.length) bytes = Buffer.concat([bytes], bytes.length * 2);
    const content = data[x * 3] ?? 0;
    const foreground = (data[x * 3 + 1] ?? 0) | 0;
    const background = (data[x * 3 + 2] ?? 0) | 0;
    const attributes = background & Background.HasExtended ? line._extendedAttrs[x] : undefined;
    const extended = attributes?._ext ?? 0;
    const link = attributes?._urlId ?? 0;
    if (foreground !== lastForeground || background !== lastBackground || extended !== lastExtended) {
      const after = putParameters(foreground, background, extended, at);
      const wasStyled: boolean = styled;
      styled = after > at;
      // The mark takes the place of the first semicolon.
      if (styled || wasStyled) at = putText('m', Math.max(after, putText(STYLE, at)));
      lastForeground = foreground;
      lastBackground = background;
      lastExtended = extended;
    }
    if (link !== lastLink) at += bytes.write(LINK + links.uri((lastLink = link)) + LINK, at);

    const code = content & Content.CodePoint;
    const wide = content >> Content.WidthShift === 2;
    if (wide && x + 1 >= cols) bytes[at++] = 0x20;
    else {
      if (content & Content.Combined) at += bytes.write(Array.from(line._combined[x] ?? ' ').join(JOIN), at);
      else if (code >= 0xa0) at = putCodePoint(code, at);
      else bytes[at++] = code < 0x20 || code > 0x7e ? 0x20 : code;
      if (wide) {
        at = putText(WIDE, at);
        x++;
      }
    }
    if (attributes || wide) continue;
    const count = putPlain(data, x + 1, end, at);
    at += count;
    x += count;
  }
  if (styled) at = putText(`${STYLE}m`, at);
  if (lastLink) at = putText(LINK + LINK, at);
  return at;
}

/** The SGR parameters of xterm's packed attributes, each after a semicolon. */
export function styleOf(foreground: number, background: number, extended: number): string {
  return bytes.toString('latin1', 0, putParameters(foreground, background, extended, 0));
}

export function encodeRow(line: Line, cols: number, links: Links, continues = false): Styled {
  const length = putRow(line, cols, links, continues);
  return bytes.toString('utf8', 0, length);
}

/** Encodes a row as UTF-8. The result is valid only until the next row is encoded. */
export function rowBytes(line: Line, cols: number, links: Links, continues: boolean): Uint8Array {
  const length = putRow(line, cols, links, continues);
  return new Uint8Array(bytes.buffer, bytes.byteOffset, length);
}
