/** Reads a command line against the table. Options may come before or after the command's name. */
import {parseArgs, type ParseArgsConfig} from 'node:util';
import {split} from 'shlex';
import {UsageError} from '../base/failure.js';
import {isHostName, notHostName, splitTarget, THIS_MACHINE} from '../base/host-name.js';
import {didYouMean} from '../base/nearest.js';
import {
  ALIASES,
  TMUX_ONLY,
  COMMAND_NAMES,
  type CommandName,
  COMMANDS,
  type Flags,
  isCommandName,
} from './command-table.js';
import {GLOBAL_OPTIONS, type Option} from './commands/definition.js';
import {usageProblem} from './usage-checks.js';

export interface Invocation<Name extends CommandName = CommandName> {
  name: Name;
  /** The command was named, and is not just the default. */
  named: boolean;
  flags: Flags<Name>;
  operands: string[];
  /** The words after `--`, for a command that takes a program's arguments. */
  rest: string[];
}

type Options = Readonly<Record<string, Option>>;
type Token = NonNullable<ReturnType<typeof parseArgs>['tokens']>[number];

/** A command's own options come first, so its `-h` beats help's. */
export const optionsOf = (name: CommandName): Options => ({...COMMANDS[name].options, ...GLOBAL_OPTIONS});

function tokenize(args: readonly string[], known: Options): Token[] {
  const options: ParseArgsConfig['options'] = {};
  for (const [name, {short, value}] of Object.entries(known))
    options[name] = {type: value ? 'string' : 'boolean', ...(short && {short})};
  return parseArgs({args: [...args], options, strict: false, tokens: true}).tokens;
}

/** The command that the words name, and the words without it. Aliases are spelled out. */
export function findCommand(words: readonly string[]): {name: CommandName; named: boolean; args: string[]} {
  const resumes = (token: Token): boolean =>
    token.kind === 'option' && ['--resume', '-R', '--continue'].includes(token.rawName);
  const first = tokenize(words, {...optionsOf('attach'), ...optionsOf('resume')}).find(
    token => token.kind !== 'option' || resumes(token),
  );
  if (first?.kind === 'option')
    return {
      name: 'resume',
      named: true,
      args: words.toSpliced(first.index, 1, '--continue', ...(first.value ? [first.value] : [])),
    };
  if (first?.kind !== 'positional') return {name: 'attach', named: false, args: [...words]};
  const [name = '', ...implied] = ALIASES.get(first.value)?.split(' ') ?? [first.value];
  const instead = TMUX_ONLY.get(name);
  if (instead) throw new UsageError(`${name} is tmux's; here, use ${instead}`);
  if (!isCommandName(name)) {
    const hint = didYouMean(name, COMMAND_NAMES) || didYouMean(name, [...ALIASES.keys()]);
    throw new UsageError(`unknown command "${name}"${hint || '; "help" lists them'}`);
  }
  // Before the name, -h asks for help even of a command that has an -h of its own.
  const before = words.slice(0, first.index).map(word => (word === '-h' ? '--help' : word));
  return {name, named: true, args: [...before, ...implied, ...words.slice(first.index + 1)]};
}

export function usageError(name: CommandName, problem: string): UsageError {
  return new UsageError(problem.endsWith('?') ? problem : `${problem}; see "reprise help ${name}"`);
}

function readOption(name: CommandName, token: Token & {kind: 'option'}): string | true {
  const options = optionsOf(name);
  if (!Object.hasOwn(options, token.name)) {
    if (name === 'new' && token.rawName === '-s')
      throw new UsageError('new -s is tmux\'s; here, use "reprise -w NAME"');
    if (!token.rawName.startsWith('--') || /\s/.test(token.rawName)) {
      const hint = COMMANDS[name].operands ? ' (text that starts with a dash goes after --)' : '';
      throw usageError(name, `${name} has no option ${token.rawName}${hint}`);
    }
    const longNames = Object.keys(options).map(option => `--${option}`);
    throw usageError(name, `${name} has no option ${token.rawName}${didYouMean(token.rawName, longNames)}`);
  }
  const valueName = options[token.name]?.value;
  if (!valueName) {
    if (token.value !== undefined) throw usageError(name, `${token.rawName} takes no value`);
    return true;
  }
  if (!token.value || (!token.inlineValue && /^-\D/.test(token.value)))
    throw usageError(name, `${token.rawName} needs ${valueName}`);
  return token.value;
}

/** What the operands must be, and what to call the command in a mistake. */
function formOf({name, flags, operands: [word]}: Invocation): {called: string; wanted: readonly string[]} {
  const {actions, options = {}, operands = []} = COMMANDS[name];
  if (!actions || word === undefined) return {called: name, wanted: operands};
  const action = Object.hasOwn(actions, word) ? actions[word] : undefined;
  if (!action)
    throw usageError(name, `${name} has no action "${word}"${didYouMean(word, Object.keys(actions))}`);
  // A script may give --yes to whatever changes something.
  const stray = Object.keys(options).find(
    option => option in flags && option !== 'yes' && !action.options?.includes(option),
  );
  if (stray) throw usageError(name, `${name} ${word} has no option --${stray}`);
  return {called: `${name} ${word}`, wanted: [word, ...(action.operands ?? [])]};
}

function checkCounts(invocation: Invocation): void {
  const {name, flags, operands} = invocation;
  const {exclusive = [], rest} = COMMANDS[name];
  const {called, wanted} = formOf(invocation);
  const [one, other] = exclusive.filter(option => option in flags);
  if (one && other) throw usageError(name, `give --${one} or --${other}, not both`);
  const missing = wanted[operands.length];
  if (missing && !missing.startsWith('[')) throw usageError(name, `${called} needs ${missing}`);
  const extra = operands[wanted.length];
  if (extra === undefined || wanted.at(-1)?.includes('...')) return;
  const hint = rest
    ? ' (a program and its arguments go after --)'
    : wanted.length > 0
      ? ' (quote text that holds spaces)'
      : '';
  throw usageError(name, `unexpected "${extra}"${hint}`);
}

/** A pane that is named as `box:%3` gives its host to --host. */
function takeHost({name, flags, operands}: Invocation): void {
  const given: Record<string, string | true | undefined> = flags;
  const without = (target: string): string => {
    const {host = flags.host, id} = splitTarget(target);
    if (host !== (flags.host ?? host))
      throw usageError(name, `${target} is not on ${flags.host ?? ''}, and a command acts on one host`);
    if (host !== undefined) given['host'] = host;
    return id;
  };
  for (const option of ['target', 'source']) {
    const target = given[option];
    if (typeof target === 'string') given[option] = without(target);
  }
  if (name === 'select-tab' && operands[0] !== undefined) operands[0] = without(operands[0]);
  if (flags.host !== undefined && flags.host !== THIS_MACHINE && !isHostName(flags.host))
    throw usageError(name, notHostName(flags.host));
}

export function parseCommand(words: readonly string[]): Invocation {
  const {name, named, args} = findCommand(words);
  const flags: Record<string, string | true> = {};
  const invocation: Invocation = {name, named, flags, operands: [], rest: []};
  let into = invocation.operands;
  for (const token of tokenize(args, optionsOf(name))) {
    if (token.kind === 'option') flags[token.name] = readOption(name, token);
    else if (token.kind === 'positional') into.push(token.value);
    else if (COMMANDS[name].rest) into = invocation.rest;
  }
  if (flags['help'] || flags['version']) return invocation;
  checkCounts(invocation);
  takeHost(invocation);
  const problem = usageProblem(name, invocation.flags, invocation.operands);
  if (problem !== undefined) throw usageError(name, problem);
  return invocation;
}

/** Splits a line from the prompt or a binding as a shell would, without expanding anything. */
export function splitLine(line: string): string[] {
  try {
    return split(line);
  } catch {
    throw new UsageError('a quote or a backslash is left open');
  }
}

/** Returns undefined if the line is not one whole command. */
export function invocationOf(line: string): Invocation | undefined {
  try {
    return parseCommand(splitLine(line));
  } catch {
    return undefined;
  }
}

export function startsWithCommand(text: string): boolean {
  const [, word = ''] = /^\s+([^\s;\\]+)/.exec(text) ?? [];
  // The aliases `a` and `ls` are more likely to be keys for a pane.
  return isCommandName(word) || (ALIASES.has(word) && word.length > 2);
}

/** Quotes and escapes are matched too, so that the semicolons within them are passed over. */
const SEMICOLON = /(\\?;)|\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"|\\./gs;

/** Every way to divide a line at a semicolon that is not in quotes. */
const cutsOf = (line: string): [before: string, after: string][] =>
  Array.from(line.matchAll(SEMICOLON)).flatMap(({1: semicolon, index}): [string, string][] =>
    semicolon ? [[line.slice(0, index), line.slice(index + semicolon.length)]] : [],
  );

const startsWithWholeCommand = (text: string): boolean =>
  startsWithCommand(text) && [...cutsOf(text).map(([before]) => before), text].some(invocationOf);

/**
 * The first command of a chain, and what follows its `;` or `\;`. A bare semicolon is also a key and a piece of text,
 * as in `send-keys ; Enter` or `-- find -exec wc {} \;`. So it divides a line only between two commands, or where the
 * line makes no sense otherwise.
 */
export function firstCommand(
  line: string,
  mayFollow = startsWithWholeCommand,
): [command: string, rest: string] {
  const cuts = cutsOf(line);
  const sure = cuts.find(([before, after]) => mayFollow(after) && invocationOf(before));
  const [first] = cuts;
  return sure ?? (first && !invocationOf(line) ? first : [line, '']);
}

/** The words of each command of a binding. */
export function splitChain(line: string): string[][] {
  if (line.trim() === '') return [];
  const [command, rest] = firstCommand(line);
  return [...(command.trim() === '' ? [] : [splitLine(command)]), ...splitChain(rest)];
}

/** Throws unless the words are a command that works on the screen. */
export function parseScreenCommand(words: readonly string[]): Invocation {
  const invocation = parseCommand(words);
  const {name, flags, operands} = invocation;
  if (flags.help ?? flags.version) return invocation;
  if (COMMANDS[name].only === 'shell') throw new UsageError(`${name} works only in a shell`);
  if (name === 'if-program') for (const line of operands.slice(1)) splitChain(line).map(parseScreenCommand);
  return invocation;
}

/** Throws unless a binding has a command, and all of its commands work on the screen. */
export function parseScreenLine(line: string): [Invocation, ...Invocation[]] {
  const [first, ...later] = splitChain(line).map(parseScreenCommand);
  if (!first || [first, ...later].some(({named, flags}) => !named && !flags.help))
    throw new UsageError('expected a command, such as "split --right"');
  return [first, ...later];
}

/** A restart does not wait for a command that only waits or watches. Its client runs it again. */
export const isRerun = ({name, flags, operands}: Invocation): boolean =>
  name === 'wait' || name === 'events' || 'watch' in flags || (name === 'canvas' && operands[0] === 'watch');
