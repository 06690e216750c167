import {mkdirSync, renameSync} from 'node:fs';
import {join} from 'node:path';
import {needing} from '../../support/needing.js';
import test from '../../support/serial.js';
import {SHELLS, useShell} from '../../support/start-up-files.js';
import {until} from '../../support/until.js';
import {withRealAgents} from '../support/real-agents.js';

for (const agent of ['claude', 'codex']) {
  test(`${agent}, typed in two shells, is noticed and revived in the folder where it ran`, async t => {
    const {box, say, stored} = await withRealAgents(t, agent);
    const panes = [];
    for (const word of ['apricot', 'banana']) {
      const id = await box.run('new-tab', '--cwd', box.home);
      await box.enter(id, `(cd shop && ${agent})`);
      await until(
        async () => (await box.pane(id)).agent === agent,
        () => box.run('capture', '-t', id),
      );
      t.deepEqual(await say(id, word), [word]);
      await stored(id, 1);
      panes.push({id, word});
    }
    await box.crash();
    await box.run('revive');
    for (const [index, {id, word}] of panes.entries()) {
      t.deepEqual(await say(id, `again${index}`), [word, `again${index}`]);
      t.like(await box.pane(id), {agent, cwd: box.project, launch: {outcome: 'resumed'}});
    }
  });

  test(`${agent}: a conversation that is open outside Reprise gets no second writer`, async t => {
    const {box, say, status, stored} = await withRealAgents(t, agent);
    const pane = await box.run('new-tab', '--agent', agent);
    await say(pane, 'apricot');
    const {id: conversation} = await stored(pane, 1);
    await box.run('stop');
    const outside = box.terminal([agent, agent === 'codex' ? 'resume' : '--resume', conversation]);
    await outside.shows('ack: apricot');
    await box.run('revive');
    await status(pane, 'idle');
    t.regex(
      (await box.pane(pane)).launch.reason,
      new RegExp(`^conversation ${conversation} is open in process \\d+$`),
    );

    await outside.close();
    await box.run('stop');
    await box.run('revive');
    t.deepEqual(await say(pane, 'banana'), ['apricot', 'banana']);
  });
}

for (const [agent, how, lines] of [
  ['claude', 'only start-up files provide, with its key', ['claude']],
  ['codex', 'only start-up files provide, typed under a pty wrapper', ['script -q /dev/null', 'codex']],
])
  needing('script')(`${agent} that ${how}, is revived`, async t => {
    const {box, say, stored, crashAndRevive} = await withRealAgents(t, agent);
    const nvm = join(box.home, 'nvm');
    mkdirSync(nvm);
    renameSync(join(box.bin, agent), join(nvm, agent));
    const moved = Object.keys(box.env).filter(name => name.startsWith('ANTHROPIC_'));
    const exports = moved.map(name => SHELLS.bash.export(name, box.env[name]));
    for (const name of moved) Reflect.deleteProperty(box.env, name);
    useShell(box, 'bash', {interactive: [`PATH=${nvm}:${box.env.PATH}`, ...exports]});
    const pane = await box.run('new-tab');
    for (const line of lines) await box.enter(pane, line);
    await until(
      async () => (await box.pane(pane)).agent === agent,
      () => box.run('capture', '-t', pane),
    );
    await say(pane, 'apricot');
    await stored(pane, 1);
    await crashAndRevive();
    t.deepEqual(await say(pane, 'banana'), ['apricot', 'banana']);
    t.like(await box.pane(pane), {agent, launch: {outcome: 'resumed'}});
  });

const SUBAGENTS = {
  claude: 'TOOL Agent {"description": "child", "subagent_type": "general-purpose", "prompt": "cherry"}',
  copilot:
    'TOOL task {"description": "child", "name": "child", "agent_type": "general-purpose", "prompt": "cherry"}',
  opencode2: 'TOOL subagent {"description": "child", "agent": "general", "prompt": "cherry"}',
};

for (const [setUp, prompt] of Object.entries(SUBAGENTS)) {
  test(`${setUp}: a subagent does not replace the pane's conversation`, async t => {
    const {box, model, say} = await withRealAgents(t, setUp);
    const pane = await box.run(
      'new-tab',
      '--agent',
      setUp.replace(/\d$/, ''),
      '--',
      ...(setUp === 'claude' ? ['--permission-mode', 'default'] : []),
    );
    await say(pane, 'apricot');
    const {conversation} = await box.pane(pane);
    await say(pane, prompt);
    await until(
      () => model.requests.some(({prompts}) => /cherry$/.test(prompts.at(-1))),
      () => box.run('capture', '-t', pane),
    );
    t.is((await box.pane(pane)).conversation, conversation);
  });
}

test("codex: a side chat does not replace the pane's conversation", async t => {
  const {box, model, say} = await withRealAgents(t, 'codex');
  const pane = await box.run('new-tab', '--agent', 'codex');
  await say(pane, 'apricot');
  const {conversation} = await box.pane(pane);
  await box.run('send', '-t', pane, '--enter', '/side banana');
  await until(
    () => model.turn('banana'),
    () => box.run('capture', '-t', pane),
  );
  await box.captured(pane, 'ack: banana');
  t.is((await box.pane(pane)).conversation, conversation);
});

test("claude: a fork with no turn keeps its source's id, and is forked again", async t => {
  const {box, say, status, stored} = await withRealAgents(t, 'claude');
  const source = await box.run('new-tab', '--agent', 'claude');
  await say(source, 'apricot');
  const {id: conversation} = await stored(source, 1);
  const fork = await box.run(
    'new-tab',
    '--agent',
    'claude',
    '--',
    '--resume',
    conversation,
    '--fork-session',
  );
  await status(fork, 'idle');
  t.is((await box.pane(fork)).conversation, conversation);
  await box.crash();
  await box.run('revive');
  t.deepEqual(await say(fork, 'banana'), ['apricot', 'banana']);
  await until(async () => (await box.pane(fork)).conversation !== conversation);
  t.deepEqual(await say(source, 'cherry'), ['apricot', 'cherry']);
});
