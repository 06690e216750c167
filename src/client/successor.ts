/**
 * A client that is blocked on its terminal, as over a stalled ssh link, can miss the news of a restart: the old
 * server exits with it unsent, or the client's next write fails before it is read. So it asks whoever listens now.
 */
import type {ScreenState, WorkspaceListing} from '../protocol/screen-state.js';
import {thisBuild} from '../storage/version.js';
import {Link, Restarted} from './link.js';
import {callerAt, type Location} from './local/location.js';

/** Undefined unless another server than `former` is running the workspace that was on the screen. */
export async function missedRestart(
  location: Location,
  former: number,
  shown: ScreenState,
): Promise<Restarted | undefined> {
  const link = await Link.open(
    location,
    {start: false, anyProtocol: true, caller: () => callerAt(location)},
    {notice: () => undefined, request: () => Promise.resolve(null)},
  );
  let listing = '';
  await link.run(['workspaces', '--json'], text => (listing += text)).finally(() => link.close());
  const running = (JSON.parse(listing) as WorkspaceListing[]).filter(({running}) => running);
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
  });
}
