/** How commands wait for a pane's agent. */
import {Cancelled, Failure} from '../../base/failure.js';
import type {Status} from '../../base/status.js';
import {STARTED} from '../launch/launcher.js';
import {checkStarted} from '../launch/unstarted.js';
import type {Pane} from '../pane/pane.js';

/** An agent that is starting has not yet asked for bracketed paste. One at a dialog never says that it is ready. */
const READY_WAIT_MS = 20_000;
/** The longest that a timer can run: 24 days. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** Like AbortSignal.any with a timeout, which some versions of Node collect as garbage before it fires. */
export async function waitFor(
  pane: Pane,
  statuses: readonly Status[],
  {gone, timeoutMs}: {gone: AbortSignal; timeoutMs: number},
): ReturnType<Pane['status']['waitFor']> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const cancel = timeoutMs <= MAX_TIMEOUT_MS ? pane.mux.clock.after(timeoutMs, abort) : undefined;
  gone.addEventListener('abort', abort);
  const result = await pane.status.waitFor(statuses, controller.signal);
  cancel?.();
  gone.removeEventListener('abort', abort);
  return result;
}

/** Programs that have had their time to say that they are ready. */
const silent = new WeakSet<object>();

/** The time counts from the program's launch, which on revival may be queued behind others. */
export async function untilReady(pane: Pane, gone: AbortSignal): Promise<void> {
  while (pane.status.current === 'starting' && !gone.aborted) {
    const {program} = pane;
    if (program && silent.has(program)) return;
    const result = await waitFor(pane, STARTED, {gone, timeoutMs: READY_WAIT_MS});
    if (program && !program.plan.setsUp && result === 'aborted') silent.add(program);
  }
  if (gone.aborted) throw new Cancelled();
}

export function isAsking({id, launcher: {launch}}: Pane): Failure {
  const what = launch.reason === null ? 'whether to resume' : `how to go on, since ${launch.reason}`;
  return new Failure(
    `pane ${id} is asking ${what}, and takes no text until it is answered, in the pane or with "reprise send-keys -t ${id} NUMBER"`,
  );
}

/** Resolves once a sleeping agent is back at its composer, in its own conversation. `otherwise` ends the failure if it is not. */
export async function wakeUp(pane: Pane, gone: AbortSignal, otherwise?: string): Promise<void> {
  const {launcher, input} = pane;
  // A command that comes after the agent is back is meant for whichever conversation it is in.
  const wasAway = launcher.isAsleep || ['starting', 'blocked'].includes(pane.status.current);
  await launcher.wake();
  await untilReady(pane, gone);
  await input.ahead.given;
  checkStarted([pane.checkOpen()]);
  if (launcher.choice) throw isAsking(pane);
  const {outcome, reason} = launcher.launch;
  const problem = !pane.watch
    ? `did not start${reason ? `: ${reason}` : ''}`
    : wasAway && outcome !== 'resumed'
      ? `is in a fresh conversation${reason ? `, because ${reason}` : ''}`
      : input.ahead.isHolding && 'is asking something before it starts';
  if (problem)
    throw new Failure([`the agent in pane ${pane.id} ${problem}`, otherwise].filter(Boolean).join('; '));
}
