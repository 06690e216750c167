/** Waits for one pane's limit to reset, keeps its border true meanwhile, and tells its agent to go on if that is the plan. */
import {LONGEST_WALL_WAIT_MS, Timer} from '../../base/clock.js';
import {messageOf} from '../../base/failure.js';
import type {Pane} from '../../mux/pane/pane.js';
import {asJob, submitPrompt, takesPrompt} from '../../mux/prompting.js';
import type {LimitRecord} from '../../workspace/records.js';
import type {Limits} from './limits.js';
import {dueTime, limitTag} from './plan.js';

export const GO_ON = 'Your usage limit has reset. Continue from where you stopped.';

/** How often to look whether a draft or a dialog is still in the way. */
const RETRY_MS = 1000;

export class ResetWatch {
  readonly #timer: Timer;
  #shown = '';
  #isGoingOn = false;

  constructor(
    private readonly pane: Pane,
    private readonly limits: Limits,
  ) {
    this.#timer = new Timer(pane.mux.clock);
  }

  /** Call it whenever the limit, or anything that its plan depends on, may have changed. */
  check(): void {
    const {pane, limits} = this;
    const limit = pane.launcher.isClosing ? undefined : limits.of(pane);
    const now = pane.mux.clock.wall();
    this.#timer.clear();
    const shown = limits.describe(pane)?.detail ?? '';
    // Setting the tag also redraws the lists, which show the detail.
    if (shown !== this.#shown) pane.caption.setTag('limit', limit ? limitTag(limit, now) : '');
    this.#shown = shown;
    const due = limit && dueTime(limit);
    if (!limit || due === undefined) return;
    const next = limit.resetsAt !== null && limit.resetsAt > now ? limit.resetsAt : due;
    if (now < due) this.#timer.set(Math.min(LONGEST_WALL_WAIT_MS, next - now), () => this.check());
    else if (limits.planOf(pane, limit) === 'continue' && !this.#isGoingOn) {
      this.#timer.set(RETRY_MS, () => this.check());
      if (takesPrompt(pane)) void this.#goOn(limit);
      else void pane.launcher.wake();
    }
  }

  async #goOn(limit: LimitRecord): Promise<void> {
    const {pane, limits} = this;
    const {recap, mux} = pane;
    const putBack = (): void => {
      if (pane.status.current !== 'working') limits.putBack(pane, limit);
    };
    const tell = async (): Promise<void> => {
      // If that cannot be saved, the revival after a crash would tell the agent a second time.
      await mux.store.saved('the limit has reset');
      if (!takesPrompt(pane) || recap.retriesAtReset) putBack();
      else
        await submitPrompt(pane, GO_ON, {isUnattended: true}).catch((error: unknown) => {
          // Enter was not pressed. The text counts as a draft, so the next try waits until the user has cleared that.
          putBack();
          throw error;
        });
    };
    this.#isGoingOn = true;
    try {
      await asJob(pane, `pane ${pane.id} is being told to go on`, async () => {
        await recap.look({mayHaveMoved: true});
        if (limits.of(pane) !== limit || !takesPrompt(pane)) return;
        // The conversation may have been continued outside Reprise while its workspace was stopped.
        if (recap.recordedEnding?.at !== limit.at) limits.end(pane, limit);
        else if (limits.planOf(pane, limit) === 'continue') await limits.goOn(pane, limit, tell);
      });
    } catch (error) {
      mux.problems.report(`Pane ${pane.id} did not go on after its usage limit: ${messageOf(error)}`);
    } finally {
      this.#isGoingOn = false;
      this.#timer.set(RETRY_MS, () => this.check());
    }
  }
}
