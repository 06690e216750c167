import {Failure} from '../../base/failure.js';
import {actionNamed, type Call} from '../../mux/commands/call.js';
import {paneOf} from '../../mux/commands/targets.js';
import type {CommandName} from '../../protocol/command-table.js';
import {usageError} from '../../protocol/parse-command.js';
import type {Result} from '../../protocol/results/results.js';
import type {Goal} from '../../protocol/results/steering.js';
import type {Feature} from '../feature.js';
import {type Goals, newGoal} from './goals.js';

/** The goal that `--goal` and `--goal-criteria` give. */
export function goalInFlags({
  name,
  flags,
}: {
  name: CommandName;
  flags: {goal?: string; 'goal-criteria'?: string};
}): Goal | undefined {
  if (flags.goal !== undefined) return newGoal(flags.goal, flags['goal-criteria']);
  if (flags['goal-criteria'] !== undefined) throw usageError(name, '--goal-criteria needs --goal');
  return undefined;
}

async function goalCommand(goals: Goals, call: Call<'goal'>): Promise<Result<'goal'>> {
  const action = actionNamed(call, {show: [], set: ['TEXT'], achieved: [], abandon: []});
  const pane = paneOf(call);
  await pane.refreshRecord({thorough: true});
  const goal = goals.of(pane);
  if (action === 'show') return goal ?? null;
  if (action === 'set') {
    goals.checkSupported(call.mux.config.agents.get(pane.record.agent ?? ''));
    if (pane.program && !pane.program.plan.env['REPRISE_HOOK'])
      throw new Failure(
        `the agent in pane ${pane.id} runs without Reprise's hooks; start one with "new-tab --agent"`,
      );
    goals.set(pane, newGoal(call.operands[1] ?? '', call.flags.criteria));
  } else if (goal?.state === 'active')
    goals.set(pane, {...goal, state: action === 'achieved' ? 'achieved' : 'abandoned'});
  else throw new Failure(`pane ${pane.id} has no active goal`);
  return undefined;
}

export const goalsFeature = (goals: Goals): Feature => ({
  commands: {goal: call => goalCommand(goals, call)},
  onPane({type, pane}) {
    if (type === 'opened') goals.load(pane);
  },
  onHook: (pane, event) => goals.reply(pane, event),
  onNewPane(request) {
    const goal = goalInFlags(request);
    if (goal) goals.checkSupported(request.agent);
    return goal && goals.giving(goal);
  },
});
