/** Turns what happens to one pane into the events that scripts are told, in their order. */
import {Serial} from '../../base/serial.js';
import {isMidTurn, type Status} from '../../base/status.js';
import {detailOf} from '../../mux/pane/description.js';
import type {Pane, PaneEvent} from '../../mux/pane/pane.js';
import type {PaneEventListing} from '../../protocol/results/overview.js';
import {log} from '../../storage/log.js';
import {panesOf} from '../../workspace/split-tree.js';
import type {Goals} from '../goals/goals.js';
import type {Limits} from '../limits/limits.js';
import {taskOf} from '../overview/rows.js';

export interface Occurrence {
  pane: Pane;
  event: PaneEventListing;
  /** Nobody was looking at the pane when it happened. */
  isOutOfSight: boolean;
}

type Particulars = Pick<PaneEventListing, 'status' | 'detail' | 'resetsAt'>;

/** A program that changes its status faster than its transcript can be read has these many events wait for a detail. */
const MOST_WAITING = 10;

export class PaneEvents {
  readonly #inOrder = new Serial();
  #waiting = 0;
  /** A pane that has closed is in no tab any more. */
  #tab = '';
  /** It is not known yet for a pane that was taken over in a restart. */
  #isInTurn: boolean | undefined;
  #blockedSince: number | undefined;

  constructor(
    private readonly pane: Pane,
    private readonly services: {goals: Goals; limits: Limits; tell: (occurrence: Occurrence) => void},
  ) {}

  get isBusy(): boolean {
    return this.#inOrder.isBusy;
  }

  hear(event: PaneEvent): void | Promise<void> {
    if (event.type === 'status-shown') this.#statusShown(event.from);
    else if (event.type === 'status-repeated') this.#emitStatus(['status', 'turn-end']);
    else if (event.type === 'opened') {
      this.#isInTurn = event.isInherited ? undefined : false;
      this.#emit(event.isInherited ? [] : ['opened']);
    } else if (event.type === 'closed') {
      this.#emit(['closed']);
      return this.#inOrder.settled;
    }
    return undefined;
  }

  limitHit(): void {
    const {resetsAt = null, detail = null} = this.services.limits.describe(this.pane) ?? {};
    const {current} = this.pane.status;
    this.#emit(['limit'], () => ({status: isMidTurn(current) ? 'error' : current, detail, resetsAt}));
  }

  #statusShown(from: Status): void {
    const {status, launcher} = this.pane;
    const to = status.current;
    const isNewQuestion = to === 'blocked' && status.since !== this.#blockedSince;
    if (launcher.isClosing || (to === from && !isNewQuestion)) return;
    const wasInTurn = this.#isInTurn ?? isMidTurn(from);
    this.#isInTurn = to === 'working' || (to === 'blocked' && wasInTurn);
    this.#blockedSince = status.since;
    if (this.#isInTurn === wasInTurn) this.#emitStatus(['status']);
    else this.#emitStatus(wasInTurn ? ['status', 'turn-end'] : ['turn-start', 'status']);
  }

  /** Most agents write what they ask, or how they answered, a moment after their status has shown it. */
  #emitStatus(names: PaneEventListing['event'][]): void {
    const {pane} = this;
    const {status, recap} = pane;
    const [{current, since}, detail] = [status, detailOf(pane) ?? null];
    const isKnown = (): boolean =>
      status.since !== since ||
      (current === 'blocked'
        ? status.isAtStartDialog || (status.remark?.message ?? recap.question) !== undefined
        : detailOf(pane) !== undefined);
    // Only the transcript tells a usage limit from another failure.
    const mayLearnMore = current === 'error' || ((current === 'done' || current === 'blocked') && !isKnown());
    if (!mayLearnMore || this.#waiting >= MOST_WAITING) {
      this.#emit(names, () => ({status: current, detail}));
      return;
    }
    this.#waiting++;
    const learning = (current === 'blocked' ? recap.lookUntil(isKnown) : recap.caughtUp).then(() => {
      this.#waiting--;
      return {status: current, detail: (status.since === since ? detailOf(pane) : undefined) ?? detail};
    });
    this.#emit(names, () => learning);
  }

  #emit(
    names: readonly PaneEventListing['event'][],
    particulars: () => Particulars | Promise<Particulars> = () => ({}),
  ): void {
    const {pane, services} = this;
    const {project, name: workspace, tabs} = pane.workspace.record;
    const tab = (this.#tab = tabs.find(({tree}) => panesOf(tree).includes(pane.id))?.name ?? this.#tab);
    const time = new Date(pane.mux.clock.wall()).toISOString();
    const about = {pane: pane.id, host: null, project, workspace, tab, agent: pane.record.agent ?? null};
    const isOutOfSight = !pane.attention.isWatched;
    this.#inOrder
      .run(async () => {
        const [more, task] = [await particulars(), taskOf(pane, services.goals)];
        for (const event of names)
          services.tell({pane, isOutOfSight, event: {time, event, ...about, task, ...more}});
      })
      .catch(log);
  }
}
