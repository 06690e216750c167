/** The overview on the screen: every agent, a live view of the selected one, and a popup in which to answer it. */
import {messageOf} from '../../base/failure.js';
import {clamp, type Point, type Rect} from '../../base/geometry.js';
import {paneOn, splitTarget} from '../../base/host-name.js';
import {type Key, keyName, LEFT_BUTTON, type Mouse} from '../../base/input.js';
import {isWaiting} from '../../base/status.js';
import {COMMANDS} from '../../protocol/command-table.js';
import {findCommand} from '../../protocol/parse-command.js';
import type {OverviewRow} from '../../protocol/results/overview.js';
import {ignoreCancelled, type ScreenContext} from '../screen-context.js';
import {LineEditor} from '../ui/line-editor.js';
import {isCancelKey, type OverlayHost, type Page, wheelStep} from '../ui/overlay.js';
import type {Sheet} from '../ui/sheet.js';
import {widthOf} from '../ui/text.js';
import {TypingGuard} from '../ui/typing-guard.js';
import {placeOf, Waits} from './listing.js';
import {drawPane, labelOf} from './pane-window.js';
import {Popup} from './popup.js';
import {RowList} from './row-list.js';

/** A narrower terminal has the preview below the list, where its lines are not cut. */
const BESIDE_FROM_COLS = 150;
const LEAST_PREVIEW_ROWS = 4;

/** These act on a popup's pane and leave the popup open. */
const IN_POPUP: readonly string[] = ['send-prefix', 'paste', 'info'];

/** At its own menu an agent is answered like any other. */
const offersLimit = ({limit, status}: OverviewRow): boolean => limit !== null && status !== 'blocked';

const isAboutPane = (name: keyof typeof COMMANDS): boolean =>
  name === 'copy-mode' || (COMMANDS[name].options?.['target'] !== undefined && name !== 'select-tab');

class Overview implements Page {
  readonly #list = new RowList();
  readonly #filter = new LineEditor();
  readonly #waits: Waits;
  /** Keeps what is still being typed for a popup that has closed from acting on the list. */
  readonly #guard = new TypingGuard();
  readonly #closed = new AbortController();
  #host: OverlayHost<never> | undefined;
  #popup: Popup | undefined;
  /** What is previewed, and since when the user has been able to read it. */
  #shown = {id: undefined as string | undefined, isPopup: false, isDown: false, since: '', at: 0};

  constructor(private readonly context: ScreenContext) {
    this.#waits = new Waits(() => context.screen.redraw());
  }

  get coversBar(): boolean {
    return this.#popup !== undefined;
  }

  async open(): Promise<void> {
    const {screen, agents, send} = this.context;
    await agents
      .watch(() => this.#update(), this.#closed.signal)
      .catch((error: unknown) => {
        this.#closed.abort();
        throw error;
      });
    void screen.open<never>(host => {
      this.#host = host;
      return this;
    });
    send({type: 'overview', isOpen: true, isPopup: false});
    this.#update();
  }

  async beforeCommand(words: readonly string[]): Promise<boolean> {
    const [{name}, inPopup] = [findCommand([...words]), this.#popup?.row];
    if (inPopup && IN_POPUP.includes(name)) return true;
    if (name === 'next-waiting') this.#leavePopup({selectsNext: true});
    else if (name !== 'overview') {
      const row = isAboutPane(name) ? (inPopup ?? this.#list.selected) : undefined;
      this.#close();
      return !row || this.#attempt(this.context.jumps.goTo(row.id));
    } else if (inPopup) this.#leavePopup({selectsNext: !isWaiting(inPopup)});
    // While the guard is armed, the key was meant for a popup that has just closed by itself.
    else if (!this.#guard.isArmed) this.#leave();
    return false;
  }

  fill(sheet: Sheet): Point | undefined {
    const {theme, size} = sheet;
    const {screen} = this.context;
    const [cols, rows] = [size.cols, size.rows - Number(this.coversBar)];
    const count = ` ${this.#list.rows.length}/${this.context.agents.rows.length} `;
    const x = sheet.line(
      {x: 0, y: 0, cols},
      [
        {text: ' Overview ', style: theme.selected},
        {text: ' > ', style: theme.accent},
      ],
      [{text: count, style: theme.dim}],
    );
    const cursor = this.#filter.draw(sheet, {x, y: 0, cols: cols - x - widthOf(count)}, '');
    const {list, preview} = this.#split({x: 0, y: 1, cols, rows: Math.max(1, rows - 2)});
    this.#list.draw(sheet, list, this.#waits);
    this.#waits.drawn();
    if (this.#list.height === 0) {
      const start = screen.keyFor('pick-agent');
      const none =
        this.context.agents.rows.length > 0
          ? 'Nothing matches'
          : `No agent is running${start ? `; ${start} starts one` : ''}`;
      sheet.line(list, [{text: ` ${none}`, style: theme.dim}]);
    }
    if (this.#popup) {
      const back = `${screen.keyFor('overview') ?? ':overview'} back to the list`;
      return this.#popup.draw(sheet, `keys go to the pane · ${back}`);
    }
    const row = this.#list.selected;
    if (row && preview) this.#drawPreview(sheet, preview, row);
    const tab = row && offersLimit(row) ? 'go on or hand off' : 'answer here';
    const hints = `${cols >= 80 ? 'type to filter · ' : ''}↑↓ move · Tab ${tab} · Enter go to it · Esc leave`;
    sheet.line({x: 0, y: rows - 1, cols}, [{text: ` ${hints}`, style: theme.dim}]);
    return cursor;
  }

  key(key: Key, at: number): void {
    const [name, row, {page}] = [keyName(key), this.#list.selected, this.#list];
    const step = {Up: -1, 'C-p': -1, Down: 1, 'C-n': 1, PageUp: -page, PageDown: page}[name];
    if (this.#popup) this.#popup.key(key, at);
    else if (step) this.#list.move(step);
    else if (isCancelKey(key)) this.#leave();
    else if (this.#guard.stops(at)) return;
    else if (name === 'Enter' && row) this.#goTo(row);
    else if (name === 'Tab' && row) this.#answer(row);
    else this.#edit(() => this.#filter.key(key));
    this.#preview();
  }

  paste(text: string, at: number): void {
    if (this.#popup) this.#popup.paste(text, at);
    else if (!this.#guard.stops(at)) this.#edit(() => this.#filter.insert(text));
    this.#preview();
  }

  /** A click selects a row, and one on the selected row opens it. */
  mouse(event: Mouse): void {
    const row =
      event.action === 'press' && event.button === LEFT_BUTTON ? this.#list.rowAt(event) : undefined;
    if (this.#popup) this.#popup.mouse(event);
    else if (row && row === this.#list.selected) this.#answer(row);
    else if (row) this.#list.select(row);
    else this.#list.move(wheelStep(event));
    this.#preview();
  }

  #split(body: Rect): {list: Rect; preview?: Rect} {
    if (body.cols >= BESIDE_FROM_COLS) {
      const cols = clamp(Math.floor(body.cols * 0.42), 70, 100);
      return {list: {...body, cols}, preview: {...body, x: cols + 1, cols: body.cols - cols - 1}};
    }
    const rows = Math.min(this.#list.height || 1, Math.ceil(body.rows / 2));
    if (body.rows - rows < LEAST_PREVIEW_ROWS) return {list: body};
    return {list: {...body, rows}, preview: {...body, y: body.y + rows, rows: body.rows - rows}};
  }

  #drawPreview(sheet: Sheet, {x, y, cols, rows}: Rect, row: OverviewRow): void {
    const {theme} = sheet;
    sheet.fill({x, y, cols, rows: 1}, '─', theme.border);
    if (x > 0) sheet.fill({x: x - 1, y, cols: 1, rows}, '│', theme.border);
    if (x > 0) sheet.text(x - 1, y, '┌', theme.border);
    const shown = this.context.screen.previewOf(row.id);
    if (!shown) return;
    sheet.line(
      {x: x + 1, y, cols: cols - 1},
      labelOf(shown.pane, placeOf(row, {short: false}), theme, cols - 2),
    );
    drawPane(sheet, {x, y: y + 1, cols, rows: rows - 1}, shown.rows);
  }

  #update(): void {
    const {rows, absent} = this.context.agents;
    if (!this.#host) return;
    this.#list.absent = absent;
    const before = this.#shown.id;
    this.#list.show(rows, this.#filter.text.trim());
    const row = rows.find(({id, lastSeen}) => id === this.#popup?.row.id && lastSeen === null);
    if (row) this.#popup?.update(row);
    else if (this.#popup) this.#leavePopup({selectsNext: true});
    // The row that the user had chosen has gone, and a key that is on its way was not meant for the one in its place.
    else if (before !== undefined && before !== this.#list.selected?.id) this.#guard.arm();
    this.#preview();
    this.#host.redraw();
  }

  /** Tells the server which pane to show, and whether it takes the input that follows. */
  #preview(): void {
    if (!this.#host) return;
    const [before, isPopup] = [this.#shown, this.#popup !== undefined];
    const {id, since = '', lastSeen = null} = this.#popup?.row ?? this.#list.selected ?? {};
    const isDown = lastSeen !== null;
    this.#shown = {
      id,
      isPopup,
      isDown,
      since,
      at: id === before.id && since === before.since ? before.at : performance.now(),
    };
    if (id !== before.id || isPopup !== before.isPopup || isDown !== before.isDown)
      this.context.send({type: 'overview', isOpen: true, preview: isDown ? undefined : id, isPopup});
  }

  #edit(change: () => void): void {
    const before = this.#filter.text;
    change();
    // Someone who types on, unaware that they are in the list, has not read what it shows.
    this.#shown.at = performance.now();
    if (this.#filter.text !== before)
      this.#list.show(this.context.agents.rows, this.#filter.text.trim(), {selectsBest: true});
  }

  #answer(row: OverviewRow): void {
    const {context} = this;
    // An agent's question is not answered blind. Going there connects in the foreground, if the login needs that.
    if (row.lastSeen !== null || !context.servers.isLinkedTo(row.host)) {
      this.#goTo(row);
      return;
    }
    if (offersLimit(row)) {
      void this.#attempt(this.#offerLimit(row));
      return;
    }
    const shownAt = context.screen.previewOf(row.id) ? this.#shown.at : performance.now();
    this.#popup = new Popup(context, row, {shownAt, answered: () => this.#leavePopup({selectsNext: true})});
  }

  async #offerLimit({id, host}: OverviewRow): Promise<void> {
    const {call, servers, jumps} = this.context;
    const result = await call('limit', {flags: {target: splitTarget(id).id}}, {host, shows: false});
    const opened = result && 'pane' in result ? paneOn(host, result.pane) : undefined;
    if (opened && host !== servers.shown.host) await jumps.goTo(opened);
    if (opened) this.#close();
    else this.#leavePopup({selectsNext: true});
  }

  #leavePopup({selectsNext}: {selectsNext: boolean}): void {
    const left = this.#popup?.row ?? this.#list.selected;
    this.#popup?.dispose();
    this.#popup = undefined;
    if (selectsNext) {
      const next = this.context.agents.rows.find(
        row => isWaiting(row) && row.lastSeen === null && row.id !== left?.id,
      );
      if (next && !this.#list.rows.includes(next)) this.#edit(() => (this.#filter.text = ''));
      if (next) this.#list.select(next);
      this.#guard.arm();
    }
    this.#preview();
    this.#host?.redraw();
  }

  #goTo({id}: OverviewRow): void {
    const {screen, jumps, servers, guardQuestion} = this.context;
    const [from, back] = [servers.focus, screen.keyFor('go-back')];
    const arrived = (): void => {
      this.#close();
      guardQuestion();
      if (back && from !== id) screen.notices.add(`${back} goes back`);
    };
    void this.#attempt(jumps.goTo(id).then(arrived));
  }

  /** What is still being typed for a popup must not reach the pane that comes back into view. */
  #leave(): void {
    this.#close();
    this.context.guardQuestion({always: this.#guard.isArmed});
  }

  #close(): void {
    if (!this.#host) return;
    this.#popup?.dispose();
    this.#waits.stop();
    this.#closed.abort();
    this.#host.close();
    this.#host = this.#popup = undefined;
    this.context.send({type: 'overview', isOpen: false, isPopup: false});
  }

  /** Resolves to whether the work succeeded, and shows why if it did not. */
  async #attempt(work: Promise<unknown>): Promise<boolean> {
    try {
      await work.catch(ignoreCancelled);
      return true;
    } catch (error) {
      this.context.screen.notices.add(messageOf(error));
      return false;
    }
  }
}

/** Resolves once it is on the screen. */
export function showOverview(context: ScreenContext): Promise<void> {
  const opening = new Overview(context).open();
  context.hold(opening.catch(() => undefined));
  return opening;
}
