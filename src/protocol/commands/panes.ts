import {type Command, json, target, yes} from './definition.js';
import {NEW_PANE_OPTIONS} from './tabs.js';

const SIDES = {
  left: {short: 'L', summary: 'To the left'},
  right: {short: 'R', summary: 'To the right'},
  up: {short: 'U', summary: 'Up'},
  down: {short: 'D', summary: 'Down'},
} as const;

const PLACES = {
  right: {short: 'h', summary: 'On the right of the target'},
  down: {short: 'v', summary: 'Below the target (the default)'},
} as const;

const source = {short: 's', value: 'PANE', complete: 'pane', summary: 'The other pane'} as const;

export const PANE_COMMANDS = {
  split: {
    summary: 'Split a pane for a shell, a command or an agent',
    details: "Prints the new pane's id. It starts in the target's folder, and takes the options of new-tab.",
    options: {target, ...PLACES, ...NEW_PANE_OPTIONS},
    rest: true,
    startsServer: true,
    exclusive: ['right', 'down'],
  },
  list: {summary: "List a running workspace's panes", options: {json}, onlyReads: true},
  info: {summary: 'Say what a pane runs and how it came back', options: {target}, onlyReads: true},
  reopen: {summary: 'Resume the conversation that a pane has set aside', options: {target, yes}},
  'select-pane': {
    summary: 'Go to a pane',
    options: {
      target,
      ...SIDES,
      next: {summary: 'The next pane'},
      last: {short: 'l', summary: 'The pane that had the focus before'},
    },
    exclusive: ['left', 'right', 'up', 'down', 'next', 'last'],
  },
  'resize-pane': {
    summary: "Move a pane's border",
    options: {
      target,
      ...SIDES,
      width: {short: 'x', value: 'CELLS', summary: 'To this width'},
      height: {short: 'y', value: 'CELLS', summary: 'To this height'},
      zoom: {short: 'Z', summary: 'The same as zoom'},
    },
    operands: ['[CELLS]'],
    exclusive: ['left', 'right', 'up', 'down', 'zoom'],
  },
  zoom: {summary: 'Give a pane the whole tab, or give it back', options: {target}},
  'swap-pane': {
    summary: 'Swap two panes',
    options: {
      target,
      source,
      up: {short: 'U', summary: 'With the pane before'},
      down: {short: 'D', summary: 'With the pane after'},
    },
    exclusive: ['source', 'up', 'down'],
  },
  'break-pane': {summary: 'Move a pane to a tab of its own', options: {target, name: NEW_PANE_OPTIONS.name}},
  'join-pane': {
    summary: 'Bring a pane from another tab beside this one',
    options: {target, source, ...PLACES},
    exclusive: ['right', 'down'],
  },
  close: {summary: 'Close a pane and delete its scrollback', options: {target, yes}},
} as const satisfies Record<string, Command>;
