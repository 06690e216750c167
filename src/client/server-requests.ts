/** Answers what a server asks of the screen in the middle of a command. */
import {Failure} from '../base/failure.js';
import {within} from '../base/within.js';
import type {Request} from '../protocol/messages.js';
import {HostLink} from './hosts/host-link.js';
import type {InputRouter} from './input-router.js';
import {runKeyCommand} from './key-command.js';
import {editFile, editText, visit} from './outside-programs.js';
import {askedBy, askQuestion, isQuestion, type Question} from './questions.js';
import type {ServerLink} from './server-link.js';
import type {OuterTerminal} from './ui/outer-terminal.js';
import type {Overlay, OverlayHost} from './ui/overlay.js';
import {Prompt} from './ui/prompt.js';
import type {Screen} from './ui/screen.js';
import {TextArea} from './ui/text-area.js';

/** Input waits for a host's restart, and no longer than this, since the host is not trusted to end it. */
const RESTART_MS = 15_000;

interface Client {
  readonly screen: Screen;
  readonly terminal: OuterTerminal;
  readonly servers: {readonly shown: ServerLink};
  lendTerminal<Value>(work: () => Value, options?: {editing: boolean}): Value;
}

export class ServerRequests {
  /** Until the first command has ended, no question is one that the user was waiting for. */
  hasOpened = false;
  /** Counts the running commands that are known to ask for consent, so that a `y` typed ahead is meant for them. */
  askingConsent = 0;
  #heldAt = -Infinity;

  constructor(
    private readonly client: Client,
    private readonly router: InputRouter,
  ) {}

  async answer(from: ServerLink, request: Request, over: AbortSignal): Promise<unknown> {
    const {client} = this;
    const host = from instanceof HostLink ? from : undefined;
    if (isQuestion(request)) {
      if (!host || host === client.servers.shown) return this.ask(request, over);
      return host.isBusy ? this.ask(askedBy(host.host, request), over) : null;
    }
    if (request.kind === 'hold') return this.#hold(from);
    if (host) return host.requests.answer(request);
    switch (request.kind) {
      case 'key':
        return client.lendTerminal(() => runKeyCommand(request.command), {editing: false});
      case 'edit':
        return client.lendTerminal(() => editText(request.text));
      case 'edit-file':
        return client.lendTerminal(() => editFile(request));
      case 'visit':
        return visit(request.target);
      default:
        throw new Failure('--stdin works only in a shell');
    }
  }

  /** `over` withdraws the question. */
  ask(question: Question, over?: AbortSignal): Promise<unknown> {
    const {router} = this;
    const isExpected = this.hasOpened && (question.kind !== 'confirm' || this.askingConsent > 0);
    return askQuestion(question, <Result>(create: (host: OverlayHost<Result>) => Overlay) => {
      let withdraw = (): void => undefined;
      const open = (): Promise<Result | undefined> =>
        this.client.screen
          .open<Result>(host => {
            over?.addEventListener('abort', (withdraw = () => host.close()));
            return create(host);
          })
          .finally(() => over?.removeEventListener('abort', withdraw));
      return isExpected ? router.releaseDuring(open()) : router.setAsideDuring(open);
    });
  }

  async #hold(from: ServerLink): Promise<true> {
    const {screen, terminal, servers} = this.client;
    if (from instanceof HostLink) {
      // The client outlasts a host's restart, so what is typed can wait in it.
      if (from !== servers.shown || performance.now() - this.#heldAt < RESTART_MS) return true;
      this.#heldAt = performance.now();
      const ended = new Promise<void>(resolve => (from.restartEnded = resolve));
      void this.router.holdDuring(within(RESTART_MS, ended));
      return true;
    }
    // The rest of a comment would be typed into the pane that the review covers.
    if (screen.overlay instanceof TextArea || (screen.page && screen.overlay instanceof Prompt))
      throw new Failure(
        'not restarted, because a client has text open in an editor; run "reprise restart" again when that is over',
      );
    await terminal.pause();
    await this.router.drained();
    return true;
  }
}
