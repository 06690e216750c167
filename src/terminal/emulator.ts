/**
 * One pane's terminal. It holds the screen and no history: a row that leaves the top of the normal
 * screen goes to `scrolledOut` at once, and only a resize can bring it back. History therefore costs
 * the emulator no memory, a resize reads at most a screenful of it, and no escape sequence can reach it.
 */
import type {Point, Size} from '../base/geometry.js';
import {addFastPaths} from './fast-paths.js';
import {type Feed, guard, Links} from './guards.js';
import type {KeyModes} from './key-encoding.js';
import {KeyboardModes} from './keyboard-modes.js';
import {readLikeTmux} from './like-tmux.js';
import {correctModeReports, cursorShape} from './mode-reports.js';
import type {MouseModes} from './mouse-encoding.js';
import {plainLineEnds} from './plain-lines.js';
import {listen, type ProgramEvents} from './program-events.js';
import {PromptRedraw} from './prompt-redraw.js';
import {answerQueries} from './queries.js';
import {isOnLastRow, reflow, type Resized, returnOnLastRow} from './reflow.js';
import {copyScreen, pasteScreen, type ScreenCopy} from './screen-copy.js';
import {type Row, ScreenRows} from './screen-rows.js';
import {addMark} from './shell-marks.js';
import {createXterm, type Xterm} from './xterm.js';

export interface Cursor extends Point {
  visible: boolean;
  /** Shapes are numbered as in DECSCUSR, where 0 is the terminal's default. */
  shape: number;
}

export interface ScreenEvents {
  /** The row is styled text as UTF-8, and must be copied. It `joins` if it continues the one before. */
  scrolledOut: (row: Uint8Array, joins: boolean) => void;
  /** The normal screen is about to be erased whole. */
  erasingScreen(): void;
  /** The normal screen is about to be erased from its first cell on, as a redraw may do too. */
  erasingFromTop(): void;
  /** A synchronized frame is about to erase the normal screen's first row, as one that repaints every row does. */
  erasingFirstRow(): void;
  erasingHistory(): void;
  /** A synchronized frame is about to begin. */
  frameBeginning(): void;
}

export interface LiveEmulator {
  size: Size;
  screen: ScreenCopy;
  keyboard: Pick<KeyboardModes, 'stacks' | 'modifyOtherKeys'>;
  unfinished: Buffer;
  below?: readonly Row[];
}

/** Turns off the mouse modes, focus reports, bracketed paste, synchronized output and new-line mode, then soft-resets. */
const DISARM = '\x1b[?1000;1006;1004;2004;2026l\x1b[20l\x1b[!p\x1b]8;;\x07';

const [LINE_FEED, RETURN] = [0x0a, 0x0d];
/** Less than this seldom has many more lines than a screen does. */
const FLOOD_BYTES = 8192;
const NO_ROWS: readonly Row[] = [];

export class Emulator {
  readonly #feed: Feed;
  readonly #xterm: Xterm;
  readonly #links: Links;
  readonly #keyboard: KeyboardModes;
  readonly #screenRows: ScreenRows;
  readonly #promptRedraw: PromptRedraw;
  /** Rows under the cursor that a resize left no room for. They last until the program scrolls or erases that far. */
  #below = NO_ROWS;
  /** A read may end between a return and its line feed, and a resize may then rewrap the line that they end. */
  #newline: 'begun' | 'cut' | undefined;

  constructor(
    size: Size,
    private readonly screen: ScreenEvents,
    program: ProgramEvents,
  ) {
    this.#xterm = createXterm(size);
    addFastPaths(this.#xterm);
    this.#links = new Links(this.#xterm);
    this.#screenRows = new ScreenRows(this.#xterm, this.#links);
    this.#keyboard = new KeyboardModes(this.#xterm, text => program.reply(text));
    answerQueries(this.#xterm, program);
    correctModeReports(this.#xterm, text => program.reply(text));
    readLikeTmux(this.#xterm, () => {
      if (!this.onAlternateScreen) this.#erasingScreen();
    });
    this.#listen(program);
    this.#watchScrolling();
    this.#watchErasing();
    // Handlers run last first, and this one's may move the cursor before an erase.
    this.#promptRedraw = new PromptRedraw(this.#xterm);

    this.#feed = guard(this.#xterm);
  }

  write(data: Buffer): void {
    if (this.#newline === 'cut' && data[0] === LINE_FEED) returnOnLastRow(this.#xterm);
    this.#newline = data[data.length - 1] === RETURN ? 'begun' : undefined;
    this.#feed.write(data.length < FLOOD_BYTES ? data : this.#jumpScroll(data));
  }

  handOver(): LiveEmulator {
    const {stacks, modifyOtherKeys} = this.#keyboard;
    return {
      size: this.size,
      screen: copyScreen(this.#xterm, this.#links),
      keyboard: {stacks, modifyOtherKeys},
      unfinished: this.#feed.unfinished(),
      below: this.#below,
    };
  }

  /** Takes over from another server. This emulator must be new, and have the same size. */
  inherit({screen, keyboard, unfinished, below = NO_ROWS}: LiveEmulator): void {
    this.#below = below;
    pasteScreen(this.#xterm, screen);
    this.#screenRows.forget();
    Object.assign(this.#keyboard, keyboard);
    this.write(unfinished);
  }

  get size(): Size {
    const {cols, rows} = this.#xterm._core._bufferService;
    return {cols, rows};
  }

  get onAlternateScreen(): boolean {
    const {buffers} = this.#xterm._core;
    return buffers.active === buffers.alt;
  }

  get inFrame(): boolean {
    return this.#xterm._core.coreService.decPrivateModes.synchronizedOutput;
  }

  get usesKittyKeys(): boolean {
    return this.#keyboard.kitty !== 0;
  }

  /** A narrow character would now land at the cursor, in the default style, and leave the cursor on its row. */
  get printsPlainly(): boolean {
    const {
      _inputHandler: handler,
      _charsetService: charsets,
      _bufferService: size,
      coreService,
      buffers,
    } = this.#xterm._core;
    const {fg, bg} = handler._curAttrData;
    const isPlain =
      (fg | bg | handler._parser.currentState) === 0 && !charsets.charset && !coreService.modes.insertMode;
    return isPlain && !this.inFrame && buffers.active.x + 1 < size.cols;
  }

  get cursor(): Cursor {
    const {buffers, coreService} = this.#xterm._core;
    return {
      x: Math.min(buffers.active.x, this.#xterm.cols - 1),
      y: buffers.active.y,
      visible: !coreService.isCursorHidden,
      shape: cursorShape(this.#xterm),
    };
  }

  get modes(): KeyModes & MouseModes & {bracketedPaste: boolean; focusReports: boolean} {
    const {modes} = this.#xterm;
    return {
      applicationCursor: modes.applicationCursorKeysMode,
      newline: this.#xterm.options.convertEol ?? false,
      kitty: this.#keyboard.kitty,
      modifyOtherKeys: this.#keyboard.modifyOtherKeys,
      bracketedPaste: modes.bracketedPasteMode,
      focusReports: modes.sendFocusMode,
      mouse: modes.mouseTrackingMode,
      sgrMouse: this.#xterm._core.coreMouseService.activeEncoding !== 'DEFAULT',
    };
  }

  rows(): Row[] {
    return this.#screenRows.all(this.#xterm._core.buffers.active);
  }

  /** The normal screen's rows, and any below it that a resize left no room for. */
  normalRows(): Row[] {
    return [...this.#screenRows.all(this.#xterm._core.buffers.normal), ...this.#below];
  }

  /** `earlier` offers the lines above the screen, the newest first. */
  resize(size: Size, earlier: Iterable<Row>): Resized {
    if (this.#newline === 'begun' && isOnLastRow(this.#xterm)) this.#newline = 'cut';
    const isLineEnding = this.#newline === 'cut';
    const resized = this.#promptRedraw.across(places =>
      reflow(this.#xterm, size, {screen: this.normalRows(), earlier, isLineEnding, places}),
    );
    this.#below = resized.below;
    this.#screenRows.forget();
    return resized;
  }

  endFrame(): void {
    this.#xterm._core.coreService.decPrivateModes.synchronizedOutput = false;
  }

  /** Undoes whatever a program that has ended left armed, and leaves the text alone. */
  disarm(): void {
    this.write(Buffer.from(`\x18${this.onAlternateScreen ? '\x1b[?1049l' : ''}${DISARM}`));
    this.#keyboard.reset();
    this.#promptRedraw.end();
  }

  dispose(): void {
    this.#xterm.dispose();
  }

  /** The next plain line would fill an empty last row, and scroll the whole of the normal screen. */
  get #scrollsPlainly(): boolean {
    const {buffers, _inputHandler: handler} = this.#xterm._core;
    const {x, y, scrollTop, scrollBottom} = buffers.normal;
    const isAtFoot = x + scrollTop === 0 && y === scrollBottom && y === this.size.rows - 1;
    if (!isAtFoot || this.onAlternateScreen || !this.printsPlainly || this.#promptRedraw.isExpected)
      return false;
    const {text, joins, marks} = this.#screenRows.one(buffers.normal, y);
    return text === '' && !joins && !marks && handler._utf8Decoder.interim[0] === 0;
  }

  /** Passes on the plain lines that would leave the screen again within this write, without drawing them. Returns the rest. */
  #jumpScroll(data: Buffer): Buffer {
    const {cols, rows} = this.size;
    const start = data.indexOf(LINE_FEED) + 1;
    this.#feed.write(data.subarray(0, start));
    const ends = this.#scrollsPlainly ? plainLineEnds(data, start, cols) : [];
    const passed = ends.length - (rows - 1);
    if (passed <= 0) return data.subarray(start);
    // The lines that stay are drawn first, which scrolls out what was on the screen ahead of those that pass.
    this.#feed.write(data.subarray(ends[passed - 1], ends.at(-1)));
    for (let line = 0, from = start; line < passed; from = ends[line++] ?? 0)
      this.screen.scrolledOut(
        new Uint8Array(data.buffer, data.byteOffset + from, (ends[line] ?? 0) - from - 2),
        false,
      );
    return data.subarray(ends.at(-1));
  }

  #scrollOut(count: number): void {
    this.#below = NO_ROWS;
    this.#screenRows.pass(count, this.screen.scrolledOut);
  }

  #listen(program: ProgramEvents): void {
    const xterm = this.#xterm;
    listen(xterm, program);
    xterm.parser.registerOscHandler(133, data => {
      if (/^[ANP]/.test(data)) this.#promptRedraw.finishReturn();
      this.#promptRedraw.end();
      if (!this.onAlternateScreen) addMark(xterm._core.buffers.normal, data);
      this.#screenRows.forget();
      program.shellMark?.(data);
      return true;
    });
    xterm.parser.registerCsiHandler({prefix: '?', final: 'h'}, params => {
      if (params.includes(2026) && !this.inFrame) this.screen.frameBeginning();
      return false;
    });
  }

  #watchScrolling(): void {
    const {_bufferService: service, _inputHandler: handler, buffers} = this.#xterm._core;
    const regionAtTop = (): boolean => buffers.active === buffers.normal && buffers.normal.scrollTop === 0;
    const scroll = service.scroll.bind(service);
    service.scroll = (eraseAttributes, isWrapped) => {
      if (regionAtTop()) this.#scrollOut(1);
      scroll(eraseAttributes, isWrapped);
    };
    // Scroll Up, and Delete Line on the first row, move rows without going through scroll().
    for (const final of 'SM') {
      handler.registerCsiHandler({final}, ({params}) => {
        if (regionAtTop() && (final === 'S' || buffers.normal.y === 0)) {
          this.#scrollOut(Math.min(params[0] || 1, buffers.normal.scrollBottom + 1));
        }
        return false;
      });
    }
  }

  #watchErasing(): void {
    const {parser, _core: core} = this.#xterm;
    for (const prefix of ['', '?']) {
      parser.registerCsiHandler({prefix, final: 'J'}, ([what]) => {
        if (this.onAlternateScreen) return false;
        const {x, y} = core.buffers.normal;
        if (what === 0 && x + y === 0) this.screen.erasingFromTop();
        if (what === 0) this.#below = NO_ROWS;
        if (what === 2) this.#erasingScreen();
        if (what === 3) this.screen.erasingHistory();
        return false;
      });
    }
    core._inputHandler.registerCsiHandler({final: 'K'}, ({params}) => {
      if (params[0] !== 2 || core.buffers.normal.y > 0 || !this.inFrame || this.onAlternateScreen)
        return false;
      this.screen.erasingFirstRow();
      this.#below = NO_ROWS;
      return false;
    });
    parser.registerEscHandler({final: 'c'}, () => {
      this.#erasingScreen();
      this.#keyboard.reset();
      core.coreService.isCursorHidden = false;
      this.#xterm.options.convertEol = false;
      return false;
    });
  }

  #erasingScreen(): void {
    this.screen.erasingScreen();
    this.#below = NO_ROWS;
    this.#promptRedraw.end();
  }
}
