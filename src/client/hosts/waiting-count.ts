/** Adds the panes that wait on other servers to the bar's count. The server in view counts only its own. */
import {isDeepStrictEqual} from 'node:util';
import {countWaiting} from '../../base/standing.js';
import {isWaiting} from '../../base/status.js';
import type {ScreenContext} from '../screen-context.js';

export class WaitingCount {
  #watching: AbortController | undefined;

  constructor(private readonly context: Pick<ScreenContext, 'screen' | 'agents' | 'servers'>) {}

  /** Call it when the settings have changed, or another server is shown. */
  follow(): void {
    const {agents, servers} = this.context;
    if (servers.hasHosts !== (this.#watching !== undefined)) {
      this.#watching?.abort();
      this.#watching = servers.hasHosts ? new AbortController() : undefined;
      // Whatever shows the rows next reports why there are none.
      if (this.#watching) agents.watch(() => this.#count(), this.#watching.signal).catch(() => undefined);
    }
    this.#count();
  }

  #count(): void {
    const {screen, agents, servers} = this.context;
    const others = agents.rows.filter(({host, lastSeen}) => host !== servers.shown.host && lastSeen === null);
    const counts = countWaiting(others.filter(isWaiting));
    if (isDeepStrictEqual(counts, screen.waitingOnOthers)) return;
    screen.waitingOnOthers = counts;
    screen.redraw();
  }
}
