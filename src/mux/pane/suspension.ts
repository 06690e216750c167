/**
 * Keeps a pane's own program going after C-z, since there is no shell behind it for `fg`.
 *
 * tmux continues a child that has stopped, which is not enough. The program leads a session, so its group is
 * orphaned, and the system discards the SIGTSTP that it sends itself. An agent then never stops: it gives up the
 * terminal and waits for SIGCONT, and nothing tells its parent so. So the key itself is the cue.
 */
import {platform} from '../../platform/current.js';
import {isInteractiveShell} from '../../platform/processes.js';
import {log} from '../../storage/log.js';
import type {Pty} from '../../terminal/pty.js';

/** The pause between checks doubles, because a busy program reads the key late and misses a signal that comes before. */
const LOOK_MS = {first: 50, last: 12_800};
/** By this look a program that seems not to have left is signalled once all the same. */
const DOUBT_MS = 800;

/** C-z is sent as a control byte, in kitty's protocol, or with modifyOtherKeys. */
const SUSPEND_KEYS = ['\x1a', '\x1b[122;5u', '\x1b[27;5;122~'];

export class Suspension {
  #timer: NodeJS.Timeout | undefined;
  #hasContinued = false;

  constructor(
    private readonly pty: Pty,
    /** Whether the program is known to be reading keys. A needless signal would make it draw itself again. */
    private readonly isListening: () => boolean,
  ) {}

  /** Takes all that the user types. */
  typed(data: Buffer): void {
    if (!SUSPEND_KEYS.some(key => data.includes(key))) return;
    this.#hasContinued = false;
    this.#lookAfter(LOOK_MS.first);
  }

  #lookAfter(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#look(ms).catch(log), ms);
  }

  async #look(afterMs: number): Promise<void> {
    const timer = this.#timer;
    const leader = await platform.processInfo(this.pty.pid);
    // Where a shell runs jobs, the key was for one of them, and the shell decides when that goes on.
    if (timer !== this.#timer || !leader || leader.foreground !== leader.group) return;
    if (isInteractiveShell(leader.argv)) return;
    if (!this.isListening() || (afterMs === DOUBT_MS && !this.#hasContinued)) {
      this.#hasContinued = true;
      this.pty.continue();
    }
    if (afterMs < LOOK_MS.last) this.#lookAfter(afterMs * 2);
  }
}
