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
    options: {
      target,
      ...PLACES,
      before: {short: 'b', summary: 'On the left or above instead'},
      full: {short: 'f', summary: "Along the whole of the tab's edge"},
      size: {short: 'l', value: 'SIZE', summary: 'In cells, or a share such as 30% (default: half)'},
      ...NEW_PANE_OPTIONS,
    },
    rest: true,
    startsServer: true,
    exclusive: ['right', 'down'],
  },
  popup: {
    summary: 'Run a program or a shell in a window over the panes',
    details:
      'It takes all keys but the prefix, and closes when its program ends. An error stays to be read, as does the output of a program that was given no key. Nothing of it is stored, and it ends if its client goes. From a shell, the command waits for it, and exits 1 unless the program succeeded.',
    options: {
      cwd: {
        ...NEW_PANE_OPTIONS.cwd,
        summary: "Start in DIR (from a key, the default is the focused pane's folder)",
      },
      shell: {value: 'TEXT', summary: 'Run shell text'},
      width: {value: 'SIZE', summary: 'In cells, or a share (default: 80%)'},
      height: {value: 'SIZE', summary: 'Likewise'},
      title: {short: 'T', value: 'TEXT', summary: 'For its frame'},
      close: {summary: 'Close the popup that is open'},
      yes,
    },
    rest: true,
  },
  list: {summary: "List a running workspace's panes", options: {json}, onlyReads: true},
  info: {summary: 'Say what a pane runs and how it came back', options: {target}, onlyReads: true},
  reopen: {summary: 'Go back to the conversation that a pane has set aside', options: {target, yes}},
  'select-pane': {
    summary: 'Go to a pane',
    options: {
      target,
      ...SIDES,
      next: {summary: 'The next pane'},
      previous: {summary: 'The previous pane'},
      'no-wrap': {summary: "At the tab's edge, stay where the focus is"},
      last: {short: 'l', summary: 'The pane that had the focus before'},
    },
    exclusive: ['left', 'right', 'up', 'down', 'next', 'previous', 'last'],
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
