/** Finds an agent that the user typed into a shell, and how they started it. What cannot be read exactly is left out. */
import {basename} from 'node:path';
import {isDeepStrictEqual} from 'node:util';
import type {Environment} from '../base/environment.js';
import {platform} from '../platform/current.js';
import {findProgram} from '../platform/paths.js';
import type {ProcessInfo} from '../platform/platform.js';
import {isConfined} from '../platform/processes.js';
import {readStart} from './file-ends.js';
import {readOptions} from './options.js';
import {argumentsOf, mayBe, programAt} from './recognition.js';
import type {Agent} from './registry.js';

export interface HandStarted {
  process: ProcessInfo;
  declared: Agent;
  file: string;
  /** The words that start it again: its program, or the wrapper that it was typed behind. */
  words: string[];
  cwd: string;
  args: string[];
  env: Environment;
  /** Set if the process had arguments that are missing from `args`, if `env` is only the shell's, or if `words` lack its sandbox. */
  unread: true | undefined;
}

/** In `make claude` the name is a task's, and further arguments would not reach the agent. */
const TASK_RUNNER = /^(g?make|just|task|rake|npm|pnpm|yarn|xargs|watch)(\.c?js)?$/;

/** Whether erased arguments of this size were only a script's interpreter and its path. */
async function ranBare(script: string, bytes: number | undefined): Promise<boolean> {
  const interpreter = /^#!\s*(?:\S*\/env\s+(?:-S\s+)?)?(.+)/.exec(await readStart(script))?.[1];
  return interpreter !== undefined && bytes === Buffer.byteLength(`${interpreter.trim()} ${script} `);
}

/** macOS hides the variables of its own shells, and so of a wrapper script, but not of the program which that starts. */
async function environmentOf(
  process: ProcessInfo,
  job: readonly ProcessInfo[],
): Promise<Environment | undefined> {
  const {env} = await platform.invocationOf(process);
  const child = job.find(({parent}) => parent === process.pid);
  return env ?? (child && environmentOf(child, job));
}

/** Finds the `firejail claude` of `firejail claude ARGS`. Without it the agent might come back outside its sandbox. */
async function wrapperOf(
  agent: ProcessInfo,
  [leader]: readonly ProcessInfo[],
  {declared, args, env, cwd}: Pick<HandStarted, 'declared' | 'args' | 'env' | 'cwd'>,
): Promise<string[] | undefined> {
  if (!leader || leader === agent) return undefined;
  const {argv: whole = []} = await platform.invocationOf(leader);
  // The system put a script's interpreter before it, and does so again.
  const script = whole.slice(programAt(whole));
  const argv = script[0]?.includes('/') && findProgram(script[0], env, cwd) ? script : whole;
  const at = argv.length - args.length - 1;
  // In `sh -c claude` the name is shell text, which would not be given the arguments that follow it.
  const isText = /^(-\w*c|--command|--run)$/.test(argv[at - 1] ?? '');
  const file =
    at > 0 && !isText && !TASK_RUNNER.test(basename(argv[0] ?? '')) && findProgram(argv[0] ?? '', env, cwd);
  return file && isDeepStrictEqual(argumentsOf(declared, argv.slice(at)), args)
    ? [file, ...argv.slice(1, at + 1)]
    : undefined;
}

/** `job` lists the shell's foreground processes, nearest first. A headless run does not count as the pane's agent. */
export async function findInJob(
  job: readonly ProcessInfo[],
  agents: readonly Agent[],
  shell: {pid: number; env: Environment},
): Promise<HandStarted | undefined> {
  for (const process of job) {
    const isTyped = process === job[0] && process.pid !== shell.pid;
    if (!isTyped && !agents.some(agent => mayBe(agent, process))) continue;
    const invocation = await platform.invocationOf(process);
    // What is found here is recorded for good, so it is left for the next look.
    if (invocation.isChanging) return undefined;
    const argv = invocation.argv ?? process.argv;
    // A shell tells each command its own path in `_`, which that command's children inherit.
    const ranAs = isTyped ? invocation.env?.['_'] : undefined;
    const declared = agents.find(agent => argumentsOf(agent, argv, ranAs));
    const args = declared && argumentsOf(declared, argv, ranAs);
    if (!declared || !args) continue;
    if (readOptions(declared, args).headless) return undefined;

    const [ownEnv, cwd] = await Promise.all([
      invocation.env ?? environmentOf(process, job),
      platform.folderOf(process),
    ]);
    const env = ownEnv ?? shell.env;
    // An alias may name another copy than the one on PATH.
    const paths = [ranAs, argv.at(-args.length - 1)].filter(path => path && argumentsOf(declared, [path]));
    const file = [...paths, declared.command].map(path => findProgram(path ?? '', env, cwd)).find(Boolean);
    if (!cwd || !file) return undefined;
    const isExact = invocation.argv !== undefined || (await ranBare(ranAs ?? file, invocation.erasedBytes));
    const wrapper = await wrapperOf(process, job, {declared, args, env, cwd});
    // What was typed makes its own sandbox again. One that execs the agent, or that holds the shell, leaves no words.
    const outside = wrapper || ranAs === file ? (job[0] ?? process).parent : process.pid;
    const unread = !isExact || !ownEnv || isConfined(outside, env['_']) || undefined;
    const words = wrapper ?? [file];
    return {process, declared, file, words, cwd, args: invocation.argv ? args : [], env, unread};
  }
  return undefined;
}
