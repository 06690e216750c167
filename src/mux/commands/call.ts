/** One command being run, and what handlers share: asking the user, and printing. */
import {isUtf8} from 'node:buffer';
import type {Environment} from '../../base/environment.js';
import {Cancelled, Failure, messageOf} from '../../base/failure.js';
import {printable} from '../../base/printable.js';
import {columnsOf} from '../../base/width.js';
import type {CommandName} from '../../protocol/command-table.js';
import type {Choice} from '../../protocol/messages.js';
import {type Invocation, usageError} from '../../protocol/parse-command.js';
import type {Connection} from '../../server/connection.js';
import type {Server} from '../../server/server.js';
import {Viewer} from '../view/viewer.js';
import type {Workspace} from '../workspace.js';

export interface Context {
  server: Server;
  client: Connection;
  /** The client has gone or wants no more of this command, or the server is stopping. */
  cancelled: AbortSignal;
  /** Resolves when the client can take more. */
  print: (text: string) => Promise<void>;
}

export type Call<Name extends CommandName = CommandName> = Context &
  Invocation<Name> & {
    /** The client's environment as this command's flags change it, for the panes and turns that the command starts. */
    env: Readonly<Environment>;
  };

export type Handlers<Names extends CommandName> = {
  [Name in Names]: (call: Call<Name>) => void | Promise<void>;
};

const MAX_NAME_LENGTH = 200;

/** Comes just before a step that cannot be taken back, so it also refuses for a command that has been interrupted. */
export async function consent(
  {client, flags}: {client: Connection; flags: {yes?: true}},
  question: string,
  details?: string[],
): Promise<void> {
  if (client.gone.aborted) throw new Cancelled();
  if (flags.yes) return;
  if (!client.caller.interactive)
    throw new Failure(`${printable(question)} There is no terminal to ask on; add --yes to go ahead`);
  if (!(await client.request('confirm', {question, details}))) throw new Cancelled();
}

/** The command's operand. On the screen, one that was left out is asked for. */
export async function operandOrAsk(
  {client, name, operands: [given]}: Call,
  label: string,
  initial = '',
): Promise<string> {
  if (given !== undefined) return given;
  if (!client.viewer) throw usageError(name, `${name} needs the ${label}`);
  const answer = await client.request('text', {label, initial});
  if (answer === null) throw new Cancelled();
  return answer;
}

export async function choose<Value>(
  {client}: Call,
  title: string,
  offered: readonly (Choice & {value: Value})[],
): Promise<Value> {
  const choices = offered.map(({label, detail, preview}) => ({label, detail, preview}));
  const chosen = offered[(await client.request('choose', {title, choices})) ?? -1];
  if (!chosen) throw new Cancelled();
  return chosen.value;
}

export async function stdinBytes({client}: Call): Promise<Buffer> {
  const base64 = await client.request('stdin', {});
  if (base64 === null) throw new Cancelled();
  return Buffer.from(base64, 'base64');
}

export async function stdinOf(call: Call): Promise<string> {
  const bytes = await stdinBytes(call);
  if (!isUtf8(bytes)) throw new Failure('standard input is not UTF-8 text; convert it with iconv');
  return new TextDecoder().decode(bytes);
}

export function checkedName({name}: Call, text: string): string {
  const clean = printable(text).trim();
  if (clean === '' || clean.length > MAX_NAME_LENGTH)
    throw usageError(name, `a name has 1 to ${MAX_NAME_LENGTH} characters`);
  return clean;
}

export function wholeNumber({name}: Call, text: string): number {
  if (!/^\d{1,6}$/.test(text)) throw usageError(name, `expected a whole number, not "${text}"`);
  return Number(text);
}

export function viewerOf({client, name}: Call): Viewer {
  if (!client.viewer) throw usageError(name, `${name} works only on the screen, from a key or the prompt`);
  return client.viewer;
}

/** Puts a workspace on the client's screen, if it has one. */
export function showWorkspace({client}: Call, workspace: Workspace): void {
  if (client.gone.aborted) return;
  if (client.viewer) client.viewer.show(workspace);
  else if (client.caller.screen) new Viewer(client, workspace);
}

/** The screen does not wait for an agent to start, since the user may have to answer it. */
export async function offScreen({client}: Call, starting: Promise<void>): Promise<void> {
  if (client.viewer) starting.catch((error: unknown) => client.notice(messageOf(error)));
  else await starting;
}

export function columns(given: readonly (readonly string[])[]): string {
  const rows = given.map(row => row.map(printable));
  const widths = rows[0]?.map((_, at) => Math.max(...rows.map(row => columnsOf(row[at] ?? '')))) ?? [];
  const pad = (cell: string, at: number): string => cell + ' '.repeat((widths[at] ?? 0) - columnsOf(cell));
  return rows.map(row => `${row.map(pad).join('  ').trimEnd()}\n`).join('');
}

/** Prints a listing as JSON, or as a table with one column for each heading. */
export function printListing<Item>(
  call: Call & {flags: {json?: true}},
  items: readonly Item[],
  table: Record<string, (item: Item) => string | number | null>,
): Promise<void> {
  if (call.flags.json) return call.print(`${JSON.stringify(items, undefined, 2)}\n`);
  const rows = items.map(item => Object.values(table).map(cell => String(cell(item) ?? '-')));
  return call.print(items.length > 0 ? columns([Object.keys(table), ...rows]) : '');
}
