/**
 * Prompts that wait for a pane's agent, sealed in its record. One leaves the record before it is sent,
 * so a crash never sends it twice; and what a revival finds is held, since the work may have moved on.
 */
import {sleep} from '../../base/clock.js';
import {isMidTurn} from '../../base/status.js';
import type {Pane} from '../../mux/pane/pane.js';
import {asJob, submitPrompt} from '../../mux/prompting.js';
import type {Services} from '../../mux/services.js';
import {log} from '../../storage/log.js';

const POLL_MS = 100;
/** The longest wait for a prompt to start a turn. A command such as /help starts none. */
const TURN_START_MS = 5000;

export type QueueServices = Pick<Services, 'store' | 'clock'>;

export class PromptQueue {
  #prompts: string[];
  #held: boolean;
  #running = false;

  constructor(
    private readonly pane: Pane,
    private readonly services: QueueServices,
  ) {
    this.#prompts = services.store.openStrings(`${pane.id} queue`, pane.record.queue) ?? [];
    this.#held = this.#prompts.length > 0;
    this.#show();
  }

  get prompts(): readonly string[] {
    return this.#prompts;
  }

  set prompts(prompts: readonly string[]) {
    const {pane} = this;
    const {store} = this.services;
    // A hold is on the prompts that were there, and ends with the last of them.
    if (this.#prompts.length > 0 && prompts.length === 0) this.#held = false;
    this.#prompts = [...prompts];
    store.update(pane.record, {queue: store.sealStrings(`${pane.id} queue`, prompts)});
    this.#show();
    this.#wake();
  }

  get held(): boolean {
    return this.#held;
  }

  set held(held: boolean) {
    this.#held = held;
    this.#show();
    this.#wake();
  }

  #show(): void {
    const {length} = this.#prompts;
    this.pane.caption.setTag('queue', length > 0 ? `${length} ${this.#held ? 'held' : 'queued'}` : '');
  }

  #wake(): void {
    if (this.#running) return;
    this.#running = true;
    this.#run()
      .catch(log)
      .finally(() => (this.#running = false));
  }

  #isReady(): boolean {
    const {status, input, watch} = this.pane;
    return (
      watch !== undefined &&
      !status.stale &&
      (status.current === 'idle' || status.current === 'done') &&
      !input.composer.mayHoldText
    );
  }

  /** A prompt that met a dialog may or may not be in the composer, so the queue is held until the user has looked. */
  #send(prompt: string): Promise<boolean> {
    return submitPrompt(this.pane, prompt).then(
      () => true,
      () => {
        this.held = true;
        return false;
      },
    );
  }

  async #run(): Promise<void> {
    const {pane} = this;
    const {store, clock} = this.services;
    for (
      let before = pane.status.current, {watch} = pane;
      this.#prompts.length > 0 && !this.#held;
      before = pane.status.current, watch ??= pane.watch
    ) {
      const [next = '', ...rest] = this.#prompts;
      if (this.#isReady()) {
        this.prompts = rest;
        await asJob(pane, `a prompt is leaving the queue of pane ${pane.id}`, () =>
          store.savedBriefly(),
        ).catch(() => undefined);
        if (!this.#isReady() || !(await this.#send(next))) this.prompts = [next, ...this.#prompts];
        for (const began = clock.now(); pane.status.stale && clock.now() - began < TURN_START_MS;)
          await sleep(clock, POLL_MS);
        before = pane.status.current;
      }
      await sleep(clock, POLL_MS);
      // A turn that ends in idle was interrupted, and the agent may have put its prompt back in the composer.
      const now = pane.status.current;
      const stopped = now !== before && (now === 'error' || (now === 'idle' && isMidTurn(before)));
      if ((stopped || now === 'exited' || (watch && pane.watch !== watch)) && this.#prompts.length > 0)
        this.held = true;
    }
  }
}
