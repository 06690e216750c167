/** Jumps among the panes of several servers. Without hosts, the one server keeps the trail itself. */
import {Failure} from '../../base/failure.js';
import {splitTarget} from '../../base/host-name.js';
import {Trail} from '../../base/trail.js';
import type {CommandName} from '../../protocol/command-table.js';
import type {Address} from '../../workspace/records.js';
import type {ScreenContext} from '../screen-context.js';

export class Jumps {
  readonly #trail = new Trail();
  /** The workspace in view, and the one before it. */
  #shown: (Address & {host: string | null})[] = [];

  constructor(private readonly context: Pick<ScreenContext, 'call' | 'agents' | 'screen' | 'servers'>) {}

  /** Call it whenever the screen's state has changed. */
  follow(): void {
    const [{address} = {address: undefined}, {host}, [last]] = [
      this.context.screen.state,
      this.context.servers.shown,
      this.#shown,
    ];
    if (address && (last?.host !== host || last.project !== address.project || last.name !== address.name))
      this.#shown = [{...address, host}, ...this.#shown.slice(0, 1)];
  }

  /** Takes an id as the overview has it. */
  async goTo(id: string): Promise<void> {
    const from = this.context.servers.focus;
    await this.#show(id);
    this.#trail.jumped(from, id);
  }

  /** Returns undefined for a command that the server in view can run by itself. */
  run(name: CommandName): Promise<void> | undefined {
    const [, last] = this.#shown;
    if (!this.context.servers.hasHosts) return undefined;
    if (name === 'next-waiting') return this.#nextWaiting();
    if (name === 'go-back') return this.#goBack();
    if (name !== 'last-project' || !last || last.host === this.context.servers.shown.host) return undefined;
    const flags = {directory: last.project, workspace: last.name};
    return this.context.call('attach', {flags}, {host: last.host, shows: true}).then(() => undefined);
  }

  async #nextWaiting(): Promise<void> {
    const reachable = this.context.agents.rows.filter(({lastSeen}) => lastSeen === null);
    const standings = reachable.map(row => ({...row, since: Date.parse(row.since)}));
    const id = this.#trail.nextWaiting(standings, this.context.servers.focus);
    if (id === undefined) throw new Failure('No pane is waiting for you');
    await this.goTo(id);
  }

  async #goBack(): Promise<void> {
    const [{origin}, from] = [this.#trail, this.context.servers.focus];
    if (origin === undefined) throw new Failure('There is no jump to go back from');
    await this.#show(origin);
    this.#trail.wentBack(from);
  }

  async #show(pane: string): Promise<void> {
    const {host = null, id: target} = splitTarget(pane);
    if (host === this.context.servers.shown.host) await this.context.call('go-to', {flags: {target}});
    else await this.context.call('attach', {flags: {target}}, {host, shows: true});
  }
}
