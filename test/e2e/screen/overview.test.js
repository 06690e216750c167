import {askers, read} from '../../support/askers.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

const click = ({x, y}) => `\x1b[<0;${x + 1};${y + 1}M\x1b[<0;${x + 1};${y + 1}m`;

test('questions in any project are answered from the overview, and no key strays to another', async t => {
  const {box, open, tell, rows} = askers(t);
  const [finished, far, near] = [await open(), await open('api'), await open()];
  await box.run('new-tab');
  await tell(finished, 'x', 'blocked');
  await tell(finished, 'this', 'done');
  await tell(far, String.raw`Allow {bold}tests{/}\033[2J?`, 'blocked');
  await tell(near, 'Deploy?', 'blocked');
  const terminal = await box.attach();
  await terminal.until(() => terminal.bar.includes('! 1 elsewhere'));

  terminal.keys('C-b', 'g', 'Tab', 'blind', 'Enter');
  await terminal.shows('were not sent');
  await terminal.shows(/┌ api · asker · ! needs you/);
  await read();
  terminal.keys('C-b', 'g');
  await terminal.shows(
    /NEEDS YOU\n ! api · asker.*\n +Allow \{bold\}tests\{\/\}\[2J\?\n ! shop.*\n +Deploy\?\n ✓ shop.*\n +did this/,
  );
  t.like(await rows(), [{id: far, status: 'blocked'}, {id: near}, {id: finished, unseen: true}]);

  // The selection stays on its agent when the one above it stops waiting.
  terminal.keys('Down');
  await terminal.shows(/─ shop · asker · ! needs you.*\nDeploy\?/);
  await tell(far, 'elsewhere', 'done');
  await tell(far, 'Push?', 'blocked');
  await terminal.shows('Push?');
  await read();
  terminal.keys('Tab', 'yes', 'Enter');
  await terminal.shows(/─ api · asker · ! needs you/);
  terminal.keys('Enter', 'more', 'Enter', 'Tab', 'y', 'Enter');
  await read();
  t.regex(await box.ask('capture', '-t', near), /answered \[yes\] at 23 80/);
  t.like(await rows(), [{id: far, detail: 'Push?'}, {id: finished}, {id: near, unseen: false}]);

  terminal.keys('Enter', 'ahead', 'Enter');
  await terminal.until(() => terminal.bar.startsWith(' api'));
  await read();
  terminal.keys('no', 'Enter');
  await terminal.shows('answered [no]');
  terminal.keys('C-b', 'BSpace');
  await terminal.until(() => terminal.bar.startsWith(' shop') && terminal.lines[0] === '$');
});

test('keys that go on after the overview is left do not answer the pane behind it', async t => {
  const {box, open, tell} = askers(t);
  const [far, near] = [await open('api'), await open()];
  await tell(far, 'Run the tests?', 'blocked');
  await tell(near, 'Drop the table?', 'blocked');
  const terminal = await box.attach();
  for (const leaving of [['C-c'], ['C-b', 'g']]) {
    terminal.keys('C-b', 'g');
    await terminal.shows('NEEDS YOU');
    await read();
    terminal.keys(...leaving, 'y', 'Enter');
    await terminal.shows('were not sent');
    t.like(await box.pane(near), {status: 'blocked'});
  }
  terminal.keys('C-b', 'g');
  await terminal.shows('NEEDS YOU');
  terminal.keys('C-b', 'x');
  await terminal.shows(`Close pane ${far}`);
});

test('a popup enlarges a small pane for as long as it is open, and keys for one that has closed go nowhere', async t => {
  const {box, open, tell} = askers(t);
  const pane = await open();
  const shell = await box.run('split', '--right');
  await tell(pane, 'Deploy?', 'blocked');
  const terminal = await box.attach();
  terminal.keys('C-b', 'g');
  await terminal.shows('NEEDS YOU');
  await read();
  terminal.keys('Tab', 'yes', 'Enter');
  t.regex(await box.captured(pane, 'answered'), /at 22 78/);
  await until(async () => (await box.pane(pane)).width < 50);

  await read();
  terminal.keys('Tab');
  await terminal.shows('keys go to the pane');
  const refusal = await box.attempt('restart');
  t.regex(refusal.stderr, /a client has a pane open in a popup/);
  await box.ask('close', '--yes', '-t', pane);
  terminal.keys('echo stray', 'Enter');
  await terminal.shows('No agent is running');
  t.notRegex(await box.ask('capture', '-t', shell), /stray/);
});

test('the sidebar follows every project, takes clicks, leaves the panes their mouse, and is remembered', async t => {
  const {box, open, tell} = askers(t);
  const far = await open('api');
  const left = await box.run('new-tab');
  await box.run('split', '--right');
  const first = await box.attach();
  first.keys('C-b', 'b');
  await first.shows(/^ IDLE +│ bash ─+┬ bash.*\n {3}api · asker +│\$ /);
  first.type(click({x: 30, y: 5}));
  first.keys('echo $((6 * 7))', 'Enter');
  await first.shows('│42');
  t.like(await box.pane(left), {focused: true, width: 26});
  t.is(first.cursor.x, 29);
  await box.crash();

  await box.run('revive', '--all');
  await box.ask('wait', '-t', far, '--status', 'idle');
  const second = await box.attach();
  await tell(far, 'Deploy?', 'blocked');
  await second.shows(/^ NEEDS YOU +│.*\n ! api · asker +\d+s │.*\n {3}Deploy\? +│/);
  second.type(click(second.find('Deploy?')));
  await second.until(() => second.bar.startsWith(' api'));
  second.keys('C-b', 'b');
  await second.hides('NEEDS YOU');
  await box.run('stop', '-w', 'main');
  await box.run('stop', '-C', '../api');
  await second.ended();
  t.is((await box.attempt('status')).status, 1);
});

test('the sidebar and the overview show where long names differ', async t => {
  const {box} = askers(t);
  for (const end of ['refusals', 'timeouts'])
    await box.run('new-tab', '--agent', 'asker', '--name', `add-retry-to-uploader-for-${end}`);
  const terminal = await box.attach();
  terminal.keys('C-b', 'b');
  await terminal.shows(/shop .*….*timeouts.*│[^]*shop .*….*refusals.*│/);
  terminal.keys('C-b', 'g');
  await terminal.shows(/Overview[^]*shop .*….*timeouts[^]*shop .*….*refusals/);
  t.pass();
});
