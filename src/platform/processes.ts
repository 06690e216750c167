/** What the system knows about the programs in a pane. */
import {basename} from 'node:path';
import {platform} from './current.js';
import type {ProcessInfo, ProcessTable} from './platform.js';

/** A login shell's name starts with a dash. */
const SHELL = /^-?(sh|bash|zsh|fish|dash|ash|ksh|mksh|tcsh|csh|nu|elvish|xonsh|pwsh)$/;

/** True for a shell that reads commands from its terminal, as opposed to one that runs a script. */
export function isInteractiveShell([program = '', ...args]: readonly string[]): boolean {
  return SHELL.test(basename(program)) && args.every(arg => arg.startsWith('-'));
}

/**
 * The folder of a pane's shell, or undefined once that has ended. A shell started inside it is where the user now is.
 * Any other job may only be visiting its folder.
 */
export async function currentFolder(pid: number, maxAgeMs = 0): Promise<string | undefined> {
  const table = await platform.terminalProcesses(maxAgeMs);
  const shell = table.find(pid);
  if (!shell) return undefined;
  const job = table.find(shell.foreground) ?? shell;
  if (job.pid === pid || isInteractiveShell(job.argv)) return platform.folderOf(job);
  // A shell cannot change its folder while it waits for a job.
  return platform.folderOf(shell, maxAgeMs > 0 ? `${job.pid} ${job.startedAt}` : undefined);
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
