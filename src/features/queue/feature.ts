import {Failure} from '../../base/failure.js';
import {localTime} from '../../base/local-time.js';
import {parseTime} from '../../base/typed-time.js';
import {actionNamed, type Call, wholeNumber} from '../../mux/commands/call.js';
import {paneOf} from '../../mux/commands/targets.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {Services} from '../../mux/services.js';
import {usageError} from '../../protocol/parse-command.js';
import {printedTime} from '../../protocol/results/overview.js';
import type {Result} from '../../protocol/results/results.js';
import {type Feature, withGiven} from '../feature.js';
import type {Limits} from '../limits/limits.js';
import type {Quotas} from '../usage/quotas.js';
import {HOLDS, PromptQueue, type Queued} from './prompt-queue.js';

const MAX_QUEUED = 1000;
/** A script's time may have just gone by. One that is further back is a mistake, and must not be sent at once. */
const LATE_MS = 60_000;

interface Given {
  limits: Limits;
  quotas: Quotas;
  queueOf: (pane: Pane) => PromptQueue;
}

type QueueCall = Call<'queue'> & Given;

/** With no limit in force, the reset is that of a window which is full, or else the next that there is. */
async function resetOf({limits, quotas}: QueueCall, pane: Pane): Promise<number> {
  await pane.recap.caughtUp;
  await pane.refreshRecord({thorough: true});
  const limit = limits.of(pane);
  const windows = quotas
    .of(pane)
    .flatMap(({usedPercent, resetsAt}) => (resetsAt ? {usedPercent, resetsAt} : []));
  const full = windows.filter(({usedPercent}) => usedPercent >= 100).map(({resetsAt}) => resetsAt);
  const soonest = windows.map(({resetsAt}) => resetsAt).sort((a, b) => a - b)[0];
  const time = limit ? limit.resetsAt : full.length > 0 ? Math.max(...full) : soonest;
  if (!time)
    throw new Failure(`the agent in pane ${pane.id} has not said when its usage resets; give --at a time`);
  return time;
}

async function timeOf(call: QueueCall, pane: Pane): Promise<number | null> {
  const [{at}, now] = [call.flags, call.mux.clock.wall()];
  if (at === undefined) return null;
  if (at === 'reset') return resetOf(call, pane);
  const time = parseTime(at, now) ?? now;
  if (time < now - LATE_MS) throw usageError('queue', `${localTime(time)} has gone by`);
  return time;
}

async function add(call: QueueCall, pane: Pane, text: string): Promise<void> {
  const agent = pane.watch?.run.agent ?? call.mux.config.agents.get(pane.record.agent ?? '');
  if (!agent) throw new Failure(`pane ${pane.id} has no agent; give one that has with -t`);
  if (pane.watch && !agent.reportsStatus)
    throw new Failure(`${agent.name} does not say when it is ready, so prompts cannot be queued for it`);
  const at = await timeOf(call, pane);
  const queue = call.queueOf(pane.checkOpen());
  if (queue.prompts.length >= MAX_QUEUED) throw new Failure(`a queue holds at most ${MAX_QUEUED} prompts`);
  queue.add({text, at});
}

async function queueCommand(call: QueueCall): Promise<Result<'queue'>> {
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
  const queue = call.queueOf(pane);
  const {prompts} = queue;
  if (action === 'list')
    return {
      prompts: prompts.map(prompt => ({
        text: prompt.text,
        held: queue.isHeld(prompt),
        at: printedTime(prompt.at),
      })),
      waitsForLimit: call.limits.holdsUpPrompts(pane),
      waitsForDraft: pane.input.composer.mayHoldText,
    };
  if (action === 'hold') queue.hold = 'all';
  else if (action === 'release') queue.release();
  else if (action === 'add') await add(call, pane, first);
  else {
    const index = wholeNumber(call, first) - 1;
    const prompt = prompts[index];
    if (!prompt) throw new Failure(`the queue has no prompt ${first}; "reprise queue" lists them`);
    queue.prompts =
      action === 'edit' ? prompts.with(index, {...prompt, text: second}) : prompts.toSpliced(index, 1);
  }
  return undefined;
}

export function queueFeature(
  {store, clock}: Pick<Services, 'store' | 'clock'>,
  {limits, quotas}: Omit<Given, 'queueOf'>,
): Feature {
  const queues = new WeakMap<Pane, PromptQueue>();
  const queueOf = (pane: Pane): PromptQueue => {
    const queue = queues.get(pane) ?? new PromptQueue(pane, {store, clock, limits});
    queues.set(pane, queue);
    return queue;
  };
  limits.listeners.push((pane, change) => {
    const queue = queueOf(pane);
    const waitsForLater = ({at}: Queued): boolean => at !== null || limits.of(pane) !== undefined;
    if (change === 'handed' && queue.prompts.some(waitsForLater)) queue.hold = 'all';
    else if (change === 'going-on' && queue.hold === 'failed') queue.hold = 'none';
  });
  return {
    commands: withGiven({limits, quotas, queueOf}, {queue: queueCommand}),
    onPane(event) {
      const {pane} = event;
      if (event.type === 'opened') queueOf(pane);
      else if (event.type === 'status-shown') queueOf(pane).statusChanged(event.from, pane.status.current);
      else if (event.type === 'program-ended') queueOf(pane).holdUntimed();
      else if (event.type === 'closed') queueOf(pane).close();
    },
    handOverPane: pane => ({
      queueHeld: queueOf(pane).hold !== 'none',
      queueHold: queueOf(pane).hold,
    }),
    inheritPane(pane, {queueHeld, queueHold}) {
      queueOf(pane).hold = HOLDS.find(hold => hold === queueHold) ?? (queueHeld === true ? 'all' : 'none');
    },
  };
}
