/** What each of Atlas's views is, and what it may ask of Atlas. */
import type {Point, Rect} from '../../base/geometry.js';
import type {Key, Mouse} from '../../base/input.js';
import type {SourceListing} from '../../protocol/atlas/cards.js';
import {type CallArgs, type Route, wordsOf} from '../../protocol/routes.js';
import type {ScreenContext} from '../screen-context.js';
import {Dialog} from '../ui/dialog.js';
import {type Item, Picker} from '../ui/picker.js';
import {Prompt} from '../ui/prompt.js';
import type {Line, Piece, Sheet} from '../ui/sheet.js';
import type {Theme} from '../ui/theme.js';
import type {AtlasKey} from './keys.js';

export type Action = AtlasKey & {run: () => unknown};

export interface View {
  /** Those with a hint are shown at the foot, for as long as there is room. */
  readonly actions: readonly Action[];
  heading(theme: Theme): {left: Line; right: Line};
  /** Returns where the cursor goes, if it has one. */
  draw(sheet: Sheet, body: Rect): Point | undefined;
  /** By rows, by pages, or with infinity to either end. The wheel gives its place. */
  move(by: number, unit: 'row' | 'page', at?: Point): void;
  back(): void;
  /** These come first, and return whether the event was theirs. */
  key?(key: Key): boolean;
  mouse?(event: Mouse): boolean;
  paste?(text: string): void;
  /** It has come into view, until `hidden`. */
  shown(hidden: AbortSignal): void;
}

export interface Shell extends ScreenContext {
  sources: SourceListing[];
  show(view: View | 'browser'): void;
  showCanvas(id: string): void;
  stepAside(): void;
  /** Redraws when it has ended, and shows its failure. */
  attempt(work: () => unknown): void;
}

export function actionsOf<Name extends string>(
  keys: Record<Name, AtlasKey>,
  runs: Record<Name, () => unknown>,
): Action[] {
  return (Object.keys(keys) as Name[]).map(name => ({...keys[name], run: runs[name]}));
}

export function agentOf({sources}: Shell, theme: Theme, id: string): {name: string; icon: Piece} {
  const at = sources.findIndex(source => source.id === id);
  return {
    name: sources[at]?.name ?? id,
    icon: {text: `${sources[at]?.icon ?? '·'} `, style: theme.series(at)},
  };
}

export const askText = ({screen}: Shell, label: string, initial = ''): Promise<string | undefined> =>
  screen.open<string>(host => new Prompt({label: ` ${label} `, initial}, host));

export const askWhich = <Value>(
  {screen}: Shell,
  title: string,
  items: readonly Item<Value>[],
): Promise<Value | undefined> =>
  screen.open<Value>(host => new Picker({title, items, action: 'choose'}, host));

export const askWhether = ({screen}: Shell, question: string): Promise<true | undefined> =>
  screen.open<true>(host => new Dialog({title: '', lines: [], question}, host));

/** The list's part of the body, and the panel's if there is room for one beside it. */
export function splitBody(sheet: Sheet, body: Rect, share: number): {list: Rect; panel?: Rect} {
  if (body.cols < PANEL_FROM_COLS) return {list: body};
  const cols = Math.floor(body.cols * share);
  sheet.fill({...body, x: cols, cols: 1}, '│', sheet.theme.border);
  sheet.text(cols, body.y - 1, '┬', sheet.theme.border);
  return {list: {...body, cols}, panel: {...body, x: cols + 2, cols: body.cols - cols - 3}};
}

const PANEL_FROM_COLS = 110;

/** Runs a command, and shows whatever it has to say. */
export async function runAndTell<To extends Route>(
  {run, screen}: Shell,
  route: To,
  args: CallArgs<To>,
): Promise<void> {
  const said = (await run(wordsOf(route, args))).trim();
  if (said) screen.notices.add(said);
}
