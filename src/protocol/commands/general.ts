import {type Command, json} from './definition.js';

export const SHELLS = ['bash', 'zsh', 'fish'] as const;

export const GENERAL_COMMANDS = {
  prompt: {summary: 'Type a command', only: 'screen'},
  tree: {
    summary: "Choose among every project's workspaces, tabs and panes",
    options: {workspaces: {short: 's', summary: 'Only workspaces, until a filter is typed'}},
    only: 'screen',
  },
  'show-panes': {summary: 'Number the panes; a digit then goes to one', only: 'screen'},
  redraw: {summary: 'Draw the whole screen again', only: 'screen'},
  keys: {summary: 'List the keys', options: {json}, startsServer: true},
  settings: {summary: 'List the settings; on the screen, edit them', options: {json}, startsServer: true},
  set: {
    summary: 'Change a setting in config.json, keeping its comments',
    details:
      'A binding takes the key and then the command: set keys "|" "split --right". With no value, the default applies again.',
    operands: ['NAME', '[VALUE]', '[COMMAND]'],
    complete: 'setting',
    startsServer: true,
  },
  status: {summary: 'Describe the server; exit 1 if none runs', options: {json}},
  'kill-server': {summary: 'Stop every workspace, and the server'},
  completions: {
    summary: "Print a shell's completion script",
    details:
      'The script runs this command again with the words typed so far as ARGS, which prints their completions.',
    operands: ['SHELL'],
    complete: SHELLS,
    rest: true,
    only: 'shell',
  },
  help: {summary: 'List the commands, or explain one', operands: ['[COMMAND]'], complete: 'command'},
} as const satisfies Record<string, Command>;
