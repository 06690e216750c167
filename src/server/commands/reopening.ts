/** Who has a conversation from history open, and whether and how it can be opened again. */
import {loadDriver} from '../../agents/driver.js';
import {findProgram} from '../../agents/registry.js';
import {Failure} from '../../model/failure.js';
import type {Handle} from '../../model/handle.js';
import {isFolder} from '../../storage/project.js';
import type {Found, Reopenable} from '../catalog.js';
import {type ConversationKey, ownerName} from '../claims.js';
import {withoutParents} from '../environment.js';
import type {PaneSpec} from '../new-panes.js';
import {notInstalled} from '../pane/agent-plan.js';
import {processWith} from '../pane/evidence.js';
import {withoutFirstPrompt} from '../pane/first-prompt.js';
import type {Pane} from '../pane/pane.js';
import {folderGone} from '../pane/plan.js';
import type {Server} from '../server.js';
import type {Call} from './call.js';

/** The pane that has it open, or else one that would resume it. */
export function paneWith(server: Server, key: ConversationKey): Pane | undefined {
  return (
    server.pane(server.claims.holder(key)?.pane) ??
    server.panes.find(
      ({record: {handle}}) => handle?.agent === key.agent && handle.id === key.id && !handle.fork,
    )
  );
}

/** Adds the setup that a conversation has now. Throws if it cannot be opened. */
export async function reopenable({server}: Call, found: Found): Promise<Reopenable> {
  const {summary} = found;
  const pane = paneWith(server, summary);
  await pane?.observe();
  // A running agent's environment is known, and with it the provider and the account.
  const env = pane?.watch?.run.place.env;
  const place = {...found.place, env: env ? withoutParents(env, server.config.agents) : found.place.env};
  const reader = {place, driver: await loadDriver(place.agent)};
  const assumed = pane?.setup.current ?? {options: [], changes: {}, cwd: summary.cwd, at: 0};
  const current = pane?.watch ? assumed : await server.setups.current(summary, reader, assumed);
  const setup = await withoutFirstPrompt(current, reader, summary.id);
  const cwd = [setup.cwd, setup.startedIn].find(folder => folder !== undefined && isFolder(folder));
  if (cwd === undefined)
    throw new Failure(`${folderGone(setup.cwd)}, and the conversation reopens only there`);
  if (!findProgram(place.agent.command, place.env, cwd)) throw new Failure(notInstalled(place.agent));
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
  const pid = await processWith(server, {driver: await loadDriver(place.agent), place}, summary.id);
  const holder = server.claims.holder(summary);
  if (holder) throw isOpenIn(summary.id, ownerName(holder));
  if (pid) throw isOpenIn(summary.id, `process ${pid}`);
}
