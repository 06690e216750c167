import {sleep} from '../../base/clock.js';
import {type Call, viewerOf} from '../../mux/commands/call.js';
import {type HostListing, hostText, type OverviewUpdate} from '../../protocol/results/overview.js';
import type {Feature} from '../feature.js';
import {Rows, type RowServices} from './rows.js';

/** Updates are at least this far apart, so that a program which keeps changing its title costs little. */
const UPDATE_MS = 50;

/** It runs only when something has changed, and sends only the rows that have. */
async function* watch(
  {mux, cancelled}: Call,
  rows: Rows,
  hostsOf: () => HostListing[],
): AsyncGenerator<OverviewUpdate> {
  let sent: {order: string; rows: Map<string, string>} | undefined;
  while (!cancelled.aborted) {
    const [seen, before] = [mux.changes.count, sent];
    const listed = await rows.list();
    const [order, hosts] = [listed.map(({id}) => id), hostsOf()];
    const now = (sent = {
      order: JSON.stringify([order, hosts]),
      rows: new Map(listed.map(row => [row.id, JSON.stringify(row)])),
    });
    const changed = listed.filter(({id}) => now.rows.get(id) !== before?.rows.get(id));
    if (changed.length > 0 || now.order !== before?.order)
      yield {order, changed, ...(hosts.length > 0 && {hosts})};
    await sleep(mux.clock, UPDATE_MS);
    await mux.changes.after(seen, cancelled);
  }
}

export const overviewFeature = (services: RowServices): Feature => ({
  commands: {
    async *overview(call) {
      const [{mux, client, flags}, {hosts}] = [call, services];
      // Two machines may each have the other among their hosts.
      const withHosts = client.caller.remote === undefined;
      const rows = new Rows(mux, services, {all: flags.all === true, withHosts});
      const hostsOf = (): HostListing[] => (withHosts ? hosts.listings : []);
      if (withHosts) await hosts.wanted(call, {waits: !flags.watch});
      if (flags.watch) yield* watch(call, rows, hostsOf);
      else {
        for (const host of hostsOf()) if (host.state !== 'up') client.notice(hostText(host));
        // A script that has just waited for a turn's end expects its row to tell of that turn.
        await Promise.all(mux.panes.map(({recap}) => recap.caughtUp.then(() => recap.look())));
        yield await rows.list();
      }
    },

    sidebar(call) {
      const [viewer, {store}] = [viewerOf(call), call.mux];
      viewer.wantsSidebar = !viewer.wantsSidebar;
      store.update(store.state, {sidebar: viewer.wantsSidebar || undefined});
      if (viewer.wantsSidebar && viewer.sidebarWidth === 0)
        call.client.notice('The sidebar will show once the terminal is wider');
    },
  },
});
