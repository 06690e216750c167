/** Sequences that tmux understands, and that xterm misreads or ignores. */
import {paramsOf, type Xterm} from './xterm.js';

const RGB = 2;
const COLUMN_MODE = 3;

/** xterm takes the red of `38:2:R:G:B` for the colour space, which that form leaves out. The same goes for 48 and 58. */
function readShortColours(xterm: Xterm): void {
  const handler = xterm._core._inputHandler;
  const extract = handler._extractColor.bind(handler);
  handler._extractColor = (params, at, pen) => {
    const parts = params.getSubParams(at);
    if (parts?.length !== 4 || parts[0] !== RGB) return extract(params, at, pen);
    return extract(paramsOf(xterm, [params.params[at] ?? 0, [RGB, 0, ...parts.subarray(1)]]), 0, pen);
  };
}

/** xterm ends a link at an empty address only if no parameter comes before it. */
function endLinksWithParameters(xterm: Xterm): void {
  const handler = xterm._core._inputHandler;
  const setLink = handler.setHyperlink.bind(handler);
  handler.setHyperlink = data => setLink(/^[^;]*;$/.test(data) ? ';' : data);
}

/** A change between 80 and 132 columns leaves the width and the margins alone, homes the cursor and clears the screen. */
function clearAtColumnMode(xterm: Xterm, erasing: () => void): void {
  const handler = xterm._core._inputHandler;
  for (const final of 'hl') {
    xterm.parser.registerCsiHandler({prefix: '?', final}, modes => {
      if (!modes.includes(COLUMN_MODE)) return false;
      erasing();
      handler.cursorPosition(paramsOf(xterm, [1, 1]));
      handler.eraseInDisplay(paramsOf(xterm, [2]), false);
      return false;
    });
  }
}

/** `erasing` is called before the active screen is cleared. */
export function readLikeTmux(xterm: Xterm, erasing: () => void): void {
  readShortColours(xterm);
  endLinksWithParameters(xterm);
  clearAtColumnMode(xterm, erasing);
}
