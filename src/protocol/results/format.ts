/** The pieces from which a command's results are turned into text or JSON. */
import {printable} from '../../base/printable.js';
import {columnsOf} from '../../base/width.js';

/** Who reads the output, and what they asked for. */
export interface View {
  readonly flags: {json?: true; stream?: true; all?: true};
  /** The client is attached. A command may attach it, so this is read for each result. */
  readonly screen: boolean;
  readonly colors: boolean;
}

/** A printer is made for one run of a command. `end` is called only if the command succeeds. */
export interface Printer<Value> {
  print(value: Value): string;
  end?(): string;
}

export type Format<Value> = (view: View) => Printer<Value>;

export const asJson = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;
export const asJsonLine = (value: unknown): string => `${JSON.stringify(value)}\n`;
export const asLines = (lines: readonly string[]): string =>
  lines.map(line => `${printable(line)}\n`).join('');

/** This format ignores --json, unless `textOf` reads it. */
export const text =
  <Value>(textOf: (value: Value, view: View) => string): Format<Value> =>
  view => ({print: value => textOf(value, view)});

export const textOrJson = <Value>(
  textOf: (value: Value, view: View) => string,
  jsonOf: (value: Value) => string = asJson,
): Format<Value> => text((value, view) => (view.flags.json ? jsonOf(value) : textOf(value, view)));

/** An undefined result prints nothing. */
export const optional =
  <Value>(format: Format<Value>): Format<Value | undefined> =>
  view => {
    const printer = format(view);
    return {...printer, print: value => (value === undefined ? '' : printer.print(value))};
  };

export function columns(given: readonly (readonly string[])[]): string {
  const rows = given.map(row => row.map(printable));
  const widths = rows[0]?.map((_, at) => Math.max(...rows.map(row => columnsOf(row[at] ?? '')))) ?? [];
  const pad = (cell: string, at: number): string => cell + ' '.repeat((widths[at] ?? 0) - columnsOf(cell));
  return rows.map(row => `${row.map(pad).join('  ').trimEnd()}\n`).join('');
}

/** Each column's heading, and its cell for an item. */
export type Table<Item> = Record<string, (item: Item) => string | number | null>;

export function tableOf<Item>(items: readonly Item[], table: Table<Item>): string {
  const rows = items.map(item => Object.values(table).map(cell => String(cell(item) ?? '-')));
  return items.length > 0 ? columns([Object.keys(table), ...rows]) : '';
}

export const listing = <Item>(table: Table<Item>): Format<Item[]> =>
  textOrJson(items => tableOf(items, table));
