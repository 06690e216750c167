/** Owns what is known of each agent's quota. It is stored, since an agent says nothing of it before its first reply. */
import type {Quota} from '../../base/usage.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {Services} from '../../mux/services.js';

export type AccountQuota = Quota & {agent: string; home: string};

/** A provider may give a slightly different reset with each reply, which is not worth a write to the disk. */
const RESET_SLACK_MS = 60_000;

const isSame = (a: Quota, b: Quota): boolean =>
  a.window === b.window &&
  a.usedPercent === b.usedPercent &&
  Math.abs((a.resetsAt ?? 0) - (b.resetsAt ?? 0)) < (a.usedPercent < 100 ? RESET_SLACK_MS : 1);

export class Quotas {
  constructor(private readonly services: Pick<Services, 'store' | 'clock'>) {}

  /** A window that has reset is left out, since nothing is known of the one after it. */
  get all(): AccountQuota[] {
    return (this.services.store.state.quotas ?? []).flatMap(({agent, home, windows}) =>
      this.#current(windows).map(quota => ({agent, home, ...quota})),
    );
  }

  /** The windows of the account that a pane's agent uses. */
  of({record, watch}: Pane): AccountQuota[] {
    return this.all.filter(({agent, home}) => agent === record.agent && home === watch?.run.agentStore.home);
  }

  /** Takes what a pane's agent has reported, unless another pane of the same account has later news. */
  learnFrom({recap: {quotas}, watch}: Pane): void {
    if (!quotas || !watch) return;
    const {store} = this.services;
    const [agent, {home}] = [watch.run.agent.id, watch.run.agentStore];
    const accounts = store.state.quotas ?? [];
    const known = accounts.find(account => account.agent === agent && account.home === home);
    const isNews = quotas.windows.some(quota => !known?.windows.some(other => isSame(quota, other)));
    if (!isNews || quotas.at <= (known?.at ?? 0)) return;
    const unmentioned = known?.windows.filter(
      ({window}) => !quotas.windows.some(quota => quota.window === window),
    );
    const account = {
      agent,
      home,
      at: quotas.at,
      windows: [...quotas.windows, ...this.#current(unmentioned ?? [])],
    };
    store.update(store.state, {
      quotas: known ? accounts.map(each => (each === known ? account : each)) : [...accounts, account],
    });
  }

  #current(windows: readonly Quota[]): Quota[] {
    return windows.filter(({resetsAt}) => resetsAt === null || resetsAt > this.services.clock.wall());
  }
}
