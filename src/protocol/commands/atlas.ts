import {SORTS} from '../atlas/cards.js';
import {type Action, type Command, json, yes} from './definition.js';

const ATLAS_ACTIONS = {
  list: {
    summary: 'List the conversations of every source, or those that hold QUERY',
    operands: ['[QUERY]'],
    options: ['sort', 'hide', 'changed', 'subthreads', 'json'],
  },
  open: {
    summary:
      "Mirror a conversation, or open its mirror and catch up. With no terminal it prints the canvas's id",
    operands: ['ID'],
  },
  merge: {summary: 'Put conversations side by side on a new canvas', operands: ['ID...'], options: ['into']},
  mount: {summary: "Add a conversation at the tail of a canvas's main line", operands: ['ID', 'CANVAS']},
  remirror: {summary: "Discard the edits of a conversation's mirror", operands: ['ID'], options: ['yes']},
  resume: {summary: 'Open a conversation in a pane', operands: ['ID']},
  app: {summary: "Open a conversation in its agent's desktop app, or else give its id", operands: ['ID']},
  sources: {summary: "List the sources, and each agent's integration", options: ['json']},
  add: {summary: 'Add a folder of transcripts as a source', operands: ['FOLDER']},
  remove: {summary: 'Take such a folder off the list', operands: ['FOLDER']},
  enable: {summary: 'Switch a source on', operands: ['AGENT|FOLDER']},
  disable: {summary: 'Switch a source off', operands: ['AGENT|FOLDER']},
  install: {
    summary: "Install or update the agent's command that opens Atlas",
    operands: ['AGENT'],
    options: ['yes'],
  },
  uninstall: {summary: 'Remove that command', operands: ['AGENT'], options: ['yes']},
} as const satisfies Record<string, Action>;

const NODE = ['CANVAS', 'NODE'] as const;
const PAIR = ['CANVAS', 'FROM', 'TO'] as const;

const CANVAS_ACTIONS = {
  list: {summary: 'List the canvases, the latest first', options: ['json']},
  show: {summary: 'Catch up with its sources, and print it', operands: ['CANVAS'], options: ['json']},
  watch: {summary: 'Follow its sources, and print a line of JSON at each change', operands: ['CANVAS']},
  node: {summary: 'Print a node, with its attachments and links', operands: NODE, options: ['json']},
  compile: {summary: "Print a node's context, as Markdown", operands: NODE},
  edit: {
    summary: "Replace a node's prompt or answer. With no TEXT, $EDITOR opens",
    operands: [...NODE, 'prompt|answer', '[TEXT]'],
    options: ['stdin'],
  },
  delete: {summary: 'Delete nodes. The line closes over each', operands: ['CANVAS', 'NODE...']},
  note: {summary: 'Add a note, and print its id', operands: ['CANVAS', '[TEXT]'], options: ['into', 'stdin']},
  file: {
    summary: 'Add a copy of a text file, and print its id',
    operands: ['CANVAS', 'PATH'],
    options: ['into'],
  },
  branch: {
    summary: 'Start a side line at a node, and print its id',
    operands: [...NODE, '[TEXT]'],
    options: ['stdin'],
  },
  wire: {summary: 'Make FROM, and all upstream of it, context of TO', operands: PAIR},
  cut: {summary: 'Cut a wire', operands: PAIR},
  refer: {summary: 'Make FROM alone context of TO', operands: PAIR},
  unrefer: {summary: 'Drop such a reference', operands: PAIR},
  include: {summary: "Switch a node's attachment in", operands: [...NODE, 'N']},
  exclude: {summary: "Switch a node's attachment out", operands: [...NODE, 'N']},
  undo: {summary: 'Take back the last edit', operands: ['CANVAS']},
  redo: {summary: 'Make it again', operands: ['CANVAS']},
  ask: {
    summary: "Have an agent answer from a node's context, changing nothing, and print the new node's id",
    operands: [...NODE, 'QUESTION'],
    options: ['to'],
  },
  experiment: {
    summary: "Carry a node's context to an agent. What follows returns as a branch",
    operands: NODE,
    options: ['to'],
  },
  continue: {summary: 'The same, returning at the tail of the main line', operands: NODE, options: ['to']},
  visit: {summary: "Open a node's link or path in the system's program", operands: [...NODE, '[N]']},
  rename: {summary: 'Give it a title', operands: ['CANVAS', 'TITLE']},
  remove: {summary: 'Delete the whole canvas', operands: ['CANVAS'], options: ['yes']},
} as const satisfies Record<string, Action>;

export const ATLAS_COMMANDS = {
  atlas: {
    summary: "Browse every agent's conversations, and mirror them on canvases",
    details: "With no ACTION it opens the browser. ID is a conversation's.",
    options: {
      sort: {value: 'ORDER', complete: SORTS, summary: `Within each folder, by ${SORTS.join(', ')}`},
      hide: {value: 'IDS', complete: 'agent', summary: 'Leave out these agents, with commas between'},
      changed: {summary: 'Only those that have changed since their mirror was looked at'},
      subthreads: {summary: "Subagents' conversations too"},
      into: {value: 'CANVAS', summary: 'This canvas, in place of a new one'},
      json,
      yes,
    },
    operands: ['[ACTION]', '[ARG...]'],
    actions: ATLAS_ACTIONS,
    startsServer: true,
  },
  canvas: {
    summary: 'Read or edit a canvas, and carry its context to an agent',
    details:
      "CANVAS is an id or the start of one, and NODE an id such as n3. No edit reaches an agent's transcript.",
    options: {
      into: {value: 'NODE', summary: 'Wire it into this node'},
      to: {
        value: 'AGENT',
        complete: 'agent',
        summary: 'The agent to use. Without one, carried context is printed',
      },
      stdin: {summary: 'Read TEXT from standard input'},
      json,
      yes,
    },
    operands: ['ACTION', '[ARG...]'],
    actions: CANVAS_ACTIONS,
    startsServer: true,
  },
} as const satisfies Record<string, Command>;
