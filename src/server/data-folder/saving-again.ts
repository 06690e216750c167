/** Writes again what was deleted and is still in memory, and tells the user what is not. */
import {counted} from '../../base/amounts.js';
import type {FeatureFiles} from '../../features/feature.js';
import {isKeyFileLost, restoreKeyFile} from '../../mux/key.js';
import {isNodeLinkGone, linkNode} from '../../mux/launch/node-link.js';
import type {Pane} from '../../mux/pane/pane.js';
import {abbreviateHome} from '../../platform/paths.js';
import {isLogGone, reopenLog} from '../../storage/log.js';
import {logFile} from '../../storage/paths.js';
import type {ServerParts} from '../parts.js';

/** The panes of a workspace that is stopping count too, since their last save is still to come. */
const panesOf = ({mux: {workspaces}}: ServerParts): Pane[] =>
  [...workspaces].flatMap(({panes}) => [...panes.values()]);

const featureFiles = ({features}: ServerParts): FeatureFiles[] => features.flatMap(({files}) => files ?? []);

function areFilesMissing(server: ServerParts): boolean {
  const {store, setups} = server.mux;
  return (
    isLogGone() ||
    isNodeLinkGone() ||
    store.isStateMissing ||
    store.journal.isMissing ||
    featureFiles(server).some(files => files.areMissing()) ||
    [store.scrollback, setups.files].some(files => files.missing().length > 0) ||
    panesOf(server).some(({saver}) => saver.areFilesMissing)
  );
}

export const isAnythingMissing = (server: ServerParts): boolean =>
  areFilesMissing(server) || isKeyFileLost(server.mux);

/**
 * `news` is what became of the folder as a whole. Every missing file is given up before the first `await`, so that
 * the saves which this starts do not begin another recovery.
 */
export async function saveAgain(server: ServerParts, news: string | undefined): Promise<void> {
  const {store, setups} = server.mux;
  const what = news ?? (areFilesMissing(server) && `Files in ${abbreviateHome(store.dataDir)} were deleted`);
  const key = restoreKeyFile(server.mux);
  if (!what) return key;

  reopenLog(logFile(store.dataDir));
  linkNode(store.dataDir);
  const panes = panesOf(server);
  const shortened = panes.filter(({saver}) => saver.dropMissing());
  const stopped = store.scrollback.takeMissing().filter(name => !panes.some(({id}) => id === `%${name}`));
  const lostSetups = setups.saveAgain();
  const lost = [
    shortened.length > 0 && `the older scrollback of ${counted(shortened.length, 'pane')}`,
    stopped.length > 0 && `the scrollback of ${counted(stopped.length, 'stopped pane')}`,
    ...featureFiles(server).map(files => files.dropMissing()),
    lostSetups > 0 && `the setup of ${counted(lostSetups, 'closed conversation')}`,
  ].filter(Boolean);
  await Promise.all([
    key,
    store.saveAgain(),
    store.journal.saveAgain(),
    setups.settled,
    ...featureFiles(server).flatMap(files => files.saveAgain?.() ?? []),
    ...panes.map(({saver}) => saver.save()),
  ]);
  const outcome = [
    server.mux.unsaved.length === 0 && 'All that the server holds is saved again',
    lost.length > 0 ? `Lost: ${lost.join(', ')}` : 'Nothing is lost',
  ].filter(Boolean);
  server.mux.problems.report([what, ...outcome].join('. '));
}
