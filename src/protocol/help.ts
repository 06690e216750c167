/** `--help`, from the command table. */
import {UsageError} from '../base/failure.js';
import {ALIASES, COMMAND_GROUPS, type CommandName, COMMANDS} from './command-table.js';
import {GLOBAL_OPTIONS, type Option} from './commands/definition.js';
import {findCommand, type Invocation} from './parse-command.js';

const WIDTH = 80;

export function spellOption(name: string, {short, value}: Option): string {
  return `${short ? `-${short}, ` : ''}--${name}${value ? ` ${value}` : ''}`;
}

const optional = (long: string, option: Option | undefined): string =>
  `[${long === 'target' ? '-t' : `--${long}`}${option?.value ? ` ${option.value}` : ''}]`;

/** What follows a command's name in its usage line. */
export function synopsis(name: CommandName): string {
  const {options = {}, operands = [], rest} = COMMANDS[name];
  const flags = Object.entries(options).map(([long, option]) => optional(long, option));
  return [...flags, ...operands, ...(rest ? ['[-- ARGS]'] : [])].join(' ');
}

/** Lists a command's actions, each as its usage and its summary. */
export function actionsOf(name: CommandName): [string, string][] {
  const {actions = {}, options = {}} = COMMANDS[name];
  return Object.entries(actions).map(([word, {summary, operands = [], options: taken = []}]) => [
    [word, ...operands, ...taken.map(long => optional(long, options[long]))].join(' '),
    summary,
  ]);
}

function aliasesOf(name: CommandName): string[] {
  return [...ALIASES].filter(([, line]) => line.split(' ')[0] === name).map(([alias]) => alias);
}

/** The sentences that follow a command's summary. */
export function remarks(name: CommandName): string {
  const {details, only} = COMMANDS[name];
  const aliases = aliasesOf(name);
  const where =
    only === 'screen' ? 'Only from a key or the prompt.' : only === 'shell' ? 'Only from a shell.' : '';
  return [details, where, aliases.length > 0 && `tmux's names: ${aliases.join(', ')}.`]
    .filter(Boolean)
    .join(' ');
}

function wrap(text: string, indent: number): string {
  const lines = text.match(new RegExp(`\\S.{0,${WIDTH - indent - 1}}(?= |$)`, 'g')) ?? [];
  return lines.join(`\n${' '.repeat(indent)}`);
}

function listing(rows: readonly (readonly [string, string])[], least = 0): string {
  const width = Math.max(least, ...rows.map(([term]) => term.length));
  return rows.map(([term, meaning]) => `  ${term.padEnd(width)}  ${wrap(meaning, width + 4)}`).join('\n');
}

function optionListing(options: Readonly<Record<string, Option>>): string {
  return listing(
    Object.entries(options).map(([name, option]) => [spellOption(name, option), option.summary]),
  );
}

function overview(): string[] {
  const {detached, layout} = COMMANDS.attach.options ?? {};
  return [
    'Usage: reprise [-C DIR] [-w NAME] [-d] [--layout NAME|FILE]\n       reprise COMMAND [OPTIONS]',
    wrap("With no command, opens this project's workspace as you left it. There, C-b ? lists the keys.", 0),
    ...Object.entries(COMMAND_GROUPS).map(
      ([title, commands]) =>
        `${title}:\n${listing(
          Object.entries(commands).map(([name, {summary}]) => [name, summary]),
          16,
        )}`,
    ),
    `Options:\n${optionListing({...(detached && layout && {detached, layout}), ...GLOBAL_OPTIONS})}`,
    'More: reprise help COMMAND, man reprise, man 5 reprise',
  ];
}

function commandHelp(name: CommandName): string[] {
  const {summary, options, actions} = COMMANDS[name];
  return [
    wrap(`Usage: reprise ${name} ${synopsis(name)}`, 4),
    wrap(`${summary}. ${remarks(name)}`.trim(), 0),
    ...(actions
      ? [
          actionsOf(name)
            .map(([usage, does]) => `  ${wrap(usage, 4)}\n      ${wrap(does, 6)}`)
            .join('\n'),
        ]
      : []),
    ...(options ? [optionListing(options)] : []),
  ];
}

/** The help that an invocation asks for, if it asks for any. */
export function helpFor({name, named, flags, operands: [topic]}: Invocation): string | undefined {
  if (name !== 'help' && !flags.help) return undefined;
  const about =
    name === 'help'
      ? topic === undefined
        ? undefined
        : findCommand([topic])
      : named
        ? {name, named}
        : undefined;
  if (about && !about.named) throw new UsageError(`"${topic ?? ''}" is not a command; see "reprise help"`);
  return `${(about ? commandHelp(about.name) : overview()).join('\n\n')}\n`;
}
