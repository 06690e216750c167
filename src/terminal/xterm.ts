/**
 * The only module that loads xterm. The types below are the private parts that this folder reaches
 * into, which is why the version is pinned; test/terminal covers each use.
 */
import {createRequire} from 'node:module';
import type * as Headless from '@xterm/headless';
import type {Size} from '../base/geometry.js';
import {isPlainLatin, Properties} from './cell-bits.js';

export interface Line {
  /** Three words a cell: content, foreground, background. */
  _data: Uint32Array;
  _combined: Record<number, string | undefined>;
  /** shell-marks.ts keeps the row's marks here too. */
  _extendedAttrs: Record<number, {_ext: number; _urlId: number} | undefined> & {marks?: unknown};
  length: number;
  /** This row continues the one above it. */
  isWrapped: boolean;
  getWidth(index: number): number;
  hasContent(index: number): number;
  getTrimmedLength(): number;
  isCombined(index: number): number;
  setCellFromCodepoint(index: number, codePoint: number, width: number, pen: Pen): void;
  addCodepointToCell: (this: Line, index: number, codePoint: number, width: number) => void;
  replaceCells: (
    this: Line,
    start: number,
    end: number,
    fill: Attributes & {content: number},
    respectProtect: boolean,
  ) => void;
}

export interface Attributes {
  fg: number;
  bg: number;
}

export interface Pen extends Attributes {
  extended: {_ext: number; _urlId: number};
  /** Notes in `bg` whether `extended` holds anything. */
  updateExtended(): void;
}

/** A charset maps ASCII characters to those that are drawn for them. */
export type Charset = Record<string, string> | undefined;

export interface ScreenBuffer {
  lines: {
    get(index: number): Line | undefined;
    set(index: number, line: Line): void;
    length: number;
    maxLength: number;
  };
  getBlankLine(): Line;
  x: number;
  y: number;
  savedX: number;
  /** Counts from the top of the buffer, where `y` counts from `ybase`. */
  savedY: number;
  ybase: number;
  scrollTop: number;
  scrollBottom: number;
  tabs: Record<number, boolean>;
  savedCurAttrData: Attributes;
  savedCharset: Charset;
}

export interface Params {
  params: Int32Array;
  length: number;
  /** What follows a parameter after colons. */
  getSubParams(index: number): Int32Array | null;
}

/** An array stands for what follows the number before it after colons. */
type ParamValues = readonly (number | number[])[];

interface UnicodeProvider {
  wcwidth: (codePoint: number) => 0 | 1 | 2;
  charProperties: (codePoint: number, preceding: number) => number;
}

export interface Core {
  buffers: {
    active: ScreenBuffer;
    normal: ScreenBuffer;
    alt: ScreenBuffer;
    onBufferActivate(listener: () => void): void;
  };
  coreService: {
    isCursorHidden: boolean;
    modes: {insertMode: boolean};
    decPrivateModes: {
      cursorStyle?: 'block' | 'underline' | 'bar';
      cursorBlink?: boolean;
      synchronizedOutput: boolean;
      wraparound: boolean;
    };
  };
  coreMouseService: {activeEncoding: string; activeProtocol: string};
  _charsetService: {glevel: number; charset: Charset; _charsets: Charset[]};
  unicodeService: {_activeProvider: UnicodeProvider};
  _bufferService: Size & {scroll: (eraseAttributes: unknown, isWrapped?: boolean) => void};
  _oscLinkService: {registerLink: (link: {uri: string}) => number; addLineToLink: () => void};
  _inputHandler: {
    parse(data: string | Uint8Array): void;
    eraseInDisplay(params: Params, respectProtect: boolean): boolean;
    cursorPosition(params: Params): boolean;
    charAttributes(params: Params): boolean;
    setHyperlink: (data: string) => boolean;
    /** Returns how many further parameters the colour took. */
    _extractColor: (params: Params, index: number, pen: Pen) => number;
    registerCsiHandler(id: Headless.IFunctionIdentifier, handler: (params: Params) => boolean): void;
    _parser: {
      reset(): void;
      _params: {constructor: {fromArray(values: ParamValues): Params}};
      _executeHandlers: Record<number, (() => void) | undefined>;
      currentState: number;
      precedingJoinState: number;
      _printHandler: (codes: Uint32Array, start: number, end: number) => void;
    };
    /** The first and last rows that have changed. */
    _dirtyRowTracker: {start: number; end: number; markDirty(y: number): void; clearRange: () => void};
    /** The bytes of a character whose end has yet to come. */
    _utf8Decoder: {interim: Uint8Array; decode: (input: Uint8Array, target: Uint32Array) => number};
    _curAttrData: Pen;
    _windowTitle: string;
    _windowTitleStack: string[];
  };
}

export type Xterm = Headless.Terminal & {_core: Core};

export const paramsOf = (xterm: Xterm, values: ParamValues): Params =>
  xterm._core._inputHandler._parser._params.constructor.fromArray(values);

const {Terminal} = createRequire(import.meta.url)('@xterm/headless') as typeof Headless;

function loadGraphemes(): UnicodeProvider {
  // The addon ignores the offset of a pooled Buffer, and so can load a corrupt table of widths.
  const {poolSize} = Buffer;
  Buffer.poolSize = 0;
  const {UnicodeGraphemesAddon} = createRequire(import.meta.url)('@xterm/addon-unicode-graphemes') as {
    UnicodeGraphemesAddon: new () => Headless.ITerminalAddon;
  };
  Buffer.poolSize = poolSize;
  const scratch = new Terminal({allowProposedApi: true}) as Xterm;
  scratch.loadAddon(new UnicodeGraphemesAddon());
  return scratch._core.unicodeService._activeProvider;
}

/** The addon unpacks its table as it loads, which would delay the first prompt, so it waits for text that is not Latin. */
let loaded: UnicodeProvider | undefined;
const graphemes = (): UnicodeProvider => (loaded ??= loadGraphemes());

const WIDE_EMOJI = 0x1f600;
const COMBINING_ACCENT = 0x301;

/** Swaps a code point that the addon measures unlike terminals do for one that it measures right. */
function measuredAs(codePoint: number): number {
  if (codePoint < 0x200b) return codePoint;
  if (codePoint >= 0x1fa70 && codePoint <= 0x1faff) return WIDE_EMOJI;
  const invisible =
    codePoint === 0x200b ||
    codePoint === 0x200e ||
    codePoint === 0x200f ||
    codePoint === 0x2060 ||
    codePoint === 0xfeff;
  return invisible ? COMBINING_ACCENT : codePoint;
}

/** xterm would drop a character that a read cut just after a byte of 0x80, as dashes, quotes and joiners have. */
function mendDecoder(xterm: Xterm): void {
  const decoder = xterm._core._inputHandler._utf8Decoder;
  const decode = decoder.decode.bind(decoder);
  decoder.decode = (input, target) => {
    if (decoder.interim[0] === 0) return decode(input, target);
    const whole = Buffer.concat([decoder.interim.filter(Boolean), input]);
    decoder.interim.fill(0);
    return decode(whole, target);
  };
}

export function createXterm({cols, rows}: Size): Xterm {
  const xterm = new Terminal({
    cols,
    rows,
    scrollback: 0,
    allowProposedApi: true,
    logLevel: 'off',
    windowOptions: {
      getWinSizeChars: true,
      getWinSizePixels: true,
      getCellSizePixels: true,
      pushTitle: true,
      popTitle: true,
    },
  }) as Xterm;
  mendDecoder(xterm);
  xterm.unicode.register({
    version: 'graphemes',
    wcwidth: codePoint => graphemes().wcwidth(codePoint),
    charProperties: (codePoint, preceding) =>
      isPlainLatin(codePoint, preceding)
        ? Properties.Plain
        : graphemes().charProperties(measuredAs(codePoint), preceding),
  });
  xterm.unicode.activeVersion = 'graphemes';
  return xterm;
}
