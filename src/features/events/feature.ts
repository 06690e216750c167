import {parseTime} from '../../base/typed-time.js';
import {paneOf} from '../../mux/commands/targets.js';
import type {Mux} from '../../mux/mux.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {Feature} from '../feature.js';
import type {Goals} from '../goals/goals.js';
import type {Limits} from '../limits/limits.js';
import {EventLog} from './event-log.js';
import {type Occurrence, PaneEvents} from './pane-events.js';
import {type OnSetting, UserCommands} from './user-commands.js';

export function eventsFeature(
  mux: Pick<Mux, 'config' | 'problems' | 'jobs' | 'viewers' | 'socket' | 'panes'>,
  {goals, limits}: {goals: Goals; limits: Limits},
): Feature {
  const [events, commands] = [new EventLog(), new UserCommands(mux)];
  const sources = new WeakMap<Pane, PaneEvents>();

  /** A limit is a failure too, and must not cost the user two notifications. */
  const settingFor = ({pane, event: {event, status}}: Occurrence): OnSetting | undefined => {
    if (event === 'limit') return mux.config.settings['on.limit'] === null ? 'on.error' : 'on.limit';
    if (event !== 'status' || (status === 'error' && limits.of(pane))) return undefined;
    return status === 'blocked' || status === 'done' || status === 'error' ? `on.${status}` : undefined;
  };
  const tell = (occurrence: Occurrence): void => {
    events.add(occurrence.event);
    const setting = occurrence.isOutOfSight ? settingFor(occurrence) : undefined;
    if (setting) commands.run(setting, occurrence);
  };
  limits.listeners.push((pane, change) => change === 'hit' && sources.get(pane)?.limitHit());

  return {
    commands: {
      async *events(call) {
        const {target, since} = call.flags;
        const only = target === undefined ? undefined : paneOf(call).id;
        for await (const batch of events.read(
          call.cancelled,
          since === undefined ? undefined : parseTime(since, 0),
        )) {
          const wanted = batch.filter(
            event => only === undefined || !('pane' in event) || event.pane === only,
          );
          yield wanted;
          if (only !== undefined && wanted.some(({event}) => event === 'closed')) return;
        }
        call.cancelled.throwIfAborted();
      },
    },
    onPane(event) {
      if (event.type === 'opened') sources.set(event.pane, new PaneEvents(event.pane, {goals, limits, tell}));
      return sources.get(event.pane)?.hear(event);
    },
    busyWith: () =>
      mux.panes.some(pane => sources.get(pane)?.isBusy) ? 'an event is on its way' : undefined,
  };
}
