/** Atlas on the screen: a heading, one view, and its keys. It lasts as long as the client, so it reopens where it was left. */
import {messageOf} from '../../base/failure.js';
import {contains, type Point} from '../../base/geometry.js';
import {type Key, keyName, LEFT_BUTTON, type Mouse, WHEEL_DOWN, WHEEL_UP} from '../../base/input.js';
import {ignoreCancelled, type ScreenContext, type ServerFacts} from '../screen-context.js';
import type {OverlayHost, Page} from '../ui/overlay.js';
import {type Line, lineWidth, type Sheet} from '../ui/sheet.js';
import {Browser} from './browser.js';
import {CanvasView} from './canvas-view.js';
import {MOVING_KEYS} from './keys.js';
import {type Action, actionsOf, askWhich, type AtlasContext, type View} from './view.js';

const RIGHT_BUTTON = 2;

const keyLabel = ({keys: [key = '']}: Action): string => key.replace('Escape', 'Esc');

class Atlas implements Page {
  readonly atlas: AtlasContext;
  readonly #browser: Browser;
  readonly #moving = actionsOf(MOVING_KEYS, {
    up: () => this.#view.move(-1, 'row'),
    down: () => this.#view.move(1, 'row'),
    pageUp: () => this.#view.move(-1, 'page'),
    pageDown: () => this.#view.move(1, 'page'),
    first: () => this.#view.move(-Infinity, 'row'),
    last: () => this.#view.move(Infinity, 'row'),
    menu: () => this.#menu(),
    back: () => this.#view.back(),
    leave: () => this.stepAside(),
  });
  #view: View;
  #host: OverlayHost<never> | undefined;
  #hidden = new AbortController();
  #clickAreas: Sheet['clickAreas'] = [];

  constructor(context: ScreenContext) {
    const {screen, server} = context;
    this.atlas = {
      ...context,
      // The context's own follows the server in view, and this Atlas stays with one.
      server,
      lendTerminal: work => context.lendTerminal(work),
      sources: [],
      show: view => this.#show(view === 'browser' ? this.#browser : view),
      showCanvas: id =>
        this.#show(
          this.#view instanceof CanvasView && this.#view.id === id
            ? this.#view
            : new CanvasView(this.atlas, id),
        ),
      stepAside: () => this.stepAside(),
      attempt: work =>
        void (async () => await work())()
          .catch(ignoreCancelled)
          .catch((error: unknown) => screen.notices.add(messageOf(error)))
          .finally(() => screen.redraw()),
    };
    this.#view = this.#browser = new Browser(this.atlas);
  }

  async open(canvas: string | undefined): Promise<void> {
    const {atlas} = this;
    atlas.sources = await atlas.call('atlas sources');
    if (!this.#host)
      void atlas.screen.open<never>(host => {
        this.#host = host;
        return this;
      });
    if (canvas === undefined) this.#show(this.#view);
    else atlas.showCanvas(canvas);
  }

  stepAside(): void {
    this.#hidden.abort();
    this.#host?.close();
    this.#host = undefined;
  }

  /** The key that opens Atlas also closes it. */
  beforeCommand(words: readonly string[]): Promise<boolean> {
    this.stepAside();
    return Promise.resolve(words.join() !== 'atlas');
  }

  fill(sheet: Sheet): Point | undefined {
    const {theme, size} = sheet;
    const {cols, rows} = size;
    const {left, right} = this.#view.heading(theme);
    const home = {text: ' Atlas ', style: theme.selected, click: () => this.#show(this.#browser)};
    sheet.line({x: 0, y: 0, cols: cols - 1}, [home, {text: ' ', style: ''}, ...left], right);
    sheet.fill({x: 0, y: 1, cols, rows: 1}, '─', theme.border);
    const cursor = this.#view.draw(sheet, {x: 0, y: 2, cols, rows: Math.max(1, rows - 3)});
    const hinted = (action: Action, word: string): Line => [
      {text: ` ${keyLabel(action)} `, style: theme.accent, click: action.run},
      {text: `${word} `, style: theme.dim, click: action.run},
    ];
    const always = this.#moving.flatMap(action => {
      const word = {'?': 'keys', Escape: 'back'}[action.keys[0] ?? ''];
      return word ? hinted(action, word) : [];
    });
    let room = cols - lineWidth(always);
    const hints = this.#view.actions.map(action => (action.hint ? hinted(action, action.hint) : []));
    sheet.line(
      {x: 0, y: rows - 1, cols},
      hints.filter(hint => (room -= lineWidth(hint)) >= 0).flat(),
      always,
    );
    this.#clickAreas = sheet.clickAreas;
    return cursor;
  }

  key(key: Key): void {
    if (this.#view.key?.(key)) return;
    const action = [...this.#view.actions, ...this.#moving].find(({keys}) => keys.includes(keyName(key)));
    if (action) this.atlas.attempt(action.run);
  }

  paste(text: string): void {
    this.#view.paste?.(text);
  }

  mouse(event: Mouse): void {
    const {button, action} = event;
    if (button === WHEEL_UP || button === WHEEL_DOWN)
      this.#view.move(button === WHEEL_UP ? -1 : 1, 'row', event);
    else if (this.#view.mouse?.(event) || action !== 'press') return;
    else if (button === RIGHT_BUTTON) this.atlas.attempt(() => this.#menu());
    else if (button === LEFT_BUTTON)
      this.atlas.attempt(() => this.#clickAreas.findLast(({rect}) => contains(rect, event))?.click());
  }

  #show(view: View): void {
    this.#hidden.abort();
    this.#view = view;
    this.#hidden = new AbortController();
    if (this.#host) view.shown(this.#hidden.signal);
    this.atlas.screen.redraw();
  }

  async #menu(): Promise<void> {
    const items = [...this.#view.actions, ...this.#moving].map(value => ({
      label: `${keyLabel(value).padEnd(8)} ${value.does}`,
      value,
    }));
    await (await askWhich(this.atlas, 'Keys', items))?.run();
  }
}

/** Each server has its own conversations. */
const instances = new WeakMap<ServerFacts, Atlas>();

/** Resolves once it is on the screen. */
export function showAtlas(context: ScreenContext, canvas?: string): Promise<void> {
  const atlas = instances.get(context.server) ?? new Atlas(context);
  instances.set(context.server, atlas);
  return atlas.open(canvas);
}
