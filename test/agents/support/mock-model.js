// A model on loopback that speaks the four APIs of the agents under test, and logs what it is asked.
// It answers "ack: <prompt>". A prompt may hold one directive:
//   HOLD                 do not answer until release() is called
//   TOOL <name> <json>   call that tool, and answer once its result is back
//   PLAY <name>          take the steps of `scripts[name]`, and then answer
//   THEN                 put a new line here in the answer
//   FAIL                 refuse the request
//   TOKENS <n>           report n tokens of input, half of them cached, and 50 of output
//   LIMIT <seconds>      refuse this and every request to the same API until a usage limit resets; a prompt does so once
import {once} from 'node:events';
import {createServer} from 'node:http';
import {json} from 'node:stream/consumers';
import {setTimeout as delay} from 'node:timers/promises';
import {APIS} from './model-apis.js';

/** Context that agents send in the user's role, and that nobody typed. */
const INJECTED =
  /<(session_context|system[-_]reminder|reminder|current_datetime|system_notification|environment_context|user_instructions|local-command-\w+|command-\w+|total_tokens)>[\s\S]*?<\/\1>|^# AGENTS\.md instructions[\s\S]*/g;

const USUAL_TOKENS = {input: 100, cached: 0, output: 10};
const HOUR = 3600;

export class MockModel {
  /** `{prompts, isTurn, model, results, body}` for each request. Agents also ask for titles and summaries, and those are no turns. */
  requests = [];
  /** How long it thinks before it answers a turn. */
  delayMs = 0;
  /** `{pieces, everyMs}`, to stream as each turn's answer. For Claude Code and Codex. */
  streams;
  /** What it calls a conversation, when asked. */
  title = 'Mock title';
  /** Lists of steps by name. A step is a call, as `[name, input]`, a list of calls to make in one message, or a function to wait for. */
  scripts = {};
  /** The script that a prompt plays without a directive, for a screen on which none may show. */
  cues = new Map();
  /** When each API's usage limit resets, in seconds since 1970. */
  #resets = new Map();
  #limiting = new Set();
  #startedAt = Math.floor(Date.now() / 1000);
  #held = [];
  #server = createServer((request, response) =>
    this.#serve(request, response).catch(error => response.destroy(error)),
  );

  static async start(t) {
    const model = new MockModel();
    await once(model.#server.listen(0, '127.0.0.1'), 'listening');
    t.teardown(() => model.#server.close().closeAllConnections());
    return model;
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  /** The prompts, oldest first, of the turn whose last prompt holds `word`. */
  turn(word) {
    return this.requests.find(({prompts, isTurn}) => isTurn && prompts.at(-1)?.includes(word))?.prompts;
  }

  release() {
    for (const resolve of this.#held.splice(0)) resolve();
  }

  /** When the latest limit resets, as Reprise prints times. */
  get resetsAt() {
    return new Date(Math.max(...this.#resets.values()) * 1000).toISOString();
  }

  /** Begins a usage limit in the middle of a turn, as `LIMIT` does at its start. */
  refuse(seconds) {
    for (const api of APIS.filter(({limitError}) => limitError))
      this.#resets.set(api, Math.ceil(Date.now() / 1000) + seconds);
  }

  /** 12% of five hours are used, or all of them during a limit, and 34% of a week. */
  #quotaOf(api, prompt) {
    const [, seconds] = /\bLIMIT (\d+)/.exec(prompt) ?? [];
    if (api.limitError && seconds && !this.#limiting.has(prompt)) {
      this.#limiting.add(prompt);
      this.#resets.set(api, Math.ceil(Date.now() / 1000) + Number(seconds));
    }
    const isLimited = Date.now() < (this.#resets.get(api) ?? 0) * 1000;
    return {
      isLimited,
      short: isLimited
        ? {percent: 100, resetsAt: this.#resets.get(api)}
        : {percent: 12, resetsAt: this.#startedAt + 5 * HOUR},
      long: {percent: 34, resetsAt: this.#startedAt + 7 * 24 * HOUR},
    };
  }

  /** The reply of a script that has had the results of `done` calls. */
  async #play(name, done) {
    let made = 0;
    for (const step of this.scripts[name]) {
      const calls = Array.isArray(step) ? (Array.isArray(step[0]) ? step : [step]) : [];
      if (made === done && calls.length > 0)
        return {calls: calls.map(([name, input]) => ({name, input: JSON.stringify(input)}))};
      if (made === done) await step();
      made += calls.length;
    }
    return {text: `played ${name}`};
  }

  async #serve(request, response) {
    const sendJson = (value, status = 200) =>
      response.writeHead(status, {'content-type': 'application/json'}).end(JSON.stringify(value));
    const refuse = status =>
      sendJson({type: 'error', error: {type: 'invalid_request_error', message: 'mock refusal'}}, status);
    const [path] = request.url.split('?');
    if (/count_?tokens$/i.test(path)) return sendJson({input_tokens: 100, totalTokens: 100});
    if (path.endsWith('/models'))
      return sendJson({object: 'list', data: [{id: 'mock', object: 'model', owned_by: 'mock'}]});
    const api = APIS.find(api => api.path.test(path));
    if (!api || request.method !== 'POST') return refuse(404);

    const body = await json(request);
    const {items, hasTools, structured} = api.read(body);
    const typed = items
      .map(({prompt, result}) => ({result, prompt: prompt?.replace(INJECTED, '').trim()}))
      .filter(({prompt, result}) => prompt || result);
    const prompts = typed.flatMap(({prompt}) => prompt || []);
    const isTurn = hasTools && !structured;
    this.requests.push({
      prompts,
      isTurn,
      model: body.model ?? /\/models\/([^:]+):/.exec(path)?.[1],
      results: typed.filter(({result}) => result).length,
      body: JSON.stringify(body),
    });

    const last = prompts.at(-1) ?? '';
    const quota = this.#quotaOf(api, isTurn ? last : '');
    for (const header of Object.entries(api.quotaHeaders?.(quota) ?? {})) response.setHeader(...header);
    if (quota.isLimited) return sendJson(api.limitError(quota.short.resetsAt), 429);
    const [, directive, name, input] =
      (isTurn && !typed.at(-1)?.result && /\b(HOLD|FAIL|TOOL)\b(?: (\S+) ([{"].*[}"]))?/s.exec(last)) || [];
    if (directive === 'FAIL') return refuse(400);
    if (directive === 'HOLD') await new Promise(resolve => this.#held.push(resolve));
    if (isTurn) await delay(this.delayMs);
    const text = structured ? JSON.stringify({title: this.title}) : `ack: ${last.replace(' THEN ', '\n')}`;
    const {pieces, everyMs} = (isTurn && this.streams) || {};
    const script = isTurn && (this.cues.get(last) ?? /\bPLAY (\w+)/.exec(last)?.[1]);
    const reply = script
      ? await this.#play(script, typed.length - 1 - typed.findLastIndex(({prompt}) => prompt))
      : directive === 'TOOL'
        ? {calls: [{name, input}]}
        : {text: pieces?.join('') ?? text, pieces};
    const counted = Number((isTurn && /\bTOKENS (\d+)/.exec(last))?.[1]);
    reply.tokens = counted ? {input: counted, cached: Math.floor(counted / 2), output: 50} : USUAL_TOKENS;
    if (!body.stream && !path.includes(':stream')) return sendJson(api.whole(reply));
    response.writeHead(200, {'content-type': 'text/event-stream'});
    for (const event of api.events(reply)) {
      if (everyMs) await delay(everyMs);
      response.write(
        `${event.type ? `event: ${event.type}\n` : ''}data: ${event === 'done' ? '[DONE]' : JSON.stringify(event)}\n\n`,
      );
    }
    response.end();
  }
}
