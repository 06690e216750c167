import {STATUSES} from '../../base/status.js';
import {type Command, target, yes} from './definition.js';

export const TEXT_COMMANDS = {
  send: {
    summary: 'Paste text into a pane',
    details:
      'Put -- before text that starts with a dash. At the prompt, TEXT is the rest of the line and needs no quotes. Text never answers a question by accident: it fails for a pane that is asking how to go on, and --enter fails if an agent at a dialog does not take the text.',
    options: {
      target,
      enter: {summary: 'Press Enter after it'},
      stdin: {summary: 'Read the text from standard input'},
    },
    operands: ['[TEXT]'],
  },
  'send-keys': {
    summary: 'Press keys in a pane',
    details: "Keys have tmux's names, such as Enter, C-c, M-Left and F5. Any other word is typed as it is.",
    options: {target, literal: {short: 'l', summary: 'Type every word as it is'}},
    operands: ['KEY...'],
  },
  'send-prefix': {
    summary: 'Press the prefix key in a pane',
    options: {target, second: {short: '2', summary: 'The second prefix'}},
  },
  capture: {
    summary: 'Print what a pane shows, as plain text with wrapped lines joined',
    options: {
      target,
      history: {summary: 'Its whole history too'},
      print: {short: 'p', summary: 'Accepted as in tmux; always so'},
      join: {short: 'J', summary: 'Accepted as in tmux; always so'},
    },
    onlyReads: true,
  },
  wait: {
    summary: 'Wait until a pane has a status',
    details:
      "After send --enter, the earlier status counts only once the agent has let three seconds pass without starting a turn. A timeout, or the end of the pane's program, exits 1.",
    options: {
      target,
      status: {value: 'S[,S]', complete: STATUSES, summary: `Any of ${STATUSES.join(', ')}`},
      timeout: {value: 'SECONDS', summary: 'Give up after this long'},
    },
    only: 'shell',
    onlyReads: true,
  },
  'copy-mode': {
    summary: "Scroll, search and copy in a pane's history",
    options: {up: {short: 'u', summary: 'Start a page up'}},
    only: 'screen',
  },
  paste: {summary: 'Paste what was last copied', options: {target}},
  'clear-history': {summary: "Wipe a pane's history from memory and disk", options: {target}},
  'purge-scrollback': {
    summary: 'Delete the stored scrollback of every workspace',
    options: {yes},
    startsServer: true,
  },
} as const satisfies Record<string, Command>;
