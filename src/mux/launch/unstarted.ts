/** Tells the user of panes whose programs could not be started. Such a pane keeps all that it has, for the next try. */
import {setImmediate} from 'node:timers/promises';
import {counted} from '../../base/amounts.js';
import {Failure} from '../../base/failure.js';
import type {Pane, PaneEvent} from '../pane/pane.js';
import {shortageFor} from './shortage.js';

const NOT_STARTED = 'Not every pane could start';

/** The pane shows its failure itself, but may be out of sight. One cause is told once for all panes. */
export function reportUnstarted(event: PaneEvent): void {
  const {pane} = event;
  const {problems} = pane.mux;
  if (event.type === 'launch-failed' && !pane.attention.inView) {
    const isKnown = pane.mux.panes.some(
      other => other !== pane && other.launcher.failure === event.reason && !other.attention.inView,
    );
    if (!isKnown) problems.report(`${NOT_STARTED}: ${event.reason}`);
  } else if (
    event.type === 'program-started' &&
    pane.mux.panes.every(({launcher}) => launcher.failure === undefined)
  )
    problems.withdraw(NOT_STARTED);
}

/** Fails a command that could not start these panes. It does not wait for those that are still queued. */
export function checkStarted(panes: readonly Pane[]): void {
  const failed = panes.filter(({launcher}) => launcher.failure !== undefined);
  const waiting = panes.filter(({program, status}) => !program && status.current === 'starting');
  const [first] = failed;
  const why = first?.launcher.failure ?? (waiting.length > 0 ? shortageFor(waiting.length) : undefined);
  if (why === undefined) return;
  panes[0]?.mux.problems.withdraw(NOT_STARTED);
  const which =
    failed.length === 1 && first ? `pane ${first.id}` : first ? counted(failed.length, 'pane') : 'some panes';
  throw new Failure(`${which} could not start: ${why}. Nothing is lost, and "reprise revive" tries again`);
}

/** Fails a command whose Enter could not relaunch a pane. The launch begins within this turn of the event loop. */
export async function checkRelaunched(pane: Pane): Promise<void> {
  await setImmediate();
  checkStarted([pane]);
}
