/** Gathers what the resume decision needs, and turns the decision into a command line. */
import {dirname, resolve} from 'node:path';
import {setTimeout as delay} from 'node:timers/promises';
import {type Driver, loadDriver} from '../../agents/driver.js';
import {type LaunchOptions, readOptions} from '../../agents/options.js';
import {ownerByCommandLine} from '../../agents/recognition.js';
import {type Agent, findProgram} from '../../agents/registry.js';
import {agentCommand, decideResume, type Evidence, newId} from '../../agents/resume.js';
import {historyFile, isStored, type Place, placeOf} from '../../agents/store.js';
import {describeCall} from '../../agents/tool-calls.js';
import type {Fitted} from '../../agents/versions.js';
import type {Handle} from '../../model/handle.js';
import {makePrivateFolder} from '../../storage/paths.js';
import {isFolder} from '../../storage/project.js';
import type {Environment} from '../environment.js';
import {log} from '../log.js';
import type {Server} from '../server.js';
import type {Pane} from './pane.js';
import {type Attempt, folderGone, NEW, type Plan, planStandIn} from './plan.js';

export interface AgentRun {
  agent: Fitted;
  driver: Driver;
  place: Place;
  /** What any conversation of this run is recorded with. */
  origin: Pick<Handle, 'agent' | 'cwd' | 'home'>;
  /** The prompt that it was launched with. */
  prompt: string;
}

/** After a crash of the server alone, its agents take a moment to act on their hang-up. */
const OWNER_WAIT = {times: 12, everyMs: 250};

export const notInstalled = ({name, command}: Agent): string =>
  `${name} is not installed: "${command}" is not on PATH`;

export const homeIn = ({home}: Agent, env: Environment): string | undefined =>
  env[home?.variable ?? ''] || undefined;

export function withHome(agent: Agent, env: Environment, home: string | undefined): Environment {
  const variable = agent.home?.variable;
  const others = Object.fromEntries(Object.entries(env).filter(([name]) => name !== variable));
  return variable && home !== undefined ? {...others, [variable]: home} : others;
}

/** The stored conversation that the user's own arguments open or fork. */
export async function chosenHandle(
  {driver, place, origin}: AgentRun,
  {chosen, forks}: LaunchOptions,
): Promise<Handle | undefined> {
  if (chosen === undefined || (await isStored(place, driver, chosen)) === false) return undefined;
  return {...origin, id: chosen, recorded: true, ...(forks && {fork: true})};
}

/** The process that has a conversation open, by the agent's own record or else by its command line. */
export function processWith(
  server: Server,
  {driver, place}: Pick<AgentRun, 'driver' | 'place'>,
  id: string,
): Promise<number | undefined> {
  const isOurs = (group: number): boolean => server.panes.some(({watch}) => watch?.pid === group);
  return driver.owner ? driver.owner(id, place) : ownerByCommandLine(place.agent, id, isOurs);
}

async function outsideOwner(pane: Pane, run: AgentRun, handle: Handle): Promise<string | undefined> {
  for (let tries = 0; !handle.fork && !pane.server.rivalFor(handle, pane); tries++) {
    const pid = await processWith(pane.server, run, handle.id);
    if (pid === undefined) break;
    if (tries === OWNER_WAIT.times) return `process ${pid}`;
    await delay(OWNER_WAIT.everyMs);
  }
  return undefined;
}

/** What the agent's store says of a handle. A store that cannot be read says nothing. */
async function examine(
  pane: Pane,
  run: AgentRun,
  given: Handle | undefined,
): Promise<Omit<Evidence, 'policy'> & {warning?: string}> {
  const {driver, place} = run;
  try {
    const successor = await driver.beforeLaunch?.(given?.id, place);
    const handle = given && {
      ...given,
      ...(successor !== undefined && {id: successor, recorded: false}),
      // A version that cannot fork would open the source itself.
      ...(given.fork && !run.agent.resume.fork && {fork: false}),
    };
    const stored = handle && (await isStored(place, driver, handle.id));
    if (!handle || !(stored ?? handle.recorded)) return {handle, stored};
    const owner = await outsideOwner(pane, run, handle);
    const call = await driver.unfinishedCall?.(handle.id, place);
    return {
      handle,
      stored,
      owner,
      warning:
        call &&
        `the last turn stopped in a call of ${describeCall(call)} with no result; check its effects before you retry`,
    };
  } catch (error) {
    log(error);
    return {handle: given};
  }
}

/** A conversation that could not be resumed is tried again, for as long as the one that replaced it is empty. */
async function handleToTry(
  {record}: Pane,
  agent: Agent,
  driver: Driver,
  env: Environment,
): Promise<Handle | undefined> {
  const {handle, aside, retryAside, prompted} = record;
  if (!retryAside || aside?.agent !== agent.id || prompted || handle?.recorded) return handle;
  return handle && (await isStored(placeOf(agent, handle, env), driver, handle.id)) ? handle : aside;
}

/** Sets the pane's handle to the conversation that the plan opens, unless the attempt has been overtaken. */
export async function planAgent(
  pane: Pane,
  paneEnv: Environment,
  {firstArgs, policy, failure, overtaken}: Attempt,
): Promise<Plan> {
  const {record, server} = pane;
  const {settings, agents} = server.config;
  const declared = agents.get(record.agent ?? '');
  if (!declared) return planStandIn(pane, paneEnv, `agents.json no longer has "${record.agent ?? ''}"`);
  const file = findProgram(declared.command, paneEnv, record.cwd);
  if (!file) return planStandIn(pane, paneEnv, notInstalled(declared));
  const given = {...paneEnv, ...declared.env};
  const [agent, driver] = await Promise.all([server.probes.fit(declared, file, given), loadDriver(declared)]);

  const earlier = await handleToTry(pane, agent, driver, given);
  const cwd = earlier?.cwd ?? record.cwd;
  if (!isFolder(cwd)) return planStandIn(pane, paneEnv, folderGone(cwd));
  const options = readOptions(agent, firstArgs ?? []);
  const origin = {
    agent: agent.id,
    cwd: resolve(cwd, options.folder ?? '.'),
    home: earlier ? earlier.home : (record.home ?? homeIn(agent, given)),
  };
  const run = {agent, driver, origin, place: placeOf(agent, origin, given), prompt: options.prompt};
  const {warning, ...evidence} = await examine(
    pane,
    run,
    firstArgs ? await chosenHandle(run, options) : earlier,
  );

  const policyArgs = evidence.handle
    ? await server.catalog.policyToRestore(evidence.handle.id, run.place)
    : [];

  // Nothing waits from here on, so two panes cannot both find a conversation free.
  const {handle} = evidence;
  const rival = handle && server.rivalFor(handle, pane);
  const owner = rival ? `pane ${rival.id}` : evidence.owner;
  const {aside, ...decided} = decideResume(agent, {
    ...evidence,
    owner,
    failure,
    policy,
    prompted: record.prompted,
  });
  const resume = decided.outcome === 'resumed';
  // The user's own arguments stand, unless they would open a conversation that is open already.
  const asGiven = firstArgs && !(handle && !resume) ? firstArgs : undefined;
  const launch = asGiven && !resume ? NEW : resume ? {...decided, reason: warning ?? null} : decided;
  const plan: Plan = {runs: 'agent', file, args: [], cwd, env: {}, launch, notes: [], agent: run};
  if (overtaken() || launch.outcome === 'asking') return plan;

  const id = resume || (asGiven && options.choosesConversation) ? undefined : newId(agent);
  if (aside) Object.assign(record, {aside: handle, retryAside: aside === 'retry' || undefined});
  else if (earlier === record.aside) Object.assign(record, {aside: undefined, retryAside: undefined});
  record.handle =
    resume && handle
      ? {...handle, recorded: true}
      : id === undefined
        ? undefined
        : {...origin, id, recorded: false};
  Object.assign(record, {cwd: origin.cwd, home: origin.home, prompted: undefined});
  pane.launcher.holdsHandle = true;
  if (id !== undefined && agent.resume.strategy === 'history-file')
    makePrivateFolder(dirname(historyFile(agent, id)));

  const conversation = record.handle && !(asGiven && resume) ? {...record.handle, resume} : undefined;
  const ownArgs = asGiven ?? pane.words ?? [];
  const userArgs = [
    ...(resume && !ownArgs.some(word => agent.options.policy.includes(word.replace(/=.*/s, '')))
      ? policyArgs
      : []),
    ...ownArgs,
  ];
  const {args, env} = agentCommand(agent, {
    conversation,
    cwd,
    userArgs,
    inline: settings['agents.inline'],
    hooks: settings['agents.hooks'],
  });
  const notes = launch.reason
    ? [resume ? launch.reason : `a fresh conversation, because ${launch.reason}`]
    : [];
  if (!pane.words)
    notes.push("this pane's options cannot be read without the key that they were stored under");
  return {...plan, args, notes, env: withHome(agent, {...given, ...env}, origin.home)};
}
