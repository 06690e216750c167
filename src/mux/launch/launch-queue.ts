/** Starts revived agents a few at a time, since thirty at once would make all of them slow. */
import {type Clock, sleep} from '../../base/clock.js';

const AT_ONCE = 4;
/** An agent that sits at a dialog never says that it is ready, and must hold nobody up. */
const LONGEST_TURN_MS = 3000;

interface QueuedLaunch {
  /** The queue asks this each time that a place comes free, since the user may have changed tabs. */
  isVisible(): boolean;
  /** Must call `ready` once the agent takes input, or has ended. */
  start(ready: () => void): void;
}

export class LaunchQueue {
  readonly #waiting: QueuedLaunch[] = [];
  #starting = 0;
  #holds = 0;

  constructor(private readonly clock: Clock) {}

  /** A pane in view is still deciding what to launch. Those out of sight wait, or they would take every place. */
  holdFor(deciding: Promise<unknown>): void {
    this.#holds++;
    const release = (): void =>
      void setImmediate(() => {
        this.#holds--;
        this.#next();
      });
    Promise.race([deciding, sleep(this.clock, LONGEST_TURN_MS)]).then(release, release);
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
      cancel();
      this.#starting--;
      this.#next();
    };
    const cancel = this.clock.after(LONGEST_TURN_MS, ready);
    launch.start(ready);
    this.#next();
  }
}
