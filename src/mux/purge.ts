/** Deletes the stored scrollback, and offers to when `scrollback.persist` is turned off. */
import {forgetStoredLine} from './pane/command-line.js';
import type {PaneMux} from './pane/pane.js';
import type {Client} from './view/viewer.js';

export const PURGE_QUESTION = 'Delete the stored scrollback of every workspace?';
export const PURGE_HINT =
  'scrollback.persist is off, but earlier output is still stored; "reprise purge-scrollback" deletes it';

type Purged = Pick<PaneMux, 'panes' | 'config' | 'store'>;

/** The clients whose `set` is under way, each with the offer that its change has raised. */
const editors = new Map<Client, Promise<void> | undefined>();

/** Running panes keep their history and their command lines, in memory. */
export async function purge(mux: Purged): Promise<void> {
  await Promise.all(mux.panes.map(({saver}) => saver.purge()));
  const running = new Set(mux.panes.map(({id}) => id));
  if (!mux.config.settings['scrollback.persist']) await mux.store.removeScrollback();
  await Promise.all(
    mux.store.panesWithScrollback.filter(id => !running.has(id)).map(id => mux.store.removeScrollback(id)),
  );
  for (const record of mux.store.paneRecords)
    if (!running.has(record.id)) forgetStoredLine(mux.store, record);
}

/** Runs a client's change of the settings, and waits for its answer if that change raises the offer. */
export async function withPurgeOffer(client: Client, change: () => Promise<void>): Promise<void> {
  editors.set(client, undefined);
  try {
    await change();
    await editors.get(client);
  } finally {
    editors.delete(client);
  }
}

/** Asks the client that is changing the setting, if one is, and otherwise `attached`. */
export async function offerPurge(mux: Purged, attached: Client | undefined): Promise<void> {
  const [client = attached] = editors.keys();
  if (!client || !mux.store.hasScrollback) return;
  const details = ['scrollback.persist is now off, so nothing new is stored.'];
  const offer = async (): Promise<void> => {
    if (client.caller.interactive && (await client.request('confirm', {question: PURGE_QUESTION, details})))
      await purge(mux);
    else client.notice(PURGE_HINT);
  };
  const offering = offer();
  if (editors.has(client)) editors.set(client, offering);
  await offering;
}
