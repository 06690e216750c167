import {asDarwin, testAsDarwin} from '../../platform/support/darwin-sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {withRealAgents} from '../support/real-agents.js';

/** Types an agent's command line in a shell, gives it a prompt, and revives it after a crash. */
async function revived({box, say, stored}, line) {
  const pane = await box.run('new-tab');
  await box.enter(pane, line);
  await until(
    async () => (await box.pane(pane)).agent,
    () => box.run('capture', '-t', pane),
  );
  await say(pane, 'apricot');
  await stored(pane, 1);
  await box.crash();
  await box.run('revive');
  return pane;
}

/** The server is stopped until pi has written its title over its arguments, so that it cannot see them first. */
const UNSEEN = `kill -STOP $PPID; ({ until ps -g $$ -o args= | grep -qx 'pi *'; do sleep 0.1; done; kill -CONT $PPID; } &)`;

test('pi, which writes a title over its arguments, is resumed unasked if it was typed with none', async t => {
  const real = await withRealAgents(t, 'pi');
  t.deepEqual(await real.say(await revived(real, `${UNSEEN}; pi`), 'banana'), ['apricot', 'banana']);
});

test('pi that was typed with fewer tools never comes back unasked with them all', async t => {
  const real = await withRealAgents(t, 'pi');
  const {box} = real;
  const pane = await revived(real, `${UNSEEN}; pi --tools read`);
  await until(async () => ['asking', 'resumed'].includes((await box.pane(pane)).launch.outcome));
  t.regex(String((await box.pane(pane)).launch.reason), /could not be read/);
});

testAsDarwin('claude, as on macOS, gets back an option that holds spaces', async t => {
  const real = await withRealAgents(t, 'claude');
  asDarwin(real.box);
  const pane = await revived(real, `claude --append-system-prompt 'be very  brief'`);
  t.deepEqual(await real.say(pane, 'banana'), ['apricot', 'banana']);
  t.regex(
    JSON.stringify(real.model.requests.findLast(({prompts}) => prompts.includes('banana'))),
    /be very {2}brief/,
  );
});

testAsDarwin('codex, as on macOS, is found by lsof to have a thread open outside Reprise', async t => {
  const {box, say, status, stored} = await withRealAgents(t, 'codex');
  asDarwin(box);
  const pane = await box.run('new-tab', '--agent', 'codex');
  await say(pane, 'apricot');
  const {id: conversation} = await stored(pane, 1);
  await box.run('stop');
  // Its command line does not name the thread.
  const outside = box.terminal(['codex', 'resume', '--last']);
  await outside.shows('ack: apricot');
  await box.run('revive');
  await status(pane, 'idle');
  t.regex(
    (await box.pane(pane)).launch.reason,
    new RegExp(`^conversation ${conversation} is open in process`),
  );
});
