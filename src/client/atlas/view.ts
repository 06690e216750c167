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
  /** The actions with a hint are shown at the foot, for as long as there is room. */
  readonly actions: readonly Action[];
  heading(theme: Theme): {left: Line; right: Line};
  /** Returns where the cursor goes, if it has one. */
  draw(sheet: Sheet, body: Rect): Point | undefined;
  /** An infinite `by` moves to either end. For the mouse wheel, `at` is where the pointer is. */
  move(by: number, unit: 'row' | 'page', at?: Point): void;
  back(): void;
  /** These are asked before `actions`, and return whether they took the event. */
  key?(key: Key): boolean;
  mouse?(event: Mouse): boolean;
  paste?(text: string): void;
  /** Is called when the view appears. `hidden` aborts when it goes. */
  shown(hidden: AbortSignal): void;
}

export interface AtlasContext extends ScreenContext {
  sources: SourceListing[];
  show(view: View | 'browser'): void;
  showCanvas(id: string): void;
  stepAside(): void;
  /** Runs `work`, shows its failure as a notice, and redraws when it has ended. */
  attempt(work: () => unknown): void;
}

export function actionsOf<Name extends string>(
  keys: Record<Name, AtlasKey>,
  runs: Record<Name, () => unknown>,
): Action[] {
  return (Object.keys(keys) as Name[]).map(name => ({...keys[name], run: runs[name]}));
}

export function agentOf({sources}: AtlasContext, theme: Theme, id: string): {name: string; icon: Piece} {
  const at = sources.findIndex(source => source.id === id);
  return {
    name: sources[at]?.name ?? id,
    icon: {text: `${sources[at]?.icon ?? '·'} `, style: theme.series(at)},
  };
}

export const askText = ({screen}: AtlasContext, label: string, initial = ''): Promise<string | undefined> =>
  screen.open<string>(host => new Prompt({label: ` ${label} `, initial}, host));

export const askWhich = <Value>(
  {screen}: AtlasContext,
  title: string,
  items: readonly Item<Value>[],
): Promise<Value | undefined> =>
  screen.open<Value>(host => new Picker({title, items, action: 'choose'}, host));

export const askWhether = ({screen}: AtlasContext, question: string): Promise<true | undefined> =>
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
  {run, screen}: AtlasContext,
  route: To,
  args: CallArgs<To>,
): Promise<void> {
  const said = (await run(wordsOf(route, args))).trim();
  if (said) screen.notices.add(said);
}
