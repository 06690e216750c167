/** Recent canvases, then every agent's conversations by folder. */
import {counted} from '../../base/amounts.js';
import {Failure, messageOf} from '../../base/failure.js';
import type {Point, Rect} from '../../base/geometry.js';
import {type Key, keyName, LEFT_BUTTON, type Mouse} from '../../base/input.js';
import {shortened} from '../../base/printable.js';
import {type CanvasCard, type Card, type CardFilter, grouped, SORTS} from '../../protocol/atlas/cards.js';
import {LineEditor} from '../ui/line-editor.js';
import {isCancelKey} from '../ui/overlay.js';
import type {Line, Sheet} from '../ui/sheet.js';
import type {Theme} from '../ui/theme.js';
import {CardList, type CardRow, isCard} from './card-list.js';
import {CardPreview} from './card-preview.js';
import {BROWSER_KEYS} from './keys.js';
import {SourcesView} from './sources-view.js';
import {
  type Action,
  actionsOf,
  askWhich,
  runAndTell,
  type AtlasContext,
  splitBody,
  type View,
} from './view.js';

const RECENT_CANVASES = 5;
/** Titles match at once. The text of turns is searched when typing has paused this long. */
const SEARCH_AFTER_MS = 200;

export class Browser implements View {
  readonly actions: Action[] = actionsOf(BROWSER_KEYS, {
    open: () => this.#open(),
    search: () => (this.#typing = true),
    pick: () => this.#pick(),
    merge: () => this.#merge(),
    resume: () =>
      this.atlas.call('atlas resume', {operands: [this.#card.id]}).then(() => this.atlas.stepAside()),
    sort: () =>
      this.#refilter({sort: SORTS[(SORTS.indexOf(this.#filter.sort) + 1) % SORTS.length] ?? 'time'}),
    sources: () => this.atlas.show(new SourcesView(this.atlas)),
    mount: () => this.#mount(),
    hide: () => this.#hide(),
    changed: () => this.#refilter({changedOnly: !this.#filter.changedOnly}),
    subthreads: () => this.#toggleSubthreads(),
    refresh: () => this.#load(),
    remirror: () => this.#remirror(),
    app: () => runAndTell(this.atlas, 'atlas app', {operands: [this.#card.id]}),
    remove: () => this.#remove(),
  });
  readonly #list: CardList;
  readonly #preview: CardPreview;
  readonly #query = new LineEditor();
  #filter: CardFilter = {sort: 'time', hidden: [], changedOnly: false};
  #subthreads = false;
  #typing = false;
  #canvases: CanvasCard[] = [];
  #cards: Card[] | undefined;
  #loads = 0;
  /** What stands in place of the cards until they have come. */
  #waiting = 'Reading conversations…';
  /** The conversations whose turns hold the query, and the search for them while it runs. */
  #found = new Set<string>();
  #search: AbortController | undefined;

  constructor(private readonly atlas: AtlasContext) {
    this.#list = new CardList(atlas);
    this.#preview = new CardPreview(atlas);
  }

  shown(): void {
    this.atlas.attempt(() =>
      this.#load().catch((error: unknown) => {
        this.#waiting = messageOf(error);
        if (this.#cards) throw error;
      }),
    );
  }

  heading(theme: Theme): {left: Line; right: Line} {
    const {sort, hidden, changedOnly} = this.#filter;
    const {size} = this.#list.picked;
    const states = [
      size > 0 && `${size} picked`,
      changedOnly && 'changed only',
      this.#subthreads && 'sub-threads',
      hidden.length > 0 && `without ${hidden.join(', ')}`,
      `by ${sort}`,
    ];
    return {
      left: [{text: this.#cards ? counted(this.#cards.length, 'conversation') : '', style: theme.bold}],
      right: [{text: ` ${states.filter(Boolean).join(' · ')}`, style: theme.dim}],
    };
  }

  draw(sheet: Sheet, body: Rect): Point | undefined {
    const {theme} = sheet;
    const {list, panel} = splitBody(sheet, body, 0.62);
    const searching = this.#typing || this.#query.text !== '';
    let cursor: Point | undefined;
    if (searching) {
      const x = sheet.line(
        {...list, x: 1, cols: list.cols - 2},
        [{text: '/ ', style: theme.accent}],
        [{text: this.#search ? 'searching…' : '', style: theme.dim}],
      );
      cursor = this.#query.draw(sheet, {x, y: list.y, cols: list.cols - x - 12}, '');
    }
    const rect = searching ? {...list, y: list.y + 1, rows: list.rows - 1} : list;
    const {chosen} = this.#list;
    this.#list.draw(sheet, rect);
    if (chosen && panel) this.#preview.draw(sheet, panel, chosen, this.#cards ?? []);
    const nothing = this.#cards?.length
      ? 'Nothing matches'
      : 'No conversations yet. S shows where Atlas looks for them.';
    if (!chosen)
      sheet.line({x: 3, y: rect.y + 1, cols: rect.cols - 3}, [
        {text: this.#cards ? nothing : this.#waiting, style: theme.dim},
      ]);
    return this.#typing ? cursor : undefined;
  }

  move(by: number, unit: 'row' | 'page'): void {
    this.#list.move(by, unit);
  }

  back(): void {
    if (this.#query.text === '' && !this.#typing) this.atlas.stepAside();
    else this.#editQuery(() => (this.#query.text = ''));
    this.#typing = false;
  }

  key(key: Key): boolean {
    if (!this.#typing || isCancelKey(key)) return false;
    const name = keyName(key);
    if (/^(Enter|Tab|Up|Down|Page.*|C-[np])$/.test(name)) this.#typing = false;
    else this.#editQuery(() => this.#query.key(key));
    return this.#typing || name === 'Enter';
  }

  paste(text: string): void {
    this.#typing = true;
    this.#editQuery(() => this.#query.insert(text));
  }

  /** A click chooses, and a click on the chosen row opens it. */
  mouse(event: Mouse): boolean {
    const entry = event.action === 'press' ? this.#list.entryAt(event) : undefined;
    if (!entry) return false;
    const again = entry === this.#list.chosen;
    this.#list.chosen = entry;
    if (event.button !== LEFT_BUTTON) return false;
    if (event.x < 3) this.atlas.attempt(() => this.#pick());
    else if (again) this.atlas.attempt(() => this.#open());
    return true;
  }

  get #card(): Card {
    const {chosen} = this.#list;
    if (!isCard(chosen)) throw new Failure('Choose a conversation for that');
    return chosen;
  }

  get #listFlags(): {subthreads?: true} {
    return {subthreads: this.#subthreads || undefined};
  }

  async #load(): Promise<void> {
    const load = ++this.#loads;
    const canvases = await this.atlas.call('canvas list');
    const cards = await this.atlas.call('atlas list', {flags: this.#listFlags}, {hold: false});
    if (load !== this.#loads) return;
    [this.#canvases, this.#cards] = [canvases, cards];
    this.#searchTurns();
    this.#refilter({});
  }

  #editQuery(edit: () => unknown): void {
    const before = this.#query.text;
    edit();
    if (this.#query.text === before) return;
    this.#found = new Set();
    this.#list.chosen = undefined;
    this.#searchTurns();
    this.#refilter({});
  }

  #searchTurns(): void {
    const query = this.#query.text.trim();
    this.#search?.abort();
    const signal = (this.#search = query === '' ? undefined : new AbortController())?.signal;
    const search = async (): Promise<void> => {
      if (!signal || signal.aborted) return;
      const take = (cards: Card[]): void => {
        if (this.#search?.signal === signal) this.#found = new Set(cards.map(({id}) => id));
      };
      try {
        await this.atlas.stream('atlas list', {flags: this.#listFlags, operands: [query]}, take, signal);
      } catch (error) {
        if (this.#search?.signal === signal) throw error;
      } finally {
        if (this.#search?.signal === signal) this.#search = undefined;
      }
      this.#refilter({});
    };
    setTimeout(() => this.atlas.attempt(search), SEARCH_AFTER_MS);
  }

  #refilter(change: Partial<CardFilter>): void {
    this.#filter = {...this.#filter, ...change};
    const query = this.#query.text.trim().toLowerCase();
    const holds = (...texts: string[]): boolean => texts.some(text => text.toLowerCase().includes(query));
    const cards =
      this.#cards?.filter(
        ({id, title, cwd}) => this.#found.has(id) || holds(title, this.atlas.server.shortPath(cwd), id),
      ) ?? [];
    const canvases = this.#filter.changedOnly ? [] : this.#canvases.filter(({id, title}) => holds(title, id));
    // Only a search would find an older canvas that no card leads to, so those come last.
    const mirrors = new Set(cards.map(({canvas}) => canvas));
    const groups: [string, CardRow[]][] = [
      ['Recent canvases', canvases.slice(0, RECENT_CANVASES)],
      ...grouped(cards, this.#filter, this.atlas.server.cwd).map(([folder, group]): [string, Card[]] => [
        this.atlas.server.shortPath(folder) || 'No folder',
        group,
      ]),
      ['Older canvases', canvases.slice(RECENT_CANVASES).filter(({id}) => !mirrors.has(id))],
    ];
    this.#list.set(
      groups.flatMap(([heading, rows]) => (rows.length > 0 ? ['', heading, ...rows] : [])).slice(1),
    );
  }

  #toggleSubthreads(): Promise<void> {
    this.#subthreads = !this.#subthreads;
    return this.#load();
  }

  async #open(): Promise<void> {
    const {chosen} = this.#list;
    if (isCard(chosen)) await this.atlas.call('atlas open', {operands: [chosen.id]});
    else if (chosen) this.atlas.showCanvas(chosen.id);
  }

  #pick(): void {
    const {picked} = this.#list;
    if (!picked.delete(this.#card.id)) picked.add(this.#card.id);
    this.#list.move(1, 'row');
  }

  #whichCanvas(title: string, ...others: {label: string; value: string}[]): Promise<string | undefined> {
    const canvases = this.#canvases.map(({id, title, nodes}) => ({
      label: shortened(title, 60),
      detail: counted(nodes, 'node'),
      value: id,
    }));
    if (canvases.length + others.length === 0)
      throw new Failure('There is no canvas yet; Enter makes one of a conversation');
    return askWhich(this.atlas, title, [...others, ...canvases]);
  }

  async #merge(): Promise<void> {
    const {picked} = this.#list;
    const [first = this.#card.id, ...others] = picked;
    const into = await this.#whichCanvas(`Merge ${counted(others.length + 1, 'conversation')} into`, {
      label: 'A new canvas',
      value: '',
    });
    if (into === undefined) return;
    const {canvas} = await this.atlas.call('atlas merge', {
      flags: {into: into || undefined},
      operands: [first, ...others],
    });
    picked.clear();
    this.atlas.showCanvas(canvas);
  }

  async #mount(): Promise<void> {
    const canvas = await this.#whichCanvas(`Mount "${shortened(this.#card.title, 30)}" at the tail of`);
    if (canvas === undefined) return;
    this.atlas.showCanvas((await this.atlas.call('atlas mount', {operands: [this.#card.id, canvas]})).canvas);
  }

  async #hide(): Promise<void> {
    const {hidden} = this.#filter;
    const present = new Set(this.#cards?.map(({agent}) => agent));
    const items = this.atlas.sources
      .filter(({id}) => present.has(id) || hidden.includes(id))
      .map(({id, name}) => ({label: `${hidden.includes(id) ? 'Show' : 'Hide'} ${name}`, value: id}));
    const agent = await askWhich(this.atlas, 'Agents', items);
    if (agent !== undefined)
      this.#refilter({
        hidden: hidden.includes(agent) ? hidden.filter(id => id !== agent) : [...hidden, agent],
      });
  }

  async #remirror(): Promise<void> {
    if (!this.#card.canvas) throw new Failure('It has no mirror yet; Enter makes one');
    this.atlas.showCanvas((await this.atlas.call('atlas remirror', {operands: [this.#card.id]})).canvas);
  }

  async #remove(): Promise<void> {
    const {chosen} = this.#list;
    const canvas = isCard(chosen) ? chosen.canvas : chosen?.id;
    if (!canvas) throw new Failure('It has no canvas to delete, and Atlas never deletes a conversation');
    await this.atlas.call('canvas remove', {operands: [canvas]});
    await this.#load();
  }
}
