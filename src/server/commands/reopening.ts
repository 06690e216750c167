/** Who has a conversation from history open, and whether it can be opened again. */
import {loadDriver} from '../../agents/driver.js';
import {findProgram} from '../../agents/registry.js';
import {Failure} from '../../model/failure.js';
import type {Handle} from '../../model/handle.js';
import {isFolder} from '../../storage/project.js';
import type {Found} from '../catalog.js';
import {notInstalled, processWith} from '../pane/agent-plan.js';
import type {Pane} from '../pane/pane.js';
import {folderGone} from '../pane/plan.js';
import type {Server} from '../server.js';
import type {Call} from './call.js';

export function paneWith({panes}: Server, {agent, id}: Pick<Handle, 'agent' | 'id'>): Pane | undefined {
  const named = panes.filter(
    ({record: {handle}}) => handle?.agent === agent && handle.id === id && !handle.fork,
  );
  return named.find(({holdsConversation}) => holdsConversation) ?? named[0];
}

/** Returns it as it is found from its own folder. */
export function checkOpens(found: Found): Found {
  const {
    place,
    summary: {cwd},
  } = found;
  if (!isFolder(cwd)) throw new Failure(`${folderGone(cwd)}, and the conversation reopens only there`);
  if (!findProgram(place.agent.command, place.env, cwd)) throw new Failure(notInstalled(place.agent));
  return {...found, place: {...place, cwd}};
}

export async function checkFree({server}: Call, {place, summary}: Found): Promise<void> {
  const pid = await processWith(server, {driver: await loadDriver(place.agent), place}, summary.id);
  const pane = paneWith(server, summary);
  const owner = pane?.holdsConversation
    ? `pane ${pane.id}`
    : server.catalog.busy.has(summary.id)
      ? 'another headless turn'
      : pid && `process ${pid}`;
  if (owner)
    throw new Failure(`conversation ${summary.id} is open in ${owner}; add --fork to go on in a branch`);
}
