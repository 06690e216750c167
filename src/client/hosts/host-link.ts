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
import {LinkDropped, reasonOf} from '../../hosts/failures.js';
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
  failed(cause: unknown): void;
}

export class HostLink extends ServerLink {
  /** What to tell the user while the link is being made again. It is empty during a restart. */
  outage: string | undefined;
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

  constructor(
    override readonly host: string,
    protected override readonly events: HostEvents,
    readonly requests: HostRequests,
    private connection?: HostConnection,
  ) {
    super(host, '', events);
  }

  get isBusy(): boolean {
    return this.#commands > 0;
  }

  override use<Value>(words: string[], work: (link: Link) => Promise<Value>): Promise<Value> {
    const {link} = this;
    if (!link || this.outage !== undefined)
      return Promise.reject(new Failure(`${this.host} is not connected`));
    this.#commands++;
    return this.requests.during(parseCommand(words), () => work(link)).finally(() => this.#commands--);
  }

  override send(message: ClientMessage): void {
    const isWork = ['key', 'text', 'mouse', 'popup'].includes(message.type);
    if (isWork) this.usedAt = performance.now();
    if (isWork && this.outage !== undefined) this.hasRefusedInput = true;
    if (this.outage === undefined) this.link?.send(message);
    else if (message.type === 'key' && keyName(message.key) === 'Enter') this.#waiting?.abort();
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

  protected restartAbandoned(): void {
    this.restartEnded?.();
  }

  protected closed(cause: Failure): void {
    this.link = undefined;
    this.events.rowsChanged(this.host, undefined);
    if (this.outage !== undefined) return;
    if (this.events.isShown(this) && this.view.state)
      void this.#comeBack(cause).catch((error: unknown) => this.events.failed(error));
    else this.view.clear();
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

  /** Throws if the host is reached, and refuses the workspace. */
  async #comeBack(cause: Failure): Promise<void> {
    const {host, events} = this;
    this.hasRefusedInput = false;
    const {address, focus, sidebar} = this.view.state ?? {};
    const words = [
      'attach',
      `--directory=${address?.project ?? ''}`,
      `--workspace=${address?.name ?? ''}`,
      `--target=${focus ?? ''}`,
    ];
    const tell = (outage: string | undefined): void => {
      this.outage = outage;
      events.outageChanged(this);
    };
    for (let failure: Error = cause; events.isShown(this);) {
      let asks = false;
      if (failure instanceof Restarted) tell('');
      else {
        const waitMs = this.#backoff.failed(failure);
        const what =
          failure === cause && !(cause instanceof LinkDropped)
            ? `The server on ${host} has gone`
            : `The link to ${host} is down: ${reasonOf(failure)}`;
        const next = needsUser(failure) ? 'Enter logs in' : 'Reconnecting; Enter tries at once';
        tell(`${what.replace(/\.$/, '')}. Keys are not sent. ${next}`);
        const {signal} = (this.#waiting = new AbortController());
        asks = await delay(waitMs, false, {signal}).catch(() => true);
      }
      try {
        if (!events.isShown(this)) break;
        await this.connect({asks, isReturning: true});
        this.link?.send({type: 'arriving', hasSidebar: Boolean(sidebar)});
      } catch (error) {
        failure = error as Error;
        continue;
      }
      const refusal = await this.link?.run(words, () => undefined).catch((error: unknown) => error as Error);
      if (refusal instanceof Error && this.link) throw refusal;
      if (this.link) break;
      failure = refusal instanceof Error ? refusal : cause;
    }
    // The user may have gone elsewhere while it was being attached.
    if (!events.isShown(this)) void this.leave();
    tell(undefined);
    this.restartEnded?.();
  }
}
