/** Follows a tmux.conf as tmux would, and only notes what it binds and sets. No program is ever started. */
import {existsSync} from 'node:fs';
import {dirname, resolve} from 'node:path';
import type {Environment} from '../../base/environment.js';
import {Failure, messageOf} from '../../base/failure.js';
import {oneName} from '../../base/input.js';
import {canonical, expandHome} from '../../platform/paths.js';
import {readText} from '../../settings/json-file.js';
import {
  argumentsOf,
  boundCommands,
  commandsIn,
  DEFAULT_ALIASES,
  type Definitions,
  keyOf,
  MAX_NESTING,
  type Named,
  named,
  Skip,
  textOf,
} from './commands.js';
import {decideFormat, decideShellTest} from './conditions.js';
import {expandWildcards, homeOf, MAX_FILES} from './files.js';
import {pluginBindings} from './navigator.js';
import {type Command, parseCommands} from './parser.js';

/** These are many times what the largest configurations need, and keep the server from stalling on another kind of file. */
const LIMITS = {characters: 500_000, commands: 5000};

/** One command of a file. It has been taken unless it has a reason. */
export interface Line extends Pick<Command, 'lines' | 'source'> {
  file: string;
  reason?: string;
}

export interface Bound {
  line: Line;
  table: string;
  key: string;
  /** It is null for a key that was unbound, and undefined where the commands could not be read. */
  commands: Named[] | null | undefined;
  repeats: boolean;
}

/** Runs `work`, and notes on the line why it was skipped, if it was. */
export function attempt<Value>(line: Line, work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Skip)) throw error;
    line.reason ??= error.message;
    return undefined;
  }
}

const NAVIGATOR = /vim-tmux-navigator/;

export class Reading {
  readonly files: string[] = [];
  readonly lines: Line[] = [];
  /** Every `bind` and `unbind`, in order. */
  readonly bound: Bound[] = [];
  /** Every option that was set, in order. One that was unset has a null value, and one that was toggled has none. */
  readonly options: {line: Line; name: string; value: string | null | undefined}[] = [];
  readonly known: Definitions;
  /** The line of the last `unbind -a` for the prefix's keys. */
  cleared: Line | undefined;
  readonly #open: string[] = [];
  #depth = 0;
  #unloadedPlugin: Line | undefined;

  constructor(
    files: readonly (string | {path: string; text: string})[],
    private readonly place: {env: Environment; cwd: string},
  ) {
    const values = new Map(Object.entries({...place.env, HOME: homeOf(place.env)}));
    this.known = {
      variables: {values, budget: LIMITS.characters},
      aliases: new Map(Object.entries(DEFAULT_ALIASES)),
    };
    for (const file of files)
      if (typeof file === 'string') this.#read(file);
      else this.#read(file.path, file.text);
    this.#loadPlugin();
  }

  #read(file: string, given?: string): void {
    const {variables} = this.known;
    // tmux reads bytes, so a comment in another encoding does it no harm.
    const text = given ?? readText(file, {lossy: true}) ?? '';
    if (text.includes('\0')) throw new Failure(`cannot read ${file}: it is not text; save it as UTF-8`);
    if ((variables.budget -= text.length) < 0 || this.files.length === MAX_FILES)
      throw new Failure(
        `cannot read ${file}: that is more than a configuration of tmux can be expected to hold`,
      );
    const commands = parseCommands(text, variables);
    if (this.lines.length + commands.length > LIMITS.commands)
      throw new Failure(`cannot read ${file}: there are more than ${LIMITS.commands} commands`);
    this.files.push(file);
    this.#open.push(canonical(file));
    for (const command of commands) {
      const line: Line = {file, lines: command.lines, source: command.source};
      this.lines.push(line);
      this.#follow(attempt(line, () => named(command, this.known)) ?? [], line);
    }
    this.#open.pop();
  }

  #follow(commands: readonly Named[], line: Line): void {
    this.#depth++;
    for (const command of commands) attempt(line, () => this.#apply(command, line));
    this.#depth--;
  }

  #apply(command: Named, line: Line): void {
    if (this.#depth > MAX_NESTING) throw new Skip('its commands are nested too deeply');
    const {name} = command;
    if (name === 'bind-key') this.#bind(command, line);
    else if (name === 'unbind-key') this.#unbind(command, line);
    else if (name === 'set-option' || name === 'set-window-option') this.#set(command, line);
    else if (name === 'set-environment') this.#setVariable(command, line);
    else if (name === 'source-file') this.#source(command, line);
    else if (name === 'if-shell') this.#branch(command, line);
    else if (name === 'run-shell') this.#run(command, line);
    else throw new Skip(`${name} is no key or setting`);
  }

  #bind(command: Named, line: Line): void {
    const {flags, operands} = argumentsOf(command, 'nrN:T:t:');
    const [spelling, ...rest] = operands;
    // Before tmux 3.0 a backslash did not escape a space, so `bind \ split-window` bound the backslash.
    const [, before, after] = /^((?:[CM]-)*) (\S+)$/.exec(textOf(spelling)) ?? [];
    // Before 2.4, -t named a table of copy mode, whose commands stood alone.
    const words = [
      ...(flags['t'] ? ['send-keys', '-X'] : []),
      ...(after === undefined ? [] : [after]),
      ...rest,
    ];
    if (words.length === 0) throw new Skip('it binds no command');
    this.bound.push({
      line,
      table: flags['T'] ?? flags['t'] ?? (flags['n'] ? 'root' : 'prefix'),
      key: keyOf(before === undefined ? textOf(spelling) : `${before}\\`),
      commands: attempt(line, () => boundCommands(words, this.known)),
      repeats: 'r' in flags,
    });
  }

  #unbind(command: Named, line: Line): void {
    const {flags, operands} = argumentsOf(command, 'anqT:t:');
    const table = flags['T'] ?? flags['t'] ?? (flags['n'] ? 'root' : 'prefix');
    const keys = flags['a']
      ? new Map(this.bound.filter(each => each.table === table).map(({key}) => [oneName(key), key])).values()
      : [keyOf(textOf(operands[0]))];
    if (flags['a'] && table === 'prefix') this.cleared = line;
    for (const key of keys) this.bound.push({line, table, key, commands: null, repeats: false});
  }

  #option(name: string): string | undefined {
    return this.options.findLast(each => each.name === name)?.value ?? undefined;
  }

  #set(command: Named, line: Line): void {
    const {flags, operands} = argumentsOf(command, 'aFgopqsuUwt:');
    const name = textOf(operands[0]);
    const given = operands.length > 1 ? textOf(operands[1]) : undefined;
    const [, alias, text] = /^([^=]+)=(.*)$/s.exec(given ?? '') ?? [];
    if (flags['t'] ?? flags['p']) throw new Skip('it is for one session, window or pane');
    if (name.startsWith('command-alias') && alias && text) this.known.aliases.set(alias, text);
    else if (/^@(plugin|tpm_plugins)$/.test(name)) {
      if (!NAVIGATOR.test(given ?? '')) throw new Skip("tmux's plugins do not run here");
      this.#unloadedPlugin = line;
    } else if (!flags['o'] || this.#option(name) === undefined) {
      const value = flags['a'] ? (this.#option(name) ?? '') + (given ?? '') : given;
      this.options.push({line, name, value: (flags['u'] ?? flags['U']) ? null : value});
    }
  }

  /** Files that are sourced later may use the variable. */
  #setVariable(command: Named, line: Line): never {
    const {flags, operands} = argumentsOf(command, 'Fghrut:');
    const [name, value] = operands.map(textOf);
    const expanded = flags['F'] && value !== undefined ? this.#withCurrentFile(value, line) : value;
    if (name && flags['g']) this.known.variables.values.set(name, expanded ?? '');
    throw new Skip('panes get their environment from your shell');
  }

  #withCurrentFile(format: string, {file}: Line): string {
    return format.replace(/#\{(d:)?(\w+)\}/g, (whole, folder: string | undefined, name: string) => {
      const value = name === 'current_file' ? file : this.known.variables.values.get(name);
      return value === undefined ? whole : folder ? dirname(value) : value;
    });
  }

  #source(command: Named, line: Line): void {
    const {flags, operands} = argumentsOf(command, 'Fnqv');
    if (flags['n']) throw new Skip('it only checks the file');
    if (operands.length === 0) throw new Skip('it names no file');
    for (const given of operands.map(textOf)) {
      const path = expandHome(
        flags['F'] ? this.#withCurrentFile(given, line) : given,
        homeOf(this.place.env),
      );
      try {
        // tmux counts from where it was started, which is not known. The file's own folder is the other likely place.
        const [here = [], beside = []] = [this.place.cwd, dirname(line.file)].map(folder =>
          expandWildcards(resolve(folder, path)),
        );
        const files = here.length > 0 ? here : beside;
        if (files.length === 0 && !flags['q']) line.reason ??= `there is no file ${given}`;
        for (const file of files)
          if (this.#open.includes(canonical(file))) line.reason ??= 'that file is already being read';
          else this.#read(file);
      } catch (error) {
        line.reason ??= messageOf(error);
      }
    }
  }

  #branch(command: Named, line: Line): void {
    const {flags, operands} = argumentsOf(command, 'bFt:');
    const test = textOf(operands[0]);
    const holds = flags['F']
      ? decideFormat(test, this.known.variables.values)
      : decideShellTest(test, path => existsSync(expandHome(path, homeOf(this.place.env))));
    if (holds === undefined) throw new Skip('its condition would have to be run');
    const branch = operands[holds ? 1 : 2];
    if (branch === undefined) throw new Skip('its condition does not hold');
    this.#follow(commandsIn(branch, this.known), line);
  }

  /** The plugin binds its keys where it is loaded, so that later lines can change them. */
  #run(command: Named, line: Line): void {
    const text = textOf(argumentsOf(command, 'bCd:t:').operands[0]);
    const isNavigator = NAVIGATOR.test(text) && text.endsWith('.tmux');
    if (isNavigator) this.#unloadedPlugin = line;
    if (isNavigator || text.endsWith('/tpm')) this.#loadPlugin();
    if (!isNavigator) throw new Skip('it runs a shell command');
  }

  #loadPlugin(): void {
    const line = this.#unloadedPlugin;
    this.#unloadedPlugin = undefined;
    if (line) this.#follow(attempt(line, () => pluginBindings(name => this.#option(name))) ?? [], line);
  }
}
