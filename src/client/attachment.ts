/** The attached client: joins the terminal, the screen and the servers. */
import {Cancelled, Failure, messageOf} from '../base/failure.js';
import type {HostConnection} from '../hosts/connection.js';
import {COMMANDS} from '../protocol/command-table.js';
import {type Link, Restarted} from '../protocol/link.js';
import {PREFERENCES, type Preferences} from '../protocol/messages.js';
import {wordsForHost} from '../protocol/on-host.js';
import {findCommand, parseCommand} from '../protocol/parse-command.js';
import {wordsOf} from '../protocol/routes.js';
import {keyStyleOf} from '../scrollback/copy-keys.js';
import {AgentList} from './agent-list.js';
import {HomeLink, type Transport} from './home-link.js';
import {HostLink} from './hosts/host-link.js';
import {Jumps} from './hosts/jumps.js';
import {HostRequests} from './hosts/requests.js';
import {Servers} from './hosts/servers.js';
import {WaitingCount} from './hosts/waiting-count.js';
import {InputRouter} from './input-router.js';
import {AgentSidebar} from './overview/sidebar.js';
import {ProgramPopup} from './program-popup.js';
import {offersHistory, runOnScreen} from './screen-commands.js';
import type {CallOptions, ScreenContext, ServerFacts} from './screen-context.js';
import type {ServerEvents, ServerLink} from './server-link.js';
import {showMessage} from './server-messages.js';
import {ServerRequests} from './server-requests.js';
import {OuterTerminal} from './ui/outer-terminal.js';
import {Screen} from './ui/screen.js';
import {TYPED_AHEAD} from './ui/typing-guard.js';

function nestingNotice(prefix: string): string | undefined {
  const {TMUX, REPRISE_PANE} = process.env;
  const outer = REPRISE_PANE ? 'another Reprise' : TMUX && 'tmux';
  if (!outer || prefix !== 'C-b') return undefined;
  return `Inside ${outer}: press the prefix twice (C-b C-b), or: reprise set prefix C-a`;
}

export class Attachment implements ScreenContext {
  readonly terminal: OuterTerminal = new OuterTerminal({
    input: events => this.#router.add(events),
    typed: text => this.#router.type(text),
    closed: () => process.exit(1),
    palette: palette => this.send({type: 'palette', palette}),
    outdated: () => this.screen.reset(),
    measured: () => this.#sendSize(),
  });
  readonly screen = new Screen(this.terminal);
  readonly history: string[] = [];
  readonly servers: Servers;
  readonly agents = new AgentList(async (route, args, ...rest) => {
    const {home} = this.servers;
    await home.connect();
    return home.use([], link => link.stream(route, args, ...rest));
  });
  readonly jumps: Jumps = new Jumps(this);
  /** ssh has the terminal, and Ctrl-C is meant for it. */
  isLoggingIn = false;
  readonly #sidebar = new AgentSidebar(this);
  readonly #popup = new ProgramPopup(this);
  readonly #count = new WaitingCount(this);
  readonly #router: InputRouter = new InputRouter(this.screen, {
    send: input => this.send(input),
    overdue: () => this.servers.offerToGiveUp(),
    run: words =>
      void runOnScreen(this, words).catch((error: unknown) => this.screen.notices.add(messageOf(error))),
  });
  readonly #requests = new ServerRequests(this, this.#router);
  /** Resolves once the terminal has said what it is like. */
  #answered = Promise.resolve();
  /** The pane whose question was in view at the last change of state. */
  #shownQuestion: string | undefined;
  readonly #events: ServerEvents &
    Record<'isShown', (server: ServerLink) => boolean> & {failed(cause: unknown): void} = {
    caller: async () => {
      await this.#answered;
      const {size, cell, palette} = this.terminal;
      return {interactive: true, screen: true, size, cell, palette};
    },
    notice: ({host}, text, kind) =>
      this.screen.notices.add(
        host === null || host === this.servers.shown.host ? text : `${host}: ${text}`,
        kind,
      ),
    request: (...given) => this.#requests.answer(...given),
    show: (from, message) => showMessage(this, from, message),
    isShown: server => server === this.servers.shown,
    failed: cause => this.ending.failed(cause),
  };

  constructor(
    private readonly transport: Transport,
    private readonly ending: {detached: (reason: string) => void; failed: (error: unknown) => void},
  ) {
    const home = new HomeLink(transport, {
      ...this.#events,
      pause: () => void this.terminal.pause(),
      resume: () => this.terminal.resume(),
    });
    this.servers = new Servers(home, this.screen, {
      createHost: (host, connection) => this.#createHost(host, connection),
      releaseDuring: work => this.#router.releaseDuring(work),
      inputDropped: () => {
        this.screen.notices.add(TYPED_AHEAD);
        this.#router.dropRestOfLine();
      },
      shownChanged: () => {
        this.screen.notices.stand(undefined);
        this.settingsChanged();
        this.stateChanged();
      },
    });
    this.screen.sidebar = this.#sidebar;
  }

  get server(): ServerFacts {
    return this.servers.shown.facts;
  }

  /** `connection` is to the host that the words name, if that has been reached already. */
  async start(words: string[], connection?: HostConnection): Promise<void> {
    const [invocation, {servers}] = [parseCommand(words), this];
    this.#answered = this.terminal.arm();
    const opening = async (): Promise<void> => {
      const server = servers.of(servers.hostFor(invocation), connection);
      servers.show(server);
      await servers.home.connect();
      const sent = server.host === null ? words : wordsForHost(invocation);
      // After a restart of this machine's server, the screen goes on waiting for a host that is down.
      if (server instanceof HostLink && this.transport.isReloaded) {
        await server
          .connect({isReturning: true})
          .catch((error: unknown) => server.comeBack(error as Error, sent));
        if (!server.isLinked) return;
      }
      await server.connect();
      await server
        .use(sent, link => link.run(sent, () => undefined))
        .catch((error: unknown) => {
          // A link that drops once the workspace is in view is made again, as at any later time.
          if (!(server instanceof HostLink) || server.outage === undefined) throw error;
        });
    };
    await this.#router.holdDuring(opening());
    this.#requests.hasOpened = true;
    // What changed while a question was open reached a server that had no view for this client yet.
    this.#sendSize();
    if (this.terminal.palette) this.send({type: 'palette', palette: this.terminal.palette});
    const nesting = nestingNotice(this.screen.settings.prefix);
    if (nesting) this.screen.notices.add(nesting);
    if (offersHistory(invocation)) await runOnScreen(this, ['history']);
  }

  readonly run: ScreenContext['run'] = async (given, options = {}) => {
    let output = '';
    const {host = this.servers.shown.host, signal} = options;
    const words = host === null ? given : wordsForHost(parseCommand(given));
    const ending = await this.#command(words, options, link =>
      link.run(words, text => (output += text), signal),
    );
    if (ending === 'declined') throw new Cancelled();
    return output;
  };

  readonly call: ScreenContext['call'] = (route, args = {}, options = {}) =>
    this.#command(wordsOf(route, args), options, link => link.call(route, args));

  readonly stream: ScreenContext['stream'] = (route, args, ...rest) =>
    this.servers.use(wordsOf(route, args), {}, link => link.stream(route, args, ...rest));

  readonly hold = (work: Promise<unknown>): void => void this.#router.holdDuring(work);

  readonly send: ScreenContext['send'] = input => this.servers.send(input);

  readonly detach = (): void => this.detached(`detached from ${this.screen.state?.title ?? ''}`);

  readonly guardQuestion = ({always = false} = {}): void => {
    if (always || this.#askingPane !== undefined) this.#router.guard.arm();
  };

  detached(reason: string): void {
    this.ending.detached(reason);
  }

  stateChanged(): void {
    const [before, asking] = [this.#shownQuestion, this.#askingPane];
    this.#shownQuestion = asking;
    // Input that is waiting here leaves after this frame is answered, so a host would take it for a reply to the question.
    if (asking !== undefined && asking !== before && this.servers.shown.host !== null)
      this.#router.dropWaiting();
    for (const part of [this.#sidebar, this.#popup, this.jumps]) part.follow();
  }

  settingsChanged(): void {
    const {screen, servers} = this;
    screen.applySettings(servers.settings);
    this.#router.keyboard.applySettings(screen.settings);
    for (const host of servers.hosts) host.send({type: 'preferences', preferences: this.#preferences});
    this.#count.follow();
    if (servers.home.isLinked) this.agents.resume();
  }

  lendTerminal<Result>(work: () => Result, {editing = true} = {}): Result {
    const {shown, home} = this.servers;
    const tell = (editing: boolean): void =>
      new Set([shown, home]).forEach(server => server.send({type: 'editing', editing}));
    this.terminal.restore();
    tell(editing);
    try {
      return work();
    } finally {
      tell(false);
      this.#takeTerminalBack();
    }
  }

  /** The focused pane, if it is blocked on a question. */
  get #askingPane(): string | undefined {
    const {panes = [], focus} = this.screen.state ?? {};
    return panes.some(({id, status}) => id === focus && status === 'blocked')
      ? this.servers.focus
      : undefined;
  }

  get #preferences(): Preferences {
    const {settings} = this.servers.home;
    const own = Object.fromEntries(PREFERENCES.map(name => [name, settings[name]])) as Preferences;
    return {...own, 'copyMode.keys': keyStyleOf(settings['copyMode.keys'], process.env)};
  }

  #command<Value>(
    words: string[],
    options: CallOptions,
    work: (link: Link) => Promise<Value>,
  ): Promise<Value> {
    const {name} = findCommand(words);
    const asks = Number(COMMANDS[name].options?.yes !== undefined);
    this.#requests.askingConsent += asks;
    const {servers} = this;
    const isElsewhere = options.host !== undefined && options.host !== servers.shown.host;
    const running = servers.use(words, options, work).catch((error: unknown) => {
      // What was typed for another machine must not run on this one.
      if (isElsewhere && options.hold !== false) this.#router.dropWaiting();
      throw error instanceof Restarted && name === 'restart' ? new Cancelled() : error;
    });
    return (options.hold === false ? running : this.#router.holdDuring(running)).finally(
      () => (this.#requests.askingConsent -= asks),
    );
  }

  #createHost(host: string, connection: HostConnection | undefined): HostLink {
    const requests = new HostRequests(host, {
      lendTerminal: work => this.lendTerminal(work),
      confirm: question => this.#requests.ask({kind: 'confirm', question}),
      stdin: () => Promise.reject(new Failure('--stdin works only in a shell')),
    });
    const events = {
      ...this.#events,
      preferences: () => this.#preferences,
      inForeground: <Value>(work: () => Promise<Value>) => this.#inForeground(work),
      rowsChanged: this.agents.setLinked.bind(this.agents),
      linkLost: (server: HostLink) => this.servers.linkLost(server),
      outageChanged: (server: HostLink) => this.#outageChanged(server),
    };
    return new HostLink(host, events, requests, connection);
  }

  #outageChanged(server: HostLink): void {
    const {outage} = server;
    if (server !== this.servers.shown) return;
    this.screen.notices.stand(outage || undefined);
    if (outage !== undefined) return;
    this.servers.restoreOverview(server);
    this.#sendSize();
    this.guardQuestion();
    if (server.hasRefusedInput) this.#router.dropRestOfLine();
  }

  async #inForeground<Value>(work: () => Promise<Value>): Promise<Value> {
    this.terminal.restore();
    this.isLoggingIn = true;
    try {
      return await work();
    } finally {
      this.isLoggingIn = false;
      this.#takeTerminalBack();
    }
  }

  #takeTerminalBack(): void {
    void this.terminal.arm();
    this.screen.reset();
    this.#sendSize();
  }

  #sendSize(): void {
    this.send({type: 'resize', size: this.terminal.size, cell: this.terminal.cell});
  }
}
