import {asksForValue} from '../../agents/doubtful-word.js';
import {failureLine} from '../../base/failure-line.js';
import type {Exit} from '../../terminal/pty.js';
import type {PaneCore} from '../pane/core.js';
import type {Program} from '../pane/program.js';
import {describeExit, wasKilled} from './ending.js';
import type {Ending} from './lifecycle.js';

/** Takes the last look at a program that has exited, and says how it ended. */
export async function examineEnding(
  pane: PaneCore,
  program: Program,
  {exit, byUser}: {exit: Exit; byUser: boolean},
): Promise<Ending> {
  const {runs, launch, agent, setsUp} = program.plan;
  const failedToStart = !byUser && !wasKilled(exit) && !program.watch?.wasReady;
  // The error of an agent that could not resume names the conversation, just as its usual exit message does.
  const hasExitMessage = exit.signal === 0 && !(failedToStart && launch.outcome === 'resumed');
  await program.watch?.finish(hasExitMessage ? program.lastOutput : '');
  const flag = failedToStart ? agent?.leftOut?.flag : undefined;
  return {
    runs,
    byUser,
    how: describeExit(exit),
    failedToStart,
    lastLine: failureLine(program.lastOutput),
    flagWantingValue: flag !== undefined && asksForValue(program.lastOutput, flag) ? flag : undefined,
    hasSetupChanges: agent !== undefined && Object.keys(pane.setup.current.changes).length > 0,
    setUp: setsUp && {hasSucceeded: exit.code === 0 && exit.signal === 0, options: setsUp},
  };
}
