/** Every command, once. The shell, the prompt, key bindings, help, completions and the manual all read this. */
import {AGENT_COMMANDS} from './commands/agents.js';
import {ATLAS_COMMANDS} from './commands/atlas.js';
import {CHECKPOINT_COMMANDS} from './commands/checkpoints.js';
import {CONVERSATION_COMMANDS} from './commands/conversations.js';
import type {Command, GLOBAL_OPTIONS} from './commands/definition.js';
import {GENERAL_COMMANDS} from './commands/general.js';
import {HOST_COMMANDS} from './commands/hosts.js';
import {OVERVIEW_COMMANDS} from './commands/overview.js';
import {PANE_COMMANDS} from './commands/panes.js';
import {REVIEW_COMMANDS} from './commands/review.js';
import {TAB_COMMANDS} from './commands/tabs.js';
import {TEXT_COMMANDS} from './commands/text.js';
import {WORKSPACE_COMMANDS} from './commands/workspaces.js';

export const COMMAND_GROUPS: Readonly<Record<string, Readonly<Record<string, Command>>>> = {
  Workspaces: WORKSPACE_COMMANDS,
  Tabs: TAB_COMMANDS,
  Panes: PANE_COMMANDS,
  'Input and output': TEXT_COMMANDS,
  Agents: AGENT_COMMANDS,
  'Who needs you': OVERVIEW_COMMANDS,
  'Review and worktrees': REVIEW_COMMANDS,
  Conversations: CONVERSATION_COMMANDS,
  Checkpoints: CHECKPOINT_COMMANDS,
  Atlas: ATLAS_COMMANDS,
  Hosts: HOST_COMMANDS,
  General: GENERAL_COMMANDS,
};

const TABLE = {
  ...WORKSPACE_COMMANDS,
  ...TAB_COMMANDS,
  ...PANE_COMMANDS,
  ...TEXT_COMMANDS,
  ...AGENT_COMMANDS,
  ...OVERVIEW_COMMANDS,
  ...REVIEW_COMMANDS,
  ...CONVERSATION_COMMANDS,
  ...CHECKPOINT_COMMANDS,
  ...ATLAS_COMMANDS,
  ...HOST_COMMANDS,
  ...GENERAL_COMMANDS,
};

export type CommandName = keyof typeof TABLE;

export const COMMANDS: Readonly<Record<CommandName, Command>> = TABLE;
export const COMMAND_NAMES = Object.keys(TABLE) as CommandName[];

export const isCommandName = (word: string): word is CommandName => Object.hasOwn(TABLE, word);

type Values<Options> = {[Name in keyof Options]?: Options[Name] extends {value: string} ? string : true};

export type GlobalFlags = Values<typeof GLOBAL_OPTIONS>;

/** The options given to one command, typed from its record. */
export type Flags<Name extends CommandName> = GlobalFlags &
  ((typeof TABLE)[Name] extends {options: infer Options} ? Values<Options> : unknown);

/** The table with its literal types, from which the types of a command's arguments are derived. */
export type CommandTable = typeof TABLE;

/** tmux's names, where the meaning is the same. */
export const ALIASES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    a: 'attach',
    'attach-session': 'attach',
    'detach-client': 'detach',
    ls: 'workspaces',
    'list-sessions': 'workspaces',
    'rename-session': 'rename-workspace',
    'new-window': 'new-tab',
    neww: 'new-tab',
    'select-window': 'select-tab',
    'next-window': 'select-tab --next',
    'previous-window': 'select-tab --previous',
    'last-window': 'select-tab --last',
    'rename-window': 'rename-tab',
    'select-layout': 'arrange',
    'next-layout': 'arrange',
    'rotate-window': 'rotate',
    'kill-window': 'close-tab',
    'split-window': 'split',
    splitw: 'split',
    'list-panes': 'list',
    'last-pane': 'select-pane --last',
    'kill-pane': 'close',
    'capture-pane': 'capture',
    'paste-buffer': 'paste',
    'command-prompt': 'prompt',
    'choose-tree': 'tree',
    'display-panes': 'show-panes',
    'list-keys': 'keys',
    'refresh-client': 'redraw',
    selectw: 'select-tab',
    renamew: 'rename-tab',
    selectl: 'arrange',
    killw: 'close-tab',
    selectp: 'select-pane',
    resizep: 'resize-pane',
    swapp: 'swap-pane',
    killp: 'close',
    showmsgs: 'show-messages',
  }),
);

/** tmux's commands that mean something else here, and what to use instead. The nearest name would mislead. */
export const TMUX_ONLY: ReadonlyMap<string, string> = new Map(
  Object.entries({
    'kill-session': '"stop", which keeps the workspace, or "delete"',
    'new-session': '"reprise -w NAME"',
    'has-session': '"list", which fails unless the workspace runs',
    'list-windows': '"list"',
    lsw: '"list"',
    'display-message': '"list --json", which has what its formats would give',
    'switch-client': '"attach -t TARGET" or "last-project"',
    // As an alias, its -w would name a workspace and its -h would ask for help.
    'display-popup': '"popup -- PROGRAM", with --width, --height and --cwd',
    'swap-window': '"move-tab"',
    'move-window': '"move-tab"',
    'source-file': '"import-tmux"',
    source: '"import-tmux"',
    'set-option': '"set"',
    setw: '"set"',
    'bind-key': '"set keys KEY COMMAND"',
    bind: '"set keys KEY COMMAND"',
    'unbind-key': '"set keys KEY null"',
    unbind: '"set keys KEY null"',
  }),
);
