/** What the system knows about the programs in a pane. */
import {basename} from 'node:path';
import {platform} from './current.js';
import {confinementOf} from './linux.js';
import type {ProcessInfo, ProcessTable} from './platform.js';

/** A login shell's name starts with a dash. */
const SHELL = /^-?(sh|bash|zsh|fish|dash|ash|ksh|mksh|tcsh|csh|nu|elvish|xonsh|pwsh)$/;

/** True for a shell that reads commands from its terminal, as opposed to one that runs a script. */
export function isInteractiveShell([program = '', ...args]: readonly string[]): boolean {
  return (
    SHELL.test(basename(program)) &&
    args.every((arg, at) => arg.startsWith('-') || args[at - 1] === '--rcfile')
  );
}

/** What a process has started, and what those have, nearest first. */
export function descendantsOf(pid: number, all: readonly ProcessInfo[]): ProcessInfo[] {
  const found = all.filter(({parent}) => parent === pid);
  for (const member of found) found.push(...all.filter(({parent}) => parent === member.pid));
  return found;
}

/** A launcher may start a launcher. Anything deeper is the program's own work. */
const MAX_LAUNCHERS = 3;

/** A process and what it has started within its own job, nearest first. The real program behind a launcher is among them. */
export function jobOf(pid: number, table: ProcessTable): ProcessInfo[] {
  const first = table.find(pid);
  if (!first) return [];
  const childrenOf = ({pid}: ProcessInfo): ProcessInfo[] =>
    table.childrenOf(pid).filter(child => child.group === first.group);
  const levels = [[first]];
  while (levels.length <= MAX_LAUNCHERS) levels.push((levels.at(-1) ?? []).flatMap(childrenOf));
  return levels.flat();
}

/** Whether a process has limits that a child of this one would lack. macOS does not tell, so there its `$_` must do. */
export const isConfined = (pid: number, ranAs = ''): boolean =>
  platform.name === 'linux'
    ? confinementOf(pid) !== confinementOf(process.pid)
    : basename(ranAs) === 'sandbox-exec';

/** What runs in a terminal of one of these is not the pane's: it is one window among many, or another user's or system's. */
const TERMINAL_HOST =
  /^(tmux|screen|zellij|dvtm|mtm|abduco|dtach|reprise|ssh|mosh.*|sudo|su|doas|docker|podman|[gnmr]?vim?|view|vimdiff|emacs.*|hx|kak|micro|mc|\w*term(inal)?|kitty|alacritty|foot|ghostty|konsole)([.:-].*)?$/i;
/** These are autocomplete wrappers, though they are named as terminals are. */
const NAMED_LIKE_A_HOST = /^(fig|q|cw)term$/;
/** A wrapper starts its shell at once. A terminal that a program opens later is a part of that program's work. */
const WRAPPER_START_MS = 10_000;
const MAX_WRAPPERS = 4;

function hostsTerminals({argv: [program = '']}: ProcessInfo): boolean {
  const name = basename(program);
  return TERMINAL_HOST.test(name) && !NAMED_LIKE_A_HOST.test(name);
}

/** The first process of the pty that a job relays, if the job is a wrapper such as `script` or an autocomplete tool. */
function wrappedBy(job: readonly ProcessInfo[], table: ProcessTable): ProcessInfo | undefined {
  if (job.some(hostsTerminals)) return undefined;
  // Processes of one terminal agree on its foreground group, so a child that names another has another terminal.
  const [only, ...others] = job.flatMap(wrapper =>
    table
      .childrenOf(wrapper.pid)
      .filter(
        ({pid, group, foreground}) => pid === group && foreground > 0 && foreground !== wrapper.foreground,
      )
      .map(child => ({child, afterMs: child.startedAt - wrapper.startedAt})),
  );
  return only && others.length === 0 && only.afterMs < WRAPPER_START_MS ? only.child : undefined;
}

export interface Foreground {
  /** The first process of the terminal that has the user's keys: the pane's own, or the one inside a wrapper. */
  root: ProcessInfo;
  /** That terminal's foreground job, as `jobOf` lists it. At a prompt it begins with the shell itself. */
  job: ProcessInfo[];
}

/** What is in front in a pane, through any pty wrappers. A job with a process that `isOpaque` is never looked into. */
export function foregroundOf(
  pid: number,
  table: ProcessTable,
  isOpaque: (process: ProcessInfo) => boolean = () => false,
): Foreground | undefined {
  let root = table.find(pid);
  for (let depth = 0; root; depth++) {
    const job = root.foreground > 0 ? jobOf(root.foreground, table) : [];
    const inner = depth < MAX_WRAPPERS && !job.some(isOpaque) && wrappedBy(job, table);
    if (!inner) return {root, job};
    root = inner;
  }
  return undefined;
}

/**
 * The folder of a pane's shell, or undefined once that has ended. A shell started inside it, even on a wrapper's pty,
 * is where the user now is. Any other job may only be visiting its folder.
 */
export async function currentFolder(pid: number, maxAgeMs = 0): Promise<string | undefined> {
  const table = await platform.terminalProcesses(maxAgeMs);
  const [own, front] = [table.find(pid), foregroundOf(pid, table)];
  if (!own || !front) return undefined;
  const shell = isInteractiveShell(front.root.argv) ? front.root : own;
  const job = table.find(shell.foreground) ?? shell;
  if (job.pid === shell.pid || isInteractiveShell(job.argv)) return platform.folderOf(job);
  // A shell cannot change its folder while it waits for a job.
  return platform.folderOf(shell, maxAgeMs > 0 ? `${job.pid} ${job.startedAt}` : undefined);
}
