import {execFileSync} from 'node:child_process';
import {readFileSync, symlinkSync} from 'node:fs';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {withRealAgents} from '../support/real-agents.js';

const isRaw = pid => execFileSync('stty', ['-a', '-F', `/proc/${pid}/fd/0`]).includes('-icanon');

for (const agent of ['claude', 'codex', 'gemini', 'copilot', 'opencode1', 'opencode2', 'qwen', 'pi']) {
  test(`${agent}: started through a link, it takes a turn after C-z, and resumes after a crash`, async t => {
    const {box, say, status, recorded} = await withRealAgents(t, agent);
    const link = box.path('../link');
    symlinkSync(box.project, link);
    const pane = await box.run('new-tab', '-C', link, '--agent', agent.replace(/\d/, ''));
    await say(pane, 'apricot');
    const {pid} = await box.pane(pane);
    const press = (...keys) => box.ask('send-keys', '-t', pane, ...keys);
    await press('C-z');
    if (agent === 'gemini') await box.captured(pane, 'again to suspend').then(() => press('C-z'));
    // While the agent is away the terminal itself echoes what is typed, and Codex drops that as it returns.
    await until(async () => {
      if ((await box.ask('capture', '-t', pane)).includes('¶')) return isRaw(pid);
      await press('¶');
      return false;
    });
    await press('C-e', 'C-u');
    // A mark that was still on its way may land after the keys that clear the line.
    t.regex((await say(pane, 'banana')).join(), /^apricot,¶*banana$/);
    const {conversation, cwd} = await box.pane(pane);
    t.is(cwd, box.project);
    await recorded(conversation, 2);
    await box.crash();
    await box.run('-d');
    await status(pane, 'idle,done');
    t.like(await box.pane(pane), {conversation, launch: {outcome: 'resumed'}});
    t.true(readFileSync(`/proc/${(await box.pane(pane)).pid}/environ`).includes(`\0PWD=${link}\0`));
  });
}
