/** A route names what one handler does: a command, or one action of a command. Its arguments are typed from the table. */
import {
  type CommandName,
  COMMANDS,
  type CommandTable,
  type Flags,
  type GlobalFlags,
} from './command-table.js';
import type {Invocation} from './parse-command.js';

type ActionsOf<Name extends CommandName> = CommandTable[Name] extends {actions: infer Actions}
  ? Actions
  : unknown;

export type Route = {[Name in CommandName]: Name | `${Name} ${keyof ActionsOf<Name> & string}`}[CommandName];

type NameOf<To extends Route> = To extends `${infer Name extends CommandName} ${string}`
  ? Name
  : To & CommandName;

type Declared<To extends Route> = To extends `${infer Name extends CommandName} ${infer Action}`
  ? ActionsOf<Name>[Action & keyof ActionsOf<Name>]
  : CommandTable[To & CommandName];

/** Reads a usage line's operands: `NAME` is required, `[NAME]` is not, and `NAME...` repeats. */
type Operands<Usage> = Usage extends readonly [infer First, ...infer Rest]
  ? First extends `[${string}...]`
    ? string[]
    : First extends `${string}...`
      ? [string, ...string[]]
      : First extends `[${string}`
        ? [string?, ...Operands<Rest>]
        : [string, ...Operands<Rest>]
  : [];

export interface Args<To extends Route> {
  flags: Readonly<Flags<NameOf<To>>>;
  /** For an action, these are the operands that follow its word. */
  operands: Readonly<Declared<To> extends {operands: infer Usage} ? Operands<Usage> : []>;
  /** The words after `--`, for a command that takes a program's arguments. */
  rest: string[];
}

export interface AnyArgs {
  flags: Readonly<GlobalFlags>;
  operands: readonly (string | undefined)[];
  rest: string[];
}

/** The route of a parsed command line, and the operands that are left for its handler. */
export function routeOf({name, operands}: Invocation): {route: Route; operands: string[]} {
  const [action, ...after] = operands;
  return COMMANDS[name].actions && action !== undefined
    ? {route: `${name} ${action}` as Route, operands: after}
    : {route: name, operands};
}

/** What a client gives for a typed call. */
export type CallArgs<To extends Route> = Partial<Omit<Args<To>, 'rest'>>;

/** The command line that the server parses back into these arguments. Operands stay text, whatever they start with. */
export function wordsOf<To extends Route>(route: To, {flags, operands}: CallArgs<To>): string[] {
  const [name = '', ...action] = route.split(' ');
  const options = Object.entries((flags ?? {}) as Record<string, string | true | undefined>).flatMap(
    ([flag, value]) => (value === undefined ? [] : value === true ? `--${flag}` : `--${flag}=${value}`),
  );
  return [name, ...options, '--', ...action, ...((operands ?? []) as string[])];
}
