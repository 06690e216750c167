/** Who has a conversation from history open, and whether and how it can be opened again. */
import {loadDriver} from '../../../agents/driver.js';
import {homeIn} from '../../../agents/launch-home.js';
import type {Setup} from '../../../agents/setup.js';
import type {Environment} from '../../../base/environment.js';
import {Failure} from '../../../base/failure.js';
import type {Handle} from '../../../base/handle.js';
import {isMidTurn} from '../../../base/status.js';
import type {Summary} from '../../../base/turn.js';
import {type ConversationKey, ownerName} from '../../../mux/claims.js';
import {folderOf} from '../../../mux/commands/targets.js';
import {findAgent, whyNotFound, withProgram} from '../../../mux/launch/agent-program.js';
import {withoutParents} from '../../../mux/launch/environment.js';
import {processWith} from '../../../mux/launch/evidence.js';
import {folderGone} from '../../../mux/launch/plan.js';
import type {Mux} from '../../../mux/mux.js';
import type {PaneSpec} from '../../../mux/new-panes.js';
import type {Pane} from '../../../mux/pane/pane.js';
import {openSetup} from '../../../mux/setups.js';
import {withoutFirstPrompt} from '../../../mux/tracking/first-prompt.js';
import {abbreviateHome, isFolder} from '../../../platform/paths.js';
import type {Found, Reopenable} from '../found.js';
import type {ConversationCall} from './call.js';

/** Finds the pane that has a conversation open, or else one that would resume it. */
export function paneWith(
  mux: Pick<Mux, 'pane' | 'panes' | 'claims'>,
  key: ConversationKey,
): Pane | undefined {
  return (
    mux.pane(mux.claims.holder(key)?.pane) ??
    mux.panes.find(
      ({record: {handle}}) => handle?.agent === key.agent && handle.id === key.id && !handle.fork,
    )
  );
}

/** A running agent's environment has its provider and its account. Whether there are checkpoints is for the caller to say. */
function environmentIn({mux, env}: ConversationCall, {watch}: Pane): Environment | undefined {
  const {REPRISE_CHECKPOINTS = '', REPRISE_PANE = ''} = env;
  const own = watch && withoutParents(watch.run.agentStore.env, mux.config.agents);
  return own && {...own, REPRISE_CHECKPOINTS, REPRISE_PANE};
}

/** For a conversation with no setup of its own, such as one from an earlier release, a stopped pane may know its options. */
function assumedSetup({store}: Mux, {agent, id, cwd}: Summary): Setup {
  const record = store.paneRecords.find(({handle}) => handle?.agent === agent && handle.id === id);
  return record ? openSetup(store, record.id, record) : {options: [], changes: {}, cwd, at: 0};
}

/** Why a conversation cannot go on in a folder in which it ran. */
function obstacleIn({catalog}: ConversationCall, {source}: Found, folder: string): string | undefined {
  if (!isFolder(folder)) return folderGone(folder);
  return catalog.worktrees.survey([folder])(folder, source.updatedAt)?.isReplaced
    ? `the folder ${abbreviateHome(folder)} is now another repository's`
    : undefined;
}

/** A conversation's folder is gone, or is now another repository's. A branch of it could still go on in another. */
export class FolderLost extends Failure {
  constructor(
    readonly obstacle: string,
    /** Its summary still has the lost folder. */
    readonly found: Reopenable,
  ) {
    super(`${obstacle}, and the conversation reopens only there`);
  }
}

/** Adds the setup that a conversation has now. Throws if it cannot be opened. */
export async function reopenable(call: ConversationCall, found: Found): Promise<Reopenable> {
  const {mux} = call;
  // Only its agent may be able to tell where an unreadable conversation ran.
  const summary = {...found.summary, cwd: found.summary.cwd || folderOf(call)};
  const pane = paneWith(mux, summary);
  await pane?.refreshRecord({thorough: true});
  const env = pane && environmentIn(call, pane);
  const listed = {...found.agentStore, env: env ?? found.agentStore.env};
  const {agent} = listed;
  const reader = {agentStore: listed, driver: await loadDriver(agent)};
  const current = await (pane?.watch
    ? mux.setups.caughtUp(pane.setup.current, summary.id, reader)
    : mux.setups.current(summary, reader, pane?.setup.current ?? assumedSetup(mux, summary)));
  const setup = await withoutFirstPrompt(current, reader, summary.id);
  const cwd = [setup.cwd, setup.startedIn].find(
    folder => folder !== undefined && !obstacleIn(call, found, folder),
  );
  const installed = await findAgent(mux, agent, {
    env: listed.env,
    cwd: cwd ?? folderOf(call),
    home: homeIn(agent, listed.env),
    had: setup,
    isChosen: env !== undefined,
  });
  if (!installed) throw new Failure(whyNotFound(agent, setup.program));
  const agentStore = installed.isFromShell ? withProgram(listed, installed) : listed;
  if (cwd === undefined)
    throw new FolderLost(obstacleIn(call, found, setup.cwd) ?? '', {...found, agentStore, setup, env});
  return {...found, agentStore: {...agentStore, cwd}, summary: {...summary, cwd}, setup, env};
}

/** Describes a pane with a conversation's setup. It opens `handle`, or else an empty conversation. */
export function paneFor({summary, setup, env}: Reopenable, handle: Handle | undefined): PaneSpec {
  const cwd = handle?.cwd ?? setup.cwd;
  return {kind: 'agent', agent: summary.agent, cwd, argv: setup.options, handle, inherits: {setup, env}};
}

export const isOpenIn = (id: string, owner: string): Failure =>
  new Failure(`conversation ${id} is open in ${owner}; add --fork to go on in a branch`);

export async function checkFree({mux}: ConversationCall, {agentStore, summary}: Found): Promise<void> {
  await mux.claims.afterInterruption(summary);
  const pid = await processWith(mux, {driver: await loadDriver(agentStore.agent), agentStore}, summary.id);
  const holder = mux.claims.holder(summary);
  if (holder) throw isOpenIn(summary.id, ownerName(holder));
  if (pid) throw isOpenIn(summary.id, `process ${pid}`);
}

/** What the user should know before a pane is moved to another conversation. */
export function stopWarnings({status}: Pane): string[] {
  return [
    ...(isMidTurn(status.current) ? ['The agent is working, and will be stopped.'] : []),
    'An unsent draft will be lost. The conversation stays in history.',
  ];
}
