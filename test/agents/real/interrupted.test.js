import {existsSync, readdirSync, readFileSync, rmSync} from 'node:fs';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {openWithTools, TOOLS} from '../support/agent-tools.js';
import {withRealAgents} from '../support/real-agents.js';

/** Every process that has the sandbox's home, whatever became of its parent. */
function processesIn({home}) {
  const read = (pid, name) => {
    try {
      return readFileSync(`/proc/${pid}/${name}`, 'utf8');
    } catch {
      return ''; // It has ended.
    }
  };
  return readdirSync('/proc')
    .filter(pid => Number(pid) && read(pid, 'environ').includes(`HOME=${home}\0`))
    .map(pid => read(pid, 'cmdline').replaceAll('\0', ' ').slice(0, 200));
}

for (const [agent, {run}] of Object.entries(TOOLS)) {
  test(`${agent}: a headless turn and its command end with the server, and the conversation goes on`, async t => {
    const {box, model, say, recorded} = await withRealAgents(t, agent);
    const pane = await openWithTools(box, agent);
    await say(pane, 'apricot');
    const {conversation} = await box.pane(pane);
    await recorded(conversation, 1);
    await box.run('kill-server');

    const stops = [() => box.run('kill-server'), () => process.kill(box.serverPid, 'SIGKILL')];
    for (const stop of stops) {
      model.scripts.long = [run('touch running; sleep 600'), () => new Promise(() => {})];
      const turn = box.attempt('resume', conversation, '--auto-approve', 'PLAY long');
      await until(() => existsSync(box.path('running')));
      rmSync(box.path('running'));
      await stop();
      t.is((await turn).status, 1);
      await until(
        () => processesIn(box).length === 0,
        () => `the end of ${processesIn(box).join('\n')}`,
      );
      t.deepEqual(readdirSync(box.project), []);
    }
    t.regex(await box.run('resume', conversation, 'cherry'), /cherry/);
    t.is(model.requests.findLast(({isTurn}) => isTurn).prompts[0], 'apricot');
  });
}
