/** Starts a task in a new worktree, or in one for each of several agents. */
import {existsSync} from 'node:fs';
import type {Agent} from '../../agents/registry.js';
import {Cancelled, Failure} from '../../base/failure.js';
import {isWorkTreeTop} from '../../git/git-folder.js';
import {projectOf} from '../../git/project.js';
import {folderFor} from '../../git/worktrees/add.js';
import {Checkouts} from '../../git/worktrees/checkouts.js';
import {NEW_WORKTREE} from '../../protocol/commands/review.js';
import {usageError} from '../../protocol/parse-command.js';
import {gitAccessOf} from '../git-access.js';
import {type Call, choose, type Handlers} from './call.js';
import {agentChoices, checkedSpec, newTab, openTab} from './creating.js';
import {trustedSetupCommand, worktreeFor} from './new-worktree.js';
import {addressOf} from './targets.js';

const LONGEST_NAME = 32;
const FILLERS = new Set(['a', 'an', 'the', 'please']);
/** A name that is cut after one of these reads as if it were broken. */
const DANGLING = /(-(and|as|at|by|for|from|in|into|of|on|or|so|that|to|when|with))+$/;

/** The task's first words, in any script, as a name that git and a shell take unquoted. */
export function branchNameFor(task: string): string {
  const words =
    task
      .normalize('NFC')
      .toLowerCase()
      .replace(/['’]/g, '')
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const [first = 'task', ...rest] = words.filter(word => !FILLERS.has(word));
  let name = Array.from(first).slice(0, LONGEST_NAME).join('');
  for (const word of rest) {
    if (name.length + word.length >= LONGEST_NAME) return name.replace(DANGLING, '');
    name += `-${word}`;
  }
  return name;
}

async function askForTask({client}: Call): Promise<string> {
  const task = await client.request('text', {label: 'first prompt for the new worktree', initial: ''});
  if (task === null) throw new Cancelled();
  return task;
}

async function agentsFor(call: Call<'worktree start'>): Promise<Agent[]> {
  const {mux, client, flags} = call;
  if (flags.agents !== undefined) return flags.agents.split(',').map(id => mux.config.agent(id.trim()));
  if (!client.viewer) throw usageError('worktree', 'worktree start needs --agents');
  const choices = await agentChoices(call);
  const title = 'Each agent that you mark gets a worktree';
  const chosen = choices.length > 1 ? await client.request('choose-several', {title, choices}) : [0];
  if (!chosen) throw new Cancelled();
  return chosen.flatMap(at => choices[at] ?? []).map(({value}) => mux.config.agent(value));
}

/** The task's own name, and a branch for each agent. The same agent may be given twice. */
function namesFor(
  checkouts: Checkouts,
  task: string,
  agents: readonly Agent[],
): {name: string; branches: string[]} {
  const branchesOf = (name: string): string[] =>
    agents.map(({id}, at) => {
      const earlier = agents.slice(0, at).filter(other => other.id === id).length;
      return agents.length === 1 ? name : `${name}-${id}${earlier > 0 ? `-${earlier + 1}` : ''}`;
    });
  const isTaken = (branch: string): boolean =>
    checkouts.knows(branch) || existsSync(folderFor(checkouts, branch));
  const name = checkouts.freeName(branchNameFor(task), each => branchesOf(each).some(isTaken));
  return {name, branches: branchesOf(name)};
}

async function start(call: Call<'worktree start'>): Promise<{panes: string[]}> {
  const {client, flags} = call;
  const {project} = addressOf(call);
  const checkouts = await Checkouts.read(project, gitAccessOf(call));
  const task = (call.operands[0] ?? (client.viewer ? await askForTask(call) : '')).trim();
  const agents = await agentsFor(call);
  const specs = await Promise.all(
    agents.map(({id}) => checkedSpec({...call, flags: {agent: id, prompt: task || undefined}}, project)),
  );
  const setupCommand = await trustedSetupCommand(call, project);
  const {name, branches} = namesFor(checkouts, task, agents);
  const panes: string[] = [];
  for (const [at, spec] of specs.entries()) {
    const branch = branches[at] ?? name;
    const request = {project, branch, base: flags.base, task: agents.length > 1 ? name : undefined};
    const place = await worktreeFor(call, request, () => Promise.resolve(setupCommand)).catch(
      (error: unknown) => {
        if (panes.length === 0 || !(error instanceof Failure)) throw error;
        throw new Failure(`${error.message}; ${panes.join(' and ')} did start`);
      },
    );
    // The bar cuts a name at its end, where these branches differ.
    const tabName = branch === name ? name : `${branch.slice(name.length + 1)} ${name}`;
    panes.push((await openTab(call, {...spec, ...place}, {tabName, focus: at === 0})).id);
  }
  return {panes};
}

export const TASKS: Handlers<'pick-agent' | 'worktree start'> = {
  'worktree start': start,

  async 'pick-agent'(call) {
    const isRepository = isWorkTreeTop(projectOf(addressOf(call).project));
    const choices = [
      ...(await agentChoices(call)),
      ...(isRepository ? [{...NEW_WORKTREE, value: undefined}] : []),
    ];
    const agent = await choose<string | undefined>(call, 'New agent tab', choices);
    if (agent === undefined) await start({...call, name: 'worktree', operands: []});
    else await newTab({...call, name: 'new-tab', flags: {agent}});
  },
};
