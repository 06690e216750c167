// A pane's emulator and history with no program behind them: the test prints into it.
import {plainLines, plainText} from '../../dist/base/styled-text.js';
import {History} from '../../dist/scrollback/history.js';
import {PaneOutput} from '../../dist/scrollback/pane-output.js';

/** The lines of a History or of a PaneText. */
export const linesOf = text =>
  Array.from({length: text.end - text.first}, (_, at) => text.line(text.first + at));

export const numbered = (count, from = 0) => Array.from({length: count}, (_, at) => `line ${from + at}`);

export class PrintedPane {
  replies = [];
  /** Titles, bells, clipboard writes and status reports, in order. */
  events = [];
  changes = 0;
  palette = {foreground: 'rgb:eeee/eeee/eeee', background: 'rgb:1111/1111/1111'};
  cell;

  constructor({cols = 20, rows = 4, history = new History(), shellMark} = {}) {
    const recorded = ['title', 'bell', 'clipboard', 'status'].map(kind => [
      kind,
      (...args) => this.events.push([kind, ...args]),
    ]);
    this.output = new PaneOutput(
      history,
      {cols, rows},
      {
        ...Object.fromEntries(recorded),
        shellMark,
        reply: text => this.replies.push(text),
        palette: () => this.palette,
        cell: () => this.cell,
        changed: () => this.changes++,
      },
    );
    this.emulator = this.output.emulator;
  }

  /** A newline also returns the carriage, as it does through a pty. */
  print(text) {
    this.output.write(Buffer.from(text.replaceAll('\n', '\r\n')));
    return this;
  }

  /** The rows in view. */
  get rows() {
    return this.output.view().rows.map(row => plainText(row).trimEnd());
  }

  /** History and screen as logical lines. */
  get lines() {
    return plainLines(linesOf(this.output.text())).split('\n').slice(0, -1);
  }
}
