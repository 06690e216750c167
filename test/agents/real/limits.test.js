import {readFileSync} from 'node:fs';
import {setTimeout as delay} from 'node:timers/promises';
import {GO_ON} from '../../../dist/features/limits/reset-watch.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {withRealAgents, withSubscription} from '../support/real-agents.js';

const ALWAYS = {limits: {continue: 'always'}};
/** Reprise acts 2 s after a reset, and looks again every second. */
const pastReset = ({resetsAt}) => delay(Math.max(0, Date.parse(resetsAt) - Date.now()) + 4000);

/** What the model was sent after the prompt that holds `word`, in that prompt's conversation. */
const sentAfter = (model, word) =>
  model.requests
    .filter(({isTurn, prompts}) => isTurn && prompts.some(prompt => prompt.includes(word)))
    .map(({prompts}) => prompts.at(-1))
    .filter(prompt => !prompt.includes(word) || prompt.includes('limit has reset'))
    .map(prompt =>
      prompt.includes(GO_ON) ? 'Reprise' : prompt.includes('limit has reset') ? 'itself' : prompt,
    );

test('codex: it goes on once at its reset, after a crash, and not over a draft; then its timed prompt follows', async t => {
  const {box, model, hear, status, row, crashAndRevive} = await withRealAgents(t, 'codex');
  box.configure({...ALWAYS, on: {limit: 'cat >> "$HOME/limits"'}});
  const pane = await box.run('new-tab', '--agent', 'codex');
  await hear(pane, 'plum LIMIT 8');
  await status(pane, 'error');
  const limit = {resetsAt: model.resetsAt, plan: 'continue'};
  t.like(await row(pane), {limit});
  t.like((await box.json('usage')).quotas, [
    {agent: 'codex', window: '5h', usedPercent: 100, resetsAt: limit.resetsAt},
  ]);
  await box.run('queue', '-t', pane, 'add', '--at', 'reset', 'then this');
  t.like(JSON.parse(readFileSync(box.path('../limits'), 'utf8')), {
    event: 'limit',
    pane,
    resetsAt: limit.resetsAt,
  });
  await crashAndRevive();
  await box.ask('send', '-t', pane, 'half a thought');
  await pastReset(limit);
  t.regex((await row(pane)).detail, /your draft/);
  t.deepEqual(sentAfter(model, 'plum'), []);
  await box.ask('send-keys', '-t', pane, 'C-u');
  await row(pane, ({detail}) => detail === 'ack: then this');
  await crashAndRevive();
  await status(pane, 'idle');
  await pastReset(limit);
  t.deepEqual(sentAfter(model, 'plum'), ['Reprise', 'then this']);
});

test('codex: it goes on from the screen on which its limit stopped it, also after a shell command', async t => {
  const {box, model, hear, status, row} = await withRealAgents(t, 'codex');
  box.configure(ALWAYS);
  const pane = await box.run('new-tab', '--agent', 'codex');
  const toldCount = () =>
    model.requests.filter(({isTurn, prompts}) => isTurn && prompts.at(-1) === GO_ON).length;
  await hear(pane, 'plum LIMIT 3');
  await until(() => toldCount() === 1);
  await status(pane, 'done');
  await hear(pane, 'pear LIMIT 6');
  await row(pane, ({limit}) => limit !== null);
  await box.ask('send', '-t', pane, '--enter', '!echo $((6 * 7))');
  await box.captured(pane, /42$/m);
  await until(() => toldCount() === 2);
  await status(pane, 'done');
  t.like(await row(pane), {limit: null});
});

test('codex: work that is handed off just before its limit does not go on, nor do its timed prompts', async t => {
  const {box, model, hear, say, row} = await withRealAgents(t, 'codex');
  box.configure(ALWAYS);
  const pane = await box.run('new-tab', '--agent', 'codex');
  await say(pane, 'first');
  await box.run('queue', '-t', pane, 'add', '--at', '1h', 'later');
  model.scripts.held = [['exec_command', {cmd: 'until [ -e go ]; do sleep 0.1; done'}]];
  await hear(pane, 'plum PLAY held');
  const taker = await box.run('handoff', '-t', pane, '--to', 'codex');
  model.refuse(3);
  box.write('go', '');
  const {limit, detail} = await row(pane, ({limit}) => limit !== null);
  t.regex(detail, new RegExp(`handed to pane ${taker}$`));
  await pastReset(limit);
  t.deepEqual(sentAfter(model, 'plum'), []);
  t.like(await box.json('queue', '-t', pane), [{text: 'later', held: true}]);
});

test('claude: it is not told to go on at its limit menu, and is once a crash has ended its own wait', async t => {
  const {box, model, hear, answer, status, row, crashAndRevive} = await withRealAgents(t, 'claude');
  withSubscription(box);
  box.configure(ALWAYS);
  const noRetry = JSON.stringify({autoContinueAtUsageLimit: false});
  const atMenu = await box.run('new-tab', '--agent', 'claude', '--', '--settings', noRetry);
  const waiting = await box.run('new-tab', '--agent', 'claude');
  await hear(atMenu, 'plum LIMIT 3');
  await status(atMenu, 'blocked');
  t.regex((await row(atMenu)).detail, /^Usage limit.*goes on once its dialog is answered$/);
  await pastReset(model);
  t.deepEqual(sentAfter(model, 'plum'), []);
  await answer(atMenu, 'Escape');
  await status(atMenu, 'done');

  await hear(waiting, 'pear LIMIT 6');
  await row(waiting, ({limit}) => limit?.plan === 'itself');
  await crashAndRevive();
  await status(waiting, 'done');
  await pastReset(model);
  t.deepEqual([sentAfter(model, 'plum'), sentAfter(model, 'pear')], [['Reprise'], ['Reprise']]);
});

test('claude: its own retry is left alone, and work that was handed to codex does not go on in its old pane', async t => {
  const {box, model, hear, say, status, row} = await withRealAgents(t, 'claude', 'codex');
  withSubscription(box);
  box.configure(ALWAYS);
  const open = (...args) =>
    box.run('new-tab', '--agent', 'claude', ...args, '--', '--allowedTools', 'Bash,Write');
  const [handed, behindMenu, left, stopped] = [await open(), await open(), await open(), await open()];
  model.scripts.edits = [
    ['Write', {file_path: box.path('edited.ts'), content: 'x'}],
    ['Bash', {command: 'echo x > generated.ts'}],
  ];
  await say(handed, 'add a retry to the plum uploader PLAY edits');
  await box.run('goal', '-t', handed, 'set', 'uploads survive a drop');
  for (const [pane, prompt] of [
    [handed, 'now test it LIMIT 18'],
    [behindMenu, 'fig'],
    [left, 'pear'],
    [stopped, 'lime'],
  ]) {
    await hear(pane, prompt);
    t.like(await row(pane, ({limit}) => limit?.plan === 'itself'), {
      status: 'error',
      limit: {resetsAt: model.resetsAt},
    });
  }
  t.regex((await row(left)).detail, /^Usage limit until \d\d:\d\d; goes on by itself$/);

  // Here the key that calls the retry off only closes a dialog.
  await box.ask('send', '-t', stopped, '--enter', '/usage');
  await delay(1500);
  await box.run('limit', '-t', stopped, 'stay');

  await box.run('select-pane', '-t', left);
  const terminal = await box.attach({cols: 160});
  terminal.keys('C-b', 'g');
  await terminal.shows('Tab go on or hand off');
  terminal.keys('Tab');
  await terminal.shows(/Go on at .*\n.*Hand the work to Codex.*\n.*Leave it stopped/);
  terminal.keys('Down', 'Enter');
  const taker = await until(
    async () => (await box.json('overview')).find(({agent}) => agent === 'codex')?.id,
  );
  await terminal.shows(/Pasted Content|This is the latest answer/);
  await box.ask('send-keys', '-t', taker, 'Enter');
  const [text] = await until(() => model.turn('You are taking over'));
  t.regex(text, /## Task\n\nadd a retry[^]*## Goal\n\nuploads survive[^]*- edited\.ts\n- generated\.ts\n/);
  t.regex(text, /now test it[^]*did not finish my last request: it hit its usage limit[^]*played edits/);
  t.like(await box.json('goal', '-t', taker), {text: 'uploads survive a drop'});

  // Here the retry is asked for again after the handoff, so only the hook can stop it.
  await box.run('handoff', '-t', behindMenu, '--to', 'codex');
  await box.captured(behindMenu, 'Automatic continue cancelled');
  await box.ask('send', '-t', behindMenu, '--enter', '/rate-limit-options');
  await box.captured(behindMenu, 'Wait here, then continue automatically');
  await delay(1000);
  await box.ask('send-keys', '-t', behindMenu, '2');
  await until(async () =>
    /Continuing (automatically|shortly)/.test(await box.ask('capture', '-t', behindMenu)),
  );

  // Claude Code goes on up to two minutes after the reset.
  await box.ask('wait', '-t', left, '--status', 'done', '--timeout', '180');
  await until(
    async () => /handed to pane/.test(await box.ask('capture', '-t', behindMenu)),
    undefined,
    150_000,
  );
  await until(
    async () => /You chose to leave|continue cancelled/.test(await box.ask('capture', '-t', stopped)),
    undefined,
    150_000,
  );
  await status(behindMenu, 'idle,done,error');
  t.deepEqual(sentAfter(model, 'pear'), ['itself']);
  const isOld = ({body}) => !body.includes('You are taking over');
  t.is(
    model.requests.filter(isOld).filter(({prompts}) => prompts.at(-1)?.includes('limit has reset')).length,
    1,
  );
  t.regex((await row(handed)).detail, new RegExp(`handed to pane ${taker}$`));
});
