import {Failure} from '../../base/failure.js';
import {actionNamed, type Call, wholeNumber} from '../../mux/commands/call.js';
import {paneOf} from '../../mux/commands/targets.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {Result} from '../../protocol/results/results.js';
import type {Feature} from '../feature.js';
import {PromptQueue, type QueueServices} from './prompt-queue.js';

const MAX_QUEUED = 1000;

async function queueCommand(
  call: Call<'queue'>,
  queueOf: (pane: Pane) => PromptQueue,
): Promise<Result<'queue'>> {
  const [, first = '', second = ''] = call.operands;
  const action = actionNamed(call, {
    list: [],
    add: ['TEXT'],
    edit: ['N', 'TEXT'],
    drop: ['N'],
    hold: [],
    release: [],
  });
  const pane = paneOf(call);
  await pane.launcher.decided;
  const queue = queueOf(pane);
  const {prompts, held} = queue;
  if (action === 'list') return {prompts, held, waitsForDraft: pane.input.composer.mayHoldText};
  if (action === 'hold' || action === 'release') queue.held = action === 'hold';
  else if (action === 'add') {
    const agent = pane.watch?.run.agent ?? call.mux.config.agents.get(pane.record.agent ?? '');
    if (!agent) throw new Failure(`pane ${pane.id} has no agent; give one that has with -t`);
    if (pane.watch && !agent.reportsStatus)
      throw new Failure(`${agent.name} does not say when it is ready, so prompts cannot be queued for it`);
    if (prompts.length >= MAX_QUEUED) throw new Failure(`a queue holds at most ${MAX_QUEUED} prompts`);
    queue.prompts = [...prompts, first];
  } else {
    const at = wholeNumber(call, first) - 1;
    if (prompts[at] === undefined)
      throw new Failure(`the queue has no prompt ${first}; "reprise queue" lists them`);
    queue.prompts = action === 'edit' ? prompts.with(at, second) : prompts.toSpliced(at, 1);
  }
  return undefined;
}

export function queueFeature(services: QueueServices): Feature {
  const queues = new WeakMap<Pane, PromptQueue>();
  const queueOf = (pane: Pane): PromptQueue => {
    const queue = queues.get(pane) ?? new PromptQueue(pane, services);
    queues.set(pane, queue);
    return queue;
  };
  return {
    commands: {queue: call => queueCommand(call, queueOf)},
    onPane({type, pane}) {
      if (type === 'opened') queueOf(pane);
    },
    handOverPane: pane => ({queueHeld: queueOf(pane).held}),
    inheritPane(pane, {queueHeld}) {
      queueOf(pane).held = queueHeld === true;
    },
  };
}
