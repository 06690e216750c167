import {rmSync} from 'node:fs';
import {setTimeout as delay} from 'node:timers/promises';
import {isAlive} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {appears, openWithTools, TOOLS} from '../support/agent-tools.js';
import {withRealAgents} from '../support/real-agents.js';

const WAIT = 'touch ../began; until [ -e ../go ]; do sleep 0.1; done';

/** Tries until it works, since an agent's own files and processes settle a moment after its turn. */
async function sleep(box, pane) {
  let said;
  await until(
    async () => (said = await box.attempt('sleep', '-t', pane)).status === 0,
    async () => `${said.stderr}\n${await box.run('capture', '-t', pane)}`,
  );
}

async function refusal(box, pane) {
  const {status, stderr} = await box.attempt('sleep', '-t', pane);
  return status === 1 && stderr.replace(/.*cannot sleep: /, '').trim();
}

for (const [agent, args] of [
  ['claude', ['--model', 'haiku', '--permission-mode', 'plan']],
  ['codex', ['--model', 'gpt-6.2-sol', '--sandbox', 'read-only']],
])
  test(`${agent}: it sleeps, and keys, send and the queue each wake it in its conversation and setup`, async t => {
    const {box, model, say, status, answer} = await withRealAgents(t, agent);
    const pane = await box.run('new-tab', '--agent', agent, '--', ...args);
    const terminal = await box.attach();
    await say(pane, 'apple');
    const {pid, conversation} = await box.pane(pane);
    const heard = ['apple'];
    const ways = {
      async 'brick and mortar'(word) {
        terminal.keys(`${word}x`, 'BSpace', 'Enter');
      },
      cedar: word => box.run('send', '-t', pane, '--enter', word),
      damson: word => box.run('queue', 'add', '-t', pane, word),
    };
    for (const [word, wake] of Object.entries(ways)) {
      await sleep(box, pane);
      t.like(await box.pane(pane), {asleep: true, status: 'done', pid: null, conversation});
      t.false(isAlive(pid));
      await terminal.shows(new RegExp(`ack: ${heard.at(-1)}.*Asleep`, 's'));
      await wake(word);
      t.deepEqual(
        await until(
          () => model.turn(word),
          () => terminal.text,
        ),
        [...heard, word],
      );
      heard.push(word);
      await status(pane, 'done');
    }
    const turns = model.requests.filter(({isTurn}) => isTurn);
    t.deepEqual(
      turns.map(({prompts}) => prompts.at(-1)),
      heard,
    );
    t.is(new Set(turns.map(({model}) => model)).size, 1);
    t.regex(
      agent === 'claude' ? await box.run('capture', '-t', pane) : turns.at(-1).body,
      /plan mode on|read-only/,
    );

    await box.run('send-keys', '-t', pane, '/model');
    await terminal.shows(/[❯›]\s\/model/);
    t.regex(await refusal(box, pane), /draft/);
    await answer(pane, 'Enter', () => /esc (to cancel|back)/i.test(terminal.text));
    await until(async () => /menu open|asking/.test(await refusal(box, pane)));
  });

for (const [agent, what, call] of [
  ['claude', 'a command', ['Bash', {command: WAIT, run_in_background: true}]],
  ['codex', 'a command', ['exec_command', {cmd: WAIT, yield_time_ms: 300}]],
  ['claude', 'a subagent', TOOLS.claude.spawn('child')],
  ['codex', 'a subagent', TOOLS.codex.spawn('child')],
])
  test(`${agent}: ${what} that outlasts its turn keeps it awake until that has ended`, async t => {
    const {box, model, hear} = await withRealAgents(t, agent);
    const pane = await openWithTools(box, agent);
    model.scripts = {parent: [call], child: [() => (box.write('../began', ''), appears(box, '../go'))]};
    await hear(pane, 'PLAY parent');
    await appears(box, '../began');
    await box.captured(pane, 'played parent');
    if (what === 'a command' || agent === 'codex') await box.reaches(pane, 'done');
    t.regex(await refusal(box, pane), /work in the background|is working/);
    box.write('../go', '');
    await sleep(box, pane);
  });

test('claude: a cron or a wake-up keeps it awake, after an interrupted turn and a revival too', async t => {
  const {box, model, say, hear, status, stored, crashAndRevive} = await withRealAgents(t, 'claude');
  await box.run('-d');
  const pane = await box.run(
    'new-tab',
    '--agent',
    'claude',
    '--',
    '--permission-mode',
    'default',
    '--allowedTools',
    'CronCreate,CronDelete,ScheduleWakeup',
  );
  await box.run('select-tab', '1');
  const scheduled = 'it has a wake-up scheduled';
  model.scripts = {
    loop: [
      ['ScheduleWakeup', {delaySeconds: 1200, reason: 'wait', prompt: 'again', noop: false}],
      () => (box.write('../began', ''), appears(box, '../go')),
    ],
  };
  await hear(pane, 'TOOL ToolSearch {"query": "select:CronCreate,CronDelete"}');
  await box.reaches(pane, 'done');
  await say(pane, 'TOOL CronCreate {"cron": "7 3 1 * *", "prompt": "look"}');
  t.is(await refusal(box, pane), scheduled);

  await stored(pane, 2);
  box.configure({sleep: {afterMinutes: 30}});
  await crashAndRevive();
  await until(async () => (await box.pane(pane)).pid);
  await status(pane, 'idle');
  t.is(await refusal(box, pane), scheduled);
  const [, id] = /Scheduled recurring job (\w+)/.exec(model.requests.findLast(({isTurn}) => isTurn).body);
  await say(pane, `TOOL CronDelete {"id": "${id}"}`);
  await sleep(box, pane);

  await hear(pane, 'PLAY loop');
  await appears(box, '../began');
  await box.run('send-keys', '-t', pane, 'Escape');
  await status(pane, 'idle');
  await box.run('send-keys', '-t', pane, 'C-u');
  t.is(await refusal(box, pane), scheduled);
});

/** Has "brick" and an Enter typed at a sleeping Claude Code, which wakes asking whether to trust the folder. */
async function wakingAtDialog(t) {
  const agents = await withRealAgents(t, 'claude');
  const {box, say} = agents;
  const pane = await box.run('new-tab', '--agent', 'claude');
  await say(pane, 'apple');
  await sleep(box, pane);
  rmSync(box.path('../.claude/backups'), {recursive: true, force: true});
  box.write('../.claude.json', JSON.stringify({hasCompletedOnboarding: true}));
  await box.run('send-keys', '-t', pane, 'brick', 'Enter');
  await box.reaches(pane, 'blocked');
  return {...agents, pane};
}

test('claude: what is typed at a sleeping agent does not answer a dialog with which it wakes', async t => {
  const {box, model, status, answer, pane} = await wakingAtDialog(t);
  t.regex(
    (await box.attempt('send', '-t', pane, 'cedar')).stderr,
    /asking something before it starts; the text was not sent/,
  );
  const isOnYes = async () => /❯ (\d\. )?Yes/.test(await box.run('capture', '-t', pane));
  // The dialog is drawn anew soon after it has opened, which takes the choice back to No.
  await answer(pane, 'Down', async () => (await isOnYes()) && (await delay(2000), isOnYes()));
  await answer(pane, 'Enter');
  t.deepEqual(
    await until(
      () => model.turn('brick'),
      () => box.run('capture', '-t', pane),
    ),
    ['apple', 'brick'],
  );
  await status(pane, 'done');
});

test('claude: if it is quit at that dialog, what was typed is shown, and the shell takes keys', async t => {
  const {box, answer, pane} = await wakingAtDialog(t);
  await answer(pane, 'Escape');
  await box.captured(pane, '[not sent: brick]');
  await box.enter(pane, 'echo $((6 * 7))');
  t.notRegex(await box.captured(pane, /^42$/m), /brick.*not found/);
});
