/** Who has a conversation from history open, and whether and how it can be opened again. */
import {loadDriver} from '../../agents/driver.js';
import {findProgram} from '../../agents/registry.js';
import type {Setup} from '../../agents/setup.js';
import {Failure} from '../../model/failure.js';
import type {Handle} from '../../model/handle.js';
import type {Summary} from '../../model/turn.js';
import {abbreviateHome} from '../../storage/paths.js';
import {isFolder} from '../../storage/project.js';
import type {Found, Reopenable} from '../catalog.js';
import {type ConversationKey, ownerName} from '../claims.js';
import {type Environment, withoutParents} from '../environment.js';
import type {PaneSpec} from '../new-panes.js';
import {notInstalled} from '../pane/agent-plan.js';
import {processWith} from '../pane/evidence.js';
import {withoutFirstPrompt} from '../pane/first-prompt.js';
import type {Pane} from '../pane/pane.js';
import {folderGone} from '../pane/plan.js';
import type {Server} from '../server.js';
import {openSetup} from '../setups.js';
import type {Call} from './call.js';
import {folderOf} from './targets.js';

/** The pane that has it open, or else one that would resume it. */
export function paneWith(server: Server, key: ConversationKey): Pane | undefined {
  return (
    server.pane(server.claims.holder(key)?.pane) ??
    server.panes.find(
      ({record: {handle}}) => handle?.agent === key.agent && handle.id === key.id && !handle.fork,
    )
  );
}

/** A running agent's environment has its provider and its account. Whether there are checkpoints is for the caller to say. */
function environmentIn({server, env}: Call, {watch}: Pane): Environment | undefined {
  const {REPRISE_CHECKPOINTS = '', REPRISE_PANE = ''} = env;
  return (
    watch && {...withoutParents(watch.run.place.env, server.config.agents), REPRISE_CHECKPOINTS, REPRISE_PANE}
  );
}

/** For a conversation with no setup of its own, such as one from an earlier release, a stopped pane may know its options. */
function assumedSetup({store}: Server, {agent, id, cwd}: Summary): Setup {
  const record = store.state.workspaces
    .flatMap(({panes}) => panes)
    .find(({handle}) => handle?.agent === agent && handle.id === id);
  return record ? openSetup(store, record.id, record) : {options: [], changes: {}, cwd, at: 0};
}

/** Why a conversation cannot go on in a folder in which it was had. */
function obstacleIn({server}: Call, {source}: Found, folder: string): string | undefined {
  if (!isFolder(folder)) return folderGone(folder);
  return server.worktrees.survey([folder])(folder, source.updatedAt)?.isReplaced
    ? `the folder ${abbreviateHome(folder)} is now another repository's`
    : undefined;
}

/** A conversation's folder is not to be had. A branch of it could still go on in another. */
export class FolderLost extends Failure {
  constructor(
    readonly obstacle: string,
    /** With the folder that it had. */
    readonly found: Reopenable,
  ) {
    super(`${obstacle}, and the conversation reopens only there`);
  }
}

/** Adds the setup that a conversation has now. Throws if it cannot be opened. */
export async function reopenable(call: Call, found: Found): Promise<Reopenable> {
  const {server} = call;
  // Only its agent may be able to tell where an unreadable one was had.
  const summary = {...found.summary, cwd: found.summary.cwd || folderOf(call)};
  const pane = paneWith(server, summary);
  await pane?.observe();
  const env = pane && environmentIn(call, pane);
  const place = {...found.place, env: env ?? found.place.env};
  const reader = {place, driver: await loadDriver(place.agent)};
  const current = await (pane?.watch
    ? server.setups.caughtUp(pane.setup.current, summary.id, reader)
    : server.setups.current(summary, reader, pane?.setup.current ?? assumedSetup(server, summary)));
  const setup = await withoutFirstPrompt(current, reader, summary.id);
  const cwd = [setup.cwd, setup.startedIn].find(
    folder => folder !== undefined && !obstacleIn(call, found, folder),
  );
  if (!findProgram(place.agent.command, place.env, cwd)) throw new Failure(notInstalled(place.agent));
  if (cwd === undefined)
    throw new FolderLost(obstacleIn(call, found, setup.cwd) ?? '', {...found, place, setup, env});
  return {...found, place: {...place, cwd}, summary: {...summary, cwd}, setup, env};
}

/** A pane that goes on from a conversation, in `handle` or else in an empty one. */
export function paneFor({summary, setup, env}: Reopenable, handle: Handle | undefined): PaneSpec {
  const cwd = handle?.cwd ?? setup.cwd;
  return {kind: 'agent', agent: summary.agent, cwd, words: setup.options, handle, inherits: {setup, env}};
}

export const isOpenIn = (id: string, owner: string): Failure =>
  new Failure(`conversation ${id} is open in ${owner}; add --fork to go on in a branch`);

export async function checkFree({server}: Call, {place, summary}: Found): Promise<void> {
  await server.claims.afterInterruption(summary);
  const pid = await processWith(server, {driver: await loadDriver(place.agent), place}, summary.id);
  const holder = server.claims.holder(summary);
  if (holder) throw isOpenIn(summary.id, ownerName(holder));
  if (pid) throw isOpenIn(summary.id, `process ${pid}`);
}
