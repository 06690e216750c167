/**
 * The servers that one screen is linked to. It shows one of them, and its overview may preview a pane of another.
 * Here a pane is named as the overview names it: `%3` is this machine's, whichever server is shown.
 */
import {Cancelled} from '../../base/failure.js';
import {paneOn, splitTarget, THIS_MACHINE} from '../../base/host-name.js';
import {unlessAborted} from '../../base/within.js';
import type {HostConnection} from '../../hosts/connection.js';
import type {Link} from '../../protocol/link.js';
import type {Input} from '../../protocol/messages.js';
import type {Invocation} from '../../protocol/parse-command.js';
import {CLIENT_SETTINGS, type Settings} from '../../settings/table.js';
import type {HomeLink} from '../home-link.js';
import type {CallOptions, ShownServer} from '../screen-context.js';
import type {ServerLink} from '../server-link.js';
import type {Screen} from '../ui/screen.js';
import {WaitingBox} from '../ui/waiting-box.js';
import type {HostLink} from './host-link.js';

/** Moving the selection over a host's rows must not try its login again and again. */
const PREVIEW_RETRY_MS = 30_000;

interface ServersEvents {
  createHost(host: string, connection?: HostConnection): HostLink;
  /** Input goes to overlays while `work` runs, though a command is under way. */
  releaseDuring<Value>(work: Promise<Value>): Promise<Value>;
  shownChanged(): void;
}

export class Servers implements ShownServer {
  shown: ServerLink;
  readonly #hosts = new Map<string, HostLink>();
  #overview: {input: Input & {type: 'overview'}; server: ServerLink} | undefined;
  readonly #previewTriedAt = new WeakMap<ServerLink, number>();

  constructor(
    readonly home: HomeLink,
    private readonly screen: Screen,
    private readonly events: ServersEvents,
  ) {
    this.shown = home;
    this.#showViews();
  }

  get hosts(): HostLink[] {
    return [...this.#hosts.values()];
  }

  /** Whether any server but this machine's may have a pane to go to. */
  get hasHosts(): boolean {
    return this.#hosts.size > 0 || this.home.settings.hosts.length > 0;
  }

  /** The keys and the look are this machine's, and the rest are those of the server in view. */
  get settings(): Settings {
    const {shown, home} = this;
    return {
      ...shown.settings,
      ...Object.fromEntries(CLIENT_SETTINGS.map(name => [name, home.settings[name]])),
    };
  }

  get focus(): string {
    return paneOn(this.shown.host, this.shown.view.state?.focus ?? '');
  }

  /** The server whose pane the overview shows, else the one in view. */
  get previewed(): ServerLink {
    return this.#overview?.server ?? this.shown;
  }

  of(host: string | null, connection?: HostConnection): ServerLink {
    if (host === null) return this.home;
    const known = this.#hosts.get(host) ?? this.events.createHost(host, connection);
    this.#hosts.set(host, known);
    return known;
  }

  isLinkedTo(host: string | null): boolean {
    return host === null || this.#hosts.get(host)?.isLinked === true;
  }

  /** The host that a command is for. */
  hostFor({name, flags: {host}, operands: [setting]}: Invocation): string | null {
    if (host !== undefined) return host === THIS_MACHINE ? null : host;
    const isOwn =
      name === 'set'
        ? CLIENT_SETTINGS.some(own => own === setting)
        : name === 'import-tmux' || name === 'hosts';
    return isOwn ? null : this.shown.host;
  }

  /** Runs a command on a server, connecting to it first if it is not the one in view. */
  async use<Value>(
    words: string[],
    {host, shows}: CallOptions,
    work: (link: Link) => Promise<Value>,
  ): Promise<Value> {
    const server = host === undefined ? this.shown : this.of(host);
    if (server === this.shown) return server.use(words, work);
    if (!server.isLinked) await this.#connect(server);
    server.send({type: 'arriving', hasSidebar: this.screen.sidebarWidth > 0});
    const value = await server.use(words, work);
    if (server.view.state && (shows ?? server !== this.previewed)) this.show(server);
    return value;
  }

  show(server: ServerLink): void {
    const former = this.shown;
    if (server === former) return;
    this.shown = server;
    void former.leave();
    this.#showViews();
    this.events.shownChanged();
    this.restoreOverview(server);
  }

  send(input: Input): void {
    const {previewed, shown} = this;
    if (input.type === 'overview') this.#setOverview(input);
    else if (['resize', 'palette', 'focus'].includes(input.type))
      for (const server of [this.home, ...this.hosts]) server.send(input);
    else if (input.type === 'mouse') previewed.send({...input, pane: splitTarget(input.pane).id});
    else (this.#overview?.input.isPopup ? previewed : shown).send(input);
  }

  /** Tells a server what the overview shows. A new link knows nothing of it, and would give a popup's keys to the pane beneath. */
  restoreOverview(server: ServerLink): void {
    if (!this.#overview) return;
    const {input, server: previewed} = this.#overview;
    if (server === previewed)
      server.send({...input, preview: input.preview && splitTarget(input.preview).id});
    else if (server === this.shown) server.send({...input, preview: undefined});
  }

  #setOverview(input: Input & {type: 'overview'}): void {
    const {shown, previewed: former} = this;
    const server = input.preview === undefined ? shown : this.of(splitTarget(input.preview).host ?? null);
    this.#overview = input.isOpen ? {input, server} : undefined;
    if (former !== shown && former !== this.previewed) void former.leave();
    if (input.isOpen) for (const each of new Set([shown, server])) this.restoreOverview(each);
    else shown.send(input);
    this.#showViews();
    const triedAt = this.#previewTriedAt.get(server) ?? -Infinity;
    if (server.isLinked || server === shown || performance.now() - triedAt < PREVIEW_RETRY_MS) return;
    this.#previewTriedAt.set(server, performance.now());
    // The row itself says if its host is down.
    server.connect().then(
      () => this.restoreOverview(server),
      () => undefined,
    );
  }

  #showViews(): void {
    this.screen.showViews({view: this.shown.view, preview: this.previewed.view});
  }

  /** A host may take long to answer or to fail, so the user can call it off. */
  async #connect(server: ServerLink): Promise<void> {
    const host = this.hosts.find(each => each === server);
    if (!host) return server.connect();
    const cancel = new AbortController();
    let close = (): void => undefined;
    const waiting = this.screen.open<never>(overlay => {
      close = overlay.close;
      return new WaitingBox(`Connecting to ${host.host}…`, () => cancel.abort(new Cancelled()));
    });
    void this.events.releaseDuring(waiting);
    await unlessAborted(cancel.signal, host.connect({asks: true, signal: cancel.signal})).finally(() =>
      close(),
    );
  }
}
