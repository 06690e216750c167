import {setTimeout as delay} from 'node:timers/promises';
import {askers, read} from '../support/askers.js';
import {untilSaved} from '../support/history-files.js';
import {twoMachines} from '../support/host.js';
import {withSshd as test} from '../support/needing.js';
import {until} from '../support/until.js';

const ON_BOX = ['--host', 'box', '-C', 'shop'];
const DOWN = 'The link to box is down';

test('a cut link says so, takes no keys, and comes back to the same program and the screen as it is now', async t => {
  const {near, far, host} = twoMachines(t);
  await far.run('new-tab');
  const pane = await far.run('new-tab');
  const terminal = await near.attach({args: ON_BOX});
  terminal.keys('seq 100; cat', 'Enter');
  await terminal.shows('99\n100');
  terminal.keys('before', 'Enter');
  await terminal.shows('before\nbefore');
  const {pid} = await far.pane(pane);
  await host.goDown();
  await terminal.shows(DOWN);
  terminal.keys('lost', 'Enter', 'C-b', 'c');
  await terminal.shows('box is not connected');
  await far.enter(pane, 'meanwhile');
  await far.run('select-tab', '1');
  terminal.resize(100, 20);
  await read();
  host.comeUp();
  await terminal.hides(DOWN);
  terminal.keys('after', 'Enter');
  await terminal.shows('before\nmeanwhile\nmeanwhile\nafter\nafter');
  t.is(terminal.lines.slice(0, -1).join('\n').trim(), (await far.run('capture', '-t', pane)).trim());
  t.like(await far.pane(pane), {pid, width: 100});
  t.is((await far.json('list')).length, 2);
});

test('tries grow rarer while a host is down, and the user can still detach', async t => {
  const {near, host} = twoMachines(t);
  const terminal = await near.attach({args: ON_BOX});
  await host.goDown();
  const began = performance.now();
  await until(() => host.tries === 5);
  t.true(performance.now() - began > 3000);
  terminal.keys('C-b', 'd');
  t.is((await terminal.ended()).code, 0);
});

test('keys that a stalled link held do not answer a question that the user has not seen', async t => {
  const {near, far, host} = twoMachines(t);
  const {open, tell} = askers(t, far);
  const pane = await open();
  const terminal = await near.attach({args: ON_BOX, cols: 120});
  // Until the attach has been answered, keys would wait in the client, and not in the link.
  terminal.keys('ready');
  await terminal.shows('ready');
  terminal.keys('C-u');
  await terminal.hides('ready');
  host.stall();
  terminal.keys('y', 'Enter');
  await tell(pane, 'Delete everything?', 'blocked');
  await delay(1500);
  host.flow();
  await terminal.shows('Keys were not sent, since the link held them up');
  await terminal.shows('Delete everything?');
  await delay(1000);
  terminal.keys('no', 'Enter');
  t.deepEqual((await far.captured(pane, 'answered')).match(/answered \S+/g), ['answered [no]']);
});

test('a silent link is given up, its panes count as unseen, and what it still held never arrives', async t => {
  const {near, far, host} = twoMachines(t);
  const {open, tell, rows} = askers(t, far);
  const pane = await open();
  const terminal = await near.attach({args: ON_BOX, cols: 120});
  host.stall();
  host.refuse();
  terminal.keys('late', 'Enter');
  await terminal.shows(`${DOWN}: it has gone silent`);
  await until(async () => {
    await tell(pane, 'Go on?', 'blocked');
    await tell(pane, 'yes', 'done');
    return (await rows())[0].unseen;
  });
  host.comeUp();
  await terminal.shows('answered [yes]');
  await terminal.hides(DOWN);
  t.is((await far.json('status')).clients, 1);
  host.flow();
  terminal.keys('last', 'Enter');
  t.notRegex(await far.captured(pane, 'last'), /late/);
});

test("a question that the link drops under is withdrawn, and a popup's keys stay the popup's", async t => {
  const {near, far, host} = twoMachines(t);
  const {open, tell} = askers(t, far);
  const pane = await open();
  const shell = await far.run('new-tab');
  const terminal = await near.attach({args: ON_BOX, cols: 120});
  terminal.keys('C-b', 'x');
  await terminal.shows(/Close /);
  await host.goDown();
  await terminal.hides(/Close /);
  host.comeUp();
  await terminal.hides(DOWN);

  await tell(pane, 'Deploy?', 'blocked');
  terminal.keys('C-b', 'g');
  await terminal.shows(/─ box:shop · asker.*\nDeploy\?/);
  await host.goDown();
  await terminal.shows(DOWN);
  host.comeUp();
  await terminal.hides(DOWN);
  await terminal.shows(/─ box:shop · asker.*\nDeploy\?/);
  await read();
  terminal.keys('Tab', 'yes', 'Enter');
  await far.captured(pane, 'answered [yes]');
  t.is((await far.run('capture', '-t', shell)).trim(), '$');
});

test('a far server that crashes is revived, and one that the user stopped meanwhile is not', async t => {
  const {near, far, host} = twoMachines(t);
  const terminal = await near.attach({args: ON_BOX});
  terminal.keys('seq 100; echo marker-$((6*7))', 'Enter');
  await terminal.shows('marker-42');
  await untilSaved(far, '%1', 'marker-42');
  await far.crash();
  await terminal.shows(/\n\d+\n.*restored from previous session/s);
  t.is(host.tries, 1);

  await host.goDown();
  await far.run('stop');
  host.comeUp();
  t.is((await terminal.ended()).code, 1);
  t.regex(terminal.text, /the workspace has stopped/);
  t.false((await far.json('workspaces'))[0].running);
});

test('keys that waited behind a command do not answer a question that came meanwhile', async t => {
  const {near, far, host} = twoMachines(t);
  const {open, tell} = askers(t, far);
  const pane = await open();
  const terminal = await near.attach({args: ON_BOX, cols: 120});
  host.stall();
  terminal.keys('C-b', 'n', 'y', 'Enter');
  await tell(pane, 'Delete everything?', 'blocked');
  host.flow();
  await terminal.shows('were not sent');
  await delay(1000);
  terminal.keys('no', 'Enter');
  t.deepEqual((await far.captured(pane, 'answered')).match(/answered \S+/g), ['answered [no]']);
});

test("a popup's program outlasts a cut link", async t => {
  const {near, far, host} = twoMachines(t);
  const terminal = await near.attach({args: ON_BOX, cols: 120});
  terminal.keys('C-b', ':', 'popup -- sed s/^/got-/', 'Enter', 'one', 'Enter');
  await terminal.shows('got-one');
  await host.goDown();
  await terminal.shows(DOWN);
  host.comeUp();
  await terminal.hides(DOWN);
  terminal.keys('two', 'Enter');
  await terminal.shows(/got-one.*got-two/s);
  t.is((await far.run('capture')).trim(), '$');
});

test('a host that is down can be left and gone back to, and outlasts a restart of this server', async t => {
  const {near, host} = twoMachines(t);
  const terminal = await near.attach();
  const go = async (line, title) => {
    terminal.keys('C-b', ':', line, 'Enter');
    await terminal.until(() => terminal.bar.startsWith(title));
  };
  await go('attach --host box -C shop', ' box:shop');
  await host.goDown();
  await until(() => host.tries === 4);
  await go('attach --host .', ' shop');
  host.comeUp();
  await go('attach --host box -C shop', ' box:shop');

  await host.goDown();
  await terminal.shows(DOWN);
  await near.run('restart');
  await terminal.until(() => terminal.text.includes(DOWN) && !terminal.bar.includes('box:shop'));
  host.comeUp();
  await terminal.until(() => terminal.bar.startsWith(' box:shop') && !terminal.text.includes(DOWN));
  await go('stop', '');
  await terminal.ended();
  t.regex(terminal.text.replaceAll('\n', ''), /"reprise --host box -C \S+\/shop" brings/);
});

test('wait ends at its timeout, though the host has gone silent', async t => {
  const {near, far, host} = twoMachines(t);
  await far.run('-d');
  const waiting = near.attempt('wait', '-t', 'box:%1', '--status', 'done', '--timeout', '3');
  await until(() => host.linked === 1);
  host.stall();
  t.like(await waiting, {status: 1, stderr: 'reprise: timed out, with no answer from box\n'});
});
