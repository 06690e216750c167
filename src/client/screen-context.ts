/** What overlays may use of the attached client. */
import {ago} from '../base/amounts.js';
import {Cancelled} from '../base/failure.js';
import type {Turn} from '../base/turn.js';
import {abbreviateHome} from '../platform/paths.js';
import type {CommandName} from '../protocol/command-table.js';
import type {Greeting, Input} from '../protocol/messages.js';
import type {Invocation} from '../protocol/parse-command.js';
import type {Result} from '../protocol/results/results.js';
import type {CallArgs, Route} from '../protocol/routes.js';
import type {AgentList} from './agent-list.js';
import type {Link} from '../protocol/link.js';
import type {Screen} from './ui/screen.js';

/** What the screen needs to show the server's paths and times. The server may be on another machine, with its own home and clock. */
export class ServerFacts {
  /** The server's settings declare the agents with these ids. */
  agents: readonly string[] = [];
  #home: string | undefined;
  #aheadMs = 0;

  /** `cwd` is the folder in which the client was started. It is empty for a host. */
  constructor(readonly cwd: string) {}

  greeted({home, time = Date.now()}: Partial<Greeting> = {}): void {
    [this.#home, this.#aheadMs] = [home, time - Date.now()];
  }

  shortPath(path: string): string {
    return this.#home === undefined ? path : abbreviateHome(path, this.#home);
  }

  ago(time: string): string {
    return ago(time, Date.now() + this.#aheadMs);
  }
}

export interface CallOptions {
  /** Input waits for the command unless this is false. */
  hold?: boolean;
  /** Asks the server to end the command. */
  signal?: AbortSignal;
  /** The command is for this host, or with null for this machine, whichever server is in view. */
  host?: string | null;
  /** That server is to be shown once the command has succeeded. Without this, it goes by the command's name. */
  shows?: boolean;
}

/** Which server is in view. A pane is named as the overview names it, so `%3` is this machine's. */
export interface ShownServer {
  readonly hasHosts: boolean;
  readonly focus: string;
  readonly shown: {readonly host: string | null};
  readonly copied: {host: string | null; text: string} | undefined;
  isLinkedTo(host: string | null): boolean;
  hostFor(invocation: Invocation): string | null;
}

export interface ScreenContext {
  screen: Screen;
  /** The server in view. */
  readonly server: ServerFacts;
  servers: ShownServer;
  jumps: {goTo(id: string): Promise<void>; run(name: CommandName): Promise<void> | undefined};
  /** Ends the client without asking a server, whose link may be down. */
  detach: () => void;
  agents: AgentList;
  /** The lines typed at the prompt. They may hold secrets, so they are not stored. */
  history: string[];
  /** Runs a command in the server. It throws `Cancelled` if the user declines a question of that command. */
  call: <To extends Route>(route: To, args?: CallArgs<To>, options?: CallOptions) => Promise<Result<To>>;
  /** Runs a command that gives many results, or goes on for as long as it is wanted. Input does not wait for it. */
  stream: Link['stream'];
  /** Runs a command line, for text that is only to be shown. */
  run: (words: string[], options?: CallOptions) => Promise<string>;
  /** Input waits for this, which must not fail. */
  hold: (work: Promise<unknown>) => void;
  send: (input: Input) => void;
  /** Call it after a jump. If that has landed on a question, or with `always`, what was typed before it showed is dropped. */
  guardQuestion: (options?: {always: boolean}) => void;
  /** The terminal is the user's again while `work` runs. */
  lendTerminal<Value>(work: () => Value): Value;
}

/** A user who has declined a question needs no notice of that. */
export function ignoreCancelled(error: unknown): void {
  if (!(error instanceof Cancelled)) throw error;
}

/** The last turns of a conversation, or the last before a turn. */
export async function lastTurns(
  context: ScreenContext,
  id: string,
  {last, before, hold = true}: {last: number; before?: number} & CallOptions,
): Promise<Turn[]> {
  const flags = {last: String(last), before: before?.toString()};
  const turns: Turn[] = [];
  const running = context.stream(
    'show',
    {flags, operands: [id]},
    part => 'turn' in part && turns.push(part.turn),
  );
  if (hold) context.hold(running.catch(() => undefined));
  await running;
  return turns;
}
