import {type Action, type Command, json, target, yes} from './definition.js';

export const REVIEW_SCOPES = ['turn', 'conversation', 'uncommitted', 'branch', 'new'] as const;

export type ReviewScope = (typeof REVIEW_SCOPES)[number];

const IN_SCOPE = ['target', 'scope', 'turn', 'base', 'since', 'context'] as const;

const REVIEW_ACTIONS = {
  show: {
    summary: 'Show only these files or folders, with long diffs unfolded',
    operands: ['FILE...'],
    options: [...IN_SCOPE, 'json'],
  },
  comment: {
    summary: 'Comment on a line, or with FILE:FIRST-LAST on several',
    operands: ['FILE:LINE', 'TEXT'],
    options: ['target', 'hunk', 'removed', 'json'],
  },
  comments: {summary: 'List the comments that are yet to be sent', options: ['target', 'json']},
  reword: {summary: "Replace a comment's text", operands: ['ID', 'TEXT'], options: ['target']},
  drop: {summary: 'Delete a comment', operands: ['ID'], options: ['target']},
  send: {summary: "Put the comments in the agent's queue, as one prompt", options: ['target']},
  revert: {
    summary: 'Take back a file, or the hunk at a LINE. "restore --undo" brings it back',
    operands: ['FILE[:LINE]'],
    options: [...IN_SCOPE, 'hunk', 'yes'],
  },
  edit: {summary: 'Open a file in $EDITOR, at a line', operands: ['FILE:LINE'], options: ['target', 'hunk']},
  seen: {
    summary: 'Note that you have looked at the changes so far, or at those up to TIME',
    operands: ['[TIME]'],
    options: ['target'],
  },
} as const satisfies Record<string, Action>;

const WORKTREE_ACTIONS = {
  list: {summary: "List the repository's worktrees, whoever made them", options: ['json', 'removed']},
  start: {
    summary: 'Give a task to an agent, or to several, each in a new worktree that is named from it',
    operands: ['[TASK]'],
    options: ['agents', 'base', 'trust'],
  },
  compare: {
    summary: 'Set side by side the files that each try of a task has changed',
    operands: ['[BRANCH...]'],
    complete: 'worktree',
    options: ['json'],
  },
  land: {
    summary: 'Merge a worktree into its base, uncommitted work included, and remove it',
    operands: ['BRANCH'],
    complete: 'worktree',
    options: ['squash', 'message', 'keep', 'into', 'dry-run', 'json', 'yes'],
  },
  discard: {
    summary: "Close a worktree's panes, and remove it and its branch",
    operands: ['BRANCH'],
    complete: 'worktree',
    options: ['dry-run', 'json', 'yes'],
  },
  recover: {
    summary: 'Bring back a worktree that was discarded or landed, by default the last',
    operands: ['[BRANCH]'],
    options: ['json'],
  },
  forget: {
    summary: 'Delete for good what is kept of a removed worktree',
    operands: ['BRANCH'],
    options: ['yes'],
  },
} as const satisfies Record<string, Action>;

/** How the agent picker and the list of worktrees offer `worktree start`. */
export const NEW_WORKTREE = {
  label: '+ New worktree…',
  preview: [
    'Give a task to an agent in a git worktree of its own.',
    '',
    'Mark several agents, to try it several ways.',
  ],
};

export const base = {
  value: 'REF',
  summary: "Start the worktree's new branch at REF, and land it there",
} as const;
export const trust = {summary: "Trust the project's setup command without asking"} as const;

export const REVIEW_COMMANDS = {
  review: {
    summary: 'Read what an agent changed, and comment on it',
    details:
      "With no ACTION it shows the diff. The default scope is conversation for an agent's pane, and otherwise uncommitted. The scopes turn, conversation and new leave out what others changed, and need no git repository.",
    options: {
      target,
      scope: {value: 'SCOPE', complete: REVIEW_SCOPES, summary: `One of ${REVIEW_SCOPES.join(', ')}`},
      turn: {value: 'N', summary: 'This turn, in place of the last'},
      base: {value: 'REF', summary: 'Compare the branch with REF, in place of its base'},
      since: {value: 'TIME', summary: 'What is new since TIME, in place of your last look'},
      context: {short: 'U', value: 'N', summary: 'Show N lines around each change (default: 3)'},
      hunk: {
        value: 'TEXT',
        summary: 'The hunk that is meant, as it was shown; the file may have moved on since',
      },
      removed: {summary: 'With --hunk, LINE is on its old side'},
      json,
      yes,
    },
    operands: ['[ACTION]', '[ARG...]'],
    actions: REVIEW_ACTIONS,
    exclusive: ['turn', 'base', 'since'],
    startsServer: true,
  },
  worktree: {
    summary: 'List, start, land, discard and recover git worktrees',
    details:
      "With no ACTION it lists them. BRANCH may also be a worktree's folder. A conflict changes nothing, and exits with 1.",
    options: {
      removed: {summary: 'Those that can be recovered'},
      agents: {value: 'IDS', complete: 'agent', summary: 'The agents, with commas between'},
      base,
      trust,
      squash: {summary: 'Make one commit of all its work'},
      message: {short: 'm', value: 'MESSAGE', summary: "The commit's message"},
      keep: {summary: 'Leave the worktree, its branch and its panes'},
      into: {value: 'BRANCH', summary: 'Land in this branch, in place of its base'},
      'dry-run': {short: 'n', summary: 'Say what would happen, and change nothing'},
      json,
      yes,
    },
    operands: ['[ACTION]', '[ARG...]'],
    actions: WORKTREE_ACTIONS,
    startsServer: true,
  },
} as const satisfies Record<string, Command>;
