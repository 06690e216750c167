/** Writes cells into one of xterm's rows. It goes round the parser, which a program may have left inside a sequence. */
import {BLANK, type Cell} from '../base/styled-text.js';
import {Content} from './cell-bits.js';
import {type Line, paramsOf, type Pen, type Xterm} from './xterm.js';

export class RowDecoder {
  readonly #pens = new Map<string, Pen>();

  constructor(private readonly xterm: Xterm) {}

  /** The row must be blank. The cells of `fill` follow the others, and get a colour but no character. */
  write(line: Line, cells: readonly Cell[], fill: readonly Cell[]): void {
    let last = BLANK;
    let pen = this.#penFor(last);
    for (const [x, cell] of [...cells, ...fill].entries()) {
      if (cell.style !== last.style || cell.link !== last.link) pen = this.#penFor((last = cell));
      const code = x < cells.length ? (cell.text.codePointAt(0) ?? 0) : 0;
      line.setCellFromCodepoint(x, code, cell.width, pen);
      if (cell.text.length > (code > 0xffff ? 2 : 1)) {
        line._data[x * 3] = Content.Combined | (cell.width << Content.WidthShift);
        line._combined[x] = cell.text;
      }
    }
  }

  #penFor({style, link}: Cell): Pen {
    const key = `${style} ${link}`;
    const known = this.#pens.get(key);
    if (known) return known;
    const {_inputHandler: handler, _oscLinkService: links} = this.xterm._core;
    const programs = handler._curAttrData;
    const pen = new (programs.constructor as new () => Pen)();
    const values = style.split(';').flatMap(parameter => {
      const [first = 0, ...rest] = parameter.split(':').map(Number);
      return rest.length > 0 ? [first, rest] : [first];
    });
    handler._curAttrData = pen;
    handler.charAttributes(paramsOf(this.xterm, values));
    handler._curAttrData = programs;
    if (link !== '') pen.extended._urlId = links.registerLink({uri: link});
    pen.updateExtended();
    this.#pens.set(key, pen);
    return pen;
  }
}
