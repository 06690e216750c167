/** Copy mode for one client in one pane: turns keys and the mouse into moves, searches and a copy. */
import type {Point} from '../base/geometry.js';
import {type Key, keyName, typedText} from '../base/input.js';
import {patternOf} from '../base/search-pattern.js';
import {type CopyAction, copyAction, type KeyStyle} from './copy-keys.js';
import {movesIn} from './copy-moves.js';
import type {CopyView, Selection} from './copy-view.js';
import {type Direction, wordEdge} from './motions.js';
import type {View} from './pane-output.js';
import {Prompts} from './prompts.js';
import {find} from './search.js';
import {compare, type Place} from './text-grid.js';

export interface CopyEvents {
  changed(): void;
  left(copied: string | undefined): void;
  /** Hands back the keys that were typed during a search and came after the key that left copy mode. */
  unused(keys: Key[]): void;
}

export interface CopyStatus {
  position: string;
  /** Set while a search is being typed. */
  prompt?: {label: string; text: string};
  notFound?: string;
  /** Why the last key did nothing. */
  notice?: string;
}

/** The view and the query from before the search prompt opened are kept, so that cancelling restores them. */
interface Prompt {
  origin: Place;
  top: Place;
  previous: string;
  direction: Direction;
}

const NO_PROMPTS = 'no prompts are marked';
const MAX_COUNT = 9999;
const MAX_QUERY_LENGTH = 1000;

export class CopyMode {
  #query = '';
  #direction: Direction = -1;
  #prompt: Prompt | undefined;
  #searching: AbortController | undefined;
  #notFound = false;
  #notice: string | undefined;
  #waiting: Key[] = [];
  #count = 0;
  #left = false;

  constructor(
    readonly view: CopyView,
    private readonly style: KeyStyle,
    private readonly events: CopyEvents,
  ) {}

  get status(): CopyStatus {
    const label = this.#direction > 0 ? 'search down' : 'search up';
    return {
      position: this.view.position,
      prompt: this.#prompt && {label, text: this.#query},
      notFound: this.#notFound ? this.#query : undefined,
      notice: this.#notice,
    };
  }

  render(): View {
    return this.view.render(this.#query ? patternOf(this.#query) : undefined);
  }

  key(key: Key): void {
    const name = keyName(key);
    const interrupts =
      name === 'Escape' || name === 'C-c' || (this.#prompt && (name === 'BSpace' || typedText(key)));
    // Other keys act on where the search lands, so they wait for it.
    if (this.#searching && (this.#waiting.length > 0 || !interrupts)) {
      this.#waiting.push(key);
      return;
    }
    this.#searching?.abort();
    this.#searching = undefined;
    [this.#notFound, this.#notice] = [false, undefined];
    if (this.#prompt) this.#editQuery(this.#prompt, key);
    else if (/^[1-9]$/.test(name) || (name === '0' && this.#count > 0)) {
      this.#count = Math.min(this.#count * 10 + Number(name), MAX_COUNT);
    } else {
      const action = copyAction(this.style, name);
      const count = this.#count || 1;
      this.#count = 0;
      if (action) this.act(action, count);
    }
    this.events.changed();
  }

  /** Selects the word (two clicks) or the line (three) at a point. */
  selectAround(point: Point, unit: 'word' | 'line'): void {
    const {view} = this;
    const place = view.placeAt(point);
    const anchor = unit === 'word' ? wordEdge(view.grid, place, -1, true) : {line: place.line, cell: 0};
    view.selection = {anchor, shape: 'characters', inclusive: true};
    view.moveTo(
      unit === 'word' ? wordEdge(view.grid, place, 1, true) : {...place, cell: view.grid.length(place.line)},
    );
  }

  act(action: CopyAction, count = 1): void {
    const {view} = this;
    const actions: Record<CopyAction, () => void> = {
      ...movesIn(view, this.style, count),
      previousPrompt: () => this.#jumpToPrompt(-1, count),
      nextPrompt: () => this.#jumpToPrompt(1, count),
      searchDown: () => this.#openPrompt(1),
      searchUp: () => this.#openPrompt(-1),
      searchAgain: () => this.#search(view.cursor, this.#direction),
      searchReverse: () => this.#search(view.cursor, this.#direction > 0 ? -1 : 1),
      select: () => (view.selection = this.#selectionFrom(view.cursor, 'characters')),
      selectLines: () => this.#reshape('lines'),
      rectangle: () => this.#reshape('rectangle'),
      selectOutput: () => this.#selectOutput({copy: false}),
      otherEnd: () => {
        const {selection, cursor} = view;
        if (!selection) return;
        view.moveTo(selection.anchor);
        selection.anchor = cursor;
      },
      copy: () => this.#leave(view.selectedText()),
      copyOutput: () => this.#selectOutput({copy: true}),
      deselect: () => {
        if (view.selection) view.selection = undefined;
        else this.#leave(undefined);
      },
      leave: () => this.#leave(undefined),
    };
    actions[action]();
  }

  #leave(copied: string | undefined): void {
    this.#left = true;
    this.#searching?.abort();
    this.events.left(copied);
  }

  #selectionFrom(anchor: Place, shape: Selection['shape']): Selection {
    return {anchor, shape, inclusive: this.style === 'vi'};
  }

  #reshape(shape: Selection['shape']): void {
    const {selection, cursor} = this.view;
    this.view.selection = this.#selectionFrom(
      selection?.anchor ?? cursor,
      selection?.shape === shape ? 'characters' : shape,
    );
  }

  #openPrompt(direction: Direction): void {
    this.#prompt = {
      origin: this.view.cursor,
      top: this.view.top,
      previous: this.#query,
      direction: this.#direction,
    };
    this.#direction = direction;
    this.#query = '';
  }

  #editQuery({origin, top, previous, direction}: Prompt, key: Key): void {
    const name = keyName(key);
    if (name === 'C-s' || name === 'C-r') {
      this.#query ||= previous;
      this.#search(this.view.cursor, (this.#direction = name === 'C-s' ? 1 : -1));
      return;
    }
    if (name === 'Enter') {
      this.#prompt = undefined;
      if (this.#query === '') this.#query = previous;
      // If the cursor has not moved, the search found nothing, or is the previous one and has yet to run.
      if (this.view.cursor === origin) this.#search(origin, this.#direction);
      return;
    }
    const cancelled = name === 'Escape' || name === 'C-c' || name === 'C-g';
    if (cancelled) [this.#prompt, this.#query, this.#direction] = [undefined, previous, direction];
    else if (name === 'BSpace') this.#query = this.#query.replace(/.$/su, '');
    else if (name === 'C-u') this.#query = '';
    else if (this.#query.length < MAX_QUERY_LENGTH) this.#query += typedText(key) ?? '';
    this.view.top = top;
    this.view.moveTo(origin);
    if (!cancelled) this.#search(origin, this.#direction);
  }

  #search(from: Place, direction: Direction): void {
    if (this.#query === '') return;
    const pattern = patternOf(this.#query);
    this.#lookFor(
      signal => find(this.view.grid, {pattern, from, direction, signal}),
      found => {
        this.#notFound = !found;
        if (found) this.view.moveTo(found, {centre: true});
      },
    );
  }

  #jumpToPrompt(direction: Direction, count: number): void {
    const {view} = this;
    const noMore = direction > 0 ? 'no later prompt' : 'no earlier prompt';
    this.#lookForMarks(
      prompts => prompts.next(view.cursor, direction, count),
      noMore,
      place => view.moveTo(place, {centre: true}),
    );
  }

  #selectOutput({copy}: {copy: boolean}): void {
    const {view} = this;
    this.#lookForMarks(
      prompts => prompts.outputAt(view.cursor),
      'no command here',
      ({from, to}) => {
        if (compare(from, to) >= 0) {
          this.#notice = 'no output';
          return;
        }
        view.selection = {anchor: to, shape: 'characters', inclusive: false};
        view.moveTo(from);
        if (copy) this.act('copy');
      },
    );
  }

  /** `missing` is the notice for when there are marks, and `look` finds nothing. */
  #lookForMarks<Found extends object>(
    look: (prompts: Prompts) => Promise<Found | undefined>,
    missing: string,
    use: (found: Found) => void,
  ): void {
    this.#lookFor(
      async (signal): Promise<Found | string> => {
        const prompts = new Prompts(this.view.grid, signal);
        return (await look(prompts)) ?? ((await prompts.areMarked()) ? missing : NO_PROMPTS);
      },
      found => {
        if (typeof found === 'string') this.#notice = found;
        else use(found);
      },
    );
  }

  /** A look may go through all of history, so it runs in the background, and keys wait for it. */
  #lookFor<Found>(look: (signal: AbortSignal) => Promise<Found>, use: (found: Found) => void): void {
    const {signal} = (this.#searching = new AbortController());
    void look(signal).then(found => {
      if (signal.aborted) return;
      this.#searching = undefined;
      use(found);
      const waiting = this.#waiting.splice(0);
      for (let key; !this.#left && (key = waiting.shift());) this.key(key);
      this.events.unused(waiting);
      this.events.changed();
    });
  }
}
