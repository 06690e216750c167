import type {Feature} from '../feature.js';
import type {Hosts} from './hosts.js';

export const hostsFeature = (hosts: Hosts): Feature => ({
  commands: {
    async hosts(call) {
      for (const problem of call.mux.config.problems) call.client.notice(problem);
      await hosts.wanted(call, {waits: true});
      return hosts.watches.map(({listing, known}) => ({...listing, workspaces: known.workspaces}));
    },
  },
  // After a restart there are panes, and no client has opened them.
  onPane: ({type}) => (type === 'opened' ? hosts.begin() : undefined),
  onWorkspace(event) {
    if (event.type === 'opened' && !event.client.caller.remote) hosts.begin(event.client.caller.env);
    else if (event.type === 'stopped') hosts.store();
  },
  // Nothing is lost by a restart, once this is stored.
  unsaved() {
    hosts.store();
    return Promise.resolve(undefined);
  },
  stop() {
    hosts.stop();
    return Promise.resolve();
  },
});
