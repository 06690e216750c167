/** Finds out what the system lacks for a pane's program. node-pty says only that `forkpty` failed, so this tries for itself. */
import {closeSync, constants, openSync} from 'node:fs';
import {codeOf, messageOf} from '../../base/failure.js';
import {hasRoomForTwoTasks} from '../../platform/task-limit.js';

/** No pane may take these: with none left, the server could neither save nor let in the client that would close one. */
const SPARE_DESCRIPTORS = 16;

const NO_PTY = 'the system has no pseudo-terminal (pty) left; close some terminals';
const NO_PROCESS = 'the system would not make another process; end some programs, or raise "ulimit -u"';
/** The keys are the errors from opening a pty. With none left, Linux says ENOSPC, macOS ENXIO, and POSIX EAGAIN. */
const SHORTAGES: Record<string, string> = {
  ENOSPC: NO_PTY,
  ENXIO: NO_PTY,
  EAGAIN: NO_PTY,
  EMFILE:
    'the server is at its limit of open files; close some panes, or raise "ulimit -n" and start a new server',
  ENFILE: 'the system is at its limit of open files; end some programs',
};

/** Why that many programs cannot be started now, as far as can be told without starting them. */
export function shortageFor(programs: number): string | undefined {
  const opened: number[] = [];
  try {
    while (opened.length < programs)
      opened.push(openSync('/dev/ptmx', constants.O_RDWR | constants.O_NOCTTY));
    while (opened.length < programs + SPARE_DESCRIPTORS) opened.push(openSync('/dev/null', 'r'));
    return undefined;
  } catch (error) {
    return SHORTAGES[codeOf(error) ?? ''];
  } finally {
    for (const fd of opened) closeSync(fd);
  }
}

/** node-pty starts a thread after each fork, and ends the whole server if it gets the process and not the thread. */
export const processShortage = (): string | undefined => (hasRoomForTwoTasks() ? undefined : NO_PROCESS);

/** Turns an error from starting a program into a reason for the user. */
export function whyNotStarted(error: unknown): string {
  const message = messageOf(error);
  return shortageFor(1) ?? (/^(forkpty\(3\)|posix_spawn) failed/.test(message) ? NO_PROCESS : message);
}
