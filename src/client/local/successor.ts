/**
 * A client that is blocked on its terminal, as over a stalled ssh link, can miss the news of a restart: the old
 * server exits with it unsent, or the client's next write fails before it is read. So it asks whoever listens now.
 */
import type {ScreenState} from '../../protocol/screen-state.js';
import {thisBuild} from '../../storage/version.js';
import {Restarted} from '../../protocol/link.js';
import type {Location} from './location.js';
import {openLink} from './open-link.js';

/** Resolves to undefined unless another server than `former` is running the workspace that was on the screen. */
export async function missedRestart(
  location: Location,
  former: number,
  shown: ScreenState,
): Promise<Restarted | undefined> {
  const link = await openLink(location, {start: false, typed: true, anyProtocol: true});
  const running = (await link.call('workspaces').finally(() => link.close())).filter(({running}) => running);
  const workspace = running.find(({tabs}) =>
    tabs.some(({panes}) => panes.some(({id}) => shown.panes.some(pane => pane.id === id))),
  );
  if (!workspace || !link.server || link.server.pid === former) return undefined;
  const {project, name} = workspace;
  return new Restarted({
    type: 'restart',
    state: 'begun',
    build: link.server.build ?? thisBuild(),
    project,
    name,
    pane: shown.focus,
  });
}
