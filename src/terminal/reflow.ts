/**
 * Resizes xterm so that the cursor stays with its text, as in tmux. Left alone, xterm keeps the
 * cursor's column, moves its row even for lines that wrap below it, and drops rows from the bottom
 * to make room. A program that then redraws from the cursor erases the wrong lines.
 */
import type {Size} from '../base/geometry.js';
import type {ScreenBuffer, Xterm} from './xterm.js';

/** A logical line, counted from the top of the buffer, and a cell of that line. */
interface Place {
  line: number;
  cell: number;
}

/** Returns how many cells a row gives to its wrapped line, or undefined if the line ends in that row. */
function wrappedLength({lines}: ScreenBuffer, y: number, cols: number): number | undefined {
  const next = y + 1 < lines.length ? lines.get(y + 1) : undefined;
  if (!next?.isWrapped) return undefined;
  const row = lines.get(y);
  const endsInGap = next.getWidth(0) === 2 && row?.getWidth(cols - 1) === 1 && !row.hasContent(cols - 1);
  return endsInGap ? cols - 1 : cols;
}

function placeOfCursor(buffer: ScreenBuffer, cols: number): Place {
  let [line, cell] = [0, 0];
  for (let y = 0; y < buffer.ybase + buffer.y; y++) {
    const length = wrappedLength(buffer, y, cols);
    [line, cell] = length === undefined ? [line + 1, 0] : [line, cell + length];
  }
  return {line, cell: cell + buffer.x};
}

function moveCursor(buffer: ScreenBuffer, cols: number, {line, cell}: Place): void {
  let y = 0;
  for (; y + 1 < buffer.lines.length; y++) {
    const length = wrappedLength(buffer, y, cols);
    if (line > 0) line -= length === undefined ? 1 : 0;
    else if (length === undefined || cell < length) break;
    else cell -= length;
  }
  buffer.x = Math.min(cell, cols);
  buffer.y = Math.max(0, y - buffer.ybase);
}

/** `pushedOut` is told how many rows now lie above the normal screen, and may read them before they go. */
export function reflow(xterm: Xterm, {cols, rows}: Size, pushedOut: (count: number) => void): void {
  const {normal, active} = xterm._core.buffers;
  const place = placeOfCursor(normal, xterm.cols);
  // xterm gets a temporary scrollback, to hold the rows that a smaller size pushes out.
  xterm.options.scrollback = xterm.rows * (Math.ceil(xterm.cols / Math.max(1, cols - 1)) + 1);
  xterm.resize(xterm.cols, rows);
  // xterm keeps all that lies above the cursor, so the cursor is moved to the last row in use.
  for (let y = normal.y + 1; y < rows; y++) {
    const line = normal.lines.get(normal.ybase + y);
    if (line?.isWrapped || line?.getTrimmedLength()) normal.y = y;
  }
  xterm.resize(cols, rows);
  moveCursor(normal, cols, place);
  // Leaving the alternate screen restores the saved cursor.
  if (active !== normal) [normal.savedX, normal.savedY] = [normal.x, normal.ybase + normal.y];
  pushedOut(normal.ybase);
  // Removing the scrollback is a resize too, which would pull a cursor that is about to wrap onto the last cell.
  const {x} = normal;
  xterm.options.scrollback = 0;
  normal.x = x;
}
