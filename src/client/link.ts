/** A client's conversation with the server: commands out; their output, requests and screen updates in. */
import type {Duplex} from 'node:stream';
import {setTimeout as delay} from 'node:timers/promises';
import {Failure, messageOf, UsageError} from '../base/failure.js';
import {Channel} from '../protocol/channel.js';
import {
  type Caller,
  type ClientMessage,
  PROTOCOL,
  type Request,
  type ScreenMessage,
  type ServerMessage,
} from '../protocol/messages.js';
import {VERSION} from '../storage/version.js';
import {connect, outOfDescriptors, PATIENCE_MS, unanswered} from './local/connect.js';
import {callerAt, type Location} from './local/location.js';

export interface LinkEvents {
  notice(text: string): void;
  /** Resolves to the answer; null refuses. */
  request(request: Request): Promise<unknown>;
  screen?(message: ScreenMessage): void;
  restartAbandoned?(): void;
  closed?(cause: Failure): void;
}

/** The server has handed over to another, which is listening. */
export class Restarted extends Failure {
  constructor(readonly news: ServerMessage & {type: 'restart'; state: 'begun'}) {
    super('the server restarted before this command began; run it again');
  }
}

export class OtherProtocol extends Failure {
  /** Empty if that server cannot restart. */
  readonly difference: string;

  constructor({version, protocol, pid}: ServerMessage & {type: 'hello'}) {
    const difference = `the running server is Reprise ${version} (protocol ${protocol}), and this is ${VERSION} (protocol ${PROTOCOL})`;
    super(
      protocol < FIRST_TO_RESTART
        ? `${difference}; "kill ${pid}; reprise revive --all" saves every workspace and revives it`
        : `${difference}; "reprise restart" loads this one, and keeps every program running`,
    );
    this.difference = protocol < FIRST_TO_RESTART ? '' : difference;
  }
}

interface Running {
  output: (text: string) => void;
  resolve: () => void;
  reject: (failure: Failure) => void;
}

const FIRST_TO_RESTART = 2;

const SERVER_GONE = 'the server has gone; "reprise" brings the workspace back';

/** A server that is on its way out takes no commands, and the next one is started once it has left. */
const RETRY = {times: 100, afterMs: 50};
/** A server may be short of descriptors for only a moment, so it is given this long to greet. */
const SHORTAGE_MS = 2000;

export class Link {
  /** Its greeting. */
  server: (ServerMessage & {type: 'hello'}) | undefined;
  readonly #channel: Channel<ServerMessage, ClientMessage>;
  readonly #running = new Map<number, Running>();
  #lastId = 0;
  #open = false;
  #restarted: Restarted | undefined;

  private constructor(
    stream: Duplex,
    private readonly events: LinkEvents,
    private readonly greeted: (hello: (ServerMessage & {type: 'hello'}) | undefined) => void,
  ) {
    this.#channel = new Channel(stream, {
      message: message => this.#receive(message),
      closed: () => this.#closed(),
    });
  }

  /** `caller` is asked for once the server is reached, so that a terminal can answer its queries meanwhile. */
  static async open(
    location: Location,
    {
      start,
      caller,
      anyProtocol = false,
    }: {start: boolean; anyProtocol?: boolean; caller: () => Caller | Promise<Caller>},
    events: LinkEvents,
  ): Promise<Link> {
    for (let tries = 0; tries < RETRY.times; tries++) {
      const socket = await connect(location, {start});
      let greeted: Link['greeted'] = () => undefined;
      const greeting = new Promise<Parameters<Link['greeted']>[0]>(resolve => (greeted = resolve));
      const link = new Link(socket, events, greeted);
      link.send({type: 'hello', protocol: PROTOCOL, version: VERSION, caller: await caller()});
      // The system accepts connections for a server that has hung.
      const timer = setTimeout(() => socket.destroy(unanswered(location)), PATIENCE_MS);
      const earlier = setTimeout(() => {
        const shortage = outOfDescriptors(location);
        if (shortage) socket.destroy(shortage);
      }, SHORTAGE_MS);
      const hello = await greeting;
      clearTimeout(timer);
      clearTimeout(earlier);
      if (socket.errored instanceof Failure) throw socket.errored;
      if (hello?.protocol === PROTOCOL || (anyProtocol && (hello?.protocol ?? 0) >= FIRST_TO_RESTART))
        return link;
      if (hello) {
        link.close();
        throw new OtherProtocol(hello);
      }
      await delay(RETRY.afterMs);
    }
    // Node closes a connection for which it has no descriptor, just as a server that is stopping does.
    throw outOfDescriptors(location) ?? new Failure('the server is still stopping; try again');
  }

  /** Resolves to the server's greeting, once one is there. */
  static async greet(
    location: Location,
    options: {start: boolean; anyProtocol?: boolean},
  ): Promise<Link['server']> {
    const link = await Link.open(
      location,
      {...options, caller: () => callerAt(location)},
      {notice: () => undefined, request: () => Promise.resolve(null)},
    );
    link.close();
    return link.server;
  }

  send(message: ClientMessage): void {
    this.#channel.send(message);
  }

  run(words: string[], output: (text: string) => void, signal?: AbortSignal): Promise<void> {
    if (!this.#open) return Promise.reject(this.#restarted ?? new Failure(SERVER_GONE));
    const id = ++this.#lastId;
    this.send({type: 'command', id, words});
    signal?.addEventListener('abort', () => this.send({type: 'cancel', id}));
    return new Promise((resolve, reject) => this.#running.set(id, {output, resolve, reject}));
  }

  close(): void {
    this.#open = false;
    this.#channel.end();
  }

  #receive(message: ServerMessage): void {
    switch (message.type) {
      case 'hello':
        this.#open = true;
        this.server = message;
        this.greeted(message);
        break;
      case 'output':
        this.#running.get(message.id)?.output(message.text);
        break;
      case 'done': {
        const {id, error} = message;
        if (error)
          this.#running.get(id)?.reject(new (error.exitCode === 2 ? UsageError : Failure)(error.message));
        else this.#running.get(id)?.resolve();
        this.#running.delete(id);
        break;
      }
      case 'request':
        this.events.request(message.request).then(
          value => this.send({type: 'answer', id: message.id, value: value ?? null}),
          (error: unknown) =>
            this.send({type: 'answer', id: message.id, value: null, error: messageOf(error)}),
        );
        break;
      case 'restart':
        this.#restarted = message.state === 'begun' ? new Restarted(message) : undefined;
        if (!this.#restarted) this.events.restartAbandoned?.();
        break;
      case 'notice':
        this.events.notice(message.text);
        break;
      default:
        this.events.screen?.(message);
    }
  }

  #closed(): void {
    this.greeted(undefined);
    const cause = this.#restarted ?? new Failure(SERVER_GONE);
    for (const {reject} of this.#running.values()) reject(cause);
    if (this.#open) this.events.closed?.(cause);
    this.#open = false;
  }
}
