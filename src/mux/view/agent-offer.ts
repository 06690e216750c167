/** The agents that the bar offers. Searching PATH on every frame would be slow, so each client's list is kept. */
import type {Caller} from '../../protocol/messages.js';
import {log} from '../../storage/log.js';
import type {Workspace} from '../workspace.js';

interface Offered {
  readonly workspace: Workspace;
  readonly client: {readonly caller: Readonly<Caller>};
}

/** The first pane's shell gets to start before another is started beside it, and has longer where PATH has an agent to offer. */
const ASK_AFTER_MS = {withAgents: 1500, withNone: 30};

const offers = new WeakMap<Offered, string[] | undefined>();

function workOut(viewer: Offered): void {
  const {workspace, client} = viewer;
  const {finder} = workspace.mux.config;
  const place = {env: client.caller.env, cwd: workspace.record.project};
  const known = (): string[] => finder.knownAgents(place).map(({id}) => id);
  const ask = async (): Promise<void> => {
    await finder.survey(place);
    offers.set(viewer, known());
    viewer.workspace.redraw();
  };
  const first = known();
  // The bar does not say that there is no agent until the shell has been asked.
  offers.set(viewer, first.length > 0 ? first : undefined);
  setTimeout(() => void ask().catch(log), ASK_AFTER_MS[first.length > 0 ? 'withAgents' : 'withNone']).unref();
}

export function agentsToOffer(viewer: Offered): string[] | undefined {
  if (viewer.workspace.record.panes.some(({agent}) => agent)) return undefined;
  if (!offers.has(viewer)) workOut(viewer);
  return offers.get(viewer);
}
