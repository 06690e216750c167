/** A pane's environment: its client's, less what belongs to the terminal or the agent that the client ran in. */
import {existsSync} from 'node:fs';
import type {Agents} from '../../agents/registry.js';
import {type Environment, matchesAny} from '../../base/environment.js';
import {VERSION} from '../../storage/version.js';

/** A program that saw one of these would speak to a terminal that is not its own. */
const PARENT_VARIABLES = [
  'TMUX',
  'TMUX_PANE',
  'STY',
  'WINDOW',
  'WINDOWID',
  'ZELLIJ*',
  'TERMCAP',
  'COLUMNS',
  'LINES',
  'OLDPWD',
  '_',
  'TERM_SESSION_ID',
  'TERM_FEATURES',
  'TERMINAL_EMULATOR',
  'LC_TERMINAL*',
  'XTERM_VERSION',
  'VTE_VERSION',
  'WT_SESSION',
  'WT_PROFILE_ID',
  'ITERM_*',
  'KITTY_*',
  'WEZTERM_*',
  'GHOSTTY_*',
  'ALACRITTY_*',
  'KONSOLE_*',
  'GNOME_TERMINAL_*',
  'TILIX_ID',
  'VSCODE_INJECTION',
  // These two would send a command typed in the pane to another server.
  'REPRISE_DATA_DIR',
  'REPRISE_CONFIG_DIR',
  'REPRISE_WORKTREE_NUMBER',
  'REPRISE_ASKING_*',
];

/** What `npm start` adds, which would make npm in a pane act on Reprise's own package. */
const NPM_VARIABLES = ['npm_*', 'INIT_CWD'];

interface PaneIdentity {
  pane: string;
  socket: string;
  /** The workspace's link to an ssh agent, which may lead nowhere. */
  sshAgent: string;
  worktreeNumber?: number;
}

export function withoutParents(client: Environment, agents: Agents): Environment {
  const unwanted = [
    ...PARENT_VARIABLES,
    ...(client['npm_lifecycle_event'] ? NPM_VARIABLES : []),
    ...[...agents.values()].flatMap(agent => agent.parentVariables),
  ];
  return Object.fromEntries(Object.entries(client).filter(([name]) => !matchesAny(name, unwanted)));
}

export function paneEnvironment(
  client: Environment,
  agents: Agents,
  {pane, socket, sshAgent, worktreeNumber}: PaneIdentity,
): Environment {
  const {SSH_AUTH_SOCK: ofClient, ...inherited} = withoutParents(client, agents);
  // Shell profiles start an ssh agent when the variable is unset, and would not if it named one that is not there.
  const reachable = [sshAgent, ofClient].find(path => path && existsSync(path));
  return {
    ...inherited,
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    TERM_PROGRAM: 'reprise',
    TERM_PROGRAM_VERSION: VERSION,
    REPRISE_PANE: pane,
    REPRISE_SOCKET: socket,
    ...(worktreeNumber !== undefined && {REPRISE_WORKTREE_NUMBER: String(worktreeNumber)}),
    ...(reachable && {SSH_AUTH_SOCK: reachable}),
  };
}
