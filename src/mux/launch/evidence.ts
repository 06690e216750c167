/** Gathers what the resume decision needs to know of a pane's conversation. */
import {setTimeout as delay} from 'node:timers/promises';
import type {Driver} from '../../agents/driver.js';
import {ownerByCommandLine} from '../../agents/recognition.js';
import type {Agent} from '../../agents/registry.js';
import type {Evidence} from '../../agents/resume.js';
import {agentStoreOf, isStored} from '../../agents/store.js';
import type {ToolCall} from '../../agents/tool-calls.js';
import type {Environment} from '../../base/environment.js';
import type {Handle} from '../../base/handle.js';
import {log} from '../../storage/log.js';
import type {PaneCore} from '../pane/core.js';
import type {Services} from '../services.js';
import type {AgentRun} from '../tracking/agent-run.js';
import {ownerInOtherServer} from './other-servers.js';

/** After a crash of the server alone, its agents take a moment to act on their hang-up. */
const OWNER_WAIT = {times: 12, everyMs: 250};

/** The process that has a conversation open, by the agent's own record or else by its command line, or by another server's. */
export async function processWith(
  mux: Pick<Services, 'panes' | 'socket'>,
  {driver, agentStore}: Pick<AgentRun, 'driver' | 'agentStore'>,
  id: string,
): Promise<number | undefined> {
  const isOurs = (group: number): boolean => mux.panes.some(({watch}) => watch?.pid === group);
  const owner = await (driver.owner
    ? driver.owner(id, agentStore)
    : ownerByCommandLine(agentStore.agent, id, isOurs));
  return owner ?? ownerInOtherServer(mux.socket, agentStore.agent, id);
}

async function outsideOwner(pane: PaneCore, run: AgentRun, handle: Handle): Promise<string | undefined> {
  for (let tries = 0; !handle.fork && !pane.binding.rival(handle); tries++) {
    const pid = await processWith(pane.mux, run, handle.id);
    if (pid === undefined) break;
    if (tries === OWNER_WAIT.times) return `process ${pid}`;
    await delay(OWNER_WAIT.everyMs);
  }
  return undefined;
}

/** What the agent's store says of a handle. A store that cannot be read says nothing. */
export async function examine(
  pane: PaneCore,
  run: AgentRun,
  given: Handle | undefined,
): Promise<Omit<Evidence, 'policy'> & {unfinished?: ToolCall}> {
  const {driver, agentStore} = run;
  try {
    const successor = await driver.beforeLaunch?.(given?.id, agentStore);
    const handle = given && {
      ...given,
      ...(successor !== undefined && {id: successor, recorded: false}),
      // A version that cannot fork would open the source itself.
      ...(given.fork && !run.agent.resume.fork && {fork: false}),
    };
    const stored = handle && (await isStored(agentStore, driver, handle.id));
    if (!handle || !(stored ?? handle.recorded)) return {handle, stored};
    const owner = await outsideOwner(pane, run, handle);
    return {handle, stored, owner, unfinished: await driver.unfinishedCall?.(handle.id, agentStore)};
  } catch (error) {
    log(error);
    return {handle: given};
  }
}

/** A conversation that could not be resumed is tried again, for as long as the one that replaced it is empty. */
export async function handleToTry(
  {record, mux}: PaneCore,
  agent: Agent,
  driver: Driver,
  env: Environment,
): Promise<Handle | undefined> {
  const {handle, aside, retryAside, prompted} = record;
  if (!retryAside || aside?.agent !== agent.id || prompted || handle?.recorded) return handle;
  // A pane whose own conversation it is comes first, though it may not have got as far as claiming it.
  if (mux.panes.some(({record: {handle}}) => handle?.id === aside.id && !handle.fork)) return handle;
  return handle && (await isStored(agentStoreOf(agent, handle, env), driver, handle.id)) ? handle : aside;
}
