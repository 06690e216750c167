/** The actions of `canvas` that give a node's context to an agent. */
import {randomBytes} from 'node:crypto';
import {homeIn} from '../../../agents/launch-home.js';
import {hasTranscripts, type HeadlessRun, loadTranscripts} from '../../../agents/parsing/format.js';
import type {Agent} from '../../../agents/registry.js';
import {Cancelled, Failure} from '../../../base/failure.js';
import {linesOf, MAX_CARRIED_LENGTH} from '../../../base/turn-text.js';
import {choose, type Handlers, offScreen} from '../../../mux/commands/call.js';
import {openTab} from '../../../mux/commands/creating.js';
import {folderOf} from '../../../mux/commands/targets.js';
import {notInstalled, withProgram} from '../../../mux/launch/agent-program.js';
import {withoutParents} from '../../../mux/launch/environment.js';
import {deliver} from '../../../mux/prompting.js';
import {isFolder} from '../../../platform/paths.js';
import {usageError} from '../../../protocol/parse-command.js';
import type {Carried} from '../../../protocol/results/atlas.js';
import {withAnchor} from '../../../transcripts/anchor.js';
import {headlessJob} from '../../conversations/commands/headless-turn.js';
import {askOnce} from '../../conversations/headless.js';
import {type Anchor, nodeNamed} from '../canvas.js';
import type {Context} from '../context.js';
import {type CanvasCall, contextOf, editing, type OnCanvas, saveNewNode} from './call.js';

const MAX_ANCHORS = 100;

async function namedAgent({mux, env, flags}: CanvasCall, cwd: string): Promise<Agent | undefined> {
  const agent = flags.to === undefined ? undefined : mux.config.agent(flags.to);
  if (agent && !(await mux.config.finder.has(agent, {env, cwd}))) throw new Failure(notInstalled(agent));
  return agent;
}

/** The screen shows the context, and asks. A shell is told its size. */
async function shownContext(call: CanvasCall, id: string, verb: string): Promise<Context> {
  const {client, open} = call;
  if (!client.viewer) await open.follower.catchUp();
  const context = contextOf(call, id);
  const {text, size} = context;
  if (text.length > MAX_CARRIED_LENGTH)
    throw new Failure(
      `that is ${size}, and the most is 4 million characters; cut a wire, or switch attachments out`,
    );
  if (!client.viewer) client.notice(`The context is ${size}`);
  else if (
    !(await client.request('confirm', {
      question: `${verb} this context of ${size}?`,
      details: linesOf(text.trimEnd()),
    }))
  )
    throw new Cancelled();
  return context;
}

const folderFor = (call: CanvasCall, id: string): string =>
  [nodeNamed(call.canvas, id).cwd].find(isFolder) ?? folderOf(call);

async function* carry(call: CanvasCall, id: string, kind: Anchor['kind']): AsyncGenerator<Carried> {
  const {mux, client, canvas} = call;
  const cwd = folderFor(call, id);
  let agent = await namedAgent(call, cwd);
  const context = await shownContext(call, id, kind === 'continue' ? 'Continue with' : 'Experiment with');
  if (!agent && client.viewer) {
    const panes = (await mux.config.finder.agents({env: call.env, cwd})).map(value => ({
      label: `${value.icon} ${value.name}, in a new tab`,
      value,
    }));
    agent = await choose(call, 'Carry the context to', [
      ...panes,
      {label: '  The clipboard', value: undefined},
    ]);
  }
  const token = randomBytes(8).toString('hex');
  const anchor = {token, kind, node: id, createdAt: Date.now()};
  await editing(call, () => (canvas.anchors = [...canvas.anchors, anchor].slice(-MAX_ANCHORS)));
  const text = linesOf(withAnchor(context.text, token), {keepTabs: true}).join('\n');
  if (agent) {
    const pane = await openTab(call, {kind: 'agent', agent: agent.id, cwd, argv: []});
    yield {pane: pane.id};
    await offScreen(call, deliver(pane, text, {submit: false}));
  } else if (client.viewer) {
    client.viewer.copy(text);
    client.notice('Copied. Paste it into any agent, and that conversation returns to this canvas');
    yield {};
  } else yield {context: text};
}

/** Picks the agent that answers a question. The node's own is the default. */
async function answeringAgent(call: CanvasCall, id: string): Promise<{agent: Agent; run: HeadlessRun}> {
  const {mux, client, canvas} = call;
  const cwd = folderFor(call, id);
  const named = await namedAgent(call, cwd);
  const able: {agent: Agent; run: HeadlessRun}[] = [];
  for (const agent of (named ? [named] : await mux.config.finder.agents({env: call.env, cwd})).filter(
    hasTranscripts,
  )) {
    const {ask: run} = await loadTranscripts(agent);
    if (run) able[agent.id === nodeNamed(canvas, id).agent ? 'unshift' : 'push']({agent, run});
  }
  const [first, second] = able;
  if (!first)
    throw new Failure(
      `${named ? `${named.name} cannot` : 'no installed agent can'} answer without leaving a conversation behind; use "experiment"`,
    );
  return second && client.viewer
    ? choose(
        call,
        'Ask',
        able.map(value => ({label: `${value.agent.icon} ${value.agent.name}`, value})),
      )
    : first;
}

export const CARRYING: Handlers<`canvas ${'experiment' | 'continue' | 'ask'}`, OnCanvas> = {
  'canvas experiment': call => carry(call, call.operands[1], 'experiment'),
  'canvas continue': call => carry(call, call.operands[1], 'continue'),

  async 'canvas ask'(call) {
    const [, id, question] = call.operands;
    const {mux, catalog, client, canvas} = call;
    if (question.trim() === '') throw usageError('canvas', 'the question is empty');
    const {agent, run} = await answeringAgent(call, id);
    const {text} = await shownContext(call, id, `Ask ${agent.name} with`);
    if (run.caveat) client.notice(run.caveat);
    const [cwd, {references}] = [folderFor(call, id), nodeNamed(canvas, id)];
    const installed = await mux.config.finder.agent(agent, {
      env: withoutParents(call.env, mux.config.agents),
      cwd,
    });
    if (!installed) throw new Failure(notInstalled(agent));
    const origin = {agent: agent.id, cwd, home: homeIn(agent, installed.env)};
    const agentStore = withProgram(await catalog.agentStoreOf(origin, installed.env), installed);
    const prompt = `Answer the last question from this context of earlier work.\n\n${text}\n## User\n\n${question}\n`;
    const answer = await mux.jobs.run(headlessJob(`canvas ${canvas.id}`, call), signal =>
      askOnce(agentStore, run, {prompt, signal}),
    );
    const turn = {kind: 'turn', agent: agent.id, cwd, prompt: question, answer, references} as const;
    return saveNewNode(call, turn, {after: id});
  },
};
