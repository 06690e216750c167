/** A pane's environment: its client's, less what belongs to the terminal or the agent that the client ran in. */
import {renameSync, rmSync, symlinkSync} from 'node:fs';
import type {Agents} from '../agents/registry.js';
import {VERSION} from '../storage/version.js';
import {log} from './log.js';

export type Environment = Record<string, string>;

/** A program that saw one of these would speak to a terminal that is not its own. A final `*` matches any ending. */
const PARENT_VARIABLES = [
  ...[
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
  ],
  ...[
    'TERM_SESSION_ID',
    'TERM_FEATURES',
    'TERMINAL_EMULATOR',
    'LC_TERMINAL*',
    'XTERM_VERSION',
    'VTE_VERSION',
    'WT_SESSION',
    'WT_PROFILE_ID',
  ],
  ...[
    'ITERM_*',
    'KITTY_*',
    'WEZTERM_*',
    'GHOSTTY_*',
    'ALACRITTY_*',
    'KONSOLE_*',
    'GNOME_TERMINAL_*',
    'TILIX_ID',
    'VSCODE_INJECTION',
  ],
  // They would send a command typed in the pane to another server.
  ...['REPRISE_DATA_DIR', 'REPRISE_CONFIG_DIR'],
];

/** What `npm start` adds, which would make npm in a pane act on Reprise's own package. */
const NPM_VARIABLES = ['npm_*', 'INIT_CWD'];

export interface PaneIdentity {
  pane: string;
  socket: string;
  sshAgent: string;
}

export function withoutParents(client: Environment, agents: Agents): Environment {
  const unwanted = [
    ...PARENT_VARIABLES,
    ...(client['npm_lifecycle_event'] ? NPM_VARIABLES : []),
    ...[...agents.values()].flatMap(agent => agent.parentVariables),
  ];
  const isUnwanted = (name: string): boolean =>
    unwanted.some(pattern =>
      pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern,
    );
  return Object.fromEntries(Object.entries(client).filter(([name]) => !isUnwanted(name)));
}

export function paneEnvironment(
  client: Environment,
  agents: Agents,
  {pane, socket, sshAgent}: PaneIdentity,
): Environment {
  return {
    ...withoutParents(client, agents),
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    TERM_PROGRAM: 'reprise',
    TERM_PROGRAM_VERSION: VERSION,
    REPRISE_PANE: pane,
    REPRISE_SOCKET: socket,
    SSH_AUTH_SOCK: sshAgent,
  };
}

/** A link that a workspace's panes have as SSH_AUTH_SOCK, and that follows the client last used. */
export class SshAgentLink {
  readonly path: string;
  target: string | undefined;

  constructor({path, target}: Pick<SshAgentLink, 'path' | 'target'>) {
    [this.path, this.target] = [path, target];
    if (target === undefined) this.remove();
  }

  /** A pane's id names it, since a workspace's own name and project can change. */
  static beside(socket: string, firstPane: string): SshAgentLink {
    return new SshAgentLink({
      path: socket.replace(/\.sock$/, `-${firstPane.slice(1)}.ssh`),
      target: undefined,
    });
  }

  /** `via` resolves a link of ours, which is what a client that runs in a pane has. */
  follow({SSH_AUTH_SOCK: given}: Environment, via: readonly SshAgentLink[]): void {
    const link = via.find(({path}) => path === given);
    const target = link ? link.target : given;
    if (!target || target === this.target || target === this.path) return;
    try {
      rmSync(`${this.path}.new`, {force: true});
      symlinkSync(target, `${this.path}.new`);
      renameSync(`${this.path}.new`, this.path);
      this.target = target;
    } catch (error) {
      log(error);
    }
  }

  remove(): void {
    rmSync(this.path, {force: true});
  }
}
