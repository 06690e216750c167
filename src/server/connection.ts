/** One client, as the server sees it: its commands, its answers, and its view if it is attached. */
import {homedir} from 'node:os';
import type {Duplex} from 'node:stream';
import {elapsedMs} from '../base/clock.js';
import {Cancelled, codeOf, Failure, messageOf} from '../base/failure.js';
import {unlessAborted} from '../base/within.js';
import type {Handlers} from '../mux/commands/call.js';
import type {Mux} from '../mux/mux.js';
import type {Client, Viewer} from '../mux/view/viewer.js';
import {Channel, MAX_MESSAGE_BYTES} from '../protocol/channel.js';
import {parseClientMessage} from '../protocol/client-messages.js';
import {
  ANY_PROTOCOL,
  type Caller,
  type ClientMessage,
  type Preferences,
  PROTOCOL,
  type Request,
  type Requests,
  type ServerMessage,
  TEXT_PROTOCOL,
} from '../protocol/messages.js';
import {type Invocation, isRerun, parseCommand} from '../protocol/parse-command.js';
import type {View} from '../protocol/results/format.js';
import {type Route, routeOf} from '../protocol/routes.js';
import {log} from '../storage/log.js';
import {thisBuild, VERSION} from '../storage/version.js';
import {printerForCaller} from './printing.js';
import {runCommand} from './run.js';
import {ScreenPresence} from './screen-presence.js';

/** A client that has connected is about to send a command, unless it has been silent this long. */
const FIRST_COMMAND_MS = 1000;

/** A client that is this far behind is not sent what nobody asked for, which would pile up without end. */
const BACKLOG_BYTES = 1024 * 1024;
const DISPENSABLE: readonly ServerMessage['type'][] = ['bell', 'notify', 'notice', 'clipboard'];

export interface ConnectionHost {
  readonly mux: Mux;
  readonly handlers: Partial<Handlers<Route>>;
  readonly connections: Set<Connection>;
  exitIfIdle(): Promise<void>;
  exitIfIdleLater(): void;
}

type CommandMessage = Extract<ClientMessage, {type: 'command'}>;

export class Connection implements Client {
  caller: Readonly<Caller> = {cwd: '/', env: {}, interactive: false, screen: false};
  viewer: Viewer | undefined;

  /** The user's editor has its terminal. */
  editing = false;
  /** What it has been asked, and has not answered. */
  readonly questions: string[] = [];
  readonly #connectedAt = elapsedMs();
  #hasOtherProtocol = false;
  readonly #gone = new AbortController();
  readonly #channel: Channel<ClientMessage, ServerMessage>;
  readonly #requests = new Map<number, (answer: {value: unknown; error?: string}) => void>();
  readonly #cancels = new Map<number, AbortController>();
  #lastRequest = 0;
  #greeted = false;
  readonly #presence: ScreenPresence;
  #commands = {begun: 0, running: 0, watching: 0};
  /** The id of its `kill-server`, until that is answered. */
  #stopCommand: number | undefined;

  constructor(
    private readonly server: ConnectionHost,
    private readonly stream: Duplex,
  ) {
    this.#presence = new ScreenPresence(server.mux, this);
    this.#channel = new Channel(
      stream,
      {
        message: message => this.#receive(message),
        closed: () => this.#closed(),
      },
      {parse: parseClientMessage, maxBytes: MAX_MESSAGE_BYTES},
    );
  }

  get gone(): AbortSignal {
    return this.#gone.signal;
  }

  get isAway(): boolean {
    return this.#presence.isAway;
  }

  get preferences(): Preferences | undefined {
    return this.#presence.preferences;
  }

  /** It is this machine's screen, and shows a host. Its settings and its overview still come from this server. */
  get isOnHost(): boolean {
    return this.isAway && !this.caller.remote && !this.gone.aborted;
  }

  /** The client has a command running, or is about to send its first. What a screen watches is no reason to stay. */
  get busy(): boolean {
    const {running, watching, begun} = this.#commands;
    return this.#greeted && (running > watching || (begun === 0 && !this.isAway) || this.isOnHost);
  }

  /** The client has just connected, so its first command is probably on its way. */
  get isNew(): boolean {
    return this.#commands.begun === 0 && elapsedMs() - this.#connectedAt < FIRST_COMMAND_MS;
  }

  update(changes: Partial<Caller>): void {
    this.caller = {...this.caller, ...changes};
  }

  send(message: ServerMessage): void {
    const isDropped = this.#channel.backlogBytes > BACKLOG_BYTES && DISPENSABLE.includes(message.type);
    if (!isDropped) this.#channel.send(message);
  }

  notice(text: string, options?: {progress: boolean}): void {
    this.send({type: 'notice', text, ...options});
  }

  async request<Kind extends keyof Requests>(
    kind: Kind,
    body: Requests[Kind]['request'],
  ): Promise<Requests[Kind]['answer'] | null> {
    if (this.gone.aborted || this.server.mux.jobs.isStopped) return null;
    const id = ++this.#lastRequest;
    const {question, title, label} = body as Partial<Record<string, string>>;
    const asked = question ?? title ?? label;
    if (asked !== undefined) this.questions.push(asked);
    const edits = kind === 'edit' || kind === 'edit-copy';
    if (edits) this.editing = true;
    this.send({type: 'request', id, request: {kind, ...body} as Request});
    const {value, error} = await new Promise<{value: unknown; error?: string}>(resolve =>
      this.#requests.set(id, resolve),
    );
    this.#requests.delete(id);
    if (edits) this.editing = false;
    if (asked !== undefined) this.questions.splice(this.questions.indexOf(asked), 1);
    if (error !== undefined) throw new Failure(error);
    return value as Requests[Kind]['answer'] | null;
  }

  /** Disconnects once the server has released its data folder. Only the reply to `kill-server` is still waited for. */
  endIfAnswered(): void {
    if (this.#stopCommand === undefined) this.#channel.end();
  }

  #receive(message: ClientMessage): void {
    if (message.type === 'hello') this.#greet(message);
    else if (!this.#greeted) return;
    else if (message.type === 'command') void this.#run(message);
    else if (message.type === 'cancel') this.#cancels.get(message.id)?.abort(new Cancelled());
    else if (message.type === 'answer') this.#requests.get(message.id)?.(message);
    else if (message.type === 'editing') this.editing = message.editing;
    else this.#presence.receive(message);
  }

  #greet({protocol, caller}: ClientMessage & {type: 'hello'}): void {
    const spoken = protocol === TEXT_PROTOCOL ? protocol : PROTOCOL;
    [this.#greeted, this.#hasOtherProtocol] = [!this.server.mux.jobs.isStopped, protocol !== spoken];
    // With no greeting, the client knows that its command did not run, and tries the next server.
    if (!this.#greeted) {
      this.#channel.end();
      return;
    }
    this.caller = caller;
    const screenId = caller.remote?.screenId;
    // A link that only went silent may still deliver keys, and its view would count as a pair of eyes.
    for (const other of this.server.connections)
      if (screenId !== undefined && other !== this && other.caller.remote?.screenId === screenId)
        other.stream.destroy();
    this.send({
      type: 'hello',
      protocol: spoken,
      version: VERSION,
      pid: process.pid,
      build: thisBuild(),
      home: homedir(),
      time: Date.now(),
    });
  }

  async #run(command: CommandMessage): Promise<void> {
    const {id} = command;
    const {workspaces, problems} = this.server.mux;
    let error: {message: string; exitCode: 1 | 2} | undefined;
    let declined: true | undefined;
    const cancel = new AbortController();
    this.#cancels.set(id, cancel);
    this.viewer?.lead();
    this.#commands.begun++;
    this.#commands.running++;
    try {
      await this.#runAsJob(command, cancel.signal);
    } catch (fault) {
      if (!(fault instanceof Failure)) log(fault);
      if (fault instanceof Cancelled && this.viewer) declined = true;
      else error = {message: messageOf(fault), exitCode: fault instanceof Failure ? fault.exitCode : 1};
    }
    this.#commands.running--;
    this.#presence.follow();
    this.#cancels.delete(id);
    // A server with no workspace is about to exit, so no later client could be told.
    if (workspaces.size === 0) problems.tellPending(this);
    await this.server.exitIfIdle();
    // The next key may depend on what this command changed.
    this.viewer?.frames.sendNow();
    this.send({type: 'done', id, error, declined});
    if (id === this.#stopCommand) this.#stopCommand = undefined;
  }

  async #runAsJob(command: CommandMessage, cancelled: AbortSignal): Promise<void> {
    const {jobs} = this.server.mux;
    const invocation = parseCommand(command.words);
    const {name} = invocation;
    if (this.#hasOtherProtocol && !ANY_PROTOCOL.includes(name))
      throw new Failure(
        `the server is Reprise ${VERSION}, of another protocol; "reprise restart" loads the installed one`,
      );
    const work = async (signal: AbortSignal): Promise<void> => {
      signal.addEventListener('abort', () => jobs.isStopped && this.#withdrawRequests());
      await this.#sendResults(command, invocation, signal).catch((fault: unknown) => {
        throw signal.aborted && (fault instanceof Cancelled || codeOf(fault) === 'ABORT_ERR')
          ? signal.reason
          : fault;
      });
    };
    if (name === 'kill-server') {
      this.#stopCommand = command.id;
      // As a job, `kill-server` would wait for itself.
      return work(cancelled);
    }
    const onRestart = isRerun(invocation) || name === 'restart' ? 'ignore' : 'wait';
    const watches = Number((this.caller.screen || this.isAway) && isRerun(invocation));
    this.#commands.watching += watches;
    return jobs
      .run({what: `"${name}" is in progress`, onRestart, onStop: 'cancel', signal: cancelled}, work)
      .finally(() => (this.#commands.watching -= watches));
  }

  /** Each result waits until the client has taken the one before, so a slow reader holds the command back. */
  async #sendResults(
    {id, typed}: CommandMessage,
    invocation: Invocation,
    cancelled: AbortSignal,
  ): Promise<void> {
    const {mux, handlers} = this.server;
    const send = (message: ServerMessage): Promise<void> =>
      unlessAborted(
        cancelled,
        new Promise<void>(resolve => this.#channel.send(message, () => resolve())),
      ).catch(() => undefined);
    const print = async (text = ''): Promise<void> =>
      text === '' ? undefined : send({type: 'output', id, text});
    const view = {
      flags: invocation.flags as View['flags'],
      screen: false,
      colors: this.caller.colors === true,
    };
    const routed = {...invocation, ...routeOf(invocation)};
    const printer = typed ? undefined : printerForCaller(routed.route, view, this.caller.remote);
    for await (const value of runCommand(handlers, routed, {mux, client: this, cancelled})) {
      view.screen = this.viewer !== undefined;
      await (printer ? print(printer.print(value)) : send({type: 'result', id, value}));
    }
    await print(printer?.end?.());
  }

  #withdrawRequests(): void {
    for (const answer of this.#requests.values()) answer({value: null});
  }

  #closed(): void {
    for (const controller of [this.#gone, ...this.#cancels.values()]) controller.abort(new Cancelled());
    this.#withdrawRequests();
    this.viewer?.lose();
    const leave = (): void => {
      // A command that is under way finishes, and the server stays for it.
      if (this.#commands.running > 0) setTimeout(leave, 20);
      else {
        this.server.connections.delete(this);
        // A client that ran nothing was only looking for the server, and is about to come back.
        if (this.#commands.begun > 0 || this.isAway || this.server.mux.jobs.isStopped)
          void this.server.exitIfIdle();
        else this.server.exitIfIdleLater();
      }
    };
    leave();
  }
}
