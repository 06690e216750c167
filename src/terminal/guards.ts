/** Keeps what a program prints from crashing xterm, blocking the event loop or filling memory. */
import type {Line, Xterm} from './xterm.js';

/** The limit leaves room for a large clipboard write. Past it, a sequence is taken to have lost its end. */
const MAX_STRING_BYTES = 2_000_000;
/** The longest emoji is 15 UTF-16 units; the rest is for stacked accents. */
const MAX_CELL_UNITS = 32;
const MAX_LINKS = 4096;
const MAX_URI_LENGTH = 4096;

const GROUND = 0;
const ESC = 0x1b;
/** In UTF-8 after 0xc2, these begin a sequence too: DCS, SOS, CSI, OSC, PM and APC. */
const INTRODUCERS = [0x90, 0x98, 0x9b, 0x9d, 0x9e, 0x9f];
const CANCEL = '\x18';

/**
 * URIs by id. xterm's own table adds a marker to every linked row, which each scroll then visits.
 * Ids are never reused, so a cell whose link was dropped has no link rather than a wrong one.
 */
export class Links {
  readonly #uris = new Map<number, string>();
  readonly #ids = new Map<string, number>();
  #lastId = 0;

  constructor(xterm: Xterm) {
    xterm._core._oscLinkService.registerLink = ({uri}) => this.#register(uri);
    xterm._core._oscLinkService.addLineToLink = () => undefined;
  }

  uri(id: number): string {
    return this.#uris.get(id) ?? '';
  }

  #register(uri: string): number {
    if (uri.length > MAX_URI_LENGTH || /\p{Cc}/u.test(uri)) return 0;
    const known = this.#ids.get(uri);
    if (known) return known;
    this.#uris.set(++this.#lastId, uri);
    this.#ids.set(uri, this.#lastId);
    this.#ids.delete(this.uri(this.#lastId - MAX_LINKS));
    this.#uris.delete(this.#lastId - MAX_LINKS);
    return this.#lastId;
  }
}

let linesMended = false;

function capCellLength(prototype: Line): void {
  const add = prototype.addCodepointToCell;
  prototype.addCodepointToCell = function (index, codePoint, width) {
    const full = this.isCombined(index) && (this._combined[index]?.length ?? 0) >= MAX_CELL_UNITS;
    if (!full) add.call(this, index, codePoint, width);
  };
}

/** xterm loops or allocates once for each unit of these counts. */
function clampCounts(xterm: Xterm): void {
  for (const final of 'bLMSTIZ') {
    xterm._core._inputHandler.registerCsiHandler({final}, ({params}) => {
      const most = final === 'b' ? xterm.cols * xterm.rows : 'IZ'.includes(final) ? xterm.cols : xterm.rows;
      params[0] = Math.min(params[0] ?? 0, most);
      return false;
    });
  }
}

/** `CSI 1 J` in the bottom right cell reads a row that may not exist. There it means the same as `CSI 2 J`. */
function guardEraseAbove(xterm: Xterm): void {
  const handler = xterm._core._inputHandler;
  for (const prefix of ['', '?']) {
    handler.registerCsiHandler({prefix, final: 'J'}, params => {
      const {x, y} = xterm._core.buffers.active;
      if (params.params[0] !== 1 || x + 1 < xterm.cols || y + 1 < xterm.rows) return false;
      params.params[0] = 2;
      return handler.eraseInDisplay(params, prefix === '?');
    });
  }
}

export interface Feed {
  write: (data: Buffer) => void;
  /** The bytes of a sequence or a character that has begun and not ended. */
  unfinished: () => Buffer;
}

/**
 * Installs the guards, and returns what feeds the terminal. It parses at once, so
 * there is no queue to overflow and nothing for a resize to overtake. Handlers run last first:
 * call this after registering the others.
 */
export function guard(xterm: Xterm): Feed {
  const {_inputHandler: handler, buffers} = xterm._core;
  if (!linesMended) capCellLength(Object.getPrototypeOf(buffers.normal.lines.get(0)) as Line);
  linesMended = true;
  clampCounts(xterm);
  guardEraseAbove(xterm);
  xterm.onResize(({rows}) => {
    // Shrinking leaves an unused alternate buffer too long, and later writes to it throw.
    if (buffers.active === buffers.normal) buffers.alt.lines.maxLength = rows;
  });

  let [open, openBytes] = [[] as Buffer[], 0];
  const write = (data: Buffer): void => {
    try {
      handler.parse(data);
    } catch {
      // A reset loses the rest of this chunk, where an uncaught exception would end every pane.
      handler._parser.reset();
    }
    const isOpen = handler._parser.currentState !== GROUND;
    const start = isOpen
      ? data.findLastIndex(
          (byte, at) => byte === ESC || (byte === 0xc2 && INTRODUCERS.includes(data[at + 1] ?? 0)),
        )
      : data.length;
    if (start >= 0 && openBytes > 0) [open, openBytes] = [[], 0];
    if (!isOpen) return;
    open.push(data.subarray(Math.max(0, start)));
    openBytes += data.length - Math.max(0, start);
    if (openBytes > MAX_STRING_BYTES) write(Buffer.from(CANCEL));
  };
  return {
    write,
    unfinished: () => Buffer.concat(openBytes > 0 ? open : [handler._utf8Decoder.interim.filter(Boolean)]),
  };
}
