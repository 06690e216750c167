/** What a restart would cut short. */
import type {Server} from '../server.js';

/** These may last, so they refuse it at once. */
export function lastingObstacle({connections, jobs, panes, stopping, store}: Server): string | undefined {
  const clients = [...connections];
  const question = clients.flatMap(({questions}) => questions)[0];
  const asking = panes.find(({launcher}) => launcher.choice);
  if (stopping) return 'the server is stopping';
  if (question !== undefined) return `a client has yet to answer "${question}"`;
  if (asking) return `pane ${asking.id} is asking whether to resume`;
  if (store.failure) return `workspaces cannot be saved (${store.failure})`;
  if (clients.some(({editing}) => editing)) return 'a client has text open in an editor';
  return jobs.find({onRestart: 'refuse'});
}

/** These end in a moment, as a rule. */
export function passingObstacle(server: Server): string | undefined {
  const {connections, panes, workspaces, checkpoints, jobs, store, setups} = server;
  const job = jobs.find({onRestart: 'wait'});
  const starting = panes.find(({program, status}) => !program && status.current !== 'exited');
  if (job !== undefined) return job;
  if ([...connections].some(({isNew}) => isNew)) return 'a command is in progress';
  if (starting) return `pane ${starting.id} is starting`;
  if ([...workspaces].some(({isClosing}) => isClosing)) return 'a pane is closing';
  // Until saves stop beginning, busy panes may never all be between two.
  if (server.restarting === 'imminent' && panes.some(({saver}) => saver.isWriting))
    return 'scrollback is being saved';
  if ([...checkpoints.opened].some(({isAtWork}) => isAtWork)) return 'a checkpoint is being taken';
  return store.isSaving || setups.isSaving ? 'workspaces are being saved' : undefined;
}
