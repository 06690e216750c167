/**
 * An agent's setup: where and how it is running now. It starts as the options of a launch. Each later change is
 * kept by its aspect, such as `mode` or `model`, as the arguments that would set it, and at the next launch those
 * take the place of the flags that agents.json lists for that aspect. Pure.
 */
import {type Option, readOptions, splitOptions} from './options.js';
import type {Agent} from './registry.js';

/** An aspect with no arguments is left to the agent, and only the launch's flags for it are dropped. */
export type Aspects = Record<string, string[]>;

/** An agent that came from the user's shell gets that shell's variables again at each launch. */
export interface ShellProgram {
  agent: string;
  /** The program that ran, or its wrapper with that one's arguments. Without them, the shell is asked. */
  words?: string[];
  /** The PATH that it had, which the user may have changed by hand, as with `nvm use`. */
  path?: string;
}

export interface Setup {
  /** These are the launch's arguments that also apply to later launches. */
  options: string[];
  changes: Aspects;
  /** These flags are not listed in agents.json, and proved to take a value. */
  valued?: string[];
  program?: ShellProgram;
  cwd: string;
  /** Set to the folder of the launch once the agent has moved to another. */
  startedIn?: string;
  /** Keyed fingerprints of the variables that choose its provider and account. Absent if Reprise never saw it run. */
  variables?: Record<string, string>;
  /** Only what the conversation records after this time counts. Earlier records have been read, or a launch has replaced them. */
  at: number;
  /** The options and changes were sealed under another key, and are missing here. */
  locked?: boolean;
  /** The agent was started by hand, and the system did not give its options or its variables. */
  unread?: boolean;
}

export interface SetupChange {
  cwd?: string;
  set?: Aspects;
  /** These arguments are appended to an aspect that is a list, such as added folders. */
  add?: Aspects;
}

export type DatedChange = SetupChange & {time: number};

/** `options.policy` is the older place for the flags of `mode`. */
const flagsOf = ({setup, options}: Agent, aspect: string): string[] => [
  ...(setup.aspects[aspect] ?? []),
  ...(aspect === 'mode' ? options.policy : []),
];

/** These aspects can be dropped safely. Any other may limit what the agent may do, as OpenCode's plan agent does. */
const DISPENSABLE = ['provider', 'model', 'effort', 'folders'];

const wordsOf = (options: readonly Option[]): string[] => options.flatMap(({words}) => words);

/** The arguments that give a new process this setup. */
export function optionsOf(agent: Agent, {options, changes}: Pick<Setup, 'options' | 'changes'>): string[] {
  const replaced = Object.keys(changes).flatMap(aspect => flagsOf(agent, aspect));
  // Options that an earlier release stored may hold a flag that is now known to be for one launch.
  const kept = splitOptions(agent, readOptions(agent, options).lasting).filter(
    ({flag = ''}) => !replaced.includes(flag),
  );
  const end = kept.at(-1)?.flag === '--' ? -1 : kept.length;
  return [...wordsOf(kept.slice(0, end)), ...Object.values(changes).flat(), ...wordsOf(kept.slice(end))];
}

/** The flag by which the agent was told to make a worktree, for as long as it has not been seen to go there. */
export const worktreeOption = (agent: Agent, {options}: Setup): Option | undefined =>
  splitOptions(agent, options).find(({flag = ''}) => agent.options.worktree.includes(flag));

export function withoutWorktreeOption(agent: Agent, setup: Setup): Setup {
  const others = splitOptions(agent, setup.options).filter(
    ({flag = ''}) => !agent.options.worktree.includes(flag),
  );
  return {...setup, options: wordsOf(others)};
}

/** Returns the same object if the change alters nothing. */
export function withChange(agent: Agent, setup: Setup, {cwd = setup.cwd, set, add = {}}: SetupChange): Setup {
  // An entry that lists no aspects may borrow another's driver, and need not have that agent's flags.
  const isFollowed = Object.keys(agent.setup.aspects).length + agent.options.policy.length > 0;
  const changes = {...setup.changes, ...(isFollowed && set)};
  for (const [aspect, words] of Object.entries(add)) {
    const flags = flagsOf(agent, aspect);
    const present =
      changes[aspect] ??
      wordsOf(splitOptions(agent, setup.options).filter(({flag = ''}) => flags.includes(flag)));
    changes[aspect] = words.every(word => present.includes(word)) ? present : [...present, ...words];
  }
  if (cwd === setup.cwd)
    return JSON.stringify(changes) === JSON.stringify(setup.changes) ? setup : {...setup, changes};
  const {startedIn = setup.cwd} = setup;
  return {
    ...withoutWorktreeOption(agent, setup),
    changes,
    cwd,
    startedIn: cwd === startedIn ? undefined : startedIn,
  };
}

/** Drops the changes that may be why an agent does not start. One that only takes a flag away cannot be. */
export function withPermissionsOnly(setup: Setup): Setup {
  const kept = Object.entries(setup.changes).filter(
    ([aspect, words]) => words.length === 0 || !DISPENSABLE.includes(aspect),
  );
  return {...setup, changes: Object.fromEntries(kept)};
}

/** Adds to a headless command the setup's arguments that it accepts. The command keeps its own permissions. */
export function headlessArguments(agent: Agent, setup: Setup, args: readonly string[]): string[] {
  const changes = {...setup.changes, mode: []};
  const carried = splitOptions(agent, optionsOf(agent, {...setup, changes})).filter(
    ({flag = ''}) => agent.setup.headless.includes(flag) && !args.includes(flag),
  );
  // The setup's arguments go after a subcommand, and before anything that a list of values would swallow.
  const at = args[0]?.startsWith('-') ? 0 : 1;
  return [...args.slice(0, at), ...wordsOf(carried), ...args.slice(at)];
}

/** How each variable differs, as a clause that names it and gives away no value. */
export function variableDifferences(
  before: Readonly<Record<string, string>>,
  now: Readonly<Record<string, string>>,
): string[] {
  return Object.keys({...before, ...now})
    .filter(name => before[name] !== now[name])
    .sort()
    .map(name =>
      name in before
        ? `${name} ${name in now ? 'had another value' : 'was set, and now is not'}`
        : `${name} is set now, and was not`,
    );
}
