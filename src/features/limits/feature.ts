import type {Mux} from '../../mux/mux.js';
import type {Pane} from '../../mux/pane/pane.js';
import {allBindings} from '../../protocol/bindings.js';
import {type Feature, withGiven} from '../feature.js';
import {limitCommand, type LimitServices} from './command.js';
import {ResetWatch} from './reset-watch.js';

const PLAN_EVENTS: readonly string[] = ['opened', 'status-shown', 'recap', 'program-ended', 'closed'];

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
  catalog.extensions.push({onHandoff: (pane, added) => limits.choose(pane, 'handed', added.id)});

  return {
    commands: withGiven(services, {limit: limitCommand}),
    onPane(event) {
      limits.hear(event);
      if (PLAN_EVENTS.includes(event.type)) check(event.pane);
    },
    // The key that calls off the agent's retry does not reach it behind a dialog, and a menu can ask for the retry again.
    onHook({record: {limit, handle}, recap}, {type}) {
      const isHanded = limit?.choice === 'handed' && limit.conversation === handle?.id;
      return Promise.resolve(
        type === 'turn-start' && isHanded && recap.isRetrying
          ? {
              type: 'drop-prompt',
              text: `This work was handed to pane ${limit.handedTo ?? ''}, so it does not go on here`,
            }
          : undefined,
      );
    },
  };
}
