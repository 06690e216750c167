/** One command being run, and what its handler may ask of the user. */
import {isUtf8} from 'node:buffer';
import type {Environment} from '../../base/environment.js';
import {Cancelled, Failure, messageOf} from '../../base/failure.js';
import {didYouMean} from '../../base/nearest.js';
import {printable} from '../../base/printable.js';
import type {CommandName} from '../../protocol/command-table.js';
import type {Choice} from '../../protocol/messages.js';
import {usageError} from '../../protocol/parse-command.js';
import type {Result} from '../../protocol/results/results.js';
import type {AnyArgs, Args, Route} from '../../protocol/routes.js';
import type {Mux} from '../mux.js';
import type {Extent} from '../view/areas.js';
import {type Client, Viewer} from '../view/viewer.js';
import type {Workspace} from '../workspace.js';

/** It is made anew for each command, and frozen. With no route, it is that of any command. */
export type Call<To extends Route = never> = Readonly<
  ([To] extends [never] ? AnyArgs : Args<To>) & {
    name: CommandName;
    mux: Mux;
    client: Client;
    /** The client's environment as this command's flags change it, for the panes and turns that the command starts. */
    env: Readonly<Environment>;
    /** The client has gone or wants no more of this command, or the server is stopping. */
    cancelled: AbortSignal;
  }
>;

/** A command that reports as it goes yields each result, and is held while the client is behind. */
type Returned<Value> = Value | Promise<Value> | AsyncGenerator<Value>;

/** `Given` is what a feature adds to the calls of its own commands. */
export type Handlers<Routes extends Route, Given = unknown> = {
  [To in Routes]: (call: Call<To> & Given) => Returned<Result<To>>;
};

export async function* resultsOf<Value>(returned: Returned<Value>): AsyncGenerator<Value> {
  if (typeof returned === 'object' && returned !== null && Symbol.asyncIterator in returned) yield* returned;
  else yield await returned;
}

const MAX_NAME_LENGTH = 200;

/** Comes just before a step that cannot be taken back, so it also refuses for a command that has been interrupted. */
export async function consent(
  {client, flags}: {client: Client; flags: {yes?: true}},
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
  options: {previewsScreen?: true; selected?: number} = {},
): Promise<Value> {
  const choices = offered.map(({label, detail, preview}) => ({label, detail, preview}));
  const chosen = offered[(await client.request('choose', {title, choices, ...options})) ?? -1];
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

export function extentOf({name}: Call, text: string): Extent {
  const [, digits, percent] = /^([1-9]\d{0,3})(%?)$/.exec(text) ?? [];
  if (digits === undefined || (percent && Number(digits) > 100))
    throw usageError(name, `expected a number of cells, or a share such as 80%, not "${text}"`);
  return {amount: Number(digits), isPercent: percent === '%'};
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

/** Returns the action that the first operand names, and checks the others against `forms`. The first form is the default. */
export function actionNamed<Action extends string>(
  {name, operands: [given, ...rest]}: Call,
  forms: Record<Action, string[]>,
): Action {
  const actions = Object.keys(forms) as Action[];
  const action = given === undefined ? actions[0] : actions.find(action => action === given);
  if (!action) throw usageError(name, `unknown action "${given ?? ''}"${didYouMean(given ?? '', actions)}`);
  if (rest.length !== forms[action].length || rest.some(word => !word?.trim()))
    throw usageError(name, `expected: ${[name, action, ...forms[action]].join(' ')}`);
  return action;
}
