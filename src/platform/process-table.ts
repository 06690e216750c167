/** The system's processes. */
import {platform} from './current.js';
import type {ProcessInfo, ProcessTable} from './platform.js';

export type {ProcessInfo};

/** A launcher may start a launcher. Anything deeper is the program's own work. */
const MAX_LAUNCHERS = 3;

/** Undefined once it has ended. */
export const processInfo = (pid: number): Promise<ProcessInfo | undefined> => platform.processInfo(pid);

export const isRunning = (pid: number): boolean => platform.isRunning(pid);

/** The descriptors of this process that are the master ends of ptys. Only Linux passes them on to a child. */
export const ptyMasters = (): number[] => platform.ptyMasters();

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
