/** Goals and queued prompts. */
import {Failure} from '../../base/failure.js';
import {didYouMean} from '../../base/nearest.js';
import {linesOf} from '../../base/turn-text.js';
import {type Call, columns, type Handlers, wholeNumber} from '../../mux/commands/call.js';
import {paneOf} from '../../mux/commands/targets.js';
import {usageError} from '../../protocol/parse-command.js';
import {goalLabel} from '../goals/goal.js';
import {checkTakesGoals, goalOf, newGoal, setGoal} from '../goals/goals.js';
import {PromptQueue} from './prompt-queue.js';

const MAX_QUEUED = 1000;

/** The action, once its operands have been counted. The first is the default. */
function actionOf<Action extends string>(
  {name, operands: [given, ...rest]}: Call,
  forms: Record<Action, string[]>,
): Action {
  const actions = Object.keys(forms) as Action[];
  const action = given === undefined ? actions[0] : actions.find(action => action === given);
  if (!action) throw usageError(name, `unknown action "${given ?? ''}"${didYouMean(given ?? '', actions)}`);
  if (rest.length !== forms[action].length || rest.some(word => word.trim() === ''))
    throw usageError(name, `expected: ${[name, action, ...forms[action]].join(' ')}`);
  return action;
}

export const STEERING: Handlers<'goal' | 'queue'> = {
  async goal(call) {
    const {
      server,
      flags,
      operands: [, text = ''],
      print,
    } = call;
    const action = actionOf(call, {show: [], set: ['TEXT'], achieved: [], abandon: []});
    const pane = paneOf(call);
    await pane.observe();
    const goal = goalOf(pane);
    if (action === 'set') {
      checkTakesGoals(server, server.config.agents.get(pane.record.agent ?? ''));
      if (pane.program && !pane.program.plan.env['REPRISE_HOOK'])
        throw new Failure(
          `the agent in pane ${pane.id} runs without Reprise's hooks; start one with "new-tab --agent"`,
        );
      setGoal(pane, newGoal(text, flags.criteria));
    } else if (action !== 'show') {
      if (goal?.state !== 'active') throw new Failure(`pane ${pane.id} has no active goal`);
      setGoal(pane, {...goal, state: action === 'achieved' ? 'achieved' : 'abandoned'});
    } else if (flags.json) await print(`${JSON.stringify(goal ?? null, undefined, 2)}\n`);
    else if (!goal) await print('No goal\n');
    else {
      const check =
        goal.lastCheck === 'missing'
          ? 'missing: the last turn ended with no goal_check'
          : (goal.lastCheck ?? 'none yet');
      await print(
        `${linesOf(goalLabel(goal)).join('\n')}\n${columns([...(goal.criteria ? [['Criteria', goal.criteria]] : []), ['State', goal.state], ['Last check', check]])}`,
      );
    }
  },

  async queue(call) {
    const {
      flags,
      operands: [, first = '', second = ''],
      print,
    } = call;
    const action = actionOf(call, {
      list: [],
      add: ['TEXT'],
      edit: ['N', 'TEXT'],
      drop: ['N'],
      hold: [],
      release: [],
    });
    const pane = paneOf(call);
    await pane.launcher.decided;
    const queue = PromptQueue.of(pane);
    const {prompts, held} = queue;
    if (action === 'hold' || action === 'release') queue.held = action === 'hold';
    else if (action === 'add') {
      const agent = pane.watch?.run.agent ?? call.server.config.agents.get(pane.record.agent ?? '');
      if (!agent) throw new Failure(`pane ${pane.id} has no agent; give one that has with -t`);
      if (pane.watch && !agent.reportsStatus)
        throw new Failure(`${agent.name} does not say when it is ready, so prompts cannot be queued for it`);
      if (prompts.length >= MAX_QUEUED) throw new Failure(`a queue holds at most ${MAX_QUEUED} prompts`);
      queue.prompts = [...prompts, first];
    } else if (action !== 'list') {
      const at = wholeNumber(call, first) - 1;
      if (prompts[at] === undefined)
        throw new Failure(`the queue has no prompt ${first}; "reprise queue" lists them`);
      queue.prompts = action === 'edit' ? prompts.with(at, second) : prompts.toSpliced(at, 1);
    } else if (flags.json)
      await print(
        `${JSON.stringify(
          prompts.map((text, at) => ({number: at + 1, text, held})),
          undefined,
          2,
        )}\n`,
      );
    else {
      const why = held
        ? 'These are held; "queue release" sends them.\n'
        : pane.input.composer.mayHoldText
          ? 'These wait until the draft in the pane is sent or cleared.\n'
          : '';
      await print(
        columns(prompts.map((text, at) => [String(at + 1), text])) + (prompts.length > 0 ? why : ''),
      );
    }
  },
};
