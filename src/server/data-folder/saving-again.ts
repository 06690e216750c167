/** Writes again what was deleted and is still in memory, and tells the user what is not. */
import {counted} from '../../base/amounts.js';
import {isKeyFileLost, restoreKeyFile} from '../../mux/key.js';
import {isNodeLinkGone, linkNode} from '../../mux/launch/node-link.js';
import type {Pane} from '../../mux/pane/pane.js';
import {abbreviateHome} from '../../platform/paths.js';
import {isLogGone, reopenLog} from '../../storage/log.js';
import {logFile} from '../../storage/paths.js';
import type {Server} from '../server.js';

/** With those of a workspace that is stopping, whose last save is still to come. */
const panesOf = ({workspaces}: Server): Pane[] => [...workspaces].flatMap(({panes}) => [...panes.values()]);

function areFilesMissing(server: Server): boolean {
  const {store, setups, atlas, checkpoints} = server;
  return (
    isLogGone() ||
    isNodeLinkGone() ||
    store.isStateMissing ||
    checkpoints.areMissing ||
    [store.scrollback, setups.files, atlas.files].some(files => files.missing().length > 0) ||
    panesOf(server).some(({saver}) => saver.areFilesMissing)
  );
}

export const isAnythingMissing = (server: Server): boolean =>
  areFilesMissing(server) || isKeyFileLost(server);

/**
 * `news` is what became of the folder as a whole. Every missing file is given up before the first `await`, so that
 * the saves which this starts do not begin another recovery.
 */
export async function saveAgain(server: Server, news: string | undefined): Promise<void> {
  const {store, setups, atlas, checkpoints} = server;
  const what = news ?? (areFilesMissing(server) && `Files in ${abbreviateHome(store.dataDir)} were deleted`);
  const key = restoreKeyFile(server);
  if (!what) return key;

  reopenLog(logFile(store.dataDir));
  linkNode(store.dataDir);
  const panes = panesOf(server);
  const shortened = panes.filter(({saver}) => saver.dropMissing());
  const stopped = store.scrollback.takeMissing().filter(name => !panes.some(({id}) => id === `%${name}`));
  const [lostSetups, lostCanvases] = [setups.saveAgain(), atlas.dropMissing()];
  const lost = [
    shortened.length > 0 && `the older scrollback of ${counted(shortened.length, 'pane')}`,
    stopped.length > 0 && `the scrollback of ${counted(stopped.length, 'stopped pane')}`,
    checkpoints.dropMissing() && 'checkpoints',
    lostCanvases > 0 && `${lostCanvases} of the canvases`,
    lostSetups > 0 && `the setup of ${counted(lostSetups, 'closed conversation')}`,
  ].filter(Boolean);
  await Promise.all([
    key,
    store.saveAgain(),
    setups.settled,
    atlas.saveAgain(),
    ...panes.map(({saver}) => saver.save()),
  ]);
  const outcome = [
    server.unsaved.length === 0 && 'All that the server holds is saved again',
    lost.length > 0 ? `Lost: ${lost.join(', ')}` : 'Nothing is lost',
  ].filter(Boolean);
  server.report([what, ...outcome].join('. '));
}
