// Takes one conversation through many kinds of turn, and compares what the model is sent of its branches with what it is
// sent when the agent resumes the conversation itself. For the agents that speak the chat completions API.
import {setTimeout as delay} from 'node:timers/promises';
import {storeIn} from '../../support/stored-conversations.js';
import {until} from '../../support/until.js';
import {appears, openWithTools, TOOLS} from './agent-tools.js';
import {PIXEL} from './pixel.js';
import {withRealAgents} from './real-agents.js';

export const SKILL = '---\nname: jam\ndescription: Makes jam\n---\nBoil the fruit.\n';
const PROBE = 'quince';
/** How long a key gets to show its effect. It is long, since a second Enter would send the prompt that a rewind gives back. */
const KEY_MS = 7000;
/** Two Escapes with no time between them are read as one key. */
const BETWEEN_KEYS_MS = 150;

const waitingFor = name => `touch ${name}.began; until [ -e ${name}.go ]; do sleep 0.1; done`;

export class BranchTrial {
  /** `prepare` gets the sandbox before the agent starts. */
  static async start(t, agent, prepare) {
    const trial = Object.assign(new BranchTrial(), {t, agent}, await withRealAgents(t, agent));
    const {box, model} = trial;
    const {run, write} = TOOLS[agent];
    const version = agent === 'opencode1' ? 1 : 0;
    trial.store = storeIn(box.env, agent.replace(/\d$/, ''), {cwd: box.project, version});
    box.write('pic.png', PIXEL);
    prepare(box);
    model.scripts = {
      together: [[run('sleep 1; echo slow'), run('echo bad; exit 3'), write(box.path('made.txt'))]],
      stopped: [run(waitingFor('stopped'))],
      steered: [run(waitingFor('steered'))],
      child: [run('echo small')],
    };
    trial.pane = await openWithTools(box, agent);
    return trial;
  }

  screen() {
    return this.box.ask('capture', '-t', this.pane);
  }

  shows(text) {
    return until(
      async () => (await this.screen()).includes(text),
      async () => `"${text}" on the screen:\n${await this.screen()}`,
    );
  }

  keys(...keys) {
    return this.box.ask('send-keys', '-t', this.pane, ...keys);
  }

  /** Presses keys until the screen shows some text, or a check passes. An agent drops keys for a moment after a dialog opens. */
  async press(keys, wanted) {
    const isTaken = typeof wanted === 'string' ? async () => (await this.screen()).includes(wanted) : wanted;
    let pressedAt = 0;
    await until(
      async () => {
        if (pressedAt > 0 && (await isTaken())) return true;
        if (Date.now() - pressedAt < KEY_MS) return false;
        for (const key of [keys].flat()) await this.keys(key).then(() => delay(BETWEEN_KEYS_MS));
        pressedAt = Date.now();
        return false;
      },
      async () => `${keys} to bring about ${wanted}:\n${await this.screen()}`,
    );
  }

  /** Types a line, and presses Enter until its effect is seen. */
  async enter(line, wanted) {
    const timesShown = async () => (await this.screen()).split(line).length;
    const before = await timesShown();
    await this.box.ask('send', '-t', this.pane, line);
    await until(
      async () => (await timesShown()) > before,
      async () => `"${line}" to be typed:\n${await this.screen()}`,
    );
    await this.press('Enter', wanted);
  }

  hasHeard(text) {
    return this.model.requests.some(({isTurn, body}) => isTurn && body.includes(text));
  }

  /** The turns, and the types that the reader did not know. */
  async read(id) {
    id ??= this.id ??= await until(async () => (await this.box.pane(this.pane)).conversation);
    const {turns, unknown} = await this.store.read(id);
    return {turns, unknown: Object.keys(unknown)};
  }

  async lastTurn() {
    return (await this.read()).turns.at(-1);
  }

  /** Waits until the last turn that is stored passes a check, and the agent is at rest. */
  async settles(check) {
    await until(
      async () => {
        const turn = await this.lastTurn();
        return turn && check(turn);
      },
      async () => `${check} of ${JSON.stringify(await this.lastTurn())}:\n${await this.screen()}`,
    );
    await this.status(this.pane, 'idle,done');
  }

  /** `sent` is what the model gets of the prompt. */
  async turn(prompt, sent = prompt) {
    if (/^\/|@/.test(prompt)) await this.enter(prompt, () => this.hasHeard(sent));
    else await this.hear(this.pane, prompt);
    await this.settles(({conclusion}) => conclusion.includes(sent.replace(/^PLAY/, 'played')));
  }

  /** Starts a turn whose command runs until `release`. */
  async begin(script) {
    await this.hear(this.pane, `PLAY ${script}`);
    await appears(this.box, `${script}.began`);
  }

  release(script) {
    this.box.write(`${script}.go`, '');
  }

  close() {
    return this.box.run('close', '-t', this.pane, '--yes');
  }

  async reopen() {
    this.pane = await this.box.run('resume', '--yes', this.id);
    await this.status(this.pane, 'idle');
  }

  /** All that the model is sent, the new prompt too, when the agent resumes a conversation. It adds a turn to it. */
  async sentOnResume(id = this.id) {
    const from = this.model.requests.length;
    await this.box.run('--resume', id, '--yes', '--auto-approve', PROBE);
    const {body} = this.model.requests
      .slice(from)
      .find(({isTurn, prompts}) => isTurn && prompts.at(-1).includes(PROBE));
    const {messages} = JSON.parse(body);
    // The system prompt may name the conversation, and the new prompt the time.
    const own = (message, pattern) => JSON.parse(JSON.stringify(message).replaceAll(pattern, ''));
    return [own(messages[0], id), ...messages.slice(1, -1), own(messages.at(-1), /<current_datetime>.*?</g)];
  }

  /** Makes a branch that stops before the turn with this prompt, or a whole one. Its turns must be the source's. */
  async branch(prompt) {
    const {turns} = await this.read();
    const before = prompt === undefined ? Infinity : turns.find(turn => turn.prompt.startsWith(prompt)).at;
    const id = await this.store.cutBefore(this.id, {at: before});
    const said = turns => turns.map(({prompt, answer, time, tools}) => [prompt, answer, time, tools.length]);
    this.t.deepEqual(said((await this.read(id)).turns), said(turns.filter(({at}) => at < before)));
    return id;
  }

  /** Compares a whole branch with the source, and resolves to what the source's resume sent. */
  async compareFork() {
    const branch = await this.branch();
    const sent = await this.sentOnResume();
    this.t.deepEqual(await this.sentOnResume(branch), sent);
    return sent;
  }

  /** Compares a branch that stops before the first resume with what that resume sent. */
  async compareFirstResume(sent) {
    this.t.deepEqual(await this.sentOnResume(await this.branch(PROBE)), sent);
  }

  /** Compares a branch that stops before a turn with what a resume sent of the turns before that one. */
  async compareCut(prompt, sent, text = prompt) {
    const end = sent.findIndex(message => message.role === 'user' && JSON.stringify(message).includes(text));
    this.t.true(end > 1);
    this.t.deepEqual((await this.sentOnResume(await this.branch(prompt))).slice(1, -1), sent.slice(1, end));
  }
}
