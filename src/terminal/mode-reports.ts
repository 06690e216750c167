/**
 * Corrects what xterm says of its own state. It would confirm modes that nothing here acts on, deny one that is
 * always on, and report a fixed style and cursor shape.
 */
import {styleOf} from './row-encoder.js';
import type {Params, Xterm} from './xterm.js';

/** The states of a mode, as DECRPM numbers them. */
const [UNKNOWN, ALWAYS_ON, ALWAYS_OFF] = [0, 3, 4];

const PIXEL_MOUSE = 1016;

const FIXED_MODES = new Map([
  // Blinking reaches the outer terminal only as part of a cursor's shape.
  [12, UNKNOWN],
  // The keypad's keys arrive as the ordinary ones, so they cannot be given their application forms.
  [66, ALWAYS_OFF],
  // The outer terminal reports the mouse in cells.
  [PIXEL_MOUSE, UNKNOWN],
  // Text is measured in graphemes.
  [2027, ALWAYS_ON],
]);

const CURSOR_SHAPES = {block: 2, underline: 4, bar: 6};

/** Shapes are numbered as in DECSCUSR, where 0 is the terminal's default. */
export function cursorShape({_core: core}: Xterm): number {
  const {cursorStyle, cursorBlink} = core.coreService.decPrivateModes;
  return cursorStyle ? CURSOR_SHAPES[cursorStyle] - (cursorBlink ? 1 : 0) : 0;
}

/** In xterm, mode 1016 replaces the SGR encoding, so setting or resetting it would undo mode 1006. */
function ignorePixelMouse({params, length}: Params): false {
  for (let at = 0; at < length; at++) if (params[at] === PIXEL_MOUSE) params[at] = 0;
  return false;
}

export function correctModeReports(xterm: Xterm, reply: (text: string) => void): void {
  const {parser, _core: core} = xterm;
  const answer = (text: string): true => {
    reply(text);
    return true;
  };
  for (const final of 'hl') core._inputHandler.registerCsiHandler({prefix: '?', final}, ignorePixelMouse);
  parser.registerCsiHandler({prefix: '?', intermediates: '$', final: 'p'}, ([mode]) => {
    const state = FIXED_MODES.get(Number(mode));
    return state !== undefined && answer(`\x1b[?${Number(mode)};${state}$y`);
  });
  // DECRQSS. Editors set a curly underline or a true colour, and read it back to learn whether they may use it.
  parser.registerDcsHandler({intermediates: '$', final: 'q'}, setting => {
    const {fg, bg, extended} = core._inputHandler._curAttrData;
    if (setting === 'm') return answer(`\x1bP1$r0${styleOf(fg, bg, extended._ext)}m\x1b\\`);
    return setting === ' q' && answer(`\x1bP1$r${cursorShape(xterm)} q\x1b\\`);
  });
  // xterm would put a cursor that is about to wrap past the last column, and would ignore origin mode.
  for (const prefix of ['', '?']) {
    parser.registerCsiHandler({prefix, final: 'n'}, ([request]) => {
      if (request !== 6) return false;
      const {x, y, scrollTop} = core.buffers.active;
      const top = xterm.modes.originMode ? scrollTop : 0;
      return answer(`\x1b[${prefix}${y - top + 1};${Math.min(x + 1, xterm.cols)}R`);
    });
  }
}
