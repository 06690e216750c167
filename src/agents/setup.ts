/**
 * An agent's setup: where and how it is running now. It starts as the options of a launch. Each later change is
 * kept by its aspect, such as `mode` or `model`, as the arguments that would set it, and at the next launch those
 * take the place of the flags that agents.json lists for that aspect. Pure.
 */
import {type Option, readOptions, splitOptions} from './options.js';
import type {Agent} from './registry.js';

/** An aspect with no arguments is left to the agent, and only the launch's flags for it are dropped. */
export type Aspects = Record<string, string[]>;

export interface Setup {
  /** What lasts of the launch's arguments. */
  options: string[];
  changes: Aspects;
  /** Flags that agents.json does not list, and that proved to take a value. */
  valued?: string[];
  cwd: string;
  /** Where it was launched, if it has moved since. */
  startedIn?: string;
  /** Keyed fingerprints of the variables that choose its provider and account. Absent if Reprise never saw it run. */
  variables?: Record<string, string>;
  /** Only what the conversation records after this time counts. Earlier records have been read, or a launch has replaced them. */
  at: number;
  /** Its options and changes were stored under another key, and are missing here. */
  locked?: boolean;
  /** It was started by hand, and the system did not tell its options, or its variables. */
  unread?: boolean;
}

export interface SetupChange {
  cwd?: string;
  set?: Aspects;
  /** For an aspect that is a list, such as added folders. */
  add?: Aspects;
}

export type DatedChange = SetupChange & {time: number};

/** `options.policy` is the older place for the flags of `mode`. */
const flagsOf = ({setup, options}: Agent, aspect: string): string[] => [
  ...(setup.aspects[aspect] ?? []),
  ...(aspect === 'mode' ? options.policy : []),
];

/** Any other aspect may limit what the agent is allowed, as OpenCode's plan agent does. */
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

/** Returns the same object if the change is no news. */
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

/** A headless command's arguments, with those of the setup that it accepts. Its permissions stay its own. */
export function headlessArguments(agent: Agent, setup: Setup, args: readonly string[]): string[] {
  const changes = {...setup.changes, mode: []};
  const carried = splitOptions(agent, optionsOf(agent, {...setup, changes})).filter(
    ({flag = ''}) => agent.setup.headless.includes(flag) && !args.includes(flag),
  );
  // They go after a subcommand, and before anything that a list of values would swallow.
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
