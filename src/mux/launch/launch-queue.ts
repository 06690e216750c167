/** Starts revived agents a few at a time, since thirty at once would make all of them slow. */
import {setTimeout as delay} from 'node:timers/promises';

const AT_ONCE = 4;
/** An agent that sits at a dialog never says that it is ready, and must hold nobody up. */
const LONGEST_TURN_MS = 3000;

export interface QueuedLaunch {
  /** Asked when a place comes free, since the user may have changed tabs. */
  isVisible(): boolean;
  /** Calls `ready` once the agent is, or has ended. */
  start(ready: () => void): void;
}

export class LaunchQueue {
  readonly #waiting: QueuedLaunch[] = [];
  #starting = 0;
  #holds = 0;

  /** A pane in view is still deciding what to launch. Those out of sight wait, or they would take every place. */
  holdFor(deciding: Promise<unknown>): void {
    this.#holds++;
    const release = (): void =>
      void setImmediate(() => {
        this.#holds--;
        this.#next();
      });
    Promise.race([deciding, delay(LONGEST_TURN_MS)]).then(release, release);
  }

  add(launch: QueuedLaunch): void {
    this.#waiting.push(launch);
    setImmediate(() => this.#next());
  }

  #next(): void {
    if (this.#starting >= AT_ONCE) return;
    const visible = this.#waiting.findIndex(waiting => waiting.isVisible());
    if (visible < 0 && this.#holds > 0) return;
    const [launch] = this.#waiting.splice(Math.max(0, visible), 1);
    if (!launch) return;
    this.#starting++;
    let finished = false;
    const ready = (): void => {
      if (finished) return;
      finished = true;
      clearTimeout(timer);
      this.#starting--;
      this.#next();
    };
    const timer = setTimeout(ready, LONGEST_TURN_MS);
    launch.start(ready);
    this.#next();
  }
}
