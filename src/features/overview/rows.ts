/** Describes each agent as a row of the overview. */
import {excerpt, printable} from '../../base/printable.js';
import {currentBranch} from '../../git/current-branch.js';
import type {Mux} from '../../mux/mux.js';
import {detailOf, paneName, paneTitle} from '../../mux/pane/description.js';
import type {Pane} from '../../mux/pane/pane.js';
import {standingOf} from '../../mux/waiting.js';
import {inOverviewOrder, type OverviewRow} from '../../protocol/results/overview.js';
import type {Goals} from '../goals/goals.js';
import type {Hosts} from '../hosts/hosts.js';
import type {Limits} from '../limits/limits.js';

export interface RowServices {
  goals: Goals;
  limits: Limits;
  hosts: Hosts;
}

/** While rows keep changing, as when a title spins, a branch is read again after this long. */
const BRANCH_MS = 2000;

export function taskOf(pane: Pane, goals: Goals): string | null {
  const {record, recap} = pane;
  if (record.agent === undefined) return paneName(pane);
  const goal = goals.of(pane);
  const texts = [
    goal?.state === 'abandoned' ? undefined : goal?.text,
    paneTitle(pane),
    recap.title,
    recap.prompt,
  ];
  return texts.map(text => excerpt(text ?? '')).find(Boolean) ?? null;
}

const callsForUser = ({status, attention}: Pane): boolean =>
  attention.unseen || ['working', 'blocked', 'error'].includes(status.current);

/** One reader's view of the rows. */
export class Rows {
  readonly #branches = new WeakMap<Pane, {key: string; readAt: number; branch: string | null}>();

  constructor(
    private readonly mux: Pick<Mux, 'running' | 'clock' | 'config'>,
    private readonly services: RowServices,
    private readonly options: {all: boolean; withHosts: boolean},
  ) {}

  async list(): Promise<OverviewRow[]> {
    await Promise.all(this.#placed().flatMap(({pane}) => this.#readBranch(pane) ?? []));
    const own = this.#placed()
      .map(placed => ({
        ...placed,
        ...standingOf(placed.pane),
        limit: this.services.limits.describe(placed.pane),
      }))
      .map(({pane, title, tab, status, unseen, since, limit}): OverviewRow => {
        const {project, name: workspace} = pane.workspace.record;
        const {recap, record} = pane;
        return {
          id: pane.id,
          host: null,
          project,
          workspace,
          title,
          tab,
          isTabNamed: tab !== 'shell' && !this.mux.config.agents.has(tab),
          agent: record.agent ?? null,
          status,
          unseen,
          since: new Date(since).toISOString(),
          task: taskOf(pane, this.services.goals),
          detail: (pane.launcher.choice ? undefined : limit?.detail) ?? detailOf(pane) ?? null,
          doing: (status === 'working' ? (pane.status.remark?.message ?? recap.activity) : undefined) ?? null,
          gitBranch: this.#branches.get(pane)?.branch ?? null,
          context: (record.agent === undefined ? undefined : recap.context) ?? null,
          limit: limit && !limit.hasReset ? {resetsAt: limit.resetsAt, plan: limit.plan} : null,
          asleep: pane.launcher.isAsleep,
          lastSeen: null,
        };
      });
    const far = this.options.withHosts ? this.services.hosts.rows : [];
    return inOverviewOrder([...own, ...far.filter(({agent}) => this.options.all || agent !== null)]);
  }

  #placed(): {pane: Pane; title: string; tab: string}[] {
    const isListed = (pane: Pane): boolean =>
      pane.record.agent !== undefined || (this.options.all && callsForUser(pane));
    return this.mux.running.flatMap(workspace => {
      const {title, record} = workspace;
      return record.tabs.flatMap(tab =>
        workspace.panesIn(tab).flatMap(pane => (isListed(pane) ? {pane, title, tab: tab.name} : [])),
      );
    });
  }

  /** Returns nothing to wait for if what was read last will do. */
  #readBranch(pane: Pane): Promise<void> | undefined {
    const [known, readAt] = [this.#branches.get(pane), this.mux.clock.now()];
    const key = `${pane.status.since} ${pane.record.cwd}`;
    if (known?.key === key && readAt - known.readAt < BRANCH_MS) return undefined;
    return currentBranch(pane.record.cwd, pane.launcher.env).then(branch => {
      this.#branches.set(pane, {key, readAt, branch: branch === undefined ? null : printable(branch)});
    });
  }
}
