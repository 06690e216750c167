/** Works out the setup with which a pane's agent is to come back, and how that would differ from the one that it had. */
import {existsSync} from 'node:fs';
import {resolve} from 'node:path';
import {doubtfulWord, type DoubtfulWord, withoutWord} from '../../agents/doubtful-word.js';
import type {Agent} from '../../agents/registry.js';
import {
  optionsOf,
  type Setup,
  variableDifferences,
  withoutWorktreeOption,
  worktreeOption,
} from '../../agents/setup.js';
import type {Handle} from '../../base/handle.js';
import {abbreviateHome, isFolder} from '../../platform/paths.js';
import type {Reader, Setups} from '../setups.js';
import {withoutFirstPrompt} from '../tracking/first-prompt.js';

export interface Reopening {
  /** The setup that the agent gets if the user accepts the differences. */
  setup: Setup;
  differences: string[];
}

export const OPTIONS_LOCKED = 'its options cannot be read without the key that they were stored under';
const UNREAD =
  'the options, variables or sandbox that it was typed with could not be read, so it would lack them';

/** `own` is the pane's. It holds for a new conversation, and for one that has no setup stored. */
export async function setupToReopen(
  setups: Setups,
  reader: Reader,
  own: Setup,
  handle: Handle | undefined,
): Promise<Setup> {
  if (!handle) return own;
  const assumed = {...own, cwd: handle.cwd};
  if (handle.fork) return assumed;
  return withoutFirstPrompt(await setups.current(handle, reader, assumed), reader, handle.id);
}

/** A relative path among the options means what it meant in the folder where the agent was launched. */
function withWholePaths(setup: Setup): Setup {
  const {startedIn} = setup;
  if (startedIn === undefined) return setup;
  const whole = (word: string): string => {
    const [, flag = '', path = word] = /^(--[\w-]+=)(.*)$/s.exec(word) ?? [];
    // A plain word, such as a model's name, is not taken for a file that happens to share it.
    return /^[^-].*[./]|^\./.test(path) && existsSync(resolve(startedIn, path))
      ? flag + resolve(startedIn, path)
      : word;
  };
  return {...setup, options: setup.options.map(whole)};
}

/** `variables` are the fingerprints of the environment that the agent would get. */
export function compareSetup(agent: Agent, had: Setup, variables: Record<string, string>): Reopening {
  // A worktree that has a name is found again by it. Without one, the flag would make a new and empty worktree.
  const worktree = worktreeOption(agent, had);
  const isLost = worktree !== undefined && worktree.value === undefined;
  const setup = withWholePaths(isLost ? withoutWorktreeOption(agent, had) : had);
  const {cwd, startedIn} = setup;
  const fallback = !isFolder(cwd) && startedIn !== undefined && isFolder(startedIn) ? startedIn : undefined;
  const changed = variableDifferences(setup.variables ?? variables, variables);
  return {
    setup: {
      ...setup,
      ...(fallback && {cwd: fallback, startedIn: undefined}),
      variables,
      unread: undefined,
    },
    differences: [
      ...(setup.locked ? [OPTIONS_LOCKED] : []),
      ...(setup.unread ? [UNREAD] : []),
      ...changed,
      ...(isLost ? [`its worktree is not known, so it would work in ${abbreviateHome(cwd)}`] : []),
      ...(fallback
        ? [`${abbreviateHome(cwd)} is gone, so it would work in ${abbreviateHome(fallback)}`]
        : []),
    ],
  };
}

/** A word that may still be the first prompt is left out. */
export function reopeningArguments(agent: Agent, setup: Setup): {args: string[]; leftOut?: DoubtfulWord} {
  const args = optionsOf(agent, setup);
  const leftOut = doubtfulWord(agent, args, setup.valued);
  return leftOut ? {args: withoutWord(agent, args, leftOut), leftOut} : {args};
}
