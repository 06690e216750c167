import {existsSync, readdirSync, readFileSync} from 'node:fs';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {withRealAgents} from '../support/real-agents.js';

const withContent = key => path => ({[key]: path, content: 'hi\n'});

/** `write` is the agent's tool for making a file, and its input. */
const AGENTS = [
  {setUp: 'claude', args: ['--permission-mode', 'acceptEdits'], write: ['Write', withContent('file_path')]},
  {
    setUp: 'codex',
    args: ['--yolo'],
    write: ['apply_patch', path => `*** Begin Patch\n*** Add File: ${path}\n+hi\n*** End Patch\n`],
  },
  {setUp: 'gemini', args: ['--yolo'], write: ['write_file', withContent('file_path')]},
  {setUp: 'copilot', args: ['--yolo'], write: ['create', path => ({path, file_text: 'hi\n'})]},
  {setUp: 'opencode1', id: 'opencode', write: ['write', withContent('filePath')]},
  {setUp: 'opencode2', id: 'opencode', write: ['write', withContent('path')]},
  {setUp: 'qwen', args: ['--yolo'], write: ['write_file', withContent('file_path')]},
  {setUp: 'pi', write: ['write', withContent('path')]},
];

/** Each Gemini that starts adds one to the conversation before it. */
const GEMINI_SUMMARY = /^\{"\$set":\{"summary".*\n/gm;

/** Empty for an agent that keeps its conversations in a database. */
function bytesOf(box, id) {
  const files = readdirSync(box.home, {recursive: true}).filter(
    path => path.endsWith('.jsonl') && (path.includes(id) || path.includes(`-${id.slice(0, 8)}.`)),
  );
  return files
    .map(path => readFileSync(`${box.home}/${path}`, 'latin1'))
    .join('')
    .replace(GEMINI_SUMMARY, '');
}

for (const {setUp, id = setUp, args = [], write} of AGENTS) {
  test(`${setUp}: its turns are read, and go on headless, in a fork and after a rewind`, async t => {
    const {box, model, say, recorded} = await withRealAgents(t, setUp);
    const writing = name => `TOOL ${write[0]} ${JSON.stringify(write[1](box.path(name)))}`;
    const prompts = ['apricot', writing('made.txt'), 'cherry'];
    const pane = await box.run('new-tab', '--agent', id, '--', ...args);
    const isHeld = ['claude', 'codex', 'copilot', 'pi'].includes(id);
    // With no hook, a turn that is over at once is over before Reprise has seen it begin.
    model.delayMs = isHeld ? 0 : 1500;
    for (const prompt of prompts) await say(pane, prompt);
    model.delayMs = 0;
    const {conversation} = await box.pane(pane);
    const {turns} = await recorded(conversation, 3);
    t.deepEqual(
      turns.map(({prompt, answer}) => [prompt, answer]),
      prompts.map(prompt => [prompt, `ack: ${prompt}`]),
    );
    t.like(turns[1], {
      written: [box.path('made.txt')],
      interrupted: false,
      tools: [{name: write[0], error: false}],
    });
    const checkpoints = await box.json('checkpoints', '-t', pane);
    t.deepEqual(
      checkpoints.map(({when, turn}) => `${when} ${turn}`),
      [1, 2, 3].flatMap(turn => [`before ${turn}`, `after ${turn}`]),
    );
    t.is(checkpoints[2].approximate, !isHeld);
    t.like(await box.json('restore', checkpoints[0].id, '--dry-run'), {
      files: [{path: 'made.txt', action: 'delete', author: 'named'}],
    });
    t.like(await box.json('history', 'CHERRY'), [{id: conversation, agent: id, cwd: box.project, turns: 3}]);
    t.regex((await box.attempt('--resume', conversation, 'damson')).stderr, /is open in pane %1; add --fork/);

    // The agent itself adds a line or two as it ends, and from then on nothing may change.
    const whileRunning = bytesOf(box, conversation);
    await box.run('rewind', '-t', pane, '--turn', '3', '--yes');
    const source = bytesOf(box, conversation);
    t.true(source.startsWith(whileRunning));
    await box.run('send', '-t', pane, '--enter', ' pie');
    t.deepEqual(await until(() => model.turn('cherry pie')), [...prompts.slice(0, 2), 'cherry pie']);

    const forked = JSON.parse(
      await box.run('--resume', conversation.slice(0, -2), '--fork', '--json', 'elder'),
    );
    t.like(forked, {agent: id, answer: 'ack: elder', error: null});
    t.not(forked.id, conversation);
    t.deepEqual(model.requests.findLast(({prompts}) => prompts.at(-1) === 'elder').prompts, [
      ...prompts,
      'elder',
    ]);

    await box.attempt('--resume', forked.id, writing('refused.txt'));
    t.false(existsSync(box.path('refused.txt')));
    await box.run('--resume', forked.id, '--auto-approve', writing('allowed.txt'));
    t.true(existsSync(box.path('allowed.txt')));
    t.is(bytesOf(box, conversation), source);
    t.is((await box.json('show', conversation)).turns.length, 3);
  });
}
