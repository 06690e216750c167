import {isWaiting} from '../../base/status.js';
import {parseTime} from '../../base/typed-time.js';
import {paneOf} from '../../mux/commands/targets.js';
import type {Mux} from '../../mux/mux.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {OnSetting} from '../../settings/table.js';
import type {Feature} from '../feature.js';
import type {Goals} from '../goals/goals.js';
import type {Hosts} from '../hosts/hosts.js';
import type {Limits} from '../limits/limits.js';
import {EventLog} from './event-log.js';
import {type Occurrence, PaneEvents} from './pane-events.js';
import {UserCommands} from './user-commands.js';

/** An event that a host gives this late happened while its link was down. */
const MISSED_MS = 15_000;

export function eventsFeature(
  mux: Pick<Mux, 'config' | 'problems' | 'jobs' | 'viewers' | 'socket' | 'panes' | 'listeners'>,
  {goals, limits, hosts}: {goals: Goals; limits: Limits; hosts: Hosts},
): Feature {
  const [events, commands] = [new EventLog(), new UserCommands(mux)];
  const sources = new WeakMap<Pane, PaneEvents>();

  /** A limit is a failure too, and must not cost the user two notifications. */
  const settingFor = ({pane, event: {event, status}}: Occurrence): OnSetting | undefined => {
    if (event === 'limit') return 'on.limit';
    if (event !== 'status' || (status === 'error' && limits.of(pane))) return undefined;
    return status === 'blocked' || status === 'done' || status === 'error' ? `on.${status}` : undefined;
  };
  const tell = (occurrence: Occurrence): void => {
    const setting = occurrence.isOutOfSight ? settingFor(occurrence) : undefined;
    events.add({...occurrence.event, setting});
    if (setting) commands.run(setting, occurrence);
  };
  hosts.listeners.push(event => {
    events.add(event);
    if (event.event === 'dropped' || !event.setting) return;
    const isCurrent =
      Date.now() - Date.parse(event.time) < MISSED_MS ||
      hosts.rows.some(row => row.id === event.pane && row.status === event.status && isWaiting(row));
    if (isCurrent) commands.run(event.setting, {event});
  });
  limits.listeners.push((pane, change) => change === 'hit' && sources.get(pane)?.limitHit());

  return {
    commands: {
      async *events(call) {
        const {target, since} = call.flags;
        const only = target === undefined ? undefined : paneOf(call).id;
        const withHosts = call.client.caller.remote === undefined;
        if (withHosts) void hosts.wanted(call, {waits: false});
        for await (const batch of events.read(
          call.cancelled,
          since === undefined ? undefined : parseTime(since, 0),
        )) {
          const wanted = batch.filter(
            event =>
              !('pane' in event) ||
              (event.pane === (only ?? event.pane) && (withHosts || event.host === null)),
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
