/** One client, as the server sees it: its commands, its answers, and its view if it is attached. */
import type {Duplex} from 'node:stream';
import {Cancelled, codeOf, Failure, messageOf} from '../base/failure.js';
import {unlessAborted} from '../base/within.js';
import type {Viewer} from '../mux/view/viewer.js';
import {Channel, MAX_MESSAGE_BYTES} from '../protocol/channel.js';
import {parseClientMessage} from '../protocol/client-messages.js';
import {
  ANY_PROTOCOL,
  type Caller,
  type ClientMessage,
  PROTOCOL,
  type Request,
  type Requests,
  type ServerMessage,
} from '../protocol/messages.js';
import {type Invocation, isRerun, parseCommand} from '../protocol/parse-command.js';
import {log} from '../storage/log.js';
import {thisBuild, VERSION} from '../storage/version.js';
import {runCommand} from './run.js';
import type {Server} from './server.js';

/** A client that has connected is about to send a command, unless it has been silent this long. */
const FIRST_COMMAND_MS = 1000;

/** A client that is this far behind is not sent what nobody asked for, which would pile up without end. */
const BACKLOG_BYTES = 1024 * 1024;
const DISPENSABLE: readonly ServerMessage['type'][] = ['bell', 'notify', 'notice', 'clipboard'];

export class Connection {
  caller: Readonly<Caller> = {cwd: '/', env: {}, interactive: false, screen: false};
  viewer: Viewer | undefined;
  /** Its `set` is under way, so what the change raises is put to this client, in `offering`. */
  changingSettings = false;
  offering: Promise<void> | undefined;
  /** The user's editor has its terminal. */
  editing = false;
  /** What it has been asked, and has not answered. */
  readonly questions: string[] = [];
  readonly #connectedAt = performance.now();
  #isStranger = false;
  readonly #gone = new AbortController();
  readonly #channel: Channel<ClientMessage, ServerMessage>;
  readonly #requests = new Map<number, (answer: {value: unknown; error?: string}) => void>();
  readonly #cancels = new Map<number, AbortController>();
  #lastRequest = 0;
  #greeted = false;
  #commands = {begun: 0, running: 0};
  /** The id of its `kill-server`, until that is answered. */
  #stopCommand: number | undefined;

  constructor(
    private readonly server: Server,
    stream: Duplex,
  ) {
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

  /** It has a command running, or is about to send its first. */
  get busy(): boolean {
    return this.#greeted && (this.#commands.running > 0 || this.#commands.begun === 0);
  }

  /** Its first command is probably on its way. */
  get isNew(): boolean {
    return this.#commands.begun === 0 && performance.now() - this.#connectedAt < FIRST_COMMAND_MS;
  }

  send(message: ServerMessage): void {
    const isDropped = this.#channel.backlogBytes > BACKLOG_BYTES && DISPENSABLE.includes(message.type);
    if (!isDropped) this.#channel.send(message);
  }

  notice(text: string): void {
    this.send({type: 'notice', text});
  }

  /** Null if the user refuses, the client goes or the server stops. */
  async request<Kind extends keyof Requests>(
    kind: Kind,
    body: Requests[Kind]['request'],
  ): Promise<Requests[Kind]['answer'] | null> {
    if (this.gone.aborted || this.server.stopping) return null;
    const id = ++this.#lastRequest;
    const {question, title, label} = body as Partial<Record<string, string>>;
    const asked = question ?? title ?? label;
    if (asked !== undefined) this.questions.push(asked);
    if (kind === 'edit') this.editing = true;
    this.send({type: 'request', id, request: {kind, ...body} as Request});
    const {value, error} = await new Promise<{value: unknown; error?: string}>(resolve =>
      this.#requests.set(id, resolve),
    );
    this.#requests.delete(id);
    if (kind === 'edit') this.editing = false;
    if (asked !== undefined) this.questions.splice(this.questions.indexOf(asked), 1);
    if (error !== undefined) throw new Failure(error);
    return value as Requests[Kind]['answer'] | null;
  }

  /** For a server that has let go of its data folder. A command that is still running by then has been given up on. */
  endIfAnswered(): void {
    if (this.#stopCommand === undefined) this.#channel.end();
  }

  #receive(message: ClientMessage): void {
    if (message.type === 'hello') this.#greet(message);
    else if (!this.#greeted) return;
    else if (message.type === 'command') void this.#run(message.id, message.words);
    else if (message.type === 'cancel') this.#cancels.get(message.id)?.abort(new Cancelled());
    else if (message.type === 'answer') this.#requests.get(message.id)?.(message);
    else if (message.type === 'editing') this.editing = message.editing;
    else if (message.type === 'drawn') this.viewer?.frames.drawn();
    else this.viewer?.receive(message);
  }

  #greet({protocol, caller}: ClientMessage & {type: 'hello'}): void {
    // With no greeting, the client knows that its command did not run, and tries the next server.
    if (!this.server.stopping)
      this.send({type: 'hello', protocol: PROTOCOL, version: VERSION, pid: process.pid, build: thisBuild()});
    [this.#greeted, this.#isStranger] = [!this.server.stopping, protocol !== PROTOCOL];
    if (this.#greeted) this.caller = caller;
    else this.#channel.end();
  }

  async #run(id: number, words: string[]): Promise<void> {
    let error: {message: string; exitCode: 1 | 2} | undefined;
    const cancel = new AbortController();
    this.#cancels.set(id, cancel);
    this.#commands.begun++;
    this.#commands.running++;
    try {
      await this.#runAsJob(id, parseCommand(words), cancel.signal);
    } catch (fault) {
      if (!(fault instanceof Failure)) log(fault);
      const quiet = fault instanceof Cancelled && this.viewer;
      if (!quiet)
        error = {message: messageOf(fault), exitCode: fault instanceof Failure ? fault.exitCode : 1};
    }
    this.#commands.running--;
    this.#cancels.delete(id);
    // A server with no workspace is about to exit, so no later client could be told.
    if (this.server.workspaces.size === 0)
      for (const problem of this.server.untold.splice(0)) this.notice(problem);
    await this.server.exitIfIdle();
    // The next key may depend on what this command changed.
    this.viewer?.frames.sendNow();
    this.send({type: 'done', id, error});
    if (id === this.#stopCommand) this.#stopCommand = undefined;
  }

  async #runAsJob(id: number, invocation: Invocation, cancelled: AbortSignal): Promise<void> {
    const {server} = this;
    const {name} = invocation;
    if (this.#isStranger && !ANY_PROTOCOL.includes(name))
      throw new Failure(
        `the server is Reprise ${VERSION}, of another protocol; "reprise restart" loads the installed one`,
      );
    const work = async (signal: AbortSignal): Promise<void> => {
      const print = (text: string): Promise<void> =>
        unlessAborted(
          signal,
          new Promise<void>(resolve => this.#channel.send({type: 'output', id, text}, () => resolve())),
        ).catch(() => undefined);
      signal.addEventListener('abort', () => server.stopping && this.#withdrawRequests());
      await runCommand({server, client: this, cancelled: signal, print}, invocation).catch(
        (fault: unknown) => {
          throw signal.aborted && (fault instanceof Cancelled || codeOf(fault) === 'ABORT_ERR')
            ? signal.reason
            : fault;
        },
      );
    };
    if (name === 'kill-server') {
      this.#stopCommand = id;
      // As a job, it would wait for itself.
      return work(cancelled);
    }
    const onRestart = isRerun(invocation) || name === 'restart' ? 'ignore' : 'wait';
    return server.jobs.run(
      {what: `"${name}" is in progress`, onRestart, onStop: 'cancel', signal: cancelled},
      work,
    );
  }

  #withdrawRequests(): void {
    for (const answer of this.#requests.values()) answer({value: null});
  }

  #closed(): void {
    for (const controller of [this.#gone, ...this.#cancels.values()]) controller.abort(new Cancelled());
    this.#withdrawRequests();
    this.viewer?.detach('');
    const leave = (): void => {
      // A command that is under way finishes, and the server stays for it.
      if (this.#commands.running > 0) setTimeout(leave, 20);
      else {
        this.server.connections.delete(this);
        // One that ran nothing was only looking for the server, and is about to come back.
        if (this.#commands.begun > 0 || this.server.stopping) void this.server.exitIfIdle();
        else this.server.exitIfIdleLater();
      }
    };
    leave();
  }
}
