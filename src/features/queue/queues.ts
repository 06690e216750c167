import {Failure} from '../../base/failure.js';
import type {Pane} from '../../mux/pane/pane.js';
import {PromptQueue, type Queued, type QueueServices} from './prompt-queue.js';

const MAX_QUEUED = 1000;

/** Each pane's queue of prompts. */
export class Queues {
  readonly #queues = new WeakMap<Pane, PromptQueue>();

  constructor(private readonly services: QueueServices) {}

  of(pane: Pane): PromptQueue {
    const queue = this.#queues.get(pane) ?? new PromptQueue(pane, this.services);
    this.#queues.set(pane, queue);
    return queue;
  }

  /** Throws unless the pane has an agent for which prompts can be queued. */
  checkTakes(pane: Pane): void {
    const agent = pane.watch?.run.agent ?? pane.mux.config.agents.get(pane.record.agent ?? '');
    if (!agent) throw new Failure(`pane ${pane.id} has no agent; give one that has with -t`);
    if (pane.watch && !agent.reportsStatus)
      throw new Failure(`${agent.name} does not say when it is ready, so prompts cannot be queued for it`);
  }

  /** Returns whether the prompt is held, and so will not be sent until the user releases the queue. */
  add(pane: Pane, prompt: Queued): boolean {
    this.checkTakes(pane);
    const queue = this.of(pane.checkOpen());
    if (queue.prompts.length >= MAX_QUEUED) throw new Failure(`a queue holds at most ${MAX_QUEUED} prompts`);
    queue.add(prompt);
    return queue.isHeld(prompt);
  }
}
