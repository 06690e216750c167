import type {Mux} from '../../mux/mux.js';
import type {Pane} from '../../mux/pane/pane.js';
import {allBindings} from '../../protocol/bindings.js';
import type {LimitRecord} from '../../workspace/records.js';
import {type Feature, withGiven} from '../feature.js';
import {limitCommand, type LimitServices} from './command.js';
import {ResetWatch} from './reset-watch.js';

const PLAN_EVENTS: readonly string[] = ['opened', 'status-shown', 'recap', 'program-ended', 'closed'];

function refusalOf({choice, handedTo = ''}: LimitRecord): string | undefined {
  if (choice === 'handed') return `This work was handed to pane ${handedTo}, so it does not go on here`;
  return choice === 'stay' ? 'You chose to leave this stopped at its usage limit' : undefined;
}

export function limitsFeature(mux: Pick<Mux, 'config' | 'panes'>, services: LimitServices): Feature {
  const {limits, catalog} = services;
  const watches = new WeakMap<Pane, ResetWatch>();
  const check = (pane: Pane): void => {
    if (!pane.record.limit) return;
    const watch = watches.get(pane) ?? new ResetWatch(pane, limits);
    watches.set(pane, watch);
    watch.check();
  };
  const offer = (pane: Pane): void => {
    const {plan, detail = ''} = limits.describe(pane) ?? {};
    const key = allBindings(mux.config.settings).find(({command}) => command === 'limit')?.key ?? ':limit';
    if (plan === 'ask' && pane.attention.isWatched)
      pane.workspace.notice(`${detail}. ${key} offers to go on then, or to hand the work to another agent`);
  };

  limits.listeners.push((pane, change) => {
    check(pane);
    if (change === 'hit') offer(pane);
  });
  mux.config.onReload(() => mux.panes.forEach(check));
  catalog.extensions.push({onHandoff: (pane, added) => limits.handOff(pane, added.id)});

  return {
    commands: withGiven(services, {limit: limitCommand}),
    onPane(event) {
      limits.hear(event);
      if (PLAN_EVENTS.includes(event.type)) check(event.pane);
    },
    // The key that calls off the agent's retry does not reach it behind a dialog, and a menu can ask for the retry again.
    onHook({record: {limit, handle}, recap}, {type}) {
      const isRetry = type === 'turn-start' && recap.isRetrying;
      const text = isRetry && limit && limit.conversation === handle?.id ? refusalOf(limit) : undefined;
      return Promise.resolve(text === undefined ? undefined : {type: 'drop-prompt', text});
    },
  };
}
