/** What follows a land that a conflict or a hook has stopped. On the screen, the worktree's agent can be asked to mend it. */
import {shownName} from '../../git/snapshots/names.js';
import {GitRefusal} from '../../git/user-git.js';
import {Conflict} from '../../git/worktrees/land-plan.js';
import {paneName} from '../../mux/pane/description.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {WorktreeCall} from './call.js';
import {section} from './removing.js';

/** A hook's last lines say the most. */
const OUTPUT_LINES = 200;

interface Obstacle {
  details: string[];
  verb: string;
  prompt: string[];
}

function obstacleIn(error: unknown): Obstacle | undefined {
  if (error instanceof Conflict) {
    const [{into}, names] = [error, error.paths.map(shownName)];
    return {
      details: section(`It conflicts with ${into} in`, names),
      verb: 'resolve',
      prompt: [
        `This worktree's work conflicts with the git branch ${into} in:`,
        ...names.map(name => `- ${name}`),
        `Commit what is uncommitted here, merge ${into} into this worktree, resolve the conflicts so that the intent of both sides is kept, and commit the merge. Do not change ${into} itself.`,
      ],
    };
  }
  if (!(error instanceof GitRefusal) || error.output.length < 2) return undefined;
  const output = error.output.slice(-OUTPUT_LINES);
  return {
    details: [error.message, '', ...output],
    verb: 'fix',
    prompt: [
      "This worktree's work could not be committed and merged. Git and its hooks said:",
      ...output.map(line => `> ${line}`),
      'Fix the cause in this worktree, without switching any hook off.',
    ],
  };
}

/** Resolves to what was done. It throws `error` itself unless the agent was asked. */
export async function offerToMend(
  {client, queues}: WorktreeCall,
  agents: readonly Pane[],
  error: unknown,
): Promise<string> {
  const obstacle = obstacleIn(error);
  const agent = client.viewer && agents.find(({watch}) => watch?.run.agent.reportsStatus);
  if (!agent && obstacle && error instanceof GitRefusal)
    for (const line of error.output.slice(-OUTPUT_LINES)) client.notice(line);
  if (!agent || !obstacle) throw error;
  const {details, verb, prompt} = obstacle;
  const question = `Nothing was landed. Ask ${paneName(agent)} in pane ${agent.id} to ${verb} it?`;
  if (!(await client.request('confirm', {question, details}))) throw error;
  return queues.add(agent, {text: prompt.join('\n'), at: null})
    ? `The queue of pane ${agent.id} is held; "queue release" sends the request`
    : `Asked the agent in pane ${agent.id}; land again when it is done`;
}
