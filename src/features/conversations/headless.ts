/** One turn with no screen. Agents print their results in many shapes, so the answer is read back from the transcript. */
import type {HeadlessRun} from '../../agents/parsing/format.js';
import {type AgentStore, commandOf} from '../../agents/store.js';
import {failureLine} from '../../base/failure-line.js';
import {Failure} from '../../base/failure.js';
import {runBriefly} from '../../platform/run-briefly.js';
import {allInWorker} from '../../transcripts/in-worker.js';
import type {Located} from '../../transcripts/jobs.js';

const MAX_ANSWER_LENGTH = 1024 * 1024;

/** `said` is the line of its output that best explains a failure. */
async function runHeadless(
  agentStore: AgentStore,
  run: HeadlessRun,
  {prompt, signal}: {prompt: string; signal: AbortSignal},
): Promise<{stdout: string; said: string}> {
  const {agent, cwd, env} = agentStore;
  const [file, ...lead] = commandOf(agentStore);
  const {status, stdout, stderr} = await runBriefly(file, [...lead, ...run.args], {
    cwd,
    env: {...env, ...run.env, PWD: cwd},
    input: prompt,
    waitsForInput: true,
    maxLength: MAX_ANSWER_LENGTH,
    signal,
  });
  const said = failureLine(`${stderr}\n${stdout}`) || 'nothing';
  if (status !== 0)
    throw new Failure(
      `${agent.name} ${status === null ? 'did not run to its end' : `exited with status ${status}`}, saying: ${said}`,
    );
  return {stdout, said};
}

/** This turn belongs to no conversation and leaves no transcript, so its answer is what the agent prints. */
export async function askOnce(
  ...[agentStore, run, options]: Parameters<typeof runHeadless>
): Promise<string> {
  const {stdout, said} = await runHeadless(agentStore, run, options);
  if (stdout.trim() === '') throw new Failure(`${agentStore.agent.name} gave no answer, saying: ${said}`);
  return stdout.trim();
}

/** `turns` is how many the conversation has now. The store's `cwd` must be the conversation's own folder. */
export async function takeTurn(
  located: Located,
  run: HeadlessRun,
  {turns, ...options}: {prompt: string; turns: number; signal: AbortSignal},
): Promise<string> {
  const {agent} = located.agentStore;
  const {said} = await runHeadless(located.agentStore, run, options);
  // An agent may have moved the conversation to another file.
  const [sources = []] = await allInWorker('sources', [located.agentStore]);
  const source = sources.find(({id}) => id === located.source.id) ?? located.source;
  const [last] = await allInWorker('turns', {located: {...located, source}, last: 1});
  if (!last || last.number <= turns)
    throw new Failure(`${agent.name} added no turn to the conversation, saying: ${said}`);
  if (last.answer === '' && last.interrupted)
    throw new Failure(`${agent.name} did not finish the turn, saying: ${said}`);
  return last.conclusion || last.answer;
}
