/** One server as the screen knows it: this machine's, or a host's. It outlasts each link to that server. */
import type {Failure} from '../base/failure.js';
import type {Link, LinkEvents} from '../protocol/link.js';
import type {Caller, ClientMessage, Request, ScreenMessage} from '../protocol/messages.js';
import {defaultSettings, type Settings} from '../settings/table.js';
import {ServerFacts} from './screen-context.js';
import {ServerView} from './ui/server-view.js';

/** What a server may have of the screen. */
export interface ServerEvents {
  /** Describes the terminal. It is asked for once the server is reached. */
  caller(): Promise<Partial<Caller>>;
  notice(from: ServerLink, text: string, kind: {progress?: boolean}): void;
  /** `over` aborts when the link closes. */
  request(from: ServerLink, request: Request, over: AbortSignal): Promise<unknown>;
  show(from: ServerLink, message: ScreenMessage): void;
}

export abstract class ServerLink {
  readonly view: ServerView;
  readonly facts: ServerFacts;
  settings: Settings = defaultSettings();
  protected link: Link | undefined;
  /** Frames that cross a `leave` are of a view that is gone, and the server must not hear that they were drawn. */
  #leaving = 0;
  #left: (() => void) | undefined;

  constructor(
    readonly host: string | null,
    cwd: string,
    protected readonly events: ServerEvents,
  ) {
    [this.view, this.facts] = [new ServerView(host), new ServerFacts(cwd)];
  }

  get isLinked(): boolean {
    return this.link !== undefined;
  }

  /** Runs a command on the link. Its words decide what a host may ask of this machine meanwhile. */
  abstract use<Value>(
    words: string[],
    work: (link: Link) => Promise<Value>,
    options?: {isPreview: boolean},
  ): Promise<Value>;

  send(message: ClientMessage): void {
    this.link?.send(message);
  }

  /** Resolves once the server has sent its settings. */
  leave(): Promise<void> {
    this.view.clear();
    if (!this.link) return Promise.resolve();
    this.#leaving++;
    this.link.send({type: 'leave'});
    return new Promise(resolve => (this.#left = resolve));
  }

  /** Resolves once there is a link. */
  abstract connect(): Promise<void>;

  protected abstract closed(cause: Failure): void;

  protected abstract restartAbandoned(): void;

  /** They are for one link. */
  protected linkEvents(): LinkEvents {
    const over = new AbortController();
    this.#leaving = 0;
    return {
      notice: (text, kind) => this.events.notice(this, text, kind),
      request: request => this.events.request(this, request, over.signal),
      screen: message => this.#receive(message),
      restartAbandoned: () => this.restartAbandoned(),
      closed: cause => {
        over.abort();
        this.#left?.();
        this.closed(cause);
      },
    };
  }

  #receive(message: ScreenMessage): void {
    const isOfView = message.type === 'frame' || message.type === 'ping' || message.type === 'text';
    if (message.type === 'left') {
      this.#leaving = Math.max(0, this.#leaving - 1);
      this.#left?.();
    } else if (message.type === 'settings') {
      // Until it is restarted, a server of an earlier release sends only the settings that it knows.
      [this.settings, this.facts.agents] = [{...defaultSettings(), ...message.settings}, message.agents];
    } else if (isOfView && this.#leaving > 0) return;
    this.events.show(this, message);
    if (message.type === 'ping' || (message.type === 'frame' && !message.isEcho))
      this.link?.send({type: 'drawn'});
  }
}
