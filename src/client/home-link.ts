/** The screen's link to the server of its own machine. It keeps that while it shows a host, for the settings and the overview. */
import {Failure} from '../base/failure.js';
import {type Link, type LinkEvents, Restarted} from '../protocol/link.js';
import type {Caller} from '../protocol/messages.js';
import type {ScreenState} from '../protocol/screen-state.js';
import {type ServerEvents, ServerLink} from './server-link.js';

/** How an attached client reaches its own server. Only the code behind this may touch that server's files and process. */
export interface Transport {
  /** The folder in which the client was started. */
  readonly cwd: string;
  /** The client takes the place of one that was attached before a restart. */
  readonly isReloaded: boolean;
  open(
    opening: {isReturning: boolean; screen: () => Promise<Partial<Caller>>},
    events: LinkEvents,
  ): Promise<Link>;
  /** Finds out whether a link closed because another server took over from process `former`. */
  missedRestart(former: number, shown: ScreenState): Promise<Restarted | undefined>;
}

interface HomeEvents extends ServerEvents {
  /** What is typed from here on waits in the terminal, until `resume` or for the next client. */
  pause(): void;
  resume(): void;
  isShown(server: ServerLink): boolean;
  failed(cause: Failure): void;
}

export class HomeLink extends ServerLink {
  #connecting: Promise<void> | undefined;

  constructor(
    private readonly transport: Transport,
    protected override readonly events: HomeEvents,
  ) {
    super(null, transport.cwd, events);
  }

  use<Value>(_: string[], work: (link: Link) => Promise<Value>): Promise<Value> {
    return this.link ? work(this.link) : Promise.reject(new Failure('the server has not answered yet'));
  }

  /** A server that was stopped while a host was in view is started again when it is needed. */
  connect(): Promise<void> {
    return (this.#connecting ??= this.#open().catch((error: unknown) => {
      this.#connecting = undefined;
      throw error;
    }));
  }

  protected restartAbandoned(): void {
    this.events.resume();
  }

  protected closed(cause: Failure): void {
    const [former, shown, {events, transport}] = [this.link?.server?.pid, this.view.state, this];
    if (!(cause instanceof Restarted) && !events.isShown(this)) this.link = this.#connecting = undefined;
    else if (cause instanceof Restarted || former === undefined || !shown) events.failed(cause);
    else {
      events.pause();
      void transport
        .missedRestart(former, shown)
        .catch(() => undefined)
        .then(restarted => events.failed(restarted ?? cause));
    }
  }

  async #open(): Promise<void> {
    const {transport, events} = this;
    const isShown = events.isShown(this);
    const opening = {isReturning: transport.isReloaded && isShown, screen: () => events.caller()};
    this.link = await transport.open(opening, this.linkEvents());
    this.facts.greeted(this.link.server);
    if (!isShown) await this.leave();
  }
}
