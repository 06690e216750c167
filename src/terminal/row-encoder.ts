/**
 * Turns one of xterm's rows into styled text. Every line of a flood passes through here, so it
 * reads the packed cells directly and builds the text in one reused buffer.
 */
import {JOIN, LINK, STYLE, type Styled, WIDE} from '../model/styled-text.js';
import type {Links} from './guards.js';
import type {Line} from './xterm.js';

const CODE_POINT = 0x1fffff;
const COMBINED = 0x200000;
const WIDTH_SHIFT = 22;

const COLOUR_MODE = 0x3000000;
const COLOUR_RGB = 0x3000000;
const COLOUR = 0x3ffffff;

const INVERSE = 0x4000000;
const UNDERLINE = 0x10000000;
const HAS_EXTENDED = 0x10000000;
const FOREGROUND_FLAGS = [
  [0x8000000, 1],
  [0x20000000, 5],
  [INVERSE, 7],
  [0x40000000, 8],
  [0x80000000, 9],
] as const;
const BACKGROUND_FLAGS = [
  [0x8000000, 2],
  [0x4000000, 3],
  [0x40000000, 53],
] as const;

/** More than any one cell adds: a style, a link and its text. */
const CELL_BYTES = 16_384;

let bytes = Buffer.allocUnsafeSlow(4 * CELL_BYTES);

function colour(word: number, base: 30 | 40 | 50): string {
  const mode = word & COLOUR_MODE;
  if (mode === 0) return '';
  const index = word & 0xff;
  const [red, green] = [(word >> 16) & 0xff, (word >> 8) & 0xff];
  if (base === 50) return mode === COLOUR_RGB ? `;58:2::${red}:${green}:${index}` : `;58:5:${index}`;
  if (mode === COLOUR_RGB) return `;${base + 8};2;${red};${green};${index}`;
  if (mode !== 0x1000000) return `;${base + 8};5;${index}`;
  return `;${index < 8 ? base + index : base + 52 + index}`;
}

function styleOf(foreground: number, background: number, extended: number): string {
  let style = '';
  for (const [flag, code] of FOREGROUND_FLAGS) if (foreground & flag) style += `;${code}`;
  for (const [flag, code] of BACKGROUND_FLAGS) if (background & flag) style += `;${code}`;
  if (foreground & UNDERLINE) {
    const shape = (extended >> 26) & 7;
    style += shape > 1 ? `;4:${shape}` : ';4';
    // SGR 59 leaves every colour bit set.
    if ((extended & COLOUR) !== COLOUR) style += colour(extended, 50);
  }
  return (style + colour(foreground, 30) + colour(background, 40)).slice(1);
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

/**
 * Cells at the end that were never written are left out, unless an erase coloured them. In a row
 * that `continues`, they are the gap that a wide character left, and always go.
 */
export function encodeRow(line: Line, cols: number, links: Links, continues = false): Styled {
  const data = line._data;
  const visible = continues ? 0 : COLOUR_MODE;
  let end = Math.min(cols, line.length);
  while (
    end > 0 &&
    !((data[end * 3 - 3] ?? 0) & (CODE_POINT | COMBINED)) &&
    !((data[end * 3 - 1] ?? 0) & visible)
  )
    end--;

  let at = 0;
  let [lastForeground, lastBackground, lastExtended, lastLink] = [0, 0, 0, 0];
  let styled = false;
  for (let x = 0; x < end; x++) {
    if (at + CELL_BYTES > bytes.length) bytes = Buffer.concat([bytes], bytes.length * 2);
    const content = data[x * 3] ?? 0;
    const foreground = data[x * 3 + 1] ?? 0;
    const background = data[x * 3 + 2] ?? 0;
    const attributes = background & HAS_EXTENDED ? line._extendedAttrs[x] : undefined;
    const extended = attributes?._ext ?? 0;
    const link = attributes?._urlId ?? 0;
    if (foreground !== lastForeground || background !== lastBackground || extended !== lastExtended) {
      const style = styleOf(foreground, background, extended);
      if (style || styled) at = putText(`${STYLE}${style}m`, at);
      styled = style !== '';
      lastForeground = foreground;
      lastBackground = background;
      lastExtended = extended;
    }
    if (link !== lastLink) at += bytes.write(LINK + links.uri((lastLink = link)) + LINK, at);

    const code = content & CODE_POINT;
    const wide = content >> WIDTH_SHIFT === 2;
    if (wide && x + 1 >= cols) bytes[at++] = 0x20;
    else {
      if (content & COMBINED) at += bytes.write(Array.from(line._combined[x] ?? ' ').join(JOIN), at);
      else if (code >= 0xa0) at = putCodePoint(code, at);
      else bytes[at++] = code < 0x20 || code > 0x7e ? 0x20 : code;
      if (wide) {
        at = putText(WIDE, at);
        x++;
      }
    }
  }
  if (styled) at = putText(`${STYLE}m`, at);
  if (lastLink) at = putText(LINK + LINK, at);
  return bytes.toString('utf8', 0, at);
}
