/** Where one client has jumped from, and which waiting panes it has been to since. */
import {byNeed, type Standing} from './standing.js';
import {isWaiting} from './status.js';

export class Trail {
  /** The pane that the user was in before the jumps that have followed one another since. */
  origin: string | undefined;
  #landedOn: string | undefined;
  /** For each pane of this round, the start of the wait that it was found in. */
  readonly #visited = new Map<string, number>();

  /** A pane that was left waiting is passed over until the others have had their turn, or it waits for something new. */
  nextWaiting(panes: readonly (Standing & {id: string})[], from: string): string | undefined {
    if (from !== this.#landedOn) this.#visited.clear();
    const waiting = panes.filter(each => isWaiting(each) && each.id !== from).sort(byNeed);
    const unvisited = waiting.find(({id, since}) => this.#visited.get(id) !== since);
    if (!unvisited) this.#visited.clear();
    const next = unvisited ?? waiting[0];
    if (next) this.#visited.set(next.id, next.since);
    return next?.id;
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
