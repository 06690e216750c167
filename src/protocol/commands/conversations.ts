import {TIME_FORMS} from '../../base/typed-time.js';
import {scope} from './checkpoints.js';
import {type Command, json, target, yes} from './definition.js';
import {trust} from './review.js';
import {GOAL_OPTIONS, NEW_PANE_OPTIONS} from './tabs.js';

const turn = {value: 'N', summary: 'The turn, counted from 1'} as const;

export const CONVERSATION_COMMANDS = {
  history: {
    summary: "List or search the project's conversations",
    details:
      'It covers every agent whose transcripts Reprise reads, and every worktree of the repository, removed ones too. QUERY is a phrase, looked for in titles and full text. A conversation that cannot be read is listed with the reason.',
    options: {
      all: {short: 'a', summary: "Every project's"},
      limit: {value: 'N', summary: 'At most this many (default: 100, or no limit with --all)'},
      json,
      stream: {summary: 'Print one JSON object a line, each as it is found'},
    },
    operands: ['[QUERY]'],
    startsServer: true,
    onlyReads: true,
  },
  show: {
    summary: 'Print a conversation',
    details:
      'Wherever a conversation is named, the start of its id is enough if no other starts so. A last line names the kinds of row that were not understood.',
    options: {
      last: {value: 'N', summary: 'Only the last N turns'},
      before: {value: 'N', summary: 'Only turns before turn N'},
      json,
    },
    operands: ['ID'],
    startsServer: true,
    onlyReads: true,
  },
  resume: {
    summary: 'Continue an earlier conversation, in a pane or for one turn',
    details:
      'ID may be "last", or "ls" to list. With no ID it offers the history. "reprise --resume" and "reprise -R" are the same, except that with no ID they open the latest, as "reprise --continue" does. With PROMPT there is no screen: it prints the answer, and tools are off or read-only.',
    options: {
      continue: {summary: "With no ID, the project's latest"},
      fork: {
        summary: 'Open a branch of it. If its worktree is gone, the branch opens in this project',
      },
      'auto-approve': {summary: "With PROMPT, allow the agent's tools"},
      yes: {...yes, summary: 'With PROMPT, go on though the provider, account or folder is not as it was'},
      json,
      detached: {short: 'd', summary: "Print the pane's id, and do not attach"},
      ...GOAL_OPTIONS,
    },
    operands: ['[ID]', '[PROMPT]'],
    startsServer: true,
  },
  fork: {
    summary: "Open a branch of a pane's conversation beside it",
    details: 'Only Claude Code and Codex can take it into a worktree.',
    options: {target, worktree: NEW_PANE_OPTIONS.worktree, trust, yes},
  },
  new: {
    summary: 'Start an empty conversation in a pane',
    details: 'It keeps the present setup and the goal.',
    options: {target, yes},
  },
  rewind: {
    summary: 'Go back to before a prompt, to edit it',
    details:
      "The pane moves to a branch, with that turn's prompt in the composer, unsent, and the conversation stays in history as it was. No file is touched without --scope, which can put the turn's files back too. On the screen, with no --turn, it offers the turns and the scopes.",
    options: {target, turn, scope, yes},
  },
  undo: {summary: 'Go back to before the last prompt; files stay', options: {target, yes}},
  retry: {
    summary: 'Go back to before a prompt, and send it again',
    options: {
      target,
      turn,
      tool: {
        summary: 'Go back only to before the last tool call, and let the agent go on (Claude Code and Codex)',
      },
      yes,
    },
  },
  handoff: {
    summary: 'Carry the work to another agent',
    details:
      "It opens a pane beside this one, and prints the pane's id. In its composer, unsent, are the task, the goal, the files changed and where the work stopped. An agent that has hit its usage limit then no longer goes on at the reset.",
    options: {
      target,
      to: {value: 'AGENT', complete: 'agent', summary: 'The agent to go on in; the screen asks without it'},
      model: {value: 'MODEL', summary: "That agent's --model"},
      turns: {value: 'N', summary: 'Carry the last N turns, in place of the task and the latest answer'},
      all: {summary: 'Carry every turn'},
    },
    exclusive: ['turns', 'all'],
  },
  goal: {
    summary: "Show, set or close a pane's goal",
    details:
      'ACTION is set (with TEXT), achieved or abandon. While a goal is active, the agent is told of it and asked to end each turn with a goal_check.',
    options: {target, criteria: {value: 'TEXT', summary: 'With set, how to tell that it is achieved'}, json},
    operands: ['[ACTION]', '[TEXT]'],
    complete: ['set', 'achieved', 'abandon'],
  },
  queue: {
    summary: 'Line up prompts for an agent',
    details:
      'ACTION is list (the default), add TEXT, edit N TEXT, drop N, hold or release. Prompts are sent one at a time, when the agent is ready and nothing is half typed, and the list says what they wait for. After a stop, a crash, an interrupted turn or an error, they are held. One that has a time waits for it, lets later prompts pass, and is held only by "hold", a handoff or a change of conversation.',
    options: {
      target,
      at: {
        value: 'TIME',
        summary: `With add, not before then: reset, for the agent's usage limit, or as ${TIME_FORMS}`,
      },
      json,
    },
    operands: ['[ACTION]', '[N|TEXT]', '[TEXT]'],
    complete: ['list', 'add', 'edit', 'drop', 'hold', 'release'],
  },
} as const satisfies Record<string, Command>;
