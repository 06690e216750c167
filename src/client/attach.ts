/** The attached client: joins the terminal, the screen and the server, and puts the terminal back however it ends. */
import {constants} from 'node:os';
import {Failure, messageOf} from '../base/failure.js';
import {keepHeapSmall} from '../base/heap.js';
import {printable} from '../base/printable.js';
import {ensureWorktree} from '../git/add-worktree.js';
import {signalProcess} from '../platform/signals.js';
import {COMMANDS} from '../protocol/command-table.js';
import type {Caller, Request, ScreenMessage} from '../protocol/messages.js';
import {findCommand, parseCommand} from '../protocol/parse-command.js';
import {defaultSettings} from '../settings/table.js';
import {copyToSystem} from './clipboard.js';
import {InputRouter} from './input-router.js';
import {runKeyCommand} from './key-command.js';
import {Link, Restarted} from './link.js';
import {callerAt, type Location} from './local/location.js';
import {ENDING_SIGNALS, exitWithFirstClient, isReloaded, reload} from './local/reload.js';
import {editText, visit} from './outside-programs.js';
import {offersHistory, runOnScreen, type ScreenContext} from './screen-commands.js';
import {missedRestart} from './successor.js';
import {Dialog} from './ui/dialog.js';
import {OuterTerminal} from './ui/outer-terminal.js';
import {Picker} from './ui/picker.js';
import {Prompt} from './ui/prompt.js';
import {Review} from './ui/review.js';
import {Screen} from './ui/screen.js';
import {TextArea} from './ui/text-area.js';

function nestingNotice(prefix: string): string | undefined {
  const {TMUX, REPRISE_PANE} = process.env;
  const outer = REPRISE_PANE ? 'another Reprise' : TMUX && 'tmux';
  if (!outer || prefix !== 'C-b') return undefined;
  return `Inside ${outer}: press the prefix twice (C-b C-b), or: reprise set prefix C-a`;
}

class Attachment implements ScreenContext {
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
  readonly #router: InputRouter = new InputRouter(this.screen, {
    send: input => this.#link?.send(input),
    run: words =>
      void runOnScreen(this, words).catch((error: unknown) => this.screen.notices.add(messageOf(error))),
  });
  #link: Link | undefined;
  #opened = false;
  /** The running commands that are known to ask for consent, so that a `y` typed ahead is meant for them. */
  #askingConsent = 0;

  constructor(
    readonly location: Location,
    private readonly ending: {detached: (reason: string) => void; failed: (error: unknown) => void},
  ) {}

  async start(words: string[]): Promise<void> {
    const answered = this.terminal.arm();
    const caller = async (): Promise<Caller> => {
      await answered;
      return {
        ...callerAt(this.location),
        interactive: true,
        screen: true,
        reloaded: isReloaded,
        size: this.terminal.size,
        cell: this.terminal.cell,
        palette: this.terminal.palette,
      };
    };
    const opening = async (): Promise<void> => {
      this.#link = await Link.open(
        this.location,
        {start: !isReloaded, caller},
        {
          notice: text => this.screen.notices.add(text),
          request: request => this.#answer(request),
          screen: message => this.#show(message),
          restartAbandoned: () => this.terminal.resume(),
          closed: cause => void this.#explain(cause).then(this.ending.failed),
        },
      );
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

  readonly command = async (words: string[], {hold = true} = {}): Promise<string> => {
    let output = '';
    const asks = Number(COMMANDS[findCommand(words).name].options?.yes !== undefined);
    const running = this.#link?.run(words, text => (output += text)) ?? Promise.resolve();
    this.#askingConsent += asks;
    await (hold ? this.#router.holdDuring(running) : running).finally(() => (this.#askingConsent -= asks));
    return output;
  };

  readonly hold = (work: Promise<unknown>): void => void this.#router.holdDuring(work);

  readonly follow = (words: string[], output: (text: string) => void, signal: AbortSignal): Promise<void> =>
    this.#link?.run(words, output, signal) ?? Promise.resolve();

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

  /** Resolves to why the server closed the connection. */
  async #explain(cause: Failure): Promise<Failure> {
    const [former, shown] = [this.#link?.server?.pid, this.screen.state];
    if (cause instanceof Restarted || former === undefined || !shown) return cause;
    // What is typed from here on waits in the terminal for the next client.
    void this.terminal.pause();
    return (await missedRestart(this.location, former, shown).catch(() => undefined)) ?? cause;
  }

  #sendSize(): void {
    this.#link?.send({type: 'resize', size: this.terminal.size, cell: this.terminal.cell});
  }

  async #answer(request: Request): Promise<unknown> {
    const isForeseen = this.#opened && (request.kind !== 'confirm' || this.#askingConsent > 0);
    const ask = <Result>(create: Parameters<typeof this.screen.open<Result>>[0]): Promise<unknown> =>
      isForeseen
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
                preview: choices.some(({preview}) => preview)
                  ? index => choices[index]?.preview ?? []
                  : undefined,
              },
              host,
            ),
        );
      }
      case 'review':
        return ask<number[]>(host => new Review(request, host));
      case 'key':
        return this.lendTerminal(() => runKeyCommand(request.command), {editing: false});
      case 'worktree':
        return ensureWorktree(request);
      case 'edit':
        return this.lendTerminal(() => editText(request.text));
      case 'visit':
        return visit(request.target);
      case 'hold':
        if (this.screen.overlay instanceof TextArea)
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
        if (!message.isEcho) this.#link?.send({type: 'drawn'});
        break;
      case 'settings':
        // Until it is restarted, a server of an earlier release sends only the settings that it knows.
        screen.applySettings({...defaultSettings(), ...message.settings});
        this.#router.keyboard.applySettings(screen.settings);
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

export async function attach(location: Location, words: string[]): Promise<void> {
  keepHeapSmall();
  exitWithFirstClient();
  let terminal: OuterTerminal | undefined;
  process.on('exit', () => terminal?.restore());
  for (const signal of ENDING_SIGNALS)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));

  const ending = await new Promise<string>((detached, failed) => {
    const attachment = new Attachment(location, {detached, failed});
    ({terminal} = attachment);
    process.on('uncaughtException', failed);
    process.on('SIGTSTP', () =>
      attachment.lendTerminal(() => signalProcess(process.pid, 'SIGSTOP'), {editing: false}),
    );
    attachment.start(words).catch(failed);
  }).catch((error: unknown) => ({error}));
  const error = typeof ending === 'string' ? undefined : ending.error;
  if (!(error instanceof Restarted)) await terminal?.leave();
  terminal?.restore({raw: error instanceof Restarted});
  if (error instanceof Restarted) await reload(location, error.news);
  // Timers and the socket would keep the process alive.
  setImmediate(() => process.exit());
  if (typeof ending !== 'string') throw ending.error;
  process.stdout.write(`[${printable(ending)}]\n`);
}
