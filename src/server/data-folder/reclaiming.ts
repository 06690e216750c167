/** Gets the server a data folder that is its own again, without overwriting what anyone else has put there. */
import {readdirSync, renameSync} from 'node:fs';
import {join} from 'node:path';
import {quote} from 'shlex';
import {Failure} from '../../base/failure.js';
import type {SavedState} from '../../mux/store.js';
import {abbreviateHome, canonical} from '../../platform/paths.js';
import {makePrivateFolder, replacedFolder, rescuedFolder, socketPath} from '../../storage/paths.js';
import type {Lock} from '../../storage/server-lock.js';
import type {ServerParts} from '../parts.js';
import {isAnythingMissing} from './saving-again.js';

interface Reclaimed {
  lock: Lock;
  /** What has become of the folder, if more than some of its files went. */
  news?: string;
  /** A new data folder, with workspaces that the user must be told how to open. */
  other?: string;
}

/** These are not set aside: they belong to the running server, or are data folders themselves. */
const STAYS = /^(node|lock|lock\.json|server\.log|(replaced|rescued)-\d+)$/;

export const howToReach = (folder: string): string =>
  `To open those workspaces: reprise --data-dir ${quote(folder)}`;

/** Moves what the data folder holds into a folder inside it, since the data folder itself may be a mount point. */
function setAside(dataDir: string): string {
  const aside = replacedFolder(dataDir);
  makePrivateFolder(aside);
  for (const name of readdirSync(dataDir))
    if (!STAYS.test(name)) renameSync(join(dataDir, name), join(aside, name));
  return aside;
}

function moveTo(server: ServerParts, dataDir: string): void {
  server.mux.store.moveTo(dataDir);
  server.listener.moveTo(dataDir);
  server.mux.socket = socketPath(dataDir);
  for (const {saver} of server.mux.panes) saver.files?.moveTo(dataDir);
}

/** Leaves the data folder to the server that has taken it. */
function moveToRescueFolder(server: ServerParts, former: Lock, dataDir: string): Reclaimed {
  const rescued = rescuedFolder(dataDir);
  const lock = former.takeAgain(rescued);
  if (!lock) throw new Failure(`another server has both ${dataDir} and ${rescued}`);
  moveTo(server, rescued);
  return {
    lock,
    news: 'Another server has taken the data folder, so this one has moved its workspaces',
    other: rescued,
  };
}

export function reclaim(server: ServerParts, former: Lock, found: SavedState): Reclaimed {
  const {store} = server.mux;
  const state = former.state();
  // Clients name the socket after the resolved path, which changes if a link is left where the folder was.
  const dataDir = canonical(store.dataDir);
  if (state === 'held' && dataDir === store.dataDir) return {lock: former};
  const lock = former.takeAgain(dataDir);
  if (!lock) return moveToRescueFolder(server, former, dataDir);
  if (dataDir !== store.dataDir) moveTo(server, dataDir);
  const folder = `The data folder ${abbreviateHome(dataDir)}`;
  if (found === 'missing') return {lock, news: `${folder} was deleted or moved`};
  // A backup may have the very same workspaces, and then shows only by lacking later files.
  const isOlderCopy = state === 'replaced' && isAnythingMissing(server);
  if (found === 'ours' && !isOlderCopy) return {lock};
  return {
    lock,
    news: `${folder} was replaced, and the workspaces in it are set aside`,
    other: setAside(dataDir),
  };
}
