/** Tells the user what went wrong in the background, or keeps it until there is a user to tell. */
import {log} from '../storage/log.js';

interface Recipient {
  /** It is set for a client that is attached. */
  readonly viewer: unknown;
  readonly isOnHost?: boolean;
  notice(text: string): void;
}

export class Problems {
  #pending: string[] = [];
  #isMuted = false;

  constructor(private readonly clients: Iterable<Recipient>) {}

  /** The problems that no client has been told of yet. */
  get pending(): readonly string[] {
    return this.#pending;
  }

  /** Logs a problem and tells those who are attached, or else the next client to open a workspace. */
  report(logged: string, {quoting = ''} = {}): void {
    if (this.#isMuted) return;
    log(logged);
    // What a program has said may hold a conversation's words, and the log is not encrypted.
    const problem = quoting ? `${logged}: ${quoting}` : logged;
    if (!this.tellAttached(problem) && !this.#pending.includes(problem)) this.#pending.push(problem);
  }

  /** Logs nothing, so the text may quote a conversation. Returns whether anyone was told. */
  tellAttached(text: string): boolean {
    const attached = [...this.clients].filter(({viewer, isOnHost}) => viewer ?? isOnHost);
    for (const client of attached) client.notice(text);
    return attached.length > 0;
  }

  tellPending(client: Recipient): void {
    for (const problem of this.#pending.splice(0)) client.notice(problem);
  }

  /** The problems that begin with this text are over, so whoever has not been told need not be. */
  withdraw(beginning: string): void {
    this.#pending = this.#pending.filter(problem => !problem.startsWith(beginning));
  }

  /** Once the server is exiting, what fails was cut short on purpose, and the next server takes it up. */
  mute(): void {
    this.#isMuted = true;
  }
}
