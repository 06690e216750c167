import {isAlive} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {appears, openWithTools, TOOLS} from '../support/agent-tools.js';
import {branchBefore, sentOnResume} from '../support/branches.js';
import {PIXEL} from '../support/pixel.js';
import {withRealAgents} from '../support/real-agents.js';

const {run, spawn} = TOOLS.claude;
const waitFor = file => `while [ ! -e ${file} ]; do sleep 0.1; done`;

async function start(t) {
  const agents = await withRealAgents(t, 'claude');
  const {box, answer} = agents;
  const screen = pane => box.ask('capture', '-t', pane);
  const holds = async (pane, text) => (await screen(pane)).includes(text);
  const shows = (pane, text) =>
    until(
      () => holds(pane, text),
      () => screen(pane),
    );
  const type = async (pane, text, sign) => {
    await box.ask('send', '-t', pane, '--enter', text);
    await shows(pane, sign);
  };
  /** Types a prompt while the agent works, and waits until the transcript has it in the queue. */
  const enqueue = async (pane, text) => {
    await box.ask('send', '-t', pane, '--enter', text);
    await until(() => box.filesHolding(`"content":"${text}"`).some(path => path.includes('/projects/')));
  };
  /** Opens Claude Code's own rewind at a prompt, and takes one of its choices. */
  const rewind = async (pane, prompt, choice) => {
    await type(pane, '/rewind', '(current)');
    const isOn = async text => (await screen(pane)).split('Rewind').at(-1).includes(`❯ ${text}`);
    await answer(pane, 'Up', () => isOn(prompt));
    await answer(pane, 'Enter', () => holds(pane, 'Never mind'));
    await answer(pane, 'Down', () => isOn(choice));
    await answer(pane, 'Enter', async () => !(await holds(pane, 'Never mind')));
  };
  /** Closes the pane, checks that a fork sends what a resume does, and resolves to that. */
  const compare = async (pane, id) => {
    const {pid} = await box.pane(pane);
    await box.run('close', '-t', pane, '--yes');
    await until(() => !isAlive(pid));
    const forked = await sentOnResume(agents, id, '--fork');
    t.deepEqual(forked, await sentOnResume(agents, id));
    return forked;
  };
  return {...agents, holds, shows, type, enqueue, rewind, compare};
}

test('claude: a branch sends what a resume does, over parallel calls, a subagent, steering, an interrupt, an image and commands', async t => {
  const agents = await start(t);
  const {box, model, say, hear, status, stored, shows, type, enqueue, compare} = agents;
  box.write('../.claude/commands/check.md', 'Look over $ARGUMENTS with care.\n');
  box.write('../.claude/skills/prune/SKILL.md', '---\ndescription: Prunes\n---\nCut the dead wood.\n');
  const image = box.write('dot.png', PIXEL);
  model.scripts = {
    three: [[run('sleep 1; echo slowest'), run('echo two'), run('cat missing')]],
    mixed: [
      [
        ['Skill', {skill: 'prune'}],
        run('sleep 1; echo $CLAUDE_CODE_SESSION_ID'),
        ['Read', {file_path: image}],
      ],
    ],
    delegate: [spawn('helper')],
    helper: [run('echo helped')],
    steered: [run(waitFor('go'))],
    stopped: [[run(`touch begun; ${waitFor('never')}`), run('echo behind')]],
  };
  const pane = await openWithTools(box, 'claude');
  for (const script of ['three', 'mixed', 'delegate']) await say(pane, `PLAY ${script}`);
  await until(async () => (await stored(pane, 3)).turns[2].subthreads[0]?.report);
  await hear(pane, 'PLAY steered');
  await enqueue(pane, 'steer left');
  box.write('go', '');
  await hear(pane, 'HOLD on');
  await enqueue(pane, 'next in line');
  model.release();
  await shows(pane, 'ack: next in line');
  await hear(pane, 'PLAY stopped');
  await appears(box, 'begun');
  await box.ask('send-keys', '-t', pane, 'Escape');
  await status(pane, 'idle');
  await type(pane, '/check a.txt', 'ack: Look over');
  await status(pane, 'done');
  await box.ask('send', '-t', pane, image);
  await shows(pane, '[Image #');
  await type(pane, 'what is this', 'ack: [Image');

  const {id, turns} = await stored(pane, 9);
  t.like(turns, [
    {prompt: 'PLAY three', tools: [{result: 'slowest'}, {result: 'two'}, {error: true}], interrupted: false},
    {prompt: 'PLAY mixed', tools: [{name: 'Skill'}, {name: 'Bash'}, {name: 'Read'}], interrupted: false},
    {prompt: 'PLAY delegate', subthreads: [{report: 'played helper'}]},
    {prompt: 'PLAY steered\n\nsteer left'},
    {prompt: 'HOLD on'},
    {prompt: 'next in line'},
    {prompt: 'PLAY stopped', interrupted: true},
    {prompt: '/check a.txt'},
    {prompt: '[Image #1] what is this'},
  ]);
  const sent = await compare(pane, id);
  for (const part of ['slowest', 'missing', 'dead wood', id, 'played helper', 'steer left', 'image/png'])
    t.true(JSON.stringify(sent).includes(part), part);
  const kept = await sentOnResume(agents, await branchBefore(agents, id, 4));
  t.deepEqual(
    kept,
    sent.slice(
      0,
      sent.findIndex(({content}) => JSON.stringify(content).includes('PLAY steered')),
    ),
  );
});

test('claude: a branch sends what a resume does, over each kind of compaction, its own rewind and a crash', async t => {
  const agents = await start(t);
  const {box, model, say, hear, status, stored, answer, holds, shows, type, rewind, compare, crashAndRevive} =
    agents;
  model.scripts = {
    pair: [[run('sleep 0.5; echo slowest'), run('echo two')]],
    killed: [run(`touch begun; ${waitFor('never')}`)],
  };
  let pane = await openWithTools(box, 'claude');
  for (const prompt of ['apricot', 'PLAY pair', 'mistake']) await say(pane, prompt);
  const {id} = await stored(pane, 3);
  await rewind(pane, 'mistake', '1. Restore');
  await until(async () => !(await holds(pane, 'ack: mistake')) && holds(pane, 'mistake'));
  await answer(pane, 'C-u', async () => !(await holds(pane, 'mistake')));
  await hear(pane, 'PLAY killed');
  await appears(box, 'begun');
  await until(async () => (await box.json('show', id)).turns.at(-1).tools.length > 0);
  await crashAndRevive();
  await say(pane, 'cherry');
  await stored(pane, 4);
  const whole = await compare(pane, id);
  t.notRegex(JSON.stringify(whole), /mistake/);

  pane = await box.run('resume', '--yes', id);
  await say(pane, 'damson');
  await rewind(pane, 'damson', '3. Summarize up to');
  await shows(pane, 'Summarized');
  await say(pane, 'elder');
  await stored(pane, 7);
  const partly = await compare(pane, id);
  t.regex(JSON.stringify(partly), /being continued.*ack: damson/);

  pane = await box.run('resume', '--yes', id);
  await status(pane, 'idle');
  await type(pane, '/compact', 'Compacted');
  await say(pane, 'fig');
  const {turns} = await stored(pane, 9);
  t.deepEqual(
    turns.map(({prompt, compacted}) => `${prompt.replace(/^probe.*/, 'probe')}${compacted ? ' *' : ''}`),
    ['apricot', 'PLAY pair', 'PLAY killed', 'cherry', 'probe', 'damson *', 'elder', 'probe *', 'fig'],
  );
  t.notRegex(JSON.stringify(await compare(pane, id)), /slowest/);
  t.deepEqual(await sentOnResume(agents, await branchBefore(agents, id, 5)), whole);
  t.deepEqual(await sentOnResume(agents, await branchBefore(agents, id, 8)), partly);
});
