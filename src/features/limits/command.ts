/** `limit`: says what follows a usage limit, and lets the user choose. */
import type {Agent} from '../../agents/registry.js';
import {Failure} from '../../base/failure.js';
import {nearTime} from '../../base/local-time.js';
import {actionNamed, type Call, choose, offScreen} from '../../mux/commands/call.js';
import {jump} from '../../mux/commands/jumping.js';
import {paneOf} from '../../mux/commands/targets.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {Choice} from '../../protocol/messages.js';
import type {Result} from '../../protocol/results/results.js';
import type {LimitRecord} from '../../workspace/records.js';
import type {ConversationServices} from '../conversations/commands/call.js';
import {handOff} from '../conversations/commands/handoff.js';
import type {Quotas} from '../usage/quotas.js';
import {usageOf} from '../usage/report.js';
import type {Limits} from './limits.js';
import {dueTime, hasReset} from './plan.js';

export interface LimitServices extends ConversationServices {
  limits: Limits;
  quotas: Quotas;
}

type LimitCall = Call<'limit'> & LimitServices;
type Offer = Choice & {value: 'continue' | 'stay' | Agent};

/** The installed agents that are not known to be at a limit. Those that have said how much they have left come first. */
function handoffOffers({mux, env, limits, quotas}: LimitCall, {record: {cwd}}: Pane): Offer[] {
  const isAtLimit = (pane: Pane): boolean => limits.describe(pane)?.hasReset === false;
  const limited = new Set(mux.panes.filter(isAtLimit).map(({record}) => record.agent));
  return mux.config.finder
    .knownAgents({env, cwd})
    .map(agent => {
      const windows = quotas.all.filter(quota => quota.agent === agent.id);
      return {agent, fullest: windows.sort((a, b) => b.usedPercent - a.usedPercent)[0]};
    })
    .filter(({agent, fullest}) => !limited.has(agent.id) && (fullest?.usedPercent ?? 0) < 100)
    .sort((a, b) => (a.fullest?.usedPercent ?? 100) - (b.fullest?.usedPercent ?? 100))
    .map(({agent, fullest}) => ({
      value: agent,
      label: `Hand the work to ${agent.name}`,
      detail: fullest ? `${Math.round(fullest.usedPercent)}% of ${fullest.window} used` : 'quota not known',
    }));
}

function offersFor(call: LimitCall, pane: Pane, limit: LimitRecord): Offer[] {
  const now = call.mux.clock.wall();
  const when = hasReset(limit, now) ? 'now' : `at ${nearTime(limit.resetsAt ?? now, now)}`;
  const detail = pane.recap.retriesAtReset ? 'it does so by itself' : undefined;
  return [
    ...(dueTime(limit) === undefined ? [] : [{value: 'continue' as const, label: `Go on ${when}`, detail}]),
    ...handoffOffers(call, pane),
    {value: 'stay', label: 'Leave it stopped'},
  ];
}

export async function limitCommand(call: LimitCall): Promise<Result<'limit'>> {
  const {client, limits, quotas} = call;
  const action = actionNamed(call, {show: [], continue: [], stay: []});
  const pane = paneOf(call);
  await pane.refreshRecord({thorough: true});
  const [limit, described] = [limits.of(pane), limits.describe(pane)];
  if (!limit || !described) {
    if (action !== 'show') throw new Failure(`the agent in pane ${pane.id} is not at a usage limit`);
    return client.viewer ? {usage: await usageOf(call, quotas)} : null;
  }
  const {resetsAt, plan, detail} = described;
  if (action === 'show' && !client.viewer) return {resetsAt, plan, detail};
  if (action === 'show') await call.mux.config.finder.agents({env: call.env, cwd: pane.record.cwd});
  const chosen = action === 'show' ? await choose(call, detail, offersFor(call, pane, limit)) : action;
  if (typeof chosen !== 'string') {
    const {added, delivered} = await handOff(call, {pane: pane.checkOpen(), to: chosen});
    if (client.viewer) jump(call, added);
    await offScreen(call, delivered);
    return {pane: added.id};
  }
  if (chosen === 'continue' && dueTime(limit) === undefined)
    throw new Failure(
      `the agent in pane ${pane.id} did not say when its limit resets; use "queue add --at TIME"`,
    );
  limits.choose(pane, chosen);
  // The pane's border reads the same before and after, so nothing else would show that the choice was taken.
  const now = limits.describe(pane)?.detail;
  if (client.viewer && now) client.notice(chosen === 'stay' ? `${now}; stays stopped` : now);
  return undefined;
}
