// A user's terminal: a program on a real pty, read through an emulator.
import {parseKey} from '../../dist/base/input.js';
import {toCells} from '../../dist/base/styled-text.js';
import {Links} from '../../dist/terminal/guards.js';
import {encodeKey} from '../../dist/terminal/key-encoding.js';
import {Pty} from '../../dist/terminal/pty.js';
import {encodeRow} from '../../dist/terminal/row-encoder.js';
import {createXterm} from '../../dist/terminal/xterm.js';
import {holds, until} from './until.js';

const LEGACY = {applicationCursor: false, kitty: 0, modifyOtherKeys: 0};
const FRAME = {start: '\x1b[?2026h', end: '\x1b[?2026l'};

export class Terminal {
  /** Every byte that has reached the screen, as Latin-1. */
  raw = '';
  /** `{code, signal}`, once the program has ended. */
  exit;
  title = '';
  /** Each text that the program put on the clipboard with OSC 52. */
  copied = [];
  #pty;
  #links;
  #partialFrame = Buffer.alloc(0);

  /** With `answers: false` it leaves queries unanswered, for the test to answer or not. */
  constructor([file, ...args], {cwd, env, cols = 80, rows = 24, answers = true}) {
    this.xterm = createXterm({cols, rows});
    this.#links = new Links(this.xterm);
    this.xterm.onTitleChange(title => (this.title = title));
    this.xterm.parser.registerOscHandler(52, data => {
      this.copied.push(Buffer.from(data.split(';')[1], 'base64').toString());
      return true;
    });
    this.#pty = new Pty({
      file,
      args,
      cwd,
      env,
      size: {cols, rows},
      onData: data => this.#showWholeFrames(data),
      onExit: exit => (this.exit = exit),
    });
    if (answers) this.xterm.onData(text => this.type(text));
  }

  /** A pty may cut a frame anywhere. A test that saw one part of a frame would take the rest to be there too. */
  #showWholeFrames(data) {
    const bytes = Buffer.concat([this.#partialFrame, data]);
    const start = bytes.lastIndexOf(FRAME.start);
    const end = start > bytes.lastIndexOf(FRAME.end) ? start : bytes.length;
    this.#partialFrame = bytes.subarray(end);
    this.raw += bytes.toString('latin1', 0, end);
    this.xterm._core._inputHandler.parse(bytes.subarray(0, end));
  }

  get pid() {
    return this.#pty.pid;
  }

  get lines() {
    const {active} = this.xterm.buffer;
    return Array.from({length: this.xterm.rows}, (_, y) => active.getLine(y).translateToString().trimEnd());
  }

  get text() {
    return this.lines.join('\n');
  }

  get bar() {
    return this.lines.at(-1);
  }

  get cursor() {
    const {buffers, coreService} = this.xterm._core;
    const {x, y} = buffers.active;
    return {x, y, visible: !coreService.isCursorHidden, style: coreService.decPrivateModes.cursorStyle};
  }

  /** A row as `{text, width, style, link}`, up to the last cell that was written. */
  cells(y) {
    return toCells(encodeRow(this.xterm._core.buffers.active.lines.get(y), this.xterm.cols, this.#links));
  }

  cell(x, y) {
    return this.xterm.buffer.active.getLine(y).getCell(x);
  }

  /** Where a piece of ASCII text starts on the screen. */
  find(text) {
    for (let y = 0; y < this.xterm.rows; y++) {
      const x = Array.from({length: this.xterm.cols}, (_, at) => this.cell(at, y).getChars()[0] ?? ' ')
        .join('')
        .indexOf(text);
      if (x >= 0) return {x, y};
    }
    throw new Error(`"${text}" is not on the screen:\n${this.text}`);
  }

  /** Sends text or bytes as they are. */
  type(data) {
    this.#pty.write(Buffer.from(data));
  }

  /** Presses keys by tmux's names. Any other word is typed. */
  keys(...words) {
    this.type(words.map(word => (parseKey(word) ? encodeKey(parseKey(word), LEGACY) : word)).join(''));
  }

  resize(cols, rows) {
    this.xterm.resize(cols, rows);
    this.#pty.resize({cols, rows});
  }

  until(check) {
    return until(check, () => `${check}\n${this.text}`);
  }

  shows(wanted) {
    return until(
      () => holds(this.text, wanted),
      () => `${wanted} on the screen:\n${this.text}`,
    );
  }

  hides(unwanted) {
    return until(
      () => !holds(this.text, unwanted),
      () => `${unwanted} to leave the screen:\n${this.text}`,
    );
  }

  ended() {
    return this.until(() => this.exit);
  }

  /** Closes the window. */
  close() {
    return this.#pty.end(2000);
  }
}
