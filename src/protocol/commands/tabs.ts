import {ARRANGEMENTS} from '../../workspace/arrangements.js';
import {type Command, target, yes} from './definition.js';
import {base, trust} from './review.js';

export const GOAL_OPTIONS = {
  goal: {value: 'TEXT', summary: 'Give the agent a goal'},
  'goal-criteria': {value: 'TEXT', summary: 'How to tell that the goal is achieved'},
} as const;

export const NEW_PANE_OPTIONS = {
  name: {short: 'n', value: 'NAME', summary: "The tab's name"},
  agent: {value: 'ID', complete: 'agent', summary: 'Run an agent; ARGS are its arguments'},
  cwd: {short: 'c', value: 'DIR', complete: 'folder', summary: 'Start in DIR'},
  worktree: {value: 'BRANCH', summary: "Start in BRANCH's own git worktree, adding it if need be"},
  base,
  trust,
  prompt: {value: 'TEXT', summary: 'Give the agent its first prompt, once it is ready'},
  detached: {short: 'd', summary: 'Leave the focus where it is'},
  ...GOAL_OPTIONS,
} as const;

export const TAB_COMMANDS = {
  'new-tab': {
    summary: 'Open a tab with a shell, a command or an agent',
    details:
      'Prints the new pane\'s id. Without --agent, ARGS is a command and its arguments. A worktree goes under $XDG_DATA_HOME/reprise/worktrees, starts without the project\'s uncommitted changes, and stays until "worktree land" or "worktree discard".',
    options: {...NEW_PANE_OPTIONS, here: {summary: "Start in the focused pane's folder"}},
    rest: true,
    startsServer: true,
    exclusive: ['cwd', 'worktree', 'here'],
  },
  'pick-agent': {summary: 'Pick an installed agent for a new tab or worktree', only: 'screen'},
  'select-tab': {
    summary: 'Go to a tab',
    options: {
      target,
      next: {short: 'n', summary: 'The next tab'},
      previous: {short: 'p', summary: 'The previous tab'},
      last: {short: 'l', summary: 'The tab that was active before'},
    },
    operands: ['[TAB]'],
    complete: 'pane',
    exclusive: ['target', 'next', 'previous', 'last'],
  },
  'rename-tab': {summary: 'Rename a tab', options: {target}, operands: ['[NAME]']},
  'set-icon': {summary: "Set a tab's icon; an empty one removes it", options: {target}, operands: ['[ICON]']},
  'move-tab': {
    summary: 'Move a tab to another place in the bar',
    options: {target, left: {summary: 'One place to the left'}, right: {summary: 'One place to the right'}},
    operands: ['[NUMBER]'],
    exclusive: ['left', 'right'],
  },
  arrange: {
    summary: "Arrange a tab's panes, by default in the next way",
    details: `The ways are ${ARRANGEMENTS.join(', ')}.`,
    options: {target},
    operands: ['[WAY]'],
    complete: ARRANGEMENTS,
  },
  rotate: {
    summary: "Move each of a tab's panes to the place of the one before",
    options: {target, down: {short: 'D', summary: 'The other way round'}},
  },
  'close-tab': {summary: 'Close a tab and delete its scrollback', options: {target, yes}},
} as const satisfies Record<string, Command>;
