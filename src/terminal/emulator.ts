/**
 * One pane's terminal. It holds the screen and nothing else: a row that leaves the top of the
 * normal screen goes to `scrolledOut` at once and never returns. History therefore costs the
 * emulator no memory and no time on a resize, and no escape sequence can reach it.
 */
import type {Point, Size} from '../base/geometry.js';
import {printable} from '../base/printable.js';
import {addFastPaths} from './fast-paths.js';
import {type Feed, guard, Links} from './guards.js';
import type {KeyModes} from './key-encoding.js';
import {KeyboardModes} from './keyboard-modes.js';
import {correctModeReports, cursorShape} from './mode-reports.js';
import type {MouseModes} from './mouse-encoding.js';
import {answerQueries, type QueryContext} from './queries.js';
import {reflow} from './reflow.js';
import {copyScreen, pasteScreen, type ScreenCopy} from './screen-copy.js';
import {type Row, ScreenRows} from './screen-rows.js';
import {createXterm, type Xterm} from './xterm.js';

export interface Cursor extends Point {
  visible: boolean;
  /** Shapes are numbered as in DECSCUSR, where 0 is the terminal's default. */
  shape: number;
}

/** What a program says to its terminal, beyond drawing. */
export interface ProgramEvents extends QueryContext {
  title(title: string): void;
  bell(): void;
  /** A program sends a notification with OSC 9 or OSC 777. */
  notification(text: string): void;
  clipboard(text: string): void;
  /** Called with the body of an OSC 7501 report. */
  status(report: string): void;
  /** Called with the body of an OSC 133 mark, by which a shell tells where prompts and commands begin and end. */
  shellMark?(report: string): void;
}

export interface ScreenEvents {
  /** The row is styled text as UTF-8, and must be copied. It `joins` if it continues the one before. */
  scrolledOut: (row: Uint8Array, joins: boolean) => void;
  /** The normal screen is about to be erased whole. */
  erasingScreen(): void;
  erasingHistory(): void;
  /** A synchronized frame is about to begin. */
  frameBeginning(): void;
}

export interface LiveEmulator {
  size: Size;
  screen: ScreenCopy;
  keyboard: Pick<KeyboardModes, 'stacks' | 'modifyOtherKeys'>;
  unfinished: Buffer;
}

const MAX_TITLE_LENGTH = 256;
/** Turns off the mouse modes, focus reports, bracketed paste, synchronized output and new-line mode, then soft-resets. */
const DISARM = '\x1b[?1000;1006;1004;2004;2026l\x1b[20l\x1b[!p\x1b]8;;\x07';

export class Emulator {
  readonly write: (data: Buffer) => void;
  readonly #feed: Feed;
  readonly #xterm: Xterm;
  readonly #links: Links;
  readonly #keyboard: KeyboardModes;
  readonly #screenRows: ScreenRows;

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
    this.#listen(program);
    this.#watchScrolling();
    this.#watchErasing();

    this.#feed = guard(this.#xterm);
    this.write = this.#feed.write;
  }

  handOver(): LiveEmulator {
    const {stacks, modifyOtherKeys} = this.#keyboard;
    return {
      size: this.size,
      screen: copyScreen(this.#xterm, this.#links),
      keyboard: {stacks, modifyOtherKeys},
      unfinished: this.#feed.unfinished(),
    };
  }

  /** Takes over from another server. This emulator must be new, and have the same size. */
  inherit({screen, keyboard, unfinished}: LiveEmulator): void {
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

  rows(which: 'active' | 'normal' = 'active'): Row[] {
    return this.#screenRows.all(this.#xterm._core.buffers[which]);
  }

  resize(size: Size): void {
    reflow(this.#xterm, size, count => this.#scrollOut(count));
    this.#screenRows.forget();
  }

  endFrame(): void {
    this.#xterm._core.coreService.decPrivateModes.synchronizedOutput = false;
  }

  /** Undoes whatever a program that has ended left armed, and leaves the text alone. */
  disarm(): void {
    this.write(Buffer.from(`\x18${this.onAlternateScreen ? '\x1b[?1049l' : ''}${DISARM}`));
    this.#keyboard.reset();
  }

  dispose(): void {
    this.#xterm.dispose();
  }

  #scrollOut(count: number): void {
    this.#screenRows.pass(count, this.screen.scrolledOut);
  }

  #listen(program: ProgramEvents): void {
    const xterm = this.#xterm;
    xterm.onData(text => program.reply(text));
    xterm.onBell(() => program.bell());
    xterm.onTitleChange(title => program.title(printable(title.slice(0, MAX_TITLE_LENGTH))));
    xterm.parser.registerOscHandler(52, data => {
      // A request to read the clipboard gets no answer.
      const encoded = data.slice(data.indexOf(';') + 1);
      if (encoded !== '?' && encoded !== '') program.clipboard(Buffer.from(encoded, 'base64').toString());
      return true;
    });
    // OSC 9 with a number first is another command, such as progress.
    for (const [code, form] of [
      [9, /^(?!\d+(?:;|$))(.+)/s],
      [777, /^notify;(.*)/s],
    ] as const) {
      xterm.parser.registerOscHandler(code, data => {
        const text = form.exec(data.slice(0, MAX_TITLE_LENGTH))?.[1];
        if (text !== undefined) program.notification(printable(code === 9 ? text : text.replace(';', ': ')));
        return true;
      });
    }
    xterm.parser.registerOscHandler(7501, data => {
      if (data === '?') program.reply('\x1b]7501;?\x1b\\');
      else program.status(data);
      return true;
    });
    xterm.parser.registerOscHandler(133, data => {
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
        if (what === 2) this.screen.erasingScreen();
        if (what === 3) this.screen.erasingHistory();
        return false;
      });
    }
    parser.registerEscHandler({final: 'c'}, () => {
      this.screen.erasingScreen();
      this.#keyboard.reset();
      core.coreService.isCursorHidden = false;
      this.#xterm.options.convertEol = false;
      return false;
    });
  }
}
