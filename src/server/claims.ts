/** Who has each conversation open within this server. Taking one never waits, so two cannot both find it free. */
import type {Handle} from '../model/handle.js';

export type ConversationKey = Pick<Handle, 'agent' | 'id'>;

/** A turn with no screen has no pane. */
export interface Owner {
  pane?: string;
}

export interface Claim {
  release(): void;
}

const nameOf = ({agent, id}: ConversationKey): string => `${agent} ${id}`;

export const ownerName = ({pane}: Owner): string => (pane === undefined ? 'a headless turn' : `pane ${pane}`);

export class Claims {
  readonly #held = new Map<string, {id: string; owner: Owner}>();

  /** The ids of the conversations in which a headless turn is under way. */
  get headless(): string[] {
    return [...this.#held.values()].flatMap(({id, owner}) => (owner.pane === undefined ? id : []));
  }

  holder(key: ConversationKey): Owner | undefined {
    return this.#held.get(nameOf(key))?.owner;
  }

  /** Undefined if another has it. */
  take(key: ConversationKey, owner: Owner): Claim | undefined {
    const name = nameOf(key);
    if (this.#held.has(name)) return undefined;
    const entry = {id: key.id, owner};
    this.#held.set(name, entry);
    return {
      release: () => {
        if (this.#held.get(name) === entry) this.#held.delete(name);
      },
    };
  }
}
