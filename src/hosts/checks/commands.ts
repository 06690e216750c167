/** Checks what a host sends for a command against what that command gives. */
import * as v from 'valibot';
import type {WireEvents} from '../../protocol/link.js';
import type {ClientMessage, ServerMessage} from '../../protocol/messages.js';
import {messageOnHost} from '../../protocol/on-host.js';
import {isRerun, parseCommand} from '../../protocol/parse-command.js';
import {routeOf} from '../../protocol/routes.js';
import {resultSchema} from './results.js';
import {safeOutput} from './terminal-text.js';

/** The screen keeps all that a command gives it, so that is bounded too, unless the command goes on for ever. */
const MOST_RESULTS = 200_000;
const MOST_KEPT_TEXT = 64 * 1024 * 1024;

interface Running {
  /** It is set for a command that gives typed results, and not text. */
  schema: v.GenericSchema | undefined;
  isJson: boolean;
  left: number;
}

export class CheckedCommands {
  readonly #running = new Map<number, Running>();
  #caller = {colors: false, screen: false};
  #hasGreeted = false;

  constructor(
    private readonly host: string,
    private readonly link: Pick<WireEvents, 'message'>,
  ) {}

  sending(message: ClientMessage): void {
    if (message.type === 'hello')
      this.#caller = {colors: message.caller.colors === true, screen: message.caller.screen};
    if (message.type !== 'command') return;
    const invocation = parseCommand(message.words);
    const isEndless = isRerun(invocation) || !this.#caller.screen;
    this.#running.set(message.id, {
      schema: message.typed ? resultSchema(routeOf(invocation).route) : undefined,
      isJson: 'json' in invocation.flags || 'stream' in invocation.flags || isRerun(invocation),
      left: isEndless ? Infinity : message.typed ? MOST_RESULTS : MOST_KEPT_TEXT,
    });
  }

  receive(message: ServerMessage): void {
    // The greeting comes first, and once.
    if ((message.type === 'hello') === this.#hasGreeted) return;
    this.#hasGreeted = true;
    const checked = this.#checked(message);
    if (checked) this.link.message(checked);
  }

  #checked(message: ServerMessage): ServerMessage | undefined {
    const {host} = this;
    switch (message.type) {
      case 'output':
      case 'result':
        return this.#given(message);
      case 'done': {
        const {id, error} = message;
        if (!this.#running.delete(id)) return undefined;
        return error ? {...message, error: {...error, message: messageOnHost(host, error.message)}} : message;
      }
      case 'notice':
        return {...message, text: messageOnHost(host, message.text)};
      case 'notify':
        return {type: 'notify', text: `${host}:${message.text}`, host};
      // A channel does not have an echo parsed.
      case 'text':
        return /^\P{Cc}$/u.test(message.text) ? message : undefined;
      default:
        return message;
    }
  }

  #given(message: ServerMessage & {type: 'output' | 'result'}): ServerMessage | undefined {
    const {id} = message;
    const running = this.#running.get(id);
    if (!running) return undefined;
    const {schema, isJson} = running;
    running.left -= message.type === 'output' ? message.text.length : 1;
    if (running.left >= 0 && message.type === 'output' && !schema)
      return {...message, text: safeOutput(message.text, {colors: this.#caller.colors, isJson})};
    if (running.left >= 0 && message.type === 'result' && schema) {
      const {success, output} = v.safeParse(schema, message.value, {abortEarly: true});
      if (success) return {...message, value: output};
    }
    this.#running.delete(id);
    const problem = running.left < 0 ? 'too long' : 'malformed';
    return {type: 'done', id, error: {message: `the answer from ${this.host} is ${problem}`, exitCode: 1}};
  }
}
