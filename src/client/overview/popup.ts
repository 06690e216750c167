/** A pane of any project, over the list. All input is the pane's, Esc too, so the popup closes by itself or by the prefix. */
import {contains, type Point, type Rect} from '../../base/geometry.js';
import {type Key, keyName, type Mouse, typedText} from '../../base/input.js';
import type {Input} from '../../protocol/messages.js';
import type {OverviewRow} from '../../protocol/results/overview.js';
import type {ScreenContext} from '../screen-context.js';
import type {Sheet} from '../ui/sheet.js';
import {TYPED_AHEAD, TypingGuard} from '../ui/typing-guard.js';
import {placeOf} from './listing.js';
import {drawPane, labelOf} from './pane-window.js';

/** It stays this long after an answer, since the agent may ask again at once, or the user may still be typing. */
const LINGER_MS = 300;

export class Popup {
  readonly #guard = new TypingGuard();
  /** The pane's `since` when the user last pressed a key that may have answered it. */
  #answeredIn: string | undefined;
  #closing: NodeJS.Timeout | undefined;
  #inside: Rect & {top: number} = {x: 0, y: 0, cols: 0, rows: 0, top: 0};

  /** `shownAt` is since when the user has been able to see the pane as it is. */
  constructor(
    private readonly context: ScreenContext,
    public row: OverviewRow,
    private readonly events: {shownAt: number; answered(): void},
  ) {
    this.#guard.arm(events.shownAt);
  }

  update(row: OverviewRow): void {
    const isNews = row.since !== this.row.since;
    this.row = row;
    if (isNews && row.status === 'blocked') {
      this.#answeredIn = undefined;
      this.#guard.arm();
    }
    if (isNews) this.#closeSoon();
  }

  dispose(): void {
    clearTimeout(this.#closing);
  }

  key(key: Key, at: number): void {
    const text = key.mods === 0 && typedText(key) ? key.name : undefined;
    const answers = this.row.status === 'blocked' || keyName(key) === 'Enter';
    this.#send(text === undefined ? {type: 'key', key} : {type: 'text', text}, {at, answers});
  }

  paste(text: string, at: number): void {
    this.#send({type: 'paste', base64: Buffer.from(text).toString('base64')}, {at, answers: false});
  }

  mouse(event: Mouse): void {
    const inside = this.#inside;
    if (!contains(inside, event) && event.action === 'press') return;
    const place = {x: event.x - inside.x, y: event.y - inside.y + inside.top};
    this.#send(
      {type: 'mouse', pane: this.row.id, event: {...event, ...place}, clicks: 1},
      {at: performance.now(), answers: this.row.status === 'blocked'},
    );
  }

  /** A pane as wide as the terminal gets no sides, since they would cut off what the user is asked to allow. */
  draw(sheet: Sheet, hints: string): Point | undefined {
    const {theme, size} = sheet;
    const {screen} = this.context;
    const shown = screen.previewOf(this.row.id);
    const wanted = shown?.pane.rect ?? size;
    const side = Number(wanted.cols <= size.cols - 2);
    const [cols, rows] = [side ? wanted.cols : size.cols, Math.max(1, Math.min(wanted.rows, size.rows - 2))];
    const [x, y] = [Math.floor((size.cols - cols) / 2), Math.max(1, Math.floor((size.rows - rows) / 2))];
    const rule = (row: number, [left = '', right = '']: string): void =>
      void sheet.text(
        x - side,
        row,
        left + '─'.repeat(Math.max(0, cols + 2 * side - 2)) + right,
        theme.accent,
      );
    rule(y - 1, '┌┐');
    rule(y + rows, '└┘');
    for (const edge of side ? [x - 1, x + cols] : [])
      sheet.fill({x: edge, y, cols: 1, rows}, '│', theme.accent);
    const [inFrame, room] = [x + 1 - side, cols - 2];
    const copying = shown?.pane.copy ? 'copy mode, q leaves it · ' : '';
    sheet.line({x: inFrame, y: y + rows, cols: room}, [{text: ` ${copying}${hints} `, style: theme.dim}]);
    if (shown)
      sheet.line(
        {x: inFrame, y: y - 1, cols: room},
        labelOf(shown.pane, placeOf(this.row, {short: false}), theme, room),
      );
    const cursor = shown && screen.cursor.visible ? screen.cursor : undefined;
    const top = drawPane(sheet, {x, y, cols, rows}, shown?.rows ?? [], cursor);
    this.#inside = {x, y, cols, rows, top};
    return cursor && {x: x + cursor.x, y: y + cursor.y - top};
  }

  #send(input: Input, {at, answers}: {at: number; answers: boolean}): void {
    // A host's pane takes a round trip to show.
    if (this.row.host !== null && !this.context.screen.previewOf(this.row.id)) this.#guard.arm();
    if (this.#guard.stops(at)) {
      this.context.screen.notices.add(TYPED_AHEAD);
      return;
    }
    this.context.send(input);
    // Some agents put their next question in the place of this one, and say so only later.
    if (this.row.status === 'blocked' && input.type === 'key' && keyName(input.key) === 'Enter')
      this.#guard.arm();
    if (answers) this.#answeredIn ??= this.row.since;
    // Text after an answer is the start of another prompt.
    else if (input.type === 'text' || input.type === 'paste') this.#answeredIn = undefined;
    this.#closeSoon();
  }

  /** After a refusal the agent is idle, and the popup stays for the user to say what to do instead. */
  #closeSoon(): void {
    const {since, status} = this.row;
    clearTimeout(this.#closing);
    if (
      this.#answeredIn !== undefined &&
      this.#answeredIn !== since &&
      (status === 'working' || status === 'done')
    )
      this.#closing = setTimeout(() => this.events.answered(), LINGER_MS);
  }
}
