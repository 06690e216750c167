/**
 * The servers that one screen is linked to. It shows one of them, and its overview may preview a pane of another.
 * Here a pane is named as the overview names it: `%3` is this machine's, whichever server is shown.
 */
import {setTimeout as delay} from 'node:timers/promises';
import {Cancelled} from '../../base/failure.js';
import {paneOn, splitTarget, THIS_MACHINE} from '../../base/host-name.js';
import {unlessAborted} from '../../base/within.js';
import {needsUser} from '../../hosts/backoff.js';
import type {HostConnection} from '../../hosts/connection.js';
import type {CommandName} from '../../protocol/command-table.js';
import type {Link} from '../../protocol/link.js';
import type {Input} from '../../protocol/messages.js';
import {findCommand, type Invocation} from '../../protocol/parse-command.js';
import {CLIENT_SETTINGS, type Settings} from '../../settings/table.js';
import type {HomeLink} from '../home-link.js';
import type {CallOptions, ShownServer} from '../screen-context.js';
import type {ServerLink} from '../server-link.js';
import type {Screen} from '../ui/screen.js';
import {WaitingBox} from '../ui/waiting-box.js';
import type {HostLink} from './host-link.js';

/** Moving the selection over a host's rows must not try its login again and again. */
const PREVIEW_RETRY_MS = {lost: 500, failed: 5000, refused: 300_000};
/** These put a workspace on the screen. No other command lets a host that is out of view come into it. */
const ATTACHING: readonly CommandName[] = ['attach', 'resume', 'atlas'];

interface ServersEvents {
  createHost(host: string, connection?: HostConnection): HostLink;
  /** Input goes to overlays while `work` runs, though a command is under way. */
  releaseDuring<Value>(work: Promise<Value>): Promise<Value>;
  shownChanged(): void;
  inputDropped(): void;
}

export class Servers implements ShownServer {
  shown: ServerLink;
  /** What was last copied, on any of them. */
  copied: {host: string | null; text: string} | undefined;
  readonly #hosts = new Map<string, HostLink>();
  #overview: {input: Input & {type: 'overview'}; server: ServerLink} | undefined;
  readonly #previewAt = new WeakMap<ServerLink, number>();
  readonly #linking = new Set<ServerLink>();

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
    return isOwn ? null : (this.#overview?.input.isPopup ? this.previewed : this.shown).host;
  }

  /** Runs a command on a server, connecting to it first if it is not the one in view. */
  async use<Value>(
    words: string[],
    options: CallOptions,
    work: (link: Link) => Promise<Value>,
  ): Promise<Value> {
    const {host, shows = ATTACHING.includes(findCommand(words).name)} = options;
    const server = host === undefined ? this.shown : this.of(host);
    if (server === this.shown) return server.use(words, work);
    // The user is not waiting for a preview, so it gives its host no leave to ask them anything.
    const isPreview = options.hold === false && options.shows === false;
    if (!server.isLinked) await this.#connect(server);
    if (shows) server.send({type: 'arriving', hasSidebar: this.screen.sidebarWidth > 0});
    const value = await server.use(words, work, {isPreview});
    if (server.view.state && shows) this.show(server);
    return value;
  }

  /** Offers to give up on a host whose command holds the input. Returns what withdraws the offer. */
  offerToGiveUp(): (() => void) | undefined {
    const slow = this.hosts.filter(({isBusy}) => isBusy);
    if (slow.length === 0) return undefined;
    const giveUp = (): void => slow.forEach(host => host.abandon());
    return this.#wait(`Waiting for ${slow.map(({host}) => host).join(' and ')}…`, giveUp).close;
  }

  /** Call it when a host's link has closed. */
  linkLost(server: ServerLink): void {
    this.#previewAt.set(server, performance.now() + PREVIEW_RETRY_MS.lost);
    void this.#linkForPreview(server);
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
    void this.#linkForPreview(server);
  }

  async #linkForPreview(server: ServerLink): Promise<void> {
    if (this.#linking.has(server)) return;
    this.#linking.add(server);
    while (server === this.previewed && server !== this.shown && !server.isLinked) {
      const waitMs = (this.#previewAt.get(server) ?? 0) - performance.now();
      if (waitMs > 0) await delay(waitMs);
      else
        await server.connect().then(
          () => this.restoreOverview(server),
          // The row itself says if its host is down.
          (error: unknown) =>
            this.#previewAt.set(
              server,
              performance.now() + PREVIEW_RETRY_MS[needsUser(error) ? 'refused' : 'failed'],
            ),
        );
    }
    this.#linking.delete(server);
  }

  #showViews(): void {
    this.screen.showViews({view: this.shown.view, preview: this.previewed.view});
  }

  /** A host may take long to answer or to fail, so the user can call it off. */
  async #connect(server: ServerLink): Promise<void> {
    const host = this.hosts.find(each => each === server);
    if (!host) return server.connect();
    const cancel = new AbortController();
    const {closed, close} = this.#wait(`Connecting to ${host.host}…`, () => cancel.abort(new Cancelled()));
    void this.events.releaseDuring(closed);
    await unlessAborted(cancel.signal, host.connect({asks: true, signal: cancel.signal})).finally(close);
  }

  #wait(text: string, cancel: () => void): {closed: Promise<unknown>; close: () => void} {
    const box = new WaitingBox(text, cancel);
    let remove = (): void => undefined;
    const closed = this.screen.open<never>(overlay => {
      remove = overlay.close;
      return box;
    });
    const close = (): void => {
      remove();
      if (box.hasTakenInput) this.events.inputDropped();
    };
    return {closed, close};
  }
}
