/** Chooses the program and the environment with which an agent starts: the caller's own, or those of the user's shell. */
import {basename} from 'node:path';
import {isDeepStrictEqual} from 'node:util';
import {loadDriver} from '../../agents/driver.js';
import {canRun, type Installed, joinPaths, onPath, type Place} from '../../agents/finder.js';
import {homeIn} from '../../agents/launch-home.js';
import type {Agent} from '../../agents/registry.js';
import {type Setup, type ShellProgram, variableDifferences} from '../../agents/setup.js';
import {withHome} from '../../agents/store-location.js';
import {type AgentStore, agentStoreOf} from '../../agents/store.js';
import type {Home} from '../../base/handle.js';
import {findProgram} from '../../platform/paths.js';
import type {Services} from '../services.js';

interface Wanted extends Place {
  /** The setup that the agent had, unless this is its first launch. */
  had?: Pick<Setup, 'program' | 'variables'>;
  home?: Home;
  /** The environment is a running agent's, or one that the user gave for this launch, so it goes before the shell's. */
  isChosen?: boolean;
}

export const notInstalled = ({name, command}: Agent): string =>
  `${name} is not installed: "${command}" is not on PATH`;

/** Returns the wrapper, such as `npx` or `firejail`, that the agent was started behind. */
const wrapperIn = (agent: Agent, program: ShellProgram | undefined): string | undefined =>
  program?.agent === agent.id && (program.words?.length ?? 0) > 1 ? program.words?.[0] : undefined;

export function whyNotFound(agent: Agent, had: ShellProgram | undefined): string {
  const wrapper = wrapperIn(agent, had);
  return wrapper
    ? `${agent.name} was started through ${basename(wrapper)}, which was not found`
    : notInstalled(agent);
}

/** What the setup of a launch keeps of how its program was found. */
export function programToKeep(
  agent: Agent,
  installed: Installed,
  had?: ShellProgram,
): ShellProgram | undefined {
  if (had?.agent === agent.id && had.words?.[0] === installed.file) return had;
  const {file, lead, isFromShell} = installed;
  // A wrapper may be a sandbox, so it is kept even if the alias that named it is changed.
  return isFromShell ? {agent: agent.id, ...(lead.length > 0 && {words: [file, ...lead]})} : undefined;
}

/** The very program that the agent was started with, if that is still there. */
function asStarted(
  {words: [program, ...lead] = [], path}: ShellProgram,
  place: Place,
): Installed | undefined {
  const env = {...place.env, PATH: joinPaths(path, place.env['PATH'])};
  const file =
    program && (findProgram(program, env) ?? (lead.length > 0 && findProgram(basename(program), env)));
  return file ? {file, lead, flags: [], env, isFromShell: true} : undefined;
}

/** A store whose agent's own commands, such as a headless turn, run as it was found. */
export const withProgram = (store: AgentStore, {file, lead, env}: Installed): AgentStore => ({
  ...store,
  // The store's own variables say where it is, whatever the shell has made of them.
  env: withHome(store.agent, {...env, ...store.agent.env}, homeIn(store.agent, store.env)),
  program: [file, ...lead],
});

/** Of the two environments, the first that has the program and the agent's former variables is taken. */
export async function findAgent(
  {config: {finder}, setups}: Pick<Services, 'config' | 'setups'>,
  agent: Agent,
  {env, cwd, had, home, isChosen}: Wanted,
): Promise<Installed | undefined> {
  const place = {env, cwd};
  const kept = had?.program?.agent === agent.id ? had.program : undefined;
  const own = (): Installed | undefined => (kept && asStarted(kept, place)) ?? onPath(agent.command, place);
  const inShell = async (): Promise<Installed | undefined> => {
    const found = await finder.agentInShell(agent, place);
    const shellEnv = kept?.words && (found?.env ?? (await finder.shellEnvironment(place)));
    return (shellEnv && asStarted(kept, {env: shellEnv, cwd})) ?? found;
  };
  const differences = async (installed: Installed): Promise<number> => {
    if (!(await canRun(installed.file, installed.env))) return Infinity;
    if (!had?.variables) return 0;
    const agentStore = agentStoreOf(agent, {cwd, home}, {...installed.env, ...agent.env});
    const variables = await setups.fingerprints({agentStore, driver: await loadDriver(agent)});
    return variableDifferences(had.variables, variables).length;
  };

  let best: {installed: Installed; differences: number} | undefined;
  for (const look of kept && !isChosen ? [inShell, own] : [own, inShell]) {
    const installed = await look();
    // The wrapper may be a sandbox, without which the agent would have more permission than it had.
    if (!installed || (wrapperIn(agent, kept) && !isDeepStrictEqual(installed.lead, kept?.words?.slice(1))))
      continue;
    const count = await differences(installed);
    if (count === 0) return installed;
    if (!best || count < best.differences) best = {installed, differences: count};
  }
  return best?.installed;
}
