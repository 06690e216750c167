// Each turn of the source is taken by a Codex that has just resumed it. So its request shows what a resume sends of the
// turns before, and a branch that is cut before that turn must send the same.
import {mkdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import test from '../../support/serial.js';
import {storeIn} from '../../support/stored-conversations.js';
import {until} from '../../support/until.js';
import {TOOLS} from '../support/agent-tools.js';
import {CodexServer, inputOf, PICTURE} from '../support/codex-server.js';
import {withRealAgents} from '../support/real-agents.js';

const {run, write, spawn} = TOOLS.codex;
/** A reviewer is sent none of the conversation, so this turn's request shows nothing of a resume. */
const REVIEW = 'Check the cart';

async function withCodex(t) {
  const {box, model} = await withRealAgents(t, 'codex');
  const store = storeIn(box.env, 'codex', {cwd: box.project});
  const heard = word => until(() => model.turn(word));
  let probes = 0;

  /** Resumes the thread `id`, or starts one, for as long as `act` takes. Resolves to its id. */
  async function open(id, act, cwd = box.project) {
    const settings = {cwd, approvalPolicy: 'never', sandbox: 'danger-full-access'};
    const codex = await CodexServer.open(join(box.bin, 'codex'), {id, settings, cwd, env: box.env});
    await act(codex).finally(() => codex.close());
    return codex.threadId;
  }

  /** What the model was sent before the prompt that holds `word`. */
  function sentBefore(word) {
    const {body} = model.requests.find(
      ({isTurn, prompts}) => isTurn && prompts.some(text => text.includes(word)),
    );
    const {instructions, input} = JSON.parse(body);
    return [
      instructions,
      ...input.slice(
        0,
        input.findIndex(item => JSON.stringify(item).includes(word)),
      ),
    ];
  }

  async function read(id) {
    const {turns, unknown} = await store.read(id);
    t.deepEqual(unknown, {});
    return turns;
  }

  async function sentByBranch(id, before, to = box.project) {
    return sentOnResume(await store.cutBefore(id, {at: before}, to), to);
  }

  async function sentOnResume(id, cwd) {
    const probe = `probe${++probes}x`;
    await open(id, codex => codex.say(probe), cwd);
    return sentBefore(probe);
  }

  /** Takes each act in turn, and compares a branch before each of its turns, and a whole one. Resolves to the turns. */
  async function compare(acts) {
    let id;
    for (const act of acts) id = await open(id, act);
    const turns = await read(id);
    for (const {prompt, at} of turns.slice(1).filter(({prompt}) => prompt !== REVIEW))
      t.deepEqual(await sentByBranch(id, at), sentBefore(prompt.split('\n')[0]), `before "${prompt}"`);
    t.deepEqual(await sentByBranch(id, Infinity), await sentOnResume(id), 'the whole');
    return {id, turns};
  }

  return {box, model, heard, open, read, compare, sentBefore, sentByBranch, sentOnResume};
}

const say = prompt => codex => codex.say(prompt);

test('Codex: a branch sends what a resume does of parallel calls, images, skills, steering and interrupts', async t => {
  const {box, model, heard, compare, sentByBranch} = await withCodex(t);
  const path = box.write(
    '../.agents/skills/tidy/SKILL.md',
    '---\nname: tidy\ndescription: Tidies.\n---\nSweep up.\n',
  );
  const direct = cmd => ['.exec_command', {cmd, yield_time_ms: 30_000}];
  model.scripts.calls = [
    [direct('until [ -e b ]; do sleep 0.05; done; echo first'), direct('touch b; exit 3'), write('cart.js')],
    run('echo later'),
  ];
  const {id, turns} = await compare([
    say('PLAY calls'),
    say(['Look and $tidy', {type: 'image', url: PICTURE}, {type: 'skill', name: 'tidy', path}]),
    codex =>
      codex.say('HOLD to steer', async expectedTurnId => {
        await heard('to steer');
        await codex.ask('turn/steer', {expectedTurnId, input: inputOf('And this')});
        model.release();
      }),
    codex =>
      codex.say('HOLD to stop', async turnId => {
        await heard('to stop');
        await codex.ask('turn/interrupt', {turnId});
        model.release();
      }),
    async codex => {
      await codex.say('HOLD to queue', async () => {
        await heard('to queue');
        await codex.ask('thread/queue/add', {input: inputOf('Queued one'), clientUserMessageId: 'queued'});
        model.release();
      });
      await until(() => codex.heard.filter(({method}) => method === 'turn/completed').length === 2);
    },
  ]);
  t.deepEqual(
    turns.map(({prompt, interrupted}) => [prompt, interrupted]),
    [
      ['PLAY calls', false],
      ['Look and $tidy', false],
      ['HOLD to steer\n\nAnd this', false],
      ['HOLD to stop', true],
      ['HOLD to queue', false],
      ['Queued one', false],
    ],
  );
  const {tools} = turns[0];
  t.deepEqual(
    tools.map(({error}) => error),
    [false, true, false, false],
  );
  t.regex(model.requests.at(-1).body, /Sweep up/);

  // A retry from a call keeps the three that were made together before it, with their results.
  const {input} = JSON.parse(model.requests.find(({isTurn, results}) => isTurn && results === 3).body);
  const isCall = item => /_call/.test(item?.type);
  t.deepEqual((await sentByBranch(id, tools[3].at)).filter(isCall), input.filter(isCall));
  t.deepEqual((await sentByBranch(id, tools[2].at)).filter(isCall), []);
});

test('Codex: a branch sends what a resume does of subagents, compaction, a review and its own rewind', async t => {
  const {model, compare} = await withCodex(t);
  Object.assign(model.scripts, {
    parent: [spawn('child'), ['collaboration.wait_agent', {timeout_ms: 30_000}]],
    child: [],
  });
  const {turns} = await compare([
    say('PLAY parent'),
    async codex => {
      await codex.say('Before compacting');
      await codex.run('thread/compact/start');
    },
    async codex => {
      await codex.say('After compacting');
      await codex.run('review/start', {target: {type: 'custom', instructions: REVIEW}});
      await codex.run('thread/shellCommand', {command: 'echo mine'});
      await codex.ask('thread/revert', {beforeTurnId: await codex.say('Never mind')});
    },
    say('After rewinding'),
  ]);
  t.deepEqual(
    turns.map(({prompt, compacted}) => [prompt, compacted]),
    [
      ['PLAY parent', false],
      ['Before compacting', true],
      ['After compacting', false],
      [REVIEW, false],
      ['After rewinding', false],
    ],
  );
  t.regex(turns[0].subthreads[0].report, /played child/);
});

test('Codex: a branch in another folder tells the model of the move, as a resume there does', async t => {
  const {box, open, sentByBranch, sentOnResume} = await withCodex(t);
  const other = join(box.home, 'other');
  mkdirSync(other);
  const id = await open(undefined, say('One'));
  const sent = await sentByBranch(id, Infinity, other);
  // The message that tells of it is new, and so has another id each time.
  const withoutLastId = items => items.with(-1, {...items.at(-1), id: undefined});
  t.deepEqual(withoutLastId(sent), withoutLastId(await sentOnResume(id, other)));
  t.true(JSON.stringify(sent.at(-1)).includes(`<cwd>${other}</cwd>`));
});

test('Codex: a branch of a migrated rollout sends the turns before its cut, and not the next prompt', async t => {
  const {box, read, sentByBranch} = await withCodex(t);
  const text = readFileSync(
    new URL('../../fixtures/transcripts/codex/migrated_0.63.0.jsonl', import.meta.url),
    'utf8',
  );
  const {id} = JSON.parse(text.split('\n', 1)[0]).payload;
  storeIn(box.env, 'codex').write(`sessions/2026/01/02/rollout-2026-01-02T03-04-05-${id}.jsonl`, [
    text.replaceAll('/home/u/shop', box.project).replace(/"model_provider":"[^"]*",/, ''),
  ]);
  const sent = JSON.stringify(await sentByBranch(id, (await read(id))[2].at));
  t.regex(sent, /PLAY commands.*played commands.*PLAY patches.*played patches/);
  t.notRegex(sent, /PLAY search/);
});
