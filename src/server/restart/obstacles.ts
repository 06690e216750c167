/** What a restart would cut short. */
import type {ServerParts} from '../parts.js';

/** Work that may last, for which a restart is refused at once. */
export function lastingObstacle({connections, mux: {jobs, panes, store}}: ServerParts): string | undefined {
  const clients = [...connections];
  const question = clients.flatMap(({questions}) => questions)[0];
  const asking = panes.find(({launcher}) => launcher.choice);
  const settingUp = panes.find(({program}) => program?.plan.setsUp);
  if (jobs.isStopped) return 'the server is stopping';
  if (question !== undefined) return `a client has yet to answer "${question}"`;
  if (asking) return `pane ${asking.id} is asking whether to resume`;
  // The next server would not be told whether it had succeeded.
  if (settingUp) return `the setup command of pane ${settingUp.id} is running`;
  if (store.failure) return `workspaces cannot be saved (${store.failure})`;
  if (clients.some(({editing}) => editing)) return 'a client has text open in an editor';
  // What is typed for a popup would go to the pane beneath it.
  if (clients.some(({viewer}) => viewer?.popupRoom)) return 'a client has a pane open in a popup';
  if (clients.some(({viewer}) => viewer?.popup)) return 'a client has a popup open';
  return jobs.find({onRestart: 'refuse'});
}

/** Work that ends in a moment, as a rule, for which a restart waits. */
export function passingObstacle({connections, features, mux}: ServerParts): string | undefined {
  const {panes, workspaces, jobs, store, setups} = mux;
  const job = jobs.find({onRestart: 'wait'});
  const starting = panes.find(({launcher, input}) => !launcher.isSettled || input.ahead.isHolding);
  if (job !== undefined) return job;
  if ([...connections].some(({isNew}) => isNew)) return 'a command is in progress';
  if (starting) return `pane ${starting.id} is starting`;
  if ([...workspaces].some(({isClosing}) => isClosing)) return 'a pane is closing';
  // Until saves stop beginning, busy panes may never all be between two.
  if (mux.restarting === 'imminent' && (store.journal.isWriting || panes.some(({saver}) => saver.isWriting)))
    return 'scrollback is being saved';
  const busy = features.map(feature => feature.busyWith?.()).find(Boolean);
  return busy ?? (store.isSaving || setups.isSaving ? 'workspaces are being saved' : undefined);
}
