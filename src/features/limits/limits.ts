/**
 * Owns each pane's usage limit. The pane's record has the last one that its agent hit: in which conversation and `at`
 * what time, when it `resetsAt`, and the user's `choice` of what follows. It `isOver` once another turn has begun, or
 * Reprise is about to begin one. That is saved first, so an agent is never told twice to go on.
 */
import type {Ending} from '../../agents/recap.js';
import type {Pane, PaneEvent} from '../../mux/pane/pane.js';
import type {Services} from '../../mux/services.js';
import {type LimitListing, type LimitPlan, printedTime} from '../../protocol/results/overview.js';
import type {LimitRecord} from '../../workspace/records.js';
import {dueTime, hasReset, limitDetail, planFor} from './plan.js';

/** With `going-on`, the work that the limit stopped is taken up again, by Reprise or by the agent itself. */
export type LimitChange = 'hit' | 'going-on' | 'handed' | 'changed';

const ESCAPE = {name: 'Escape', mods: 0};

export class Limits {
  readonly listeners: ((pane: Pane, change: LimitChange) => void)[] = [];
  /** When each pane's agent started, and when it was last seen to promise a retry of its own. */
  readonly #startedAt = new WeakMap<Pane, number>();
  readonly #promisedAt = new WeakMap<Pane, number>();
  readonly #beingTold = new WeakSet<Pane>();

  constructor(private readonly services: Pick<Services, 'store' | 'clock' | 'config'>) {}

  /** The limit at which the pane's conversation stands, whether or not it has reset. */
  of({record: {limit, handle}}: Pane): LimitRecord | undefined {
    return limit && !limit.isOver && limit.conversation === handle?.id ? limit : undefined;
  }

  planOf(pane: Pane, limit: LimitRecord): LimitPlan {
    const setting = this.services.config.settings['limits.continue'];
    return planFor(limit, {setting, retriesItself: pane.recap.retriesAtReset});
  }

  describe(pane: Pane): (LimitListing & {detail: string; hasReset: boolean}) | undefined {
    const limit = this.of(pane);
    if (!limit) return undefined;
    const [plan, now] = [this.planOf(pane, limit), this.services.clock.wall()];
    const waitsFor =
      pane.status.current === 'blocked'
        ? 'its dialog is answered'
        : !pane.watch && !pane.launcher.isAsleep
          ? 'it runs again'
          : pane.input.composer.mayHoldText
            ? 'your draft is cleared (C-u)'
            : undefined;
    const detail = limitDetail(limit, {plan, now, waitsFor});
    return {resetsAt: printedTime(limit.resetsAt), plan, detail, hasReset: hasReset(limit, now)};
  }

  /** Any other prompt would be refused, or would come on top of the one that takes the work up again. */
  holdsUpPrompts(pane: Pane): boolean {
    const limit = this.of(pane);
    if (!limit) return this.#beingTold.has(pane);
    const isEarly = this.services.clock.wall() < (dueTime(limit) ?? 0);
    return isEarly || ['continue', 'itself'].includes(this.planOf(pane, limit));
  }

  choose(pane: Pane, choice: NonNullable<LimitRecord['choice']>, handedTo?: string): void {
    const limit = this.of(pane);
    if (!limit) return;
    // This is the key that the agent itself names for calling its retry off. At a dialog it would be an answer.
    if (choice !== 'continue' && pane.recap.retriesAtReset && pane.status.current !== 'blocked')
      pane.input.key(ESCAPE);
    this.#save(pane, {...limit, choice, handedTo}, choice === 'handed' ? 'handed' : 'changed');
  }

  /** With no limit yet, the handoff is recorded as one that is over, since the turn under way may still hit one. */
  handOff(pane: Pane, handedTo: string): void {
    const conversation = pane.record.handle?.id;
    const marked = {at: this.services.clock.wall(), resetsAt: null, isOver: true};
    if (this.of(pane)) this.choose(pane, 'handed', handedTo);
    else if (conversation !== undefined)
      this.#save(pane, {...marked, conversation, choice: 'handed', handedTo}, 'handed');
  }

  /** Ends the limit, and runs `tell`, during which nothing else may prompt the agent. */
  async goOn(pane: Pane, limit: LimitRecord, tell: () => Promise<void>): Promise<void> {
    this.#beingTold.add(pane);
    this.#save(pane, {...limit, isOver: true}, 'going-on');
    await tell().finally(() => this.#beingTold.delete(pane));
  }

  /** Ends a limit that the conversation has left behind. */
  end(pane: Pane, limit: LimitRecord): void {
    this.#save(pane, {...limit, isOver: true}, 'changed');
  }

  /** Takes back `goOn`, for an agent that was not told after all. */
  putBack(pane: Pane, limit: LimitRecord): void {
    if (pane.record.limit?.at === limit.at) this.#save(pane, limit, 'changed');
  }

  hear(event: PaneEvent): void {
    const {pane} = event;
    if (event.type === 'agent-started') this.#startedAt.set(pane, this.services.clock.wall());
    else if (event.type === 'program-ended') this.#promisedAt.delete(pane);
    else if (event.type === 'recap') this.#read(pane);
    else if (event.type === 'status' && event.to === 'working') this.#turnBegan(pane);
  }

  #turnBegan(pane: Pane): void {
    const limit = this.of(pane);
    if (!limit || pane.recap.isShellTurn) return;
    const isOwnRetry = this.planOf(pane, limit) === 'itself' && !this.#wasPrompted(pane, limit);
    this.#promisedAt.delete(pane);
    this.#save(pane, {...limit, isOver: true}, isOwnRetry ? 'going-on' : 'changed');
  }

  #wasPrompted({watch}: Pane, {at}: LimitRecord): boolean {
    return (watch?.tracker.promptedAt ?? 0) > at;
  }

  #read(pane: Pane): void {
    const {ending, retriesAtReset} = pane.recap;
    if (ending?.limit && ending.at !== pane.record.limit?.at) this.#hit(pane, ending);
    const limit = this.of(pane);
    if (!limit) return;
    const promisedAt = this.#promisedAt.get(pane);
    if (!retriesAtReset) this.#promisedAt.delete(pane);
    else if (promisedAt === undefined) this.#promisedAt.set(pane, this.services.clock.wall());
    // A user who calls off the agent's own retry wants none from Reprise either.
    const isCalledOff =
      !retriesAtReset && promisedAt !== undefined && pane.input.interruptedSince(promisedAt);
    if (ending && ending.at > limit.at) this.end(pane, limit);
    else if (isCalledOff && limit.choice !== 'handed')
      this.#save(pane, {...limit, choice: 'stay'}, 'changed');
    // The user has asked the agent for its retry again.
    else if (retriesAtReset && promisedAt === undefined && limit.choice === 'stay')
      this.#save(pane, {...limit, choice: undefined}, 'changed');
    else this.#tell(pane, 'changed');
  }

  #hit(pane: Pane, {at, limit: given}: Ending): void {
    const {handle, limit: before} = pane.record;
    if (!handle) return;
    const limit = {conversation: handle.id, at, resetsAt: given?.resetsAt ?? null};
    // A conversation that is opened or forked where a limit once stopped it must not start working by itself.
    if (at < (this.#startedAt.get(pane) ?? Infinity)) {
      if ((limit.resetsAt ?? 0) > this.services.clock.wall())
        this.#save(pane, {...limit, choice: 'stay'}, 'changed');
      return;
    }
    const stillHolds =
      before?.conversation === limit.conversation &&
      (before.choice === 'handed' || before.resetsAt === limit.resetsAt) &&
      (before.choice === 'continue' || !this.#wasPrompted(pane, before));
    const kept = stillHolds ? {choice: before.choice, handedTo: before.handedTo} : {};
    this.#save(pane, {...limit, ...kept}, 'hit');
  }

  #save(pane: Pane, limit: LimitRecord, change: LimitChange): void {
    this.services.store.update(pane.record, {limit});
    this.#tell(pane, change);
  }

  #tell(pane: Pane, change: LimitChange): void {
    for (const listener of this.listeners) listener(pane, change);
  }
}
