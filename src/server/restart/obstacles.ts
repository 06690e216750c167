/** What a restart would cut short. */
import type {Connection} from '../connection.js';
import type {Server} from '../server.js';

/** These may last, so they refuse it at once. */
export function lastingObstacle({
  checkpoints,
  claims,
  connections,
  panes,
  store,
}: Server): string | undefined {
  const clients = [...connections];
  const question = clients.flatMap(({questions}) => questions)[0];
  const asking = panes.find(({launcher}) => launcher.choice);
  if (question !== undefined) return `a client has yet to answer "${question}"`;
  if (asking) return `pane ${asking.id} is asking whether to resume`;
  if ([...checkpoints.opened].some(({restoring}) => restoring)) return 'a restore is in progress';
  if (store.failure) return `workspaces cannot be saved (${store.failure})`;
  if (claims.headless.length > 0) return `a headless turn is in progress (${claims.headless.join(', ')})`;
  return clients.some(({editing}) => editing) ? 'a client has text open in an editor' : undefined;
}

/** These end in a moment, as a rule. */
export function passingObstacle(server: Server, asker: Connection): string | undefined {
  const {connections, panes, workspaces, checkpoints, underway, store, setups} = server;
  const command = [...connections].flatMap(client => client.work({isAsker: client === asker}))[0];
  const starting = panes.find(({program, status}) => !program && status.current !== 'exited');
  if (command !== undefined) return `${command} is in progress`;
  if (starting) return `pane ${starting.id} is starting`;
  if ([...workspaces].some(({isClosing}) => isClosing)) return 'a pane is closing';
  // Until saves stop beginning, busy panes may never all be between two.
  if (server.restarting === 'imminent' && panes.some(({saver}) => saver.isWriting))
    return 'scrollback is being saved';
  if ([...checkpoints.opened].some(({isAtWork}) => isAtWork)) return 'a checkpoint is being taken';
  return (
    [...underway][0]?.what ?? (store.isSaving || setups.isSaving ? 'workspaces are being saved' : undefined)
  );
}
