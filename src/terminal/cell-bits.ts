/**
 * How xterm packs a cell into three words: content, foreground and background. These are enums since the compiler
 * writes their values in place, where a constant of a bundled module would be loaded on each use.
 */
export const enum Content {
  CodePoint = 0x1fffff,
  Combined = 0x200000,
  WidthShift = 22,
  Narrow = 0x400000,
}

/** These masks apply to the foreground and background words, and to a cell's extended attributes. */
export const enum Colour {
  All = 0x3ffffff,
  Mode = 0x3000000,
  /** This bit of the mode alone means one of 256 colours, the other alone one of 16, and both a true colour. */

  Indexed = 0x2000000,
}

export const enum Foreground {
  Underline = 0x10000000,
}

export const enum Background {
  HasExtended = 0x10000000,
}

/** In a character's properties: bit 0 says that it joins the one before, two bits give its width, the rest its kind. */
export const enum Properties {
  Joins = 1,
  Plain = 2,
  KindShift = 3,
}

/** Whether a printable character is `Properties.Plain` for certain, so that no table is needed to measure it. */
export const isPlainLatin = (code: number, preceding: number): boolean =>
  (code < 0x7f || (code < 0x300 && (code > 0xae || (code >= 0xa0 && code < 0xa9)))) &&
  preceding >> Properties.KindShift === 0;
