import {type Command, json, yes} from './definition.js';

export const SHELLS = ['bash', 'zsh', 'fish'] as const;

export const GENERAL_COMMANDS = {
  prompt: {summary: 'Type a command', only: 'screen'},
  tree: {
    summary: "Choose among every project's workspaces, tabs and panes",
    options: {workspaces: {short: 's', summary: 'Only workspaces, until a filter is typed'}},
    only: 'screen',
  },
  'show-panes': {summary: 'Number the panes; a digit then goes to one', only: 'screen'},
  'show-messages': {summary: 'Read the latest messages and errors again', only: 'screen'},
  'if-program': {
    summary: 'Run one command or another, by the program in front in the pane',
    details:
      "PATTERN is a regular expression for a program's whole name, in any case. THEN runs if such a program has the pane's keyboard, also under another such as git or sudo. Otherwise, and in copy mode, ELSE runs. Each is one quoted line of commands.",
    operands: ['PATTERN', 'THEN', '[ELSE]'],
    only: 'screen',
  },
  redraw: {summary: 'Draw the whole screen again', only: 'screen'},
  keys: {summary: 'List the keys', options: {json}, startsServer: true},
  settings: {summary: 'List the settings; on the screen, edit them', options: {json}, startsServer: true},
  set: {
    summary: 'Change a setting in config.json, keeping its comments',
    details:
      'A binding takes the key and then the command: set keys "|" "split --right". Several commands have ; between them. With no value, the default applies again.',
    operands: ['NAME', '[VALUE]', '[COMMAND]'],
    complete: 'setting',
    startsServer: true,
  },
  'import-tmux': {
    summary: 'Take the prefix, keys and settings of a tmux.conf',
    details:
      'With no FILE it reads what tmux does: /etc/tmux.conf, ~/.tmux.conf and tmux/tmux.conf in $XDG_CONFIG_HOME and ~/.config. It shows what would change in config.json and each line that it skips, and then asks. It runs nothing.',
    options: {yes, 'dry-run': {short: 'n', summary: 'Show the preview, and change nothing'}},
    operands: ['[FILE]'],
    startsServer: true,
  },
  status: {summary: 'Describe the server; exit 1 if none runs', options: {json}, onlyReads: true},
  restart: {
    summary: 'Switch to the installed version of Reprise; programs keep running',
    details:
      'It neither installs nor compiles. Attached clients reload by themselves. If the new build does not start, the old one carries on. It is refused, with the reason, during work that cannot be handed over, such as a restore, a land or a headless turn.',
    options: {stop: {summary: 'End the programs, and bring their panes back as after a reboot'}, yes},
  },
  doctor: {
    summary: 'Check the installation, and say how to mend what is wrong',
    details:
      'It also checks the terminal, the settings, the key, permissions, git, the agents, and whether their latest conversations are understood. With --host it checks ssh, the login and the versions, and then all that on the host. It exits 1 if any check fails.',
    options: {json},
    only: 'shell',
  },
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
