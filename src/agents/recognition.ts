/** Recognises an agent by its command line: one that the user started by hand, or one that has a conversation open. */
import {basename} from 'node:path';
import {allProcesses} from '../platform/process-table.js';
import type {Agent} from './registry.js';

const INTERPRETER = /^(node|nodejs|bun|deno|dotnet|python[\d.]*|(ba|da|z)?sh)$/i;

/** A process's starting time is coarse. */
const CLOCK_SLACK_MS = 30;

/** Only an installed package's script stands for its command: a project's own `pi.js` is no agent. */
const programName = (path = ''): string =>
  basename(path).replace(path.includes('/node_modules/') ? /\.([cm]?js|exe)$/ : /\.exe$/, '');

/** The agent's own arguments, if this is its command line. `ranAs` is what the shell ran, which a wrapper may have replaced. */
export function argumentsOf({command}: Agent, argv: readonly string[], ranAs?: string): string[] | undefined {
  const at = INTERPRETER.test(basename(argv[0] ?? ''))
    ? argv.findIndex((word, index) => index > 0 && !word.startsWith('-'))
    : 0;
  return at >= 0 &&
    [argv[at], ranAs].some(
      path => programName(path) === programName(command) || basename(path ?? '') === basename(command),
    )
    ? argv.slice(at + 1)
    : undefined;
}

/** Whether the agent with this pid has, since a time, started another of its kind. A launcher passes on its own arguments. */
export async function startedAnother(agent: Agent, pid: number, since: number): Promise<boolean> {
  const all = await allProcesses();
  const family = all.filter(process => process.pid === pid);
  for (const member of family) family.push(...all.filter(({parent}) => parent === member.pid));
  const own = family[0]?.argv ?? [];
  const ownArgs = (argumentsOf(agent, own) ?? own.slice(1)).join(' ');
  return family.slice(1).some(({argv, startedAt}) => {
    const args = argumentsOf(agent, argv);
    return args !== undefined && startedAt >= since - CLOCK_SLACK_MS && args.join(' ') !== ownArgs;
  });
}

/** For an agent that keeps no record of who has what open: a process of it that was launched with the id. */
export async function ownerByCommandLine(
  agent: Agent,
  id: string,
  isOurs: (group: number) => boolean,
): Promise<number | undefined> {
  const names = (word: string): boolean => word === id || word.endsWith(`=${id}`) || word.endsWith(`/${id}`);
  return (await allProcesses()).find(
    ({argv, group}) => argumentsOf(agent, argv)?.some(names) && !isOurs(group),
  )?.pid;
}
