/** Gathers what the resume decision needs, and turns the decision into a command line. */
import {randomUUID} from 'node:crypto';
import {resolve} from 'node:path';
import {type Driver, loadDriver} from '../../agents/driver.js';
import {readOptions} from '../../agents/options.js';
import {type Agent, findProgram} from '../../agents/registry.js';
import {agentArgs, decideResume} from '../../agents/resume.js';
import {isStored} from '../../agents/store.js';
import type {Handle} from '../../model/handle.js';
import {isFolder} from '../../storage/project.js';
import type {Environment} from '../environment.js';
import type {Pane} from './pane.js';
import {folderGone, NEW, type Plan, planStandIn} from './plan.js';

export interface AgentRun {
  agent: Agent;
  driver: Driver | undefined;
  /** What any conversation of this run is recorded with. */
  place: Pick<Handle, 'agent' | 'cwd' | 'home'>;
}

export const notInstalled = ({name, command}: Agent): string =>
  `${name} is not installed: "${command}" is not on PATH`;

function withHome(agent: Agent, env: Environment, home: string | undefined): Environment {
  const variable = agent.home?.variable;
  const others = Object.fromEntries(Object.entries(env).filter(([name]) => name !== variable));
  return variable && home !== undefined ? {...others, [variable]: home} : others;
}

/** Sets the pane's handle to the conversation that the plan opens. */
export async function planAgent(
  pane: Pane,
  paneEnv: Environment,
  firstArgs?: readonly string[],
): Promise<Plan> {
  const {record, server} = pane;
  const agent = server.config.agents.get(record.agent ?? '');
  if (!agent) return planStandIn(pane, paneEnv, `agents.json no longer has "${record.agent ?? ''}"`);
  const file = findProgram(agent.command, paneEnv, record.cwd);
  if (!file) return planStandIn(pane, paneEnv, notInstalled(agent));

  const {handle} = record;
  const userArgs = firstArgs ?? pane.words ?? [];
  const options = readOptions(agent, userArgs);
  const cwd = handle?.cwd ?? record.cwd;
  if (!isFolder(cwd)) return planStandIn(pane, paneEnv, folderGone(cwd));
  const inline = server.config.settings['agents.inline'];
  const given: Environment = {...paneEnv, ...agent.env, ...(inline && agent.inline.env)};
  const home = handle ? handle.home : given[agent.home?.variable ?? ''] || undefined;
  const env = withHome(agent, given, home);
  const [driver, stored] = await Promise.all([loadDriver(agent), handle && isStored(agent, handle, env)]);

  // Nothing waits from here on, so two panes cannot both find a conversation free.
  const openIn = handle && server.rivalFor(handle, pane)?.id;
  const {keepAside, ...launch} = firstArgs
    ? {...NEW, keepAside: false}
    : decideResume(agent, {handle, stored, openIn});
  const place = {agent: agent.id, cwd: resolve(cwd, options.folder ?? '.'), home};
  const resume = launch.outcome === 'resumed';
  if (keepAside) record.aside = handle;
  if (resume && handle) handle.recorded = true;
  else {
    const assigns = agent.resume.strategy === 'assigned-id' && !options.choosesConversation;
    record.handle = assigns ? {...place, id: randomUUID(), recorded: false} : undefined;
  }
  record.cwd = place.cwd;
  pane.holdsConversation = true;

  const conversation = record.handle && {id: record.handle.id, resume};
  const args = agentArgs(agent, {conversation, cwd, inline, userArgs});
  const notes = launch.reason ? [`a fresh conversation, because ${launch.reason}`] : [];
  if (!pane.words)
    notes.push("this pane's options cannot be read without the key that they were stored under");
  return {runs: 'agent', file, args, cwd, env, launch, notes, agent: {agent, driver, place}};
}
