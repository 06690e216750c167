/**
 * The screen's link to the server of a host. While that host is in view, a link that drops is made again, and goes
 * back to the same pane. Nothing is kept for it meanwhile: input and commands are refused until it is back.
 */
import {randomUUID} from 'node:crypto';
import {setTimeout as delay} from 'node:timers/promises';
import {Failure} from '../../base/failure.js';
import {keyName} from '../../base/input.js';
import {Backoff, needsUser} from '../../hosts/backoff.js';
import type {HostConnection} from '../../hosts/connection.js';
import {reasonOf} from '../../hosts/failures.js';
import {clockOf, followRows} from '../../hosts/rows.js';
import {type Link, Restarted} from '../../protocol/link.js';
import type {ClientMessage, Preferences} from '../../protocol/messages.js';
import {parseCommand} from '../../protocol/parse-command.js';
import type {OverviewRow} from '../../protocol/results/overview.js';
import {type ServerEvents, ServerLink} from '../server-link.js';
import type {HostRequests} from './requests.js';

export interface HostEvents extends ServerEvents {
  preferences(): Preferences;
  isShown(server: ServerLink): boolean;
  /** Runs `work` on the normal screen, where ssh can ask. */
  inForeground<Value>(work: () => Promise<Value>): Promise<Value>;
  /** They are undefined while there is no link. */
  rowsChanged(host: string, rows: OverviewRow[] | undefined): void;
  /** `outage` has changed. With none, the link is back. */
  outageChanged(server: HostLink): void;
  /** Its link has closed while it was out of view. */
  linkLost(server: HostLink): void;
  failed(cause: unknown): void;
}

export class HostLink extends ServerLink {
  /** Some input was not sent during the latest outage. */
  hasRefusedInput = false;
  /** When the user last did something there. */
  usedAt = -Infinity;
  /** It is called when a restart that had been announced is over, either way. */
  restartEnded: (() => void) | undefined;
  readonly #screenId = randomUUID();
  readonly #backoff = new Backoff();
  #connecting: Promise<void> | undefined;
  #waiting: AbortController | undefined;
  #commands = 0;
  #outage: {text: string} | undefined;

  constructor(
    override readonly host: string,
    protected override readonly events: HostEvents,
    readonly requests: HostRequests,
    private connection?: HostConnection,
  ) {
    super(host, '', events);
  }

  /** What to tell the user while the link is being made again. It is empty during a restart. */
  get outage(): string | undefined {
    return this.#outage?.text;
  }

  /** A command of the user's is running there. */
  get isBusy(): boolean {
    return this.#commands > 0;
  }

  async use<Value>(
    words: string[],
    work: (link: Link) => Promise<Value>,
    {isPreview = false} = {},
  ): Promise<Value> {
    const [{link}, invocation, counted] = [this, parseCommand(words), Number(!isPreview)];
    if (!link || this.outage !== undefined) throw new Failure(`${this.host} is not connected`);
    this.#commands += counted;
    return this.requests.during(invocation, () => work(link)).finally(() => (this.#commands -= counted));
  }

  abandon(): void {
    this.link?.abandon(
      new Failure(`${this.host} has not answered, so it is not known whether the command ran`),
    );
  }

  override send(message: ClientMessage): void {
    const isWork =
      message.type === 'mouse'
        ? message.event.action !== 'move'
        : ['key', 'text', 'paste', 'popup'].includes(message.type);
    if (isWork) this.usedAt = performance.now();
    if (isWork && this.outage !== undefined) this.hasRefusedInput = true;
    if (this.outage === undefined) this.link?.send(message);
    else if (message.type === 'key' && keyName(message.key) === 'Enter') this.#waiting?.abort();
  }

  override leave(): Promise<void> {
    this.#outage = undefined;
    this.#waiting?.abort();
    return super.leave();
  }

  /** With `asks`, a login that needs the user takes the terminal. Throws the signal's reason if it aborts. */
  async connect({
    asks = false,
    isReturning = false,
    signal,
  }: {asks?: boolean; isReturning?: boolean; signal?: AbortSignal} = {}): Promise<void> {
    if (this.link) return;
    const open = (isForeground: boolean): Promise<void> =>
      (this.#connecting ??= this.#open({isForeground, isReturning, signal}).finally(
        () => (this.#connecting = undefined),
      ));
    await open(false).catch((error: unknown) => {
      if (asks && needsUser(error)) return open(true);
      throw error;
    });
  }

  /** Keeps trying to connect, and then runs `words` to attach. */
  comeBack(cause: Error, words: string[]): void {
    [this.#outage, this.hasRefusedInput] = [{text: ''}, false];
    this.#retry(this.#outage, cause, words).catch((error: unknown) => this.events.failed(error));
  }

  protected restartAbandoned(): void {
    this.restartEnded?.();
  }

  protected closed(cause: Failure): void {
    const [{events}, {state}] = [this, this.view];
    this.link = undefined;
    events.rowsChanged(this.host, undefined);
    if (this.#outage) return;
    if (!events.isShown(this) || !state) {
      this.view.clear();
      events.linkLost(this);
      return;
    }
    const {address, focus} = state;
    this.comeBack(cause, [
      'attach',
      `--directory=${address.project}`,
      `--workspace=${address.name}`,
      `--target=${focus}`,
    ]);
  }

  async #open({
    isForeground,
    isReturning,
    signal,
  }: {
    isForeground: boolean;
    isReturning: boolean;
    signal?: AbortSignal;
  }): Promise<void> {
    const {host, events} = this;
    if (!this.connection || this.connection.dropped) {
      // Most screens never reach a host, so that code is run only when one does.
      const {HostConnection} = await import('../../hosts/connection.js');
      const options = {env: process.env, role: 'screen', isForeground} as const;
      const said = (line: string): void => void process.stderr.write(`${line}\n`);
      this.connection = await (isForeground
        ? events.inForeground(() => HostConnection.open(host, {...options, said}))
        : HostConnection.open(host, {...options, avoidsMaster: this.#backoff.avoidsMaster}, signal));
    }
    const caller = {...(await events.caller()), reloaded: isReturning};
    const opening = {ifAbsent: 'start', caller, screenId: this.#screenId} as const;
    const link = (this.link = await this.connection.link(opening, this.linkEvents()));
    this.#backoff.connected();
    this.facts.greeted(link.server);
    link.send({type: 'preferences', preferences: events.preferences()});
    // Until it is attached, this has the server tell it of panes that call.
    link.send({type: 'leave'});
    followRows(link, {host, localized: clockOf(link), take: rows => events.rowsChanged(host, rows)}).catch(
      () => undefined,
    );
  }

  /** Ends once the host is out of view, which takes `outage` away. Throws if the host is reached, and refuses the workspace. */
  async #retry(outage: {text: string}, cause: Error, words: string[]): Promise<void> {
    const {host, events} = this;
    const isOver = (): boolean => this.#outage !== outage;
    for (let failure = cause; ;) {
      let asks = false;
      if (!(failure instanceof Restarted)) {
        const isServerGone = failure === cause && this.connection !== undefined && !this.connection.dropped;
        const what = isServerGone
          ? `The server on ${host} has gone`
          : `The link to ${host} is down: ${reasonOf(failure)}`;
        const next = needsUser(failure) ? 'Enter logs in' : 'Reconnecting; Enter tries at once';
        outage.text = `${what.replace(/\.$/, '')}. Keys are not sent. ${next}`;
        events.outageChanged(this);
        const {signal} = (this.#waiting = new AbortController());
        asks = await delay(this.#backoff.failed(failure), false, {signal}).catch(() => true);
      }
      if (isOver()) return;
      const error = await this.connect({asks, isReturning: true})
        .then(async () => {
          if (isOver()) return;
          this.link?.send({type: 'arriving', hasSidebar: Boolean(this.view.state?.sidebar)});
          await this.link?.run(words, () => undefined);
        })
        .catch((thrown: unknown) => thrown as Error);
      if (isOver()) {
        // The user went elsewhere while it was being attached.
        if (!events.isShown(this) && !this.isBusy) void this.leave();
        return;
      }
      if (error && this.link) throw error;
      if (this.link) break;
      failure = error ?? cause;
    }
    this.#outage = undefined;
    events.outageChanged(this);
    this.restartEnded?.();
  }
}
