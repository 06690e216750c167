/** Decides whether a launch gets Reprise's status line, the only place where some agents say how much quota is left. */
import {type Environment, matchesAny} from '../base/environment.js';
import {readStart} from './file-ends.js';
import type {Agent} from './registry.js';

/**
 * The agent heeds only the last of such flags, so Reprise's would undo the user's, with any permissions in it. A script
 * that stands for the agent may add one too. Under the variables of `unlessSet` there is no quota to learn.
 */
export async function takesStatusLine(
  {statusLine, args: own}: Agent,
  {file, args, env}: {file: string; args: readonly string[]; env: Environment},
): Promise<boolean> {
  if (!statusLine) return false;
  const {unlessGiven, unlessSet} = statusLine;
  const isGiven = [...own, ...args].some(word => unlessGiven.includes(word.split('=', 1).join()));
  if (isGiven || Object.keys(env).some(name => env[name] && matchesAny(name, unlessSet))) return false;
  const start = await readStart(file);
  return !start.startsWith('#!') || !unlessGiven.some(flag => start.includes(flag));
}
