import {Failure, messageOf} from '../../base/failure.js';
import {localTime} from '../../base/local-time.js';
import {parseTime} from '../../base/typed-time.js';
import {actionNamed, type Call, wholeNumber} from '../../mux/commands/call.js';
import {paneOf} from '../../mux/commands/targets.js';
import type {Pane} from '../../mux/pane/pane.js';
import {deliver} from '../../mux/prompting.js';
import {usageError} from '../../protocol/parse-command.js';
import {printedTime} from '../../protocol/results/overview.js';
import {HOLD_CAUSES, type HoldCause} from '../../protocol/results/queue-waits.js';
import type {Result} from '../../protocol/results/results.js';
import {type Feature, withGiven} from '../feature.js';
import type {Limits} from '../limits/limits.js';
import type {Quotas} from '../usage/quotas.js';
import {HOLDS, type PromptQueue, type Queued} from './prompt-queue.js';
import type {Queues} from './queues.js';

/** A script's time may have just gone by. One that is further back is a mistake, and must not be sent at once. */
const LATE_MS = 60_000;

interface Given {
  limits: Limits;
  quotas: Quotas;
  queues: Queues;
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

const listingOf = (queue: PromptQueue): NonNullable<Result<'queue'>> => ({
  prompts: queue.prompts.map(prompt => ({
    text: prompt.text,
    held: queue.isHeld(prompt),
    at: printedTime(prompt.at),
    ...queue.waitOf(prompt),
  })),
});

/** Only the screen is told what the prompt waits for. A script gets no output. */
async function add(call: QueueCall, pane: Pane, text: string): Promise<Result<'queue'>> {
  const {queues, client} = call;
  queues.checkTakes(pane);
  const prompt = {text, at: await timeOf(call, pane)};
  queues.add(pane, prompt);
  const queue = queues.of(pane);
  return client.viewer && {...listingOf(queue), added: queue.prompts.indexOf(prompt)};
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
  const queue = call.queues.of(pane);
  const {prompts} = queue;
  if (action === 'list') return listingOf(queue);
  if (action === 'add') return add(call, pane, first);
  if (action === 'hold') queue.setHold('all', 'user');
  else if (action === 'release') queue.release();
  else {
    const index = wholeNumber(call, first) - 1;
    const prompt = prompts[index];
    if (!prompt) throw new Failure(`the queue has no prompt ${first}; "reprise queue" lists them`);
    queue.prompts =
      action === 'edit' ? prompts.with(index, {...prompt, text: second}) : prompts.toSpliced(index, 1);
  }
  return undefined;
}

export function queueFeature(given: Given): Feature {
  const {limits, queues} = given;
  const queueOf = (pane: Pane): PromptQueue => queues.of(pane);
  limits.listeners.push((pane, change) => {
    const queue = queueOf(pane);
    const waitsForLater = ({at}: Queued): boolean => at !== null || limits.of(pane) !== undefined;
    if (change === 'handed' && queue.prompts.some(waitsForLater)) queue.setHold('all', 'handoff');
    else if (change === 'going-on' && queue.hold === 'failed') queue.setHold('none');
  });
  return {
    commands: withGiven(given, {queue: queueCommand}),
    onNewPane({flags: {prompt: text}, agent}) {
      if (text === undefined) return undefined;
      if (agent?.reportsStatus) return pane => queueOf(pane).add({text, at: null});
      // No queue can tell when such an agent is ready, so the prompt waits for it to take a paste. The launch has yet to begin.
      return pane =>
        queueMicrotask(() => {
          deliver(pane, text, {submit: true}).catch((error: unknown) =>
            pane.workspace.notice(messageOf(error)),
          );
        });
    },
    onPane(event) {
      const {pane} = event;
      if (event.type === 'opened') queueOf(pane);
      else if (event.type === 'status-shown') queueOf(pane).statusChanged(event.from, pane.status.current);
      else if (event.type === 'program-ended' && !event.isAsleep) queueOf(pane).holdUntimed('exit');
      else if (event.type === 'closed') queueOf(pane).close();
    },
    handOverPane: pane => ({
      queueHeld: queueOf(pane).hold !== 'none',
      queueHold: queueOf(pane).hold,
      queueHoldCause: queueOf(pane).holdCause,
    }),
    inheritPane(pane, {queueHeld, queueHold, queueHoldCause}) {
      queueOf(pane).setHold(
        HOLDS.find(hold => hold === queueHold) ?? (queueHeld === true ? 'all' : 'none'),
        (Object.keys(HOLD_CAUSES) as HoldCause[]).find(cause => cause === queueHoldCause),
      );
    },
  };
}
