/**
 * Ties a pane to its conversation. It is the only writer of a record's `handle`, `aside`, `retryAside` and
 * `prompted`, and holds the claim on that conversation while an agent has it open.
 */
import type {Decision} from '../../agents/resume.js';
import type {Handle} from '../../base/handle.js';
import type {PaneRecord} from '../../workspace/records.js';
import type {Claim, Claims, ConversationKey, Owner} from '../claims.js';
import type {Store} from '../store.js';

interface Launched {
  /** What the agent is given, if its conversation is known. */
  handle: Handle | undefined;
  /** The conversation that the pane would have resumed, and what is to become of it if it does not. */
  tried: Handle | undefined;
  aside: Decision['aside'];
}

export class ConversationBinding {
  #isOpen = false;
  #claim: Claim | undefined;

  /** The record of a stopped pane needs no claims. */
  constructor(
    private readonly store: Store,
    private readonly record: PaneRecord,
    private readonly claims?: Claims,
  ) {}

  /** An agent has the record's conversation open, or is about to. */
  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Another pane, or a headless turn, that has a conversation open. */
  rival(key: ConversationKey): Owner | undefined {
    const holder = this.claims?.holder(key);
    return holder?.pane === this.record.id ? undefined : holder;
  }

  launched({handle, tried, aside}: Launched): void {
    if (aside) this.#putAside(tried, aside === 'retry');
    else if (tried?.id === this.record.aside?.id) this.#putAside(undefined);
    this.#isOpen = true;
    this.#bind(handle);
  }

  /** Takes the claim, for an agent that was already running when this server came to the pane. */
  open(): void {
    this.#isOpen = true;
    this.#takeClaim();
  }

  /** Gives up the claim, for an agent that has ended. */
  close(): void {
    this.#isOpen = false;
    this.#takeClaim();
  }

  /** The running agent has gone to another conversation. False if that one is somebody else's. */
  adopt(handle: Handle | undefined): boolean {
    if (handle && !handle.fork && this.rival(handle)) return false;
    if (handle && this.record.aside?.id === handle.id) this.#putAside(undefined);
    this.#bind(handle);
    return true;
  }

  /** The agent's store has been seen to hold the conversation. */
  confirm(): void {
    if (this.record.handle) this.store.update(this.record.handle, {recorded: true});
    this.store.update(this.record, {retryAside: undefined});
  }

  /** The agent was given a prompt, and has not shown in which conversation. */
  notePrompt(): void {
    this.store.update(this.record, {prompted: true});
  }

  /** Leaves the conversation for another, or for none. The one that is left is reopened only on request. */
  switchTo(handle: Handle | undefined): void {
    if (this.record.handle?.recorded) this.#putAside(this.record.handle);
    else if (handle) this.store.update(this.record, {retryAside: undefined});
    this.#bind(handle);
  }

  /** Swaps the conversation that was set aside with the present one. */
  reopenAside(): void {
    const {handle, aside} = this.record;
    this.#putAside(handle?.recorded ? handle : undefined);
    this.#bind(aside);
  }

  /** The running agent has moved, and takes its conversation along. */
  followAgent(cwd: string): void {
    if (this.record.handle) this.store.update(this.record.handle, {cwd});
  }

  /** Follows a project whose folder was renamed. */
  moveFolder(moved: (path: string) => string): void {
    for (const handle of [this.record.handle, this.record.aside])
      if (handle) this.store.update(handle, {cwd: moved(handle.cwd)});
  }

  #putAside(aside: Handle | undefined, retry = false): void {
    this.store.update(this.record, {aside, retryAside: retry || undefined});
  }

  #bind(handle: Handle | undefined): void {
    this.store.update(this.record, {handle, prompted: undefined});
    this.#takeClaim();
  }

  /** A fork that has no file yet has its source's id, and so claims nothing. */
  #takeClaim(): void {
    const {handle, id} = this.record;
    this.#claim?.release();
    this.#claim = this.#isOpen && handle && !handle.fork ? this.claims?.take(handle, {pane: id}) : undefined;
  }
}
