/** The shape of one record of the command table, and the options that many commands share. */

/** What a value is completed with: a fixed list, or a kind that is looked up when asked. */
export type Completion =
  readonly string[] | 'agent' | 'layout' | 'pane' | 'setting' | 'folder' | 'command' | 'worktree' | 'host';

export interface Option {
  summary: string;
  short?: string;
  /** The name of its value. Without one the option is a switch. */
  value?: string;
  complete?: Completion;
  /** A global switch may stand for variables, which the command then finds in the caller's environment. */
  sets?: Readonly<Record<string, string>>;
}

/** One of the things that a command can do, named by its first operand. */
export interface Action {
  summary: string;
  operands?: readonly string[];
  complete?: Completion;
  /** Those of the command's options that it takes. */
  options?: readonly string[];
}

export interface Command {
  summary: string;
  /** What the manual and `help COMMAND` add to the summary. */
  details?: string;
  options?: Readonly<Record<string, Option>>;
  /** As in a usage line: `NAME` is required, `[NAME]` is not, and `KEY...` repeats. */
  operands?: readonly string[];
  actions?: Readonly<Record<string, Action>>;
  complete?: Completion;
  /** It takes a program's arguments after `--`. */
  rest?: true;
  /** Absent, it works in a shell and on the screen alike. */
  only?: 'screen' | 'shell';
  /** It is of use with no server running, so one is started for it. */
  startsServer?: true;
  /** It may note a pane's folder or conversation in passing, but does not fail if that cannot be saved. */
  onlyReads?: true;
  /** Options of which at most one may be given. */
  exclusive?: readonly string[];
}

export const target = {
  short: 't',
  value: 'PANE',
  complete: 'pane',
  summary: "A pane's id, such as %3 or box:%3, or a tab's name or number",
} as const;
export const json = {summary: 'Print JSON'} as const;
export const yes = {short: 'y', summary: 'Go ahead without asking'} as const;

export const GLOBAL_OPTIONS = {
  directory: {short: 'C', value: 'DIR', complete: 'folder', summary: 'Act as if started in DIR'},
  workspace: {short: 'w', value: 'NAME', summary: "One of the project's workspaces (default: main)"},
  host: {value: 'HOST', complete: 'host', summary: 'Do it on another machine, over ssh'},
  'data-dir': {
    value: 'DIR',
    complete: 'folder',
    summary: 'Keep workspaces and scrollback in DIR, under a server of their own',
  },
  'config-dir': {value: 'DIR', complete: 'folder', summary: 'Read settings, agents and layouts from DIR'},
  'no-checkpoints': {
    summary: 'Take no checkpoints in the workspace or pane that this opens',
    sets: {REPRISE_CHECKPOINTS: 'false'},
  },
  help: {short: 'h', summary: 'Show help'},
  version: {short: 'V', summary: 'Show the version'},
} as const satisfies Record<string, Option>;
