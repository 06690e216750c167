/** Deleting the stored scrollback, which turning `scrollback.persist` off offers to do. */
import type {Connection} from '../server/connection.js';
import type {Server} from '../server/server.js';
import {lastUsed} from './view/viewer.js';

export const PURGE_QUESTION = 'Delete the stored scrollback of every workspace?';
export const PURGE_HINT =
  'scrollback.persist is off, but earlier output is still stored; "reprise purge-scrollback" deletes it';

/** Running panes keep their history, in memory. */
export async function purge(server: Server): Promise<void> {
  await Promise.all(server.panes.map(({saver}) => saver.purge()));
  const running = new Set(server.panes.map(({id}) => id));
  if (!server.config.settings['scrollback.persist']) server.store.removeScrollback();
  for (const id of server.store.panesWithScrollback) if (!running.has(id)) server.store.removeScrollback(id);
}

/** Asks the client that is changing the setting, else the one last used. */
export async function offerPurge(server: Server): Promise<void> {
  const changing = [...server.connections].find(({changingSettings}) => changingSettings);
  const client: Connection | undefined = changing ?? lastUsed(server.viewers)?.client;
  if (!client || !server.store.hasScrollback) return;
  const details = ['scrollback.persist is now off, so nothing new is stored.'];
  const offer = async (): Promise<void> => {
    if (client.caller.interactive && (await client.request('confirm', {question: PURGE_QUESTION, details})))
      await purge(server);
    else client.notice(PURGE_HINT);
  };
  await (client.offering = offer());
}
