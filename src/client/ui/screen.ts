/**
 * What the attached client shows: the panes' rows as the server last sent them, under the chrome.
 * The chrome is laid out again only when something other than pane content has changed.
 */
import {contains, type Point, type Size} from '../../base/geometry.js';
import {paneOn} from '../../base/host-name.js';
import type {Palette} from '../../base/input.js';
import type {Cell} from '../../base/styled-text.js';
import {countWaiting} from '../../base/standing.js';
import {allBindings, type Binding} from '../../protocol/bindings.js';
import type {Frame, PaneState, ScreenState} from '../../protocol/screen-state.js';
import {defaultSettings, type Settings} from '../../settings/table.js';
import {type BarKeys, drawBar} from './bar.js';
import {drawBorders, drawCopyPosition, drawPopupFrame} from './borders.js';
import {Chrome} from './chrome.js';
import {depthOf} from './color-depth.js';
import {blankLayer, compose, Compositor, type Layer} from './compositor.js';
import {LineEditor} from './line-editor.js';
import {Notices} from './notices.js';
import type {OuterTerminal} from './outer-terminal.js';
import type {Overlay, OverlayHost, Page, Sidebar} from './overlay.js';
import {panTo} from './pan.js';
import {ServerView} from './server-view.js';
import {Sheet} from './sheet.js';
import type {Hotspot, Surface} from './surface.js';
import {themeOf} from './theme.js';

export class Screen {
  settings: Settings = defaultSettings();
  /** The panes that wait on other servers than the one in view. */
  waitingOnOthers: ScreenState['elsewhere'] = [];
  hotspots: Hotspot[] = [];
  sidebar: Sidebar | undefined;
  readonly notices = new Notices(() => this.redraw());
  readonly #overlays: (Overlay | Page)[] = [];
  readonly #chrome = new Chrome();
  readonly #compositor = new Compositor();
  #sidebarLayer: Layer | undefined;
  #bindings: Binding[] = [];
  #keys: BarKeys = {held: undefined, help: undefined, pickAgent: undefined};
  #view = new ServerView(null);
  #preview = this.#view;
  /** How far the view has moved over a workspace that is larger than this terminal. */
  #pan: Point = {x: 0, y: 0};
  /** The chrome as it was laid out, and the rows of the picture that have not changed since they were composed. */
  #drawn:
    | {
        layers: Layer[];
        chrome: Layer;
        cursor: Point | undefined;
        noticesAtTop: boolean;
        picture: (Cell[] | undefined)[];
      }
    | undefined;
  #sent = {cursor: '', shape: 0};
  /** Where the terminal's cursor is, while it stands for the pane's and no chrome is over it. */
  #bareCursor: Point | undefined;
  #painting: NodeJS.Immediate | undefined;

  constructor(private readonly terminal: OuterTerminal) {
    this.#compositor.hasStyledUnderlines = () => terminal.hasStyledUnderlines;
  }

  get state(): ScreenState | undefined {
    return this.#view.state;
  }

  get size(): Size {
    return this.terminal.size;
  }

  get palette(): Palette | undefined {
    return this.terminal.palette;
  }

  get overlay(): Overlay | Page | undefined {
    return this.#overlays.at(-1);
  }

  get page(): Page | undefined {
    return this.#overlays.findLast(overlay => 'beforeCommand' in overlay);
  }

  get sidebarWidth(): number {
    return this.state?.sidebar ?? 0;
  }

  /** That of the focused pane, or of the one in a popup. */
  get cursor(): Frame['cursor'] {
    return this.#preview.cursor;
  }

  /** The panes in view, placed as they lie on this terminal. */
  get panes(): PaneState[] {
    return (
      this.state?.panes.map(pane => ({
        ...pane,
        rect: {...pane.rect, x: pane.rect.x - this.#pan.x + this.sidebarWidth, y: pane.rect.y - this.#pan.y},
      })) ?? []
    );
  }

  /** Takes an id as the overview has it. Returns undefined until its server has sent that pane as the preview. */
  previewOf(id: string): {pane: PaneState; rows: readonly Cell[][]} | undefined {
    const {host, state: {preview: pane} = {}} = this.#preview;
    return pane && paneOn(host, pane.id) === id ? {pane, rows: this.#preview.rowsOf(pane.id)} : undefined;
  }

  /** Returns undefined for a command that no key runs. */
  keyFor(command: string): string | undefined {
    return this.#bindings.find(binding => binding.command === command)?.key;
  }

  /** A binding that needs no prefix does not work in a popup. */
  get keyToClosePopup(): string | undefined {
    return this.#bindings.find(({key, command}) => command === 'close' && key.includes(' '))?.key;
  }

  applySettings(settings: Settings): void {
    [this.settings, this.#bindings] = [settings, allBindings(settings)];
    this.#keys = {...this.#keys, help: this.keyFor('keys'), pickAgent: this.keyFor('pick-agent')};
    this.#compositor.depth = depthOf(settings['colors.depth'], process.env);
    this.terminal.setMouse(settings.mouse);
    this.reset();
  }

  showPrefix(held: boolean): void {
    this.#keys.held = held ? this.settings.prefix : undefined;
    this.redraw();
  }

  /** Shows another server's panes, or with `preview` only the pane that the overview has selected. */
  showViews(views: {view: ServerView; preview: ServerView}): void {
    if (views.view !== this.#view) this.#pan = {x: 0, y: 0};
    [this.#view, this.#preview] = [views.view, views.preview];
    this.redraw();
  }

  /** A frame is painted at once, without waiting for a redraw. */
  showFrame(view: ServerView, frame: Frame): void {
    const picture = view === this.#view ? this.#drawn?.picture : undefined;
    view.take(frame, ({id, rect}, y) => {
      if (picture) picture[rect.y - (id === view.state?.popup?.id ? 0 : this.#pan.y) + y] = undefined;
    });
    if (view !== this.#view && view !== this.#preview) return;
    const preview = view.state?.preview;
    // A page draws the preview, and its cursor.
    if (frame.state || (preview && (frame.rows[preview.id] ?? this.page?.coversBar))) this.#drawn = undefined;
    this.#paint();
  }

  /** Types a character at the terminal's own cursor, if that is in the pane and nothing covers it. */
  showEcho(text: string): void {
    const drawn = this.#drawn;
    const at = this.#bareCursor;
    this.#bareCursor = undefined;
    if (!drawn || !at || !this.#compositor.noteEcho(at, text)) return;
    this.terminal.write(text);
    drawn.picture[at.y] = undefined;
    this.#sent.cursor = '';
  }

  /** Resolves when the overlay closes: to its result, or to undefined if the user left it. */
  open<Result>(create: (host: OverlayHost<Result>) => Overlay | Page): Promise<Result | undefined> {
    return new Promise(resolve => {
      const close = (result?: Result): void => {
        if (this.#overlays.includes(overlay)) this.#overlays.splice(this.#overlays.indexOf(overlay), 1);
        this.redraw();
        resolve(result);
      };
      const overlay = create({close, redraw: () => this.redraw()});
      this.#overlays.push(overlay);
      this.redraw();
    });
  }

  redraw(): void {
    this.#drawn = undefined;
    this.#painting ??= setImmediate(() => this.#paint());
  }

  /** The rest of the chrome is not laid out again for this, which takes far longer. */
  redrawSidebar(): void {
    this.#sidebarLayer = undefined;
    if (this.#drawn) this.#drawn.picture = [];
    this.#painting ??= setImmediate(() => this.#paint());
  }

  /** Redraws everything, for when the terminal's content is no longer known. */
  reset(): void {
    this.#compositor.forget();
    this.#sent = {cursor: '', shape: 0};
    this.redraw();
  }

  /** The page that hides the panes. */
  get #cover(): Page | undefined {
    return this.#overlays.findLast((overlay): overlay is Page => 'fill' in overlay);
  }

  /** Pans so that the cursor shows, and returns its place on this terminal. */
  #followCursor(): Point {
    const {state, sidebarWidth} = this;
    const [cols, rows] = [this.size.cols - sidebarWidth, this.size.rows];
    const rect = state?.panes.find(({id}) => id === state.focus)?.rect;
    if (!state || !rect) return {x: 0, y: 0};
    if (state.popup) return {x: state.popup.rect.x + this.cursor.x, y: state.popup.rect.y + this.cursor.y};
    const at = {x: rect.x + this.cursor.x, y: rect.y + this.cursor.y};
    if (state.size.cols <= cols && state.size.rows < rows && this.#pan.x + this.#pan.y === 0)
      return {x: at.x + sidebarWidth, y: at.y};
    const pan = panTo(at, rect, {
      pan: this.#pan,
      room: {cols, rows: Math.max(1, rows - 1)},
      panes: state.panes,
    });
    if (pan.x !== this.#pan.x || pan.y !== this.#pan.y) this.#drawn = undefined;
    this.#pan = pan;
    return {x: at.x - pan.x + sidebarWidth, y: at.y - pan.y};
  }

  /** Returns the cursor's place if the chrome has taken it. */
  #drawChrome(noticesAtTop: boolean): Point | undefined {
    const {state, overlay} = this;
    const panes = this.#cover ? [] : this.panes;
    const surface: Surface = {
      chrome: this.#chrome,
      theme: themeOf(this.settings),
      hotspots: (this.hotspots = []),
    };

    let cursor: Point | undefined;
    if (state) {
      this.#chrome.rightOf(state.sidebar, () => {
        if (panes.length > 1) drawBorders(surface, panes, state.focus);
        for (const pane of panes) drawCopyPosition(surface, pane);
      });
      if (state.popup) drawPopupFrame(surface, state.popup, this.keyToClosePopup);
      if (!this.page?.coversBar)
        drawBar(
          surface,
          {...state, elsewhere: countWaiting([...state.elsewhere, ...this.waitingOnOthers])},
          this.#keys,
        );
      const focused = panes.find(({id}) => id === state.focus);
      const search = focused?.copy?.prompt;
      if (search) cursor = new LineEditor(search.text).drawInBar(surface, ` ${search.label} `);
      this.terminal.setTitle(
        [focused?.title, state.tabs[state.activeTab]?.name, state.title].filter(Boolean).join(' · '),
      );
    }
    if (overlay && 'draw' in overlay) cursor = overlay.draw(surface);
    this.notices.draw(surface, {
      atTop: noticesAtTop,
      isBarInUse: cursor?.y === this.size.rows - 1,
      isOverlaid: overlay !== undefined,
    });
    return cursor;
  }

  #drawSidebar(): Layer {
    const size = {cols: this.#cover ? 0 : this.sidebarWidth, rows: Math.max(0, this.size.rows - 1)};
    if (size.cols === 0) return {rect: {x: 0, y: 0, cols: 0, rows: 0}, rows: []};
    const sheet = new Sheet(size, themeOf(this.settings));
    this.sidebar?.fill(sheet);
    return {rect: {x: 0, y: 0, ...size}, rows: sheet.rows};
  }

  #paint(): void {
    clearImmediate(this.#painting);
    this.#painting = undefined;
    // After a restart the former client's picture stays until there is a whole one to replace it.
    if (this.terminal.inheritsPicture && !this.state && !this.overlay && !this.notices.isStanding) return;
    const {size} = this.terminal;
    const inPane = this.#followCursor();
    const [page, popup] = [this.#cover, this.state?.popup];
    const noticesAtTop = !page && !this.notices.isEmpty && inPane.y > size.rows * 0.6;
    if (this.#drawn?.noticesAtTop !== noticesAtTop) {
      let cursor: Point | undefined;
      const layer = this.#chrome.render(size, () => (cursor = this.#drawChrome(noticesAtTop)));
      const layers: Layer[] = this.panes.map(({id, rect}) => ({rect, rows: this.#view.rowsOf(id)}));
      if (page) {
        const sheet = new Sheet(
          {...size, rows: Math.max(0, size.rows - Number(!page.coversBar))},
          themeOf(this.settings),
        );
        const onPage = page.fill?.(sheet);
        if (page === this.overlay) cursor = onPage;
        layers.push({rect: {x: 0, y: 0, ...sheet.size}, rows: sheet.rows});
      }
      this.#drawn = {layers, chrome: layer, cursor, noticesAtTop, picture: []};
      this.#sidebarLayer = undefined;
    }
    this.#sidebarLayer ??= this.#drawSidebar();
    const picture = compose(
      size,
      [
        ...this.#drawn.layers,
        this.#sidebarLayer,
        ...(popup ? [blankLayer(popup.rect), {rect: popup.rect, rows: this.#view.rowsOf(popup.id)}] : []),
        this.#drawn.chrome,
      ],
      this.#drawn.picture,
    );
    const changes = this.#compositor.diff(picture);
    this.#drawn.picture = picture.slice();

    const taken = this.#drawn.cursor;
    const {x, y} = taken ?? inPane;
    const isInReach = popup ? !popup.ended && this.overlay === this.page : !this.overlay;
    const visible =
      taken !== undefined || (this.cursor.visible && isInReach && contains({x: 0, y: 0, ...size}, inPane));
    const sent = {
      cursor: `\x1b[${y + 1};${x + 1}H${visible ? '\x1b[?25h' : ''}`,
      shape: taken ? 0 : this.cursor.shape,
    };
    const shape = sent.shape === this.#sent.shape ? '' : `\x1b[${sent.shape} q`;
    if (changes || shape || sent.cursor !== this.#sent.cursor)
      this.terminal.write(`\x1b[?2026h\x1b[?25l${changes}${shape}${sent.cursor}\x1b[?2026l`);
    this.#sent = sent;
    const isCovered = this.#drawn.chrome.rows[y]?.[x] !== undefined;
    this.#bareCursor = visible && !taken && !isCovered ? inPane : undefined;
  }
}
