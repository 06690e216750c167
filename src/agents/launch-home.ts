/** Reads from a launch's arguments and environment what chooses the agent's store, to be remembered with its conversations. */
import type {Home} from '../base/handle.js';
import {splitOptions} from './options.js';
import type {Agent} from './registry.js';
import {nameOf, storeChoices, withHome} from './store-location.js';

/**
 * A flag's value is kept as that of the variable which means the same, if there is one. A headless turn, and a
 * conversation that is opened from history, then get it without the options of this launch.
 */
export function homeIn(
  agent: Agent,
  env: Record<string, string>,
  args: readonly string[] = [],
): Home | undefined {
  const options = splitOptions(agent, args);
  const given = storeChoices(agent).flatMap(choice => {
    const option = options.findLast(({flag}) => flag !== undefined && flag === choice.flag);
    const value = option?.value || env[choice.variable ?? ''];
    return value ? [[nameOf(choice), value] as const] : [];
  });
  const hasOneChoice = agent.home?.flag === undefined && agent.elsewhere.length === 0;
  return hasOneChoice ? given[0]?.[1] : Object.fromEntries(given);
}

/** Returns the home for a later launch. A home that holds only the home variable takes the rest from this launch. */
export function homeForRelaunch(
  agent: Agent,
  home: Home | undefined,
  {env, args}: {env: Record<string, string>; args: readonly string[]},
): Home | undefined {
  return typeof home === 'object' ? home : (homeIn(agent, withHome(agent, env, home), args) ?? home);
}
