/**
 * Answers the queries that xterm leaves silent. Each is answered inside the parser, from what the outer terminal has
 * already said, so replies keep their order and no program waits for a client.
 */
import {XTERM_COLORS} from '../base/colors.js';
import type {CellPixels, Palette} from '../base/input.js';
import {VERSION} from '../storage/version.js';
import type {Xterm} from './xterm.js';

export interface QueryContext {
  reply(text: string): void;
  palette(): Palette;
  /** Returns undefined until an outer terminal has given its cell size. */
  cell(): CellPixels | undefined;
}

/** tmux answers with this size too when it does not know. */
const DEFAULT_CELL: CellPixels = {width: 16, height: 32};

function isLight(colour: string): boolean {
  const [red = 0, green = 0, blue = 0] = colour
    .slice('rgb:'.length)
    .split('/')
    .map(hex => parseInt(hex, 16) / (16 ** hex.length - 1));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 0.5;
}

/** Returns undefined unless a terminal has given its theme. As in tmux, the program then falls back on its own colours. */
function numberedColour({theme}: Palette, index: number): string | undefined {
  const standard = XTERM_COLORS[index]?.map(level => level.toString(16).padStart(2, '0').repeat(2));
  return theme && standard && (theme[index] ?? `rgb:${standard.join('/')}`);
}

export function answerQueries(xterm: Xterm, context: QueryContext): void {
  const {parser} = xterm;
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
  parser.registerCsiHandler({final: 't'}, ([request]) => {
    const {width, height} = context.cell() ?? DEFAULT_CELL;
    if (request === 14) return answer(`\x1b[4;${height * xterm.rows};${width * xterm.cols}t`);
    return request === 16 && answer(`\x1b[6;${height};${width}t`);
  });
  parser.registerOscHandler(4, data => {
    // Pairs of a number and a colour, or `?` to ask for it. A program cannot change the outer terminal's colours.
    const fields = data.split(';', 2 * XTERM_COLORS.length);
    for (let at = 0; at < fields.length; at += 2) {
      const index = fields[at + 1] === '?' && /^\d+$/.test(fields[at] ?? '') ? Number(fields[at]) : -1;
      const colour = numberedColour(context.palette(), index);
      if (colour) answer(`\x1b]4;${index};${colour}\x1b\\`);
    }
    return true;
  });
  for (const first of [10, 11, 12]) {
    parser.registerOscHandler(first, data => {
      // One sequence may go on to the colours that follow: `OSC 10;?;?` asks for 10 and 11.
      for (const [offset, request] of data.split(';', 13 - first).entries()) {
        const {foreground, background, cursor = foreground} = context.palette();
        const code = first + offset;
        if (request === '?')
          answer(`\x1b]${code};${[foreground, background, cursor][code - 10] ?? ''}\x1b\\`);
      }
      return true;
    });
  }
}
