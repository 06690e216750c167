import {printable} from '../base/printable.js';
import type {QueryContext} from './queries.js';
import type {Xterm} from './xterm.js';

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

const MAX_TITLE_LENGTH = 256;

/** Passes on all but a shell's marks, which the emulator must place first. */
export function listen(xterm: Xterm, program: ProgramEvents): void {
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
}
