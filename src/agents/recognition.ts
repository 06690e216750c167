/** Recognises an agent by its command line: one that the user started by hand, or one that has a conversation open. */
import {basename} from 'node:path';
import {allProcesses} from '../terminal/process-table.js';
import type {Agent} from './registry.js';

const INTERPRETER = /^(node|nodejs|bun|deno|dotnet|python[\d.]*|(ba|da|z)?sh)$/i;

const programName = (path = ''): string => basename(path).replace(/\.([cm]?js|exe)$/, '');

/** The agent's own arguments, if this is its command line. `ranAs` is what the shell ran, which a wrapper may have replaced. */
export function argumentsOf({command}: Agent, argv: readonly string[], ranAs?: string): string[] | undefined {
  const at = INTERPRETER.test(basename(argv[0] ?? ''))
    ? argv.findIndex((word, index) => index > 0 && !word.startsWith('-'))
    : 0;
  return at >= 0 && [argv[at], ranAs].map(programName).includes(programName(command))
    ? argv.slice(at + 1)
    : undefined;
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
