/**
 * Prompts that wait for a pane's agent, sealed in its record. One leaves the record before it is sent,
 * so a crash never sends it twice; and what a revival finds is held, since the work may have moved on.
 */
import {setTimeout as delay} from 'node:timers/promises';
import {isMidTurn} from '../../base/status.js';
import type {Pane} from '../../mux/pane/pane.js';
import {asJob, submitPrompt} from '../../mux/prompting.js';
import {log} from '../../storage/log.js';

const POLL_MS = 100;
/** After a prompt, for the turn to show. A command such as /help starts none. */
const TURN_START_MS = 5000;

const queues = new WeakMap<Pane, PromptQueue>();

export class PromptQueue {
  #prompts: string[];
  #held: boolean;
  #running = false;

  private constructor(private readonly pane: Pane) {
    this.#prompts = pane.server.store.openStrings({id: `${pane.id} queue`, words: pane.record.queue}) ?? [];
    this.#held = this.#prompts.length > 0;
  }

  static of(pane: Pane): PromptQueue {
    const queue = queues.get(pane) ?? new PromptQueue(pane);
    queues.set(pane, queue);
    return queue;
  }

  get prompts(): readonly string[] {
    return this.#prompts;
  }

  set prompts(prompts: readonly string[]) {
    const {pane} = this;
    // A hold is on the prompts that were there, and ends with the last of them.
    if (this.#prompts.length > 0 && prompts.length === 0) this.#held = false;
    this.#prompts = [...prompts];
    pane.record.queue = pane.server.store.sealStrings(`${pane.id} queue`, prompts);
    pane.server.changed();
    this.#wake();
  }

  get held(): boolean {
    return this.#held;
  }

  set held(held: boolean) {
    this.#held = held;
    this.pane.server.redraw();
    this.#wake();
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

  /** A prompt that met a dialog may be in the composer or not, so it is held for the user to see to. */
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
    for (
      let before = pane.status.current, {watch} = pane;
      this.#prompts.length > 0 && !this.#held;
      before = pane.status.current, watch ??= pane.watch
    ) {
      const [next = '', ...rest] = this.#prompts;
      if (this.#isReady()) {
        this.prompts = rest;
        await asJob(pane, `a prompt is leaving the queue of pane ${pane.id}`, () =>
          pane.server.store.savedBriefly(),
        ).catch(() => undefined);
        if (!this.#isReady() || !(await this.#send(next))) this.prompts = [next, ...this.#prompts];
        for (const began = performance.now(); pane.status.stale && performance.now() - began < TURN_START_MS;)
          await delay(POLL_MS);
        before = pane.status.current;
      }
      await delay(POLL_MS);
      // A turn that ends in idle was interrupted, and the agent may have put its prompt back in the composer.
      const now = pane.status.current;
      const stopped = now !== before && (now === 'error' || (now === 'idle' && isMidTurn(before)));
      if ((stopped || now === 'exited' || (watch && pane.watch !== watch)) && this.#prompts.length > 0)
        this.held = true;
    }
  }
}
