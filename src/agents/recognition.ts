/** Recognises an agent by its command line: one that the user started by hand, or one that has a conversation open. */
import {basename} from 'node:path';
import {platform} from '../platform/current.js';
import type {ProcessInfo} from '../platform/platform.js';
import {descendantsOf} from '../platform/processes.js';
import type {Agent} from './registry.js';

const INTERPRETER = /^(node|nodejs|bun|deno|dotnet|python[\d.]*|(ba|da|z)?sh)$/i;

/** A starting time is rounded down, and may be worked out from clocks that are coarse themselves. */
const CLOCK_SLACK_MS = platform.startGrainMs + 20;

/** Only an installed package's script stands for its command: a project's own `pi.js` is no agent. */
const programName = (path = ''): string =>
  basename(path).replace(path.includes('/node_modules/') ? /\.([cm]?js|exe)$/ : /\.exe$/, '');

/** The position of the word that names the program, which for a script follows its interpreter. It is -1 if there is none. */
export const programAt = (argv: readonly string[]): number =>
  INTERPRETER.test(basename(argv[0] ?? ''))
    ? argv.findIndex((word, index) => index > 0 && !word.startsWith('-'))
    : 0;

/** Returns the agent's arguments, if this is its command line. `ranAs` is what the shell ran, before any wrapper's exec. */
export function argumentsOf({command}: Agent, argv: readonly string[], ranAs?: string): string[] | undefined {
  const at = programAt(argv);
  return at >= 0 &&
    [argv[at], ranAs].some(
      path => programName(path) === programName(command) || basename(path ?? '') === basename(command),
    )
    ? argv.slice(at + 1)
    : undefined;
}

/** Whether a process is worth asking for its exact arguments. It holds even if a path was split at its spaces. */
export function mayBe({command}: Agent, {argv}: ProcessInfo): boolean {
  const [name = ''] = programName(command).split(' ');
  return argv.some(word => basename(word).startsWith(name));
}

/** Returns the exact arguments where the system gives them, and else those of the process list. */
async function argumentsIn(agent: Agent, process: ProcessInfo): Promise<string[] | undefined> {
  if (!mayBe(agent, process)) return undefined;
  return argumentsOf(agent, (await platform.invocationOf(process)).argv ?? process.argv);
}

/** Whether the agent with this pid has, since a time, started another of its kind. A launcher passes on its own arguments. */
export async function startedAnother(agent: Agent, pid: number, since: number): Promise<boolean> {
  const all = await platform.allProcesses();
  const [own, descendants] = [all.find(process => process.pid === pid), descendantsOf(pid, all)];
  if (!own) return false;
  const ownArgs = ((await argumentsIn(agent, own)) ?? own.argv.slice(1)).join(' ');
  for (const process of descendants.filter(({startedAt}) => startedAt >= since - CLOCK_SLACK_MS)) {
    const args = await argumentsIn(agent, process);
    if (args && args.join(' ') !== ownArgs) return true;
  }
  return false;
}

/** Finds a process of the agent that was launched with the id, for an agent that records no owner of a conversation. */
export async function ownerByCommandLine(
  agent: Agent,
  id: string,
  isOurs: (group: number) => boolean = () => false,
): Promise<number | undefined> {
  const names = (word: string): boolean => word === id || word.endsWith(`=${id}`) || word.endsWith(`/${id}`);
  for (const process of await platform.allProcesses()) {
    if (isOurs(process.group) || !process.argv.some(names)) continue;
    if ((await argumentsIn(agent, process))?.some(names)) return process.pid;
  }
  return undefined;
}
