/** Where one client has jumped from, and which waiting panes it has been to since. */
import {isWaiting} from '../../base/status.js';
import {byNeed, standingOf} from '../waiting.js';

type Stop = Parameters<typeof standingOf>[0] & {readonly id: string};

export class Trail {
  /** The pane that the user was in before the jumps that have followed one another since. */
  origin: string | undefined;
  #landedOn: string | undefined;
  /** For each pane of this round, the start of the wait that it was found in. */
  readonly #visited = new Map<string, number>();

  /** A pane that was left waiting is passed over until the others have had their turn, or it waits for something new. */
  nextWaiting<Pane extends Stop>(panes: readonly Pane[], from: Pane): Pane | undefined {
    if (from.id !== this.#landedOn) this.#visited.clear();
    const waiting = panes
      .map(pane => ({pane, ...standingOf(pane)}))
      .filter(each => isWaiting(each) && each.pane !== from)
      .sort(byNeed);
    const unvisited = waiting.find(({pane, since}) => this.#visited.get(pane.id) !== since);
    if (!unvisited) this.#visited.clear();
    const next = unvisited ?? waiting[0];
    if (next) this.#visited.set(next.pane.id, next.since);
    return next?.pane;
  }

  jumped(from: string, to: string): void {
    if (from === to) return;
    if (from !== this.#landedOn || to === this.origin) this.origin = from;
    this.#landedOn = to;
  }

  /** Going back once more returns to where the user came back from. */
  wentBack(from: string): void {
    [this.origin, this.#landedOn] = [from, undefined];
  }
}
