// A clock that stands still until the test moves it.
import {setImmediate as nextTurn} from 'node:timers/promises';

export class TestClock {
  #now = 0;
  #sleptMs = 0;
  #timers = new Set();

  constructor(wallAtStart = Date.now()) {
    this.wall = () => wallAtStart + this.#now + this.#sleptMs;
  }

  /** As when the machine sleeps: the time of day moves on, and no timer does. */
  suspend(ms) {
    this.#sleptMs += ms;
  }

  /** How many timers are set. */
  get pending() {
    return this.#timers.size;
  }

  now() {
    return this.#now;
  }

  after(ms, run) {
    const timer = {at: this.#now + ms, run};
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }

  /** Runs the timers that fall due, in order, and lets what each sets off run as far as it can. */
  async advance(ms) {
    const end = this.#now + ms;
    for (;;) {
      await nextTurn();
      const [due] = [...this.#timers].filter(({at}) => at <= end).sort((a, b) => a.at - b.at);
      this.#now = due?.at ?? end;
      if (!due) return;
      this.#timers.delete(due);
      due.run();
    }
  }
}
