/** A client's conversation with a server, over any wire: commands go out, and their results, requests and frames come in. */
import {Cancelled, Failure, messageOf, UsageError} from '../base/failure.js';
import type {ClientMessage, Greeting, Request, ScreenMessage, ServerMessage} from './messages.js';
import type {Result} from './results/results.js';
import {type CallArgs, type Route, wordsOf} from './routes.js';

/** What carries a link's messages: a channel to a socket, or to a host. */
export interface Wire {
  send(message: ClientMessage): void;
  pause(): void;
  resume(): void;
  end(): void;
}

export interface WireEvents {
  message(message: ServerMessage): void;
  /** With no cause, it was the server that closed it. */
  closed(cause?: Failure): void;
}

export interface LinkEvents {
  notice(text: string, kind: {progress?: boolean}): void;
  /** Resolves to the answer; null refuses. */
  request(request: Request): Promise<unknown>;
  screen?(message: ScreenMessage): void;
  restartAbandoned?(): void;
  closed?(cause: Failure): void;
}

export const UNATTENDED: LinkEvents = {notice: () => undefined, request: () => Promise.resolve(null)};

/** The server has handed over to another, which is listening. */
export class Restarted extends Failure {
  constructor(readonly news: ServerMessage & {type: 'restart'; state: 'begun'}) {
    super('the server restarted before this command began; run it again');
  }
}

/** On the screen, a command whose question is declined ends with no error. */
type Ending = 'done' | 'declined';

interface Running {
  /** Takes text, or with a typed command each result. */
  take: (value: never) => void;
  resolve: (ending: Ending) => void;
  reject: (failure: Failure) => void;
  isEndless: boolean;
}

const SERVER_GONE = 'the server has gone; "reprise" brings the workspace back';

export class Link {
  /** This is undefined until the server has greeted. */
  server: Greeting | undefined;
  /** Resolves to nothing if the stream closes first. */
  readonly greeting: Promise<Greeting | undefined>;
  #greeted: (greeting: Greeting | undefined) => void = () => undefined;
  readonly #wire: Wire;
  readonly #running = new Map<number, Running>();
  #lastId = 0;
  #open = false;
  #restarted: Restarted | undefined;
  /** Why it closed, unless that was the server's doing. */
  failure: Failure | undefined;

  constructor(
    connect: (events: WireEvents) => Wire,
    private readonly events: LinkEvents,
  ) {
    this.greeting = new Promise(resolve => (this.#greeted = resolve));
    this.#wire = connect({
      message: message => this.#receive(message),
      closed: cause => this.#closed(cause),
    });
  }

  send(message: ClientMessage): void {
    this.#wire.send(message);
  }

  /** Runs a command line, and gives `output` what it prints. */
  run(words: string[], output: (text: string) => void, signal?: AbortSignal): Promise<Ending> {
    return this.#begin({words}, output, signal);
  }

  /** Runs a command, and gives `take` each of its results as it comes. */
  async stream<To extends Route>(
    route: To,
    args: CallArgs<To>,
    take: (result: Result<To>) => void,
    signal?: AbortSignal,
  ): Promise<void> {
    await this.#begin({words: wordsOf(route, args), typed: true}, take, signal);
  }

  /** Runs a command that has one result. A question that is declined on the screen ends it with none, and no error. */
  async call<To extends Route>(route: To, args: CallArgs<To> = {}): Promise<Result<To>> {
    const results: Result<To>[] = [];
    await this.stream(route, args, result => results.push(result));
    if (results.length === 0) throw new Cancelled();
    return results[0] as Result<To>;
  }

  /** Stops waiting for the commands that are not meant to go on for ever, and asks the server to end them. */
  abandon(cause: Failure): void {
    for (const [id, {reject, isEndless}] of this.#running) {
      if (isEndless) continue;
      this.send({type: 'cancel', id});
      this.#running.delete(id);
      reject(cause);
    }
  }

  /** Stops reading, which holds the server's results back, until `resume`. */
  pause(): void {
    this.#wire.pause();
  }

  resume(): void {
    this.#wire.resume();
  }

  close(): void {
    this.#open = false;
    this.#wire.end();
  }

  #begin(
    command: {words: string[]; typed?: true},
    take: Running['take'],
    signal?: AbortSignal,
  ): Promise<Ending> {
    if (!this.#open) return Promise.reject(this.#restarted ?? new Failure(SERVER_GONE));
    const id = ++this.#lastId;
    this.send({type: 'command', id, ...command});
    signal?.addEventListener('abort', () => this.send({type: 'cancel', id}));
    const isEndless = command.words.includes('--watch');
    return new Promise((resolve, reject) => this.#running.set(id, {take, resolve, reject, isEndless}));
  }

  #receive(message: ServerMessage): void {
    switch (message.type) {
      case 'hello':
        this.#open = true;
        this.server = message;
        this.#greeted(message);
        break;
      case 'output':
      case 'result':
        this.#running
          .get(message.id)
          ?.take((message.type === 'output' ? message.text : message.value) as never);
        break;
      case 'done': {
        const {id, error} = message;
        if (error)
          this.#running.get(id)?.reject(new (error.exitCode === 2 ? UsageError : Failure)(error.message));
        else this.#running.get(id)?.resolve('declined' in message ? 'declined' : 'done');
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
        this.events.notice(message.text, message);
        break;
      default:
        this.events.screen?.(message);
    }
  }

  #closed(failure: Failure | undefined): void {
    this.failure = failure;
    this.#greeted(undefined);
    // A restart that had begun may have been abandoned since, and the command run, unless the server closed the link.
    const cause = failure ?? this.#restarted ?? new Failure(SERVER_GONE);
    for (const {reject} of this.#running.values()) reject(cause);
    if (this.#open) this.events.closed?.(cause);
    this.#open = false;
  }
}
