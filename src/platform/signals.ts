/**
 * Every signal is sent from here. To the system, pid 0 is the sender's own group and -1 is every process, and
 * Node's `child.kill()` passes on whatever was in memory when the child could not be spawned.
 */
import type {ChildProcess} from 'node:child_process';
import {codeOf} from '../base/failure.js';

/** Signal 0 only asks whether the target is there. */
type Signal = NodeJS.Signals | 0;

function send(target: number, signal: Signal): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    return false; // It has just ended, or is another user's.
  }
}

/** The caller must know that the pid has not passed to another process. Returns whether the signal was sent. */
export const signalProcess = (pid: number, signal: Signal): boolean =>
  Number.isInteger(pid) && pid > 0 && send(pid, signal);

/** Signals the group that a process leads. The caller must know that the pid has not passed to another process. */
export const signalGroup = (leader: number, signal: Signal): boolean =>
  Number.isInteger(leader) && leader > 1 && send(-leader, signal);

/** A zombie counts as existing, and so does a process that this user may not signal. */
export function processExists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** Returns the pid only while the child runs or has not been waited for, since only then is it surely the child's. */
export const livePid = ({pid, exitCode, signalCode}: ChildProcess): number | undefined =>
  exitCode === null && signalCode === null ? pid : undefined;

export function signalChild(child: ChildProcess, signal: Signal): void {
  const pid = livePid(child);
  if (pid !== undefined) signalProcess(pid, signal);
}
