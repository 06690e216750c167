/** Answers the queries that xterm leaves silent. Each is answered inside the parser, so replies keep their order. */
import type {Palette} from '../model/input.js';
import {VERSION} from '../storage/version.js';
import type {Xterm} from './xterm.js';

export interface QueryContext {
  reply(text: string): void;
  palette(): Palette;
}

function isLight(colour: string): boolean {
  const [red = 0, green = 0, blue = 0] = colour
    .slice('rgb:'.length)
    .split('/')
    .map(hex => parseInt(hex, 16) / (16 ** hex.length - 1));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 0.5;
}

export function answerQueries({parser}: Xterm, context: QueryContext): void {
  const answer = (text: string): true => {
    context.reply(text);
    return true;
  };
  parser.registerCsiHandler({prefix: '>', final: 'q'}, () => answer(`\x1bP>|Reprise ${VERSION}\x1b\\`));
  parser.registerCsiHandler({prefix: '=', final: 'c'}, () => answer('\x1bP!|00000000\x1b\\'));
  parser.registerCsiHandler(
    {prefix: '?', final: 'n'},
    ([request]) => request === 996 && answer(`\x1b[?997;${isLight(context.palette().background) ? 2 : 1}n`),
  );
  // XTGETTCAP: no capability is reported this way, so the program reads terminfo.
  parser.registerDcsHandler({intermediates: '+', final: 'q'}, () => answer('\x1bP0+r\x1b\\'));
  for (const first of [10, 11, 12]) {
    parser.registerOscHandler(first, data => {
      // One sequence may go on to the colours that follow: `OSC 10;?;?` asks for 10 and 11.
      for (const [offset, request] of data.split(';', 13 - first).entries()) {
        const {foreground, background} = context.palette();
        const code = first + offset;
        if (request === '?') answer(`\x1b]${code};${code === 11 ? background : foreground}\x1b\\`);
      }
      return true;
    });
  }
}
