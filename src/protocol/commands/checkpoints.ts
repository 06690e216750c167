import {type Command, json, target, yes} from './definition.js';

export const SCOPES = ['files', 'conversation', 'both'] as const;

export type Scope = (typeof SCOPES)[number];

export const scope = {
  value: 'SCOPE',
  complete: SCOPES,
  summary: 'What goes back: files, conversation or both',
} as const;
const all = {short: 'a', summary: 'The whole tree, whoever changed it'} as const;

export const CHECKPOINT_COMMANDS = {
  checkpoint: {
    summary: "Take a checkpoint of a pane's project now",
    details: 'It prints the id. A checkpoint taken by hand is kept until it is deleted.',
    options: {target, delete: {summary: 'Delete the one with this NAME or id'}, yes},
    operands: ['[NAME]'],
    startsServer: true,
  },
  checkpoints: {
    summary: "List the checkpoints of a pane's conversation",
    details: "From a shell's pane, or with no pane, it lists those of the project.",
    options: {target, all: {short: 'a', summary: "The project's, with the safety snapshots"}, json},
    startsServer: true,
  },
  diff: {
    summary: 'Show what going back would do to each file',
    details: 'CHECKPOINT is an id, the start of one, or a name. The default is the one before the last turn.',
    options: {target, all, json},
    operands: ['[CHECKPOINT]', '[FILE...]'],
    startsServer: true,
  },
  restore: {
    summary: 'Put files, a conversation or both back as they were',
    details:
      "The default scope is files, and only what the conversation's own turns changed goes back. With FILE, those files or folders go back, whoever changed them. On the screen it always asks, and with no CHECKPOINT it offers the last turn's files first.",
    options: {
      target,
      scope,
      all,
      'dry-run': {short: 'n', summary: 'Say what would happen, and change nothing'},
      undo: {summary: 'Undo what was last taken back in the project'},
      finish: {summary: 'Finish putting files back, after a crash cut that short'},
      json,
      yes,
    },
    operands: ['[CHECKPOINT]', '[FILE...]'],
    exclusive: ['scope', 'undo', 'finish'],
    startsServer: true,
  },
  storage: {
    summary: 'Show how much disk checkpoints and scrollback take',
    options: {json},
    startsServer: true,
  },
  export: {
    summary: "Write a conversation's record to a new JSON file",
    details:
      'It has the title, goal, agent, handle and list of checkpoints, and neither the transcript nor the files.',
    operands: ['ID', 'PATH'],
    startsServer: true,
  },
  import: {
    summary: 'Add an exported record to the history',
    details:
      "It runs nothing and overwrites nothing. The conversation opens once its transcript is in the agent's own store.",
    operands: ['PATH'],
    startsServer: true,
  },
} as const satisfies Record<string, Command>;
