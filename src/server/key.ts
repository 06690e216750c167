/** Gets the key when the first workspace opens. Without one, panes still work, and keep their history in memory. */
import {messageOf} from '../model/failure.js';
import {readOrMakeKey} from '../storage/key-file.js';
import {keyFile} from '../storage/paths.js';
import {Sealer} from '../storage/sealed.js';
import type {Connection} from './connection.js';
import type {Server} from './server.js';

export async function loadKey({store, config}: Server, client: Connection): Promise<void> {
  if (store.sealer) return;
  const command = config.settings.keyCommand;
  try {
    const secret = command === null ? await readOrMakeKey(keyFile()) : await client.request('key', {command});
    if (!secret?.trim()) throw new Error('keyCommand printed nothing');
    const sealer = await Sealer.create(secret);
    store.sealer ??= sealer;
  } catch (error) {
    client.notice(`No key, so scrollback is neither replayed nor saved: ${messageOf(error)}`);
  }
}
