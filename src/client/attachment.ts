/** The attached client: joins the terminal, the screen and the server. */
import {Cancelled, Failure, messageOf} from '../base/failure.js';
import {type CommandName, COMMANDS} from '../protocol/command-table.js';
import type {Caller, Request, ScreenMessage} from '../protocol/messages.js';
import {findCommand, parseCommand} from '../protocol/parse-command.js';
import type {ScreenState} from '../protocol/screen-state.js';
import {defaultSettings} from '../settings/table.js';
import {AgentList} from './agent-list.js';
import {copyToSystem} from './clipboard.js';
import {InputRouter} from './input-router.js';
import {runKeyCommand} from './key-command.js';
import {type Link, type LinkEvents, Restarted} from '../protocol/link.js';
import {editFile, editText, visit} from './outside-programs.js';
import {AgentSidebar} from './overview/sidebar.js';
import {ProgramPopup} from './program-popup.js';
import {offersHistory, runOnScreen} from './screen-commands.js';
import {type ScreenContext, ServerFacts} from './screen-context.js';
import {Dialog} from './ui/dialog.js';
import {OuterTerminal} from './ui/outer-terminal.js';
import {Picker} from './ui/picker.js';
import {Prompt} from './ui/prompt.js';
import {RestoreChooser} from './ui/restore-chooser.js';
import {Screen} from './ui/screen.js';
import {TextArea} from './ui/text-area.js';

function nestingNotice(prefix: string): string | undefined {
  const {TMUX, REPRISE_PANE} = process.env;
  const outer = REPRISE_PANE ? 'another Reprise' : TMUX && 'tmux';
  if (!outer || prefix !== 'C-b') return undefined;
  return `Inside ${outer}: press the prefix twice (C-b C-b), or: reprise set prefix C-a`;
}

/** How an attached client reaches its server. Only the code behind this may know that the two share a machine. */
export interface Transport {
  /** The folder, on the server's machine, in which the client was started. */
  readonly cwd: string;
  /** `screen` describes the terminal, and is asked for once the server is reached. */
  open(screen: () => Promise<Partial<Caller>>, events: LinkEvents): Promise<Link>;
  /** Finds out whether a link closed because another server took over from process `former`. */
  missedRestart(former: number, shown: ScreenState): Promise<Restarted | undefined>;
}

export class Attachment implements ScreenContext {
  readonly terminal: OuterTerminal = new OuterTerminal({
    input: events => this.#router.add(events),
    typed: text => this.#router.type(text),
    closed: () => process.exit(1),
    palette: palette => this.#link?.send({type: 'palette', palette}),
    outdated: () => this.screen.reset(),
    measured: () => this.#sendSize(),
  });
  readonly screen = new Screen(this.terminal);
  readonly history: string[] = [];
  readonly server: ServerFacts;
  readonly agents = new AgentList((...given) => this.#linked.stream(...given));
  readonly #sidebar = new AgentSidebar(this);
  readonly #popup = new ProgramPopup(this);
  readonly #router: InputRouter = new InputRouter(this.screen, {
    send: input => this.#link?.send(input),
    run: words =>
      void runOnScreen(this, words).catch((error: unknown) => this.screen.notices.add(messageOf(error))),
  });
  #link: Link | undefined;
  #opened = false;
  /** Counts the running commands that are known to ask for consent, so that a `y` typed ahead is meant for them. */
  #askingConsent = 0;

  constructor(
    private readonly transport: Transport,
    private readonly ending: {detached: (reason: string) => void; failed: (error: unknown) => void},
  ) {
    this.server = new ServerFacts(transport.cwd);
    this.screen.sidebar = this.#sidebar;
  }

  async start(words: string[]): Promise<void> {
    const answered = this.terminal.arm();
    const caller = async (): Promise<Partial<Caller>> => {
      await answered;
      return {
        interactive: true,
        screen: true,

        size: this.terminal.size,
        cell: this.terminal.cell,
        palette: this.terminal.palette,
      };
    };
    const opening = async (): Promise<void> => {
      this.#link = await this.transport.open(caller, {
        notice: (text, kind) => this.screen.notices.add(text, kind),
        request: request => this.#answer(request),
        screen: message => this.#show(message),
        restartAbandoned: () => this.terminal.resume(),
        closed: cause => void this.#explain(cause).then(this.ending.failed),
      });
      this.server.greeted(this.#link.server);
      await this.#link.run(words, () => undefined);
    };
    await this.#router.holdDuring(opening());
    this.#opened = true;
    // What changed while a question was open reached a server that had no view for this client yet.
    this.#sendSize();
    if (this.terminal.palette) this.#link?.send({type: 'palette', palette: this.terminal.palette});
    const nesting = nestingNotice(this.screen.settings.prefix);
    if (nesting) this.screen.notices.add(nesting);
    if (offersHistory(parseCommand(words))) await runOnScreen(this, ['history']);
  }

  readonly run: ScreenContext['run'] = async (words, options) => {
    let output = '';
    const ending = await this.#during(
      findCommand(words).name,
      this.#linked.run(words, text => (output += text), options?.signal),
      options,
    );
    if (ending === 'declined') throw new Cancelled();
    return output;
  };

  readonly call: ScreenContext['call'] = (route, args, options) =>
    this.#during(findCommand(route.split(' ')).name, this.#linked.call(route, args), options);

  readonly stream: ScreenContext['stream'] = (...given) => this.#linked.stream(...given);

  readonly hold = (work: Promise<unknown>): void => void this.#router.holdDuring(work);

  readonly send: ScreenContext['send'] = input => this.#link?.send(input);

  readonly guardQuestion = ({always = false} = {}): void => {
    const {panes = [], focus} = this.screen.state ?? {};
    if (always || panes.some(({id, status}) => id === focus && status === 'blocked'))
      this.#router.guard.arm();
  };

  lendTerminal<Result>(work: () => Result, {editing = true} = {}): Result {
    this.terminal.restore();
    this.#link?.send({type: 'editing', editing});
    try {
      return work();
    } finally {
      this.#link?.send({type: 'editing', editing: false});
      void this.terminal.arm();
      this.screen.reset();
      this.#sendSize();
    }
  }

  get #linked(): Link {
    if (!this.#link) throw new Failure('the server has not answered yet');
    return this.#link;
  }

  #during<Value>(name: CommandName, running: Promise<Value>, {hold = true} = {}): Promise<Value> {
    const asks = Number(COMMANDS[name].options?.yes !== undefined);
    this.#askingConsent += asks;
    return (hold ? this.#router.holdDuring(running) : running).finally(() => (this.#askingConsent -= asks));
  }

  /** Resolves to why the server closed the connection. */
  async #explain(cause: Failure): Promise<Failure> {
    const [former, shown] = [this.#link?.server?.pid, this.screen.state];
    if (cause instanceof Restarted || former === undefined || !shown) return cause;
    // What is typed from here on waits in the terminal for the next client.
    void this.terminal.pause();
    return (await this.transport.missedRestart(former, shown).catch(() => undefined)) ?? cause;
  }

  #sendSize(): void {
    this.#link?.send({type: 'resize', size: this.terminal.size, cell: this.terminal.cell});
  }

  async #answer(request: Request): Promise<unknown> {
    const isExpected = this.#opened && (request.kind !== 'confirm' || this.#askingConsent > 0);
    const ask = <Result>(create: Parameters<typeof this.screen.open<Result>>[0]): Promise<unknown> =>
      isExpected
        ? this.#router.releaseDuring(this.screen.open(create))
        : this.#router.setAsideDuring(() => this.screen.open(create));
    switch (request.kind) {
      case 'confirm':
        return ask<true>(
          host => new Dialog({title: '', question: request.question, lines: request.details ?? []}, host),
        );
      case 'text':
        return ask<string>(host => new Prompt({label: ` ${request.label} `, initial: request.initial}, host));
      case 'choose': {
        const {title, choices, previewsScreen} = request;
        const items = choices.map(({label, detail}, value) => ({label, detail, value}));
        return ask<number>(
          host =>
            new Picker(
              {
                title,
                items,
                action: 'choose',
                previewsScreen,
                selected: index => index === request.selected,
                preview: choices.some(({preview}) => preview)
                  ? index => choices[index]?.preview ?? []
                  : undefined,
              },
              host,
            ),
        );
      }
      case 'choose-several': {
        const items = request.choices.map(({label, detail}, value) => ({label, detail, value}));
        const marked = new Set<number>();
        const last = await ask<number>(
          host => new Picker({title: request.title, items, action: 'start', marked}, host),
        );
        return last === undefined ? undefined : marked.size > 0 ? [...marked] : [last];
      }
      case 'review':
        return ask<number[]>(host => new RestoreChooser(request, host));
      case 'key':
        return this.lendTerminal(() => runKeyCommand(request.command), {editing: false});

      case 'edit':
        return this.lendTerminal(() => editText(request.text));
      case 'edit-file':
        return this.lendTerminal(() => editFile(request));
      case 'visit':
        return visit(request.target);
      case 'hold':
        // The rest of a comment would be typed into the pane that the review covers.
        if (
          this.screen.overlay instanceof TextArea ||
          (this.screen.page && this.screen.overlay instanceof Prompt)
        )
          throw new Failure(
            'not restarted, because a client has text open in an editor; run "reprise restart" again when that is over',
          );
        await this.terminal.pause();
        await this.#router.drained();
        return true;
      case 'stdin':
        throw new Failure('--stdin works only in a shell');
    }
  }

  #show(message: ScreenMessage): void {
    const {screen, terminal} = this;
    switch (message.type) {
      case 'text':
        screen.showEcho(message.text);
        break;
      case 'frame':
        screen.showFrame(message);
        if (message.state) for (const part of [this.#sidebar, this.#popup]) part.follow();
        if (!message.isEcho) this.#link?.send({type: 'drawn'});
        break;
      case 'settings':
        // Until it is restarted, a server of an earlier release sends only the settings that it knows.
        screen.applySettings({...defaultSettings(), ...message.settings});
        this.#router.keyboard.applySettings(screen.settings);
        this.server.agents = message.agents;
        break;
      case 'clipboard':
        terminal.copy(message.text);
        copyToSystem(message.text, screen.settings['copyMode.command'], problem =>
          screen.notices.add(problem),
        );
        break;
      case 'atlas':
        this.#router
          .holdDuring(import('./atlas/atlas.js').then(({showAtlas}) => showAtlas(this, message.canvas)))
          .catch((error: unknown) => screen.notices.add(messageOf(error)));
        break;
      case 'bell':
        terminal.write('\x07');
        break;
      case 'notify':
        terminal.notify(message.text);
        break;
      case 'detached':
        this.ending.detached(message.reason);
    }
  }
}
