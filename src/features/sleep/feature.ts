/** Decides when agents sleep. The launcher ends and wakes them. */
import {Timer} from '../../base/clock.js';
import {Failure} from '../../base/failure.js';
import {isAsking, wakeUp} from '../../mux/commands/readiness.js';
import {paneOf} from '../../mux/commands/targets.js';
import type {Mux} from '../../mux/mux.js';
import type {Pane} from '../../mux/pane/pane.js';
import {log} from '../../storage/log.js';
import type {Feature} from '../feature.js';
import {
  liveObstacle,
  type SleepServices,
  slowObstacle,
  storedObstacle,
  transcriptObstacle,
} from './obstacles.js';

const MINUTE_MS = 60_000;
/** Idle agents are looked for this many times in `sleep.afterMinutes`, and at least once a minute. */
const LOOKS = 4;

/** Resolves to why the agent stays awake, if it does. `isWanted` is asked again after each wait. */
async function putToSleep(
  pane: Pane,
  services: SleepServices,
  isWanted = (): boolean => true,
): Promise<string | undefined> {
  await pane.recap.caughtUp;
  await pane.refreshRecord({thorough: true});
  const isAsleep = (): boolean => pane.launcher.isAsleep;
  if (isAsleep()) return undefined;
  const [{program}, {since}] = [pane, pane.status];
  const obstacle = liveObstacle(pane, services) ?? (await slowObstacle(pane));
  await program?.catchUp();
  if (isAsleep()) return undefined;
  const hasChanged = pane.program !== program || pane.status.since !== since || !isWanted();
  const late =
    obstacle ?? liveObstacle(pane, services) ?? (hasChanged ? 'it has just been in use' : undefined);
  if (late === undefined) await pane.launcher.sleep();
  return late;
}

export function sleepFeature(
  mux: Pick<Mux, 'panes' | 'config' | 'clock' | 'jobs' | 'restarting'>,
  services: SleepServices,
): Feature {
  const {clock, config} = mux;
  const timer = new Timer(clock);
  /** When each pane's status last changed, or it was last found unable to sleep. */
  const stirredAt = new WeakMap<Pane, number>();
  const afterMs = (): number => (config.settings['sleep.afterMinutes'] ?? Infinity) * MINUTE_MS;

  const isDue = (pane: Pane): boolean =>
    pane.watch !== undefined &&
    !pane.attention.inView &&
    !mux.restarting &&
    clock.now() - Math.max(pane.attention.leftViewAt, stirredAt.get(pane) ?? 0) >= afterMs();

  async function sleepIdleAgents(): Promise<void> {
    for (const pane of mux.panes) {
      if (!isDue(pane) || liveObstacle(pane, services) !== undefined) continue;
      await putToSleep(pane, services, () => isDue(pane)).catch(log);
      stirredAt.set(pane, clock.now());
    }
  }

  function schedule(): void {
    if (afterMs() === Infinity || mux.jobs.isStopped) timer.clear();
    else timer.set(Math.min(MINUTE_MS, afterMs() / LOOKS), () => void sleepIdleAgents().then(schedule));
  }

  /** The first screen does not wait for the agent's store. If that shows a reason to run, the agent is woken. */
  async function leaveAsleep(pane: Pane): Promise<void> {
    const {record, workspace, sleeper, launcher} = pane;
    const agent = config.agents.get(record.agent ?? '');
    const wasAsleep = record.asleep !== undefined;
    const isWanted = wasAsleep || (afterMs() < Infinity && agent?.reportsStatus === true);
    const resumes = record.kind === 'agent' && agent !== undefined && config.settings.resume === 'always';
    if (!isWanted || !resumes || workspace.shows(pane) || storedObstacle(pane, services) !== undefined)
      return;
    await launcher.sleep();
    await sleeper.ready;
    if (!wasAsleep && sleeper.reader && (await transcriptObstacle(pane, sleeper.reader, Infinity)))
      await launcher.wake();
  }

  config.onReload(schedule);
  schedule();
  return {
    commands: {
      async sleep(call) {
        const pane = paneOf(call);
        const obstacle = await putToSleep(pane, services);
        if (obstacle !== undefined) throw new Failure(`pane ${pane.id} cannot sleep: ${obstacle}`);
      },
      async wake(call) {
        const pane = paneOf(call);
        // A screen shows how the agent comes back, and its keys must not wait for that.
        if (call.client.viewer) await pane.launcher.wake();
        else if (pane.input.ahead.awaitsAgent) await wakeUp(pane, call.client.gone);
        else if (pane.launcher.choice) throw isAsking(pane);
        else if (pane.record.agent === undefined || pane.status.current === 'exited')
          throw new Failure(`no agent runs in pane ${pane.id}`);
      },
    },
    onPane(event) {
      if (event.type === 'status-shown' || event.type === 'status-repeated')
        stirredAt.set(event.pane, clock.now());
      return event.type === 'opened' && event.isRevived ? leaveAsleep(event.pane) : undefined;
    },
    stop() {
      timer.clear();
      return Promise.resolve();
    },
  };
}
