/** Only OpenCode may write to its database, so each change is made by one of its own commands. */
import {Failure} from '../../base/failure.js';
import {runBriefly} from '../../platform/run-briefly.js';
import {type AgentStore, commandOf} from '../store.js';

const COMMAND_MS = 120_000;

/** Output goes to a file, since OpenCode exits before a pipe has taken all of a long one. */
export async function runOpenCode(
  agentStore: AgentStore,
  args: string[],
  output = '/dev/null',
): Promise<void> {
  const {agent, env, cwd} = agentStore;
  const words = [...commandOf(agentStore), ...args];
  const {status, stderr} = await runBriefly('/bin/sh', ['-c', 'exec "$@" >"$0"', output, ...words], {
    cwd,
    env: {...env, PWD: cwd},
    timeoutMs: COMMAND_MS,
  });
  if (status === 0) return;
  const command = args.slice(0, args[0] === 'session' ? 2 : 1).join(' ');
  throw new Failure(`${agent.command} ${command} failed: ${stderr.trim().split('\n').at(-1) ?? ''}`);
}
