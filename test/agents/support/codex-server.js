// Drives Codex with no screen, through the JSON lines that its desktop app and its editor extension exchange with it.
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {createInterface} from 'node:readline';
import {until} from '../../support/until.js';
import {PIXEL} from './pixel.js';

/** A Codex that takes JSON lines. `heard` has all that it has printed. */
export class CodexProcess {
  heard = [];
  #child;
  #closed;
  #errors = '';

  constructor(program, args, {cwd, env}) {
    this.#child = spawn(program, args, {cwd, env});
    this.#closed = once(this.#child, 'close');
    this.#child.stderr.on('data', text => (this.#errors += text));
    createInterface({input: this.#child.stdout}).on('line', line => this.heard.push(JSON.parse(line)));
  }

  send(message) {
    this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** The first such message from now on. */
  next(isWanted) {
    const from = this.heard.length;
    return until(
      () => this.heard.slice(from).find(isWanted),
      () => `Codex to say ${isWanted}:\n${JSON.stringify(this.heard.slice(-3))}\n${this.#errors}`,
    );
  }

  /** Its rollout is whole once this resolves. */
  async close() {
    this.#child.stdin.end();
    await this.#closed;
  }
}

export class CodexServer extends CodexProcess {
  threadId;
  #requests = 0;

  /** Opens the thread `id`, or a new one. */
  static async open(program, {id, settings, ...launch}) {
    const server = new CodexServer(program, ['app-server'], launch);
    await server.ask('initialize', {
      clientInfo: {name: 'shop', version: '1'},
      capabilities: {experimentalApi: true},
    });
    server.send({method: 'initialized'});
    const {thread} = await server.ask(id ? 'thread/resume' : 'thread/start', {threadId: id, ...settings});
    server.threadId = thread.id;
    return server;
  }

  async ask(method, params) {
    const id = ++this.#requests;
    this.send({id, method, params: {threadId: this.threadId, ...params}});
    const {result, error} = await this.next(message => message.id === id && !message.method);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  /** Makes a request that starts a turn. `meanwhile` gets the turn's id. */
  async run(method, params, meanwhile) {
    const from = this.heard.length;
    const {turn} = await this.ask(method, params);
    await meanwhile?.(turn?.id);
    await until(() =>
      this.heard
        .slice(from)
        .some(
          ({method, params}) =>
            method === 'turn/completed' && (params.threadId ?? this.threadId) === this.threadId,
        ),
    );
    return turn?.id;
  }

  /** A prompt is text, or a list of text and of Codex's other inputs. */
  say(prompt, meanwhile) {
    return this.run('turn/start', {input: inputOf(prompt)}, meanwhile);
  }
}

export const inputOf = prompt =>
  [prompt].flat().map(part => (typeof part === 'string' ? {type: 'text', text: part} : part));

/** One white pixel. */
export const PICTURE = `data:image/png;base64,${PIXEL.toString('base64')}`;
