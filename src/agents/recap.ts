/**
 * What the end of a conversation says: what the agent was last asked, what it is at, how its turn ended, and how much
 * it has used. A recap is built row by row, from the row's turn events and from the facts that those leave out.
 */
import {excerpt} from '../base/printable.js';
import type {Quota} from '../base/usage.js';
import {type CallSummary, summaryOf} from './call-wording.js';
import type {TurnEvent} from './parsing/format.js';

export interface Ending {
  /** A turn that the user stopped ends in `idle`. */
  status: 'done' | 'idle' | 'error';
  /** Times are in milliseconds since 1970. */
  at: number;
  /** Why the turn failed. */
  message?: string;
  /** A usage limit stopped the turn. */
  limit?: {resetsAt: number | null};
}

export interface Facts {
  title?: string;
  /** How many tokens the context holds after this row. */
  used?: number;
  size?: number;
  quotas?: Quota[];
  ending?: Omit<Ending, 'at'>;
}

export interface RowReading extends Facts {
  at: number;
  events: readonly TurnEvent[];
}

/** Brings a recap up to date and returns it. With `mayHaveMoved`, the conversation's file is looked for again. */
export type Follow = (options: {mayHaveMoved: boolean}) => Promise<Recap>;

/** A reader that has lost its way could otherwise collect calls without end. */
const MAX_OPEN_CALLS = 50;

export class Recap {
  title: string | undefined;
  prompt: string | undefined;
  /** How the last thing that the agent said in this turn begins. */
  answer: string | undefined;
  /** How the turn ended, if the agent writes no more in it. Only the agent's status says that it will not. */
  ending: Ending | undefined;
  used: number | undefined;
  size: number | undefined;
  quotas: {at: number; windows: Quota[]} | undefined;
  /** The calls of this turn that have no result yet. */
  readonly calls = new Map<string, CallSummary>();
  /** A command that becomes the prompt only if the model answers it. */
  #command: string | undefined;

  add({at, events, title, used, size, quotas, ending}: RowReading): void {
    for (const event of events) this.#addEvent(event, at);
    if (typeof title === 'string') this.title = excerpt(title);
    this.used = used ?? this.used;
    this.size = size || this.size;
    if (quotas?.length) this.quotas = {at, windows: quotas};
    // Codex records a shell command as a turn. With no prompt or answer since, a limit still stands.
    if (ending && !(ending.status === 'done' && this.ending?.limit))
      this.#end({...ending, at, message: excerpt(ending.message ?? '')});
  }

  #addEvent(event: TurnEvent, at: number): void {
    if (event.kind === 'about' && typeof event.title === 'string') this.title = excerpt(event.title);
    else if (event.kind === 'prompt' && event.ifAnswered) this.#command = event.text;
    else if (event.kind === 'prompt' && !event.joins) this.#begin(event.text);
    else if (event.kind === 'result') this.calls.delete(event.id);
    else if (event.kind === 'failure') this.#end({status: 'error', at});
    else if (event.kind === 'interruption') this.#end({status: 'idle', at});
    if (event.kind !== 'answer' && event.kind !== 'call') return;
    if (this.#command !== undefined) this.#begin(this.#command);
    if (event.kind === 'call') {
      if (event.replaces !== undefined) this.calls.delete(event.replaces);
      if (this.calls.size < MAX_OPEN_CALLS) this.calls.set(event.id, summaryOf(event.name, event.input));
      this.ending = undefined;
    } else if (event.text.trim() !== '') {
      this.answer = excerpt(event.text);
      this.ending = this.calls.size === 0 ? {status: 'done', at} : undefined;
    }
  }

  #begin(prompt: string): void {
    this.prompt = excerpt(prompt) ?? this.prompt;
    this.#command = this.answer = this.ending = undefined;
    this.calls.clear();
  }

  #end(ending: Ending): void {
    this.ending = ending;
    this.calls.clear();
  }
}
