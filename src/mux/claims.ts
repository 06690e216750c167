/** Who has each conversation open within this server. Taking one never waits, so two cannot both find it free. */
import type {Handle} from '../base/handle.js';

export type ConversationKey = Pick<Handle, 'agent' | 'id'>;

export interface Owner {
  /** A headless turn has no pane. */
  pane?: string;
  /** Aborts when a headless turn is interrupted. The turn holds the conversation until its agent has ended. */
  interrupted?: AbortSignal;
}

export interface Claim {
  release(): void;
}

const nameOf = ({agent, id}: ConversationKey): string => `${agent} ${id}`;

export const ownerName = ({pane}: Owner): string => (pane === undefined ? 'a headless turn' : `pane ${pane}`);

export class Claims {
  readonly #held = new Map<string, {owner: Owner; released: Promise<void>}>();

  holder(key: ConversationKey): Owner | undefined {
    return this.#held.get(nameOf(key))?.owner;
  }

  /** Waits for a holder that is on its way out, so that a command can be run again straight after Ctrl-C. */
  async afterInterruption(key: ConversationKey): Promise<void> {
    const entry = this.#held.get(nameOf(key));
    if (entry?.owner.interrupted?.aborted) await entry.released;
  }

  /** Returns undefined if the conversation is claimed already. */
  take(key: ConversationKey, owner: Owner): Claim | undefined {
    const name = nameOf(key);
    if (this.#held.has(name)) return undefined;
    let released = (): void => undefined;
    const entry = {owner, released: new Promise<void>(resolve => (released = resolve))};
    this.#held.set(name, entry);
    return {
      release: () => {
        if (this.#held.get(name) === entry) this.#held.delete(name);
        released();
      },
    };
  }
}
