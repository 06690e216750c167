/** Gets the key when the first workspace opens. Without one, panes still work, and keep their history in memory. */
import {readFileSync} from 'node:fs';
import {messageOf} from '../base/failure.js';
import {abbreviateHome} from '../platform/paths.js';
import {runBriefly} from '../platform/run-briefly.js';
import {isGone} from '../storage/inventory.js';
import {readOrMakeKey, writeKey} from '../storage/key-file.js';
import {keyFile} from '../storage/paths.js';
import {Sealer} from '../storage/sealed.js';
import type {Services} from './services.js';
import type {Client} from './view/viewer.js';

const KEY_COMMAND_MS = 30_000;

type KeyServices = Pick<Services, 'store' | 'config'>;

/** It needs the user's terminal to ask for a passphrase. A client on another machine runs no command of this one's. */
async function runKeyCommand(command: string, client: Client): Promise<string | null> {
  const {remote, env} = client.caller;
  if (!remote) return client.request('key', {command});
  const run = await runBriefly('/bin/sh', ['-c', command], {
    env,
    timeoutMs: KEY_COMMAND_MS,
    encoding: 'latin1',
  });
  if (run.status === 0) return run.stdout;
  throw new Error(
    `keyCommand failed with no terminal; if it asks for a passphrase, run "reprise -d" on ${remote.host}`,
  );
}

export async function loadKey({store, config}: KeyServices, client: Client): Promise<void> {
  if (store.sealer) return;
  const command = config.settings.keyCommand;
  try {
    const secret = command === null ? await readOrMakeKey(keyFile()) : await runKeyCommand(command, client);
    if (!secret?.trim()) throw new Error('keyCommand printed nothing');
    const sealer = await Sealer.create(secret);
    store.sealer ??= sealer;
    store.hasKeyFile ||= store.sealer === sealer && command === null;
  } catch (error) {
    client.notice(`No key, so scrollback is neither replayed nor saved: ${messageOf(error)}`);
  }
}

/** Returns undefined if the file exists and cannot be read. */
function keyFileHolds({secret}: Sealer): boolean | undefined {
  try {
    return readFileSync(keyFile(), 'utf8').trim() === secret;
  } catch {
    return isGone(keyFile()) ? false : undefined;
  }
}

/** Finds out whether a key that a restart handed over is the key file's. One from `keyCommand` must never be written. */
export function recogniseKeyFile({store}: KeyServices): void {
  store.hasKeyFile ||= store.sealer !== undefined && keyFileHolds(store.sealer) === true;
}

/** Deleting the file is part of changing over to `keyCommand`, and is then left alone. */
export function isKeyFileLost({store: {sealer, hasKeyFile}, config}: KeyServices): boolean {
  return (
    hasKeyFile &&
    config.settings.keyCommand === null &&
    sealer !== undefined &&
    keyFileHolds(sealer) === false
  );
}

/** Without its key, all that this server saves would be unreadable to the next. */
export async function restoreKeyFile(mux: KeyServices & Pick<Services, 'problems'>): Promise<void> {
  const {store} = mux;
  const {sealer} = store;
  if (!sealer || !isKeyFileLost(mux)) return;
  store.hasKeyFile = false;
  const path = keyFile();
  const what = `The key file ${abbreviateHome(path)}`;
  try {
    await writeKey(path, sealer.secret);
    recogniseKeyFile(mux);
    const beside = keyFileHolds(sealer) ? undefined : `${path}.${sealer.keyId}`;
    if (beside) await writeKey(beside, sealer.secret);
    mux.problems.report(
      beside
        ? `${what} now holds another key. The one that this server still saves with is kept as ${abbreviateHome(beside)}`
        : `${what} was deleted, and is written again`,
    );
  } catch (error) {
    mux.problems.report(
      `${what} is lost, so the next server cannot read this one's scrollback: ${messageOf(error)}`,
    );
  }
}
