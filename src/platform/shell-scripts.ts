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
  prompt: `cd "$${FOLDER}"`,
  definition: name => `{ alias ${name} || typeset -f ${name}; } 2>/dev/null`,
  trace: () => [
    `unset BASH_XTRACEFD; { PS4='+> '; set -x; eval "$${TRACED}"; set +x; } 2>&1 >/dev/null`,
    field('env'),
    `exec ${ENV}`,
  ],
};

/** fish leaves `NAME=value` out of the trace of a command, so those words are taken from the function's text. */
const FISH_OVERRIDES = String.raw`'^\s*((?:\w+=(?:\x27[^\x27]*\x27|"[^"]*"|\S)*\s+)+)\S.*\$argv'`;

const DIALECTS: Record<string, Dialect> = {
  bash: {
    ...POSIX,
    prompt: `${POSIX.prompt}; for reprise_hook in "\${PROMPT_COMMAND[@]-}"; do eval "$reprise_hook"; done`,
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
      `set -g fish_trace 1; eval $${TRACED} >/dev/null; set -e fish_trace`,
      field('env'),
      `eval (functions ${name} | string match -r ${FISH_OVERRIDES})[2] ${ENV}`,
    ],
  },
  ...Object.fromEntries(['sh', 'dash', 'ash', 'ksh', 'mksh'].map(name => [name, POSIX])),
};

const dialectOf = (shell: string): Dialect | undefined => DIALECTS[basename(shell)];

/** Every shell can run this. It prints the variables, and the name of the shell that ran it. */
export const PLAIN_SCRIPT = [
  field('shell'),
  `/bin/sh -c 'ps -o comm= -p $PPID'`,
  field('env'),
  ENV,
  field('over'),
].join('; ');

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
  /** The shell that ran `PLAIN_SCRIPT`. */
  shell: string | undefined;
}

function tracedWords(line: string): string[][] {
  const command = /^(?:\++|-+)> (.+)/.exec(line)?.[1];
  try {
    return command ? [split(command)] : [];
  } catch {
    return []; // A quoted word goes on in the next line.
  }
}

/** Returns undefined unless the script got as far as the variables, or a trace: a function that execs ends the script. */
export function readAnswer(output: string, mark: string): ShellAnswer | undefined {
  // A wrapper's pty puts a carriage return before every newline, the mark's too.
  const text = output.includes(`${mark}\r\n`) ? output.replaceAll('\r\n', '\n') : output;
  const fields = new Map(
    text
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
    trace: (fields.get('trace') ?? '').split('\n').flatMap(tracedWords),
    shell: fields.get('shell')?.trim().replace(/^-/, ''),
  };
}
