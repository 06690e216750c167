/**
 * The questions put to the user's shell, and how their answers read. Pure. Start-up files print what they like, so an
 * answer is a list of fields that each begin with a mark. Whatever varies reaches a script through a variable.
 */
import {basename} from 'node:path';
import {split} from 'shlex';
import type {Environment} from '../base/environment.js';

/** It is set while Reprise asks, so that start-up files can tell, and its value is the mark. */
export const ASKING = 'REPRISE_ASKING_SHELL';
/** The folder to answer for, and the command line to trace. */
export const [FOLDER, TRACED] = ['REPRISE_ASKING_FOLDER', 'REPRISE_ASKING_TRACED'];

/** Only such a name can be an alias or a function, and it is safe in a script. */
export const isPlainName = (name: string): boolean => /^\w[\w.+-]*$/.test(name);

/** `printenv` adds the mark, since it reads alike in every shell and is never echoed by a wrapper's pty. */
const field = (name: string): string => `/usr/bin/printenv ${ASKING}; /bin/echo ${name}`;
const ENV = '/usr/bin/env -0';

interface Dialect {
  /** Enters the folder and runs the hooks of a prompt, by which direnv and mise set a folder's variables. */
  prompt: string;
  definition(name: string): string;
  /** Runs the traced line, and then prints the variables. */
  trace(name: string): string[];
}

const POSIX: Dialect = {
  prompt: `set +e; cd "$${FOLDER}"`,
  definition: name => `{ alias ${name} || typeset -f ${name}; } 2>/dev/null`,
  trace: () => [
    `unset BASH_XTRACEFD; { PS4='+> '; set -x; eval "$${TRACED}"; set +x; } 2>&1 >/dev/null </dev/null`,
    field('env'),
    `exec ${ENV}`,
  ],
};

/** fish leaves `NAME=value` out of the trace of a command, so those words are taken from the function's text. */
const FISH_OVERRIDES = String.raw`'^\s*((?:\w+=(?:\x27[^\x27]*\x27|"[^"]*"|\S)*\s+)+)\S.*\$argv'`;

const DIALECTS: Record<string, Dialect> = {
  bash: {
    ...POSIX,
    // With -c the history is never loaded, so a hook's `history -w` would empty the user's file.
    prompt: `enable -n history; function history { :; }; ${POSIX.prompt}; for reprise_hook in "\${PROMPT_COMMAND[@]-}"; do eval "$reprise_hook"; done`,
  },
  zsh: {
    ...POSIX,
    prompt: `${POSIX.prompt}; for reprise_hook in precmd $precmd_functions; do (( $+functions[$reprise_hook] )) && $reprise_hook; done`,
  },
  fish: {
    prompt: `cd $${FOLDER}; emit fish_prompt`,
    definition: name => `functions ${name} 2>/dev/null`,
    trace: name => [
      // fish does not trace an exec.
      String.raw`functions ${name} | string replace -r '^\s*exec ' 'command ' | source`,
      `set -g fish_trace 1; eval $${TRACED} >/dev/null </dev/null; set -e fish_trace`,
      field('env'),
      `eval (functions ${name} | string match -r ${FISH_OVERRIDES})[2] ${ENV}`,
    ],
  },
  ...Object.fromEntries(['sh', 'dash', 'ash', 'ksh', 'mksh'].map(name => [name, POSIX])),
};

const dialectOf = (shell: string): Dialect | undefined => DIALECTS[basename(shell)];

/** Every shell can run this. It prints the variables. */
const PLAIN_SCRIPT = [field('env'), ENV, field('over')].join('; ');

/**
 * Start-up files that start another shell, or a pty wrapper, may never get to the script. That shell reads this as its
 * input, and also prints its name. The line must stay out of the user's history: for fish, the space at its start sees
 * to that, and for a zsh that saves each line at once, `UNSAVED` does.
 */
export const SUCCESSOR_LINE = ` ${[
  'test -z "$FISH_VERSION" && unset HISTFILE PROMPT_COMMAND',
  field('shell'),
  `/bin/sh -c 'ps -o comm= -p $PPID'`,
  PLAIN_SCRIPT,
].join('; ')}\n`;
export const UNSAVED = {HISTORY_IGNORE: `*${ASKING}*`};

/** Prints how each of `names` is defined, and the variables that a command typed at the first prompt would get. */
export function surveyScript(shell: string, names: readonly string[]): string {
  const dialect = dialectOf(shell);
  if (!dialect) return PLAIN_SCRIPT;
  // A program for each field would cost more than the rest of a quick shell's start.
  const definitions = names
    .filter(isPlainName)
    .flatMap(name => [`printf '%s\\n=%s\\n' "$${ASKING}" ${name}`, dialect.definition(name)]);
  return [dialect.prompt, ...definitions, field('env'), `exec ${ENV}`].join('\n');
}

/** Prints the commands that the traced line runs, and the variables that it leaves. */
export function traceScript(shell: string, name: string): string {
  const dialect = dialectOf(shell);
  return dialect ? [dialect.prompt, field('trace'), ...dialect.trace(name)].join('\n') : PLAIN_SCRIPT;
}

export interface ShellAnswer {
  env: Environment;
  /** The text of each name that is an alias or a function. */
  definitions: Map<string, string>;
  /** The words of each traced command, in order. */
  trace: string[][];
  /** It is set if another shell answered, to `SUCCESSOR_LINE`. */
  shell: string | undefined;
}

/** Outside quotes fish writes a line break as `\n`, which to other shells is the letter. */
const fromFish = (command: string): string =>
  command.replace(/'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\\(?:([ntreb]|x\w\w)|.)/g, (text, escape?: string) =>
    escape ? `$'\\${escape}'` : text,
  );

/**
 * Bash prints a line break within a word as it is, so a command goes on until its quotes are closed. Within `[[` it
 * quotes nothing, so each line is read by itself, in case the one before has run on.
 */
const TRACED_COMMAND = /^(?=(\++|-+)> ((?:[^\n$'\\]+|\$'(?:\\.|[^'\\])*'|'[^']*'|\\?.)+))/gm;

function tracedWords([, prefix = '', command = '']: RegExpMatchArray): string[][] {
  try {
    return [split(prefix.startsWith('-') ? fromFish(command) : command)];
  } catch {
    return []; // The line is not a command's words.
  }
}

/** Returns undefined unless the script got as far as the variables, or a trace: a function that execs ends the script. */
export function readAnswer(output: string, mark: string): ShellAnswer | undefined {
  // A wrapper's pty puts a carriage return before every newline, the mark's too.
  const text = output.includes(`${mark}\r\n`) ? output.replaceAll('\r\n', '\n') : output;
  // Once a wrapper's shell has ended, the first shell goes on to the script, and a part of its answer may follow.
  const [answer = ''] = text.split(`${mark}\nover`);
  const fields = new Map(
    answer
      .split(`${mark}\n`)
      .slice(1)
      .map(part => [part.slice(0, part.indexOf('\n')), part.slice(part.indexOf('\n') + 1)]),
  );
  const variables = (fields.get('env') ?? '').split('\0').slice(0, -1);
  const env = Object.fromEntries(
    variables.map(pair => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)]),
  );
  if (env[ASKING] !== mark && !fields.has('trace')) return undefined;
  const definitions = [...fields].filter(([name, body]) => name.startsWith('=') && body.trim() !== '');
  return {
    env,
    definitions: new Map(definitions.map(([name, body]) => [name.slice(1), body])),
    trace: [...(fields.get('trace') ?? '').matchAll(TRACED_COMMAND)].flatMap(tracedWords),
    shell: fields.get('shell')?.trim().replace(/^-/, ''),
  };
}
