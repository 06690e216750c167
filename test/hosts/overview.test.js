import {existsSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {askers, read} from '../support/askers.js';
import {Host, twoMachines} from '../support/host.js';
import {withSshd as test} from '../support/needing.js';
import {until} from '../support/until.js';

const linesOf = path =>
  (existsSync(path) ? readFileSync(path, 'utf8') : '')
    .split('\n')
    .slice(0, -1)
    .map(line => JSON.parse(line));

function watched(t, settings = {}) {
  const machines = twoMachines(t);
  machines.near.configure({hosts: ['box'], ...settings});
  const [here, there] = [askers(t, machines.near), askers(t, machines.far)];
  const hostIs = wanted =>
    until(async () => JSON.parse(await machines.near.ask('hosts', '--json'))[0].state === wanted);
  return {...machines, here, there, hostIs};
}

test("a host's agents take their places in the overview, the events and the hooks", async t => {
  const {near, far, here, there, hostIs} = watched(t, {
    'on.blocked': 'cat >> ~/blocked; echo "\\"$PWD\\"" >> ~/folders',
  });
  far.configure({hosts: ['elsewhere']});
  const farPane = await there.open('api');
  t.like(await near.json('overview'), [
    {id: 'box:%1', host: 'box', project: far.path('../api'), lastSeen: null},
  ]);

  const nearPane = await here.open();
  await hostIs('up');
  near.terminal(['sh', '-c', `reprise events --since ${new Date().toISOString()} > ~/events`]);
  await there.tell(farPane, 'Deploy?', 'blocked');
  await here.tell(nearPane, 'Push?', 'blocked');
  await until(async () => (await here.rows()).every(({status}) => status === 'blocked'));
  t.like(await here.rows(), [
    {id: 'box:%1', detail: 'Deploy?'},
    {id: '%1', host: null},
  ]);
  t.regex(await near.run('overview'), /^box:%1 +api · asker +asker +blocked\* /m);

  const asked = {
    event: 'status',
    status: 'blocked',
    pane: 'box:%1',
    host: 'box',
    detail: 'Deploy?',
    setting: undefined,
  };
  const fromBox = name =>
    linesOf(join(near.home, name)).find(({host, status}) => host === 'box' && status === 'blocked');
  for (const name of ['events', 'blocked']) t.like(await until(() => fromBox(name)), asked);
  await until(() => linesOf(join(near.home, 'folders')).length === 2);
  t.deepEqual(linesOf(join(near.home, 'folders')).sort(), [near.home, near.project]);
  t.like(await near.json('overview', '--host', 'box'), [{id: 'box:%1', host: 'box'}]);

  await near.run('set', 'hosts');
  await until(async () => (await here.rows()).length === 1);
  await near.run('set', 'hosts', '["box"]');
  await until(async () => (await here.rows()).length === 2);
});

test('the bar, the sidebar, Tab and the picker reach a far pane as they do another project', async t => {
  const {near, far, here, there} = watched(t);
  const [farPane, nearPane] = [await there.open('api'), await here.open()];
  await near.run('new-tab');
  const terminal = await near.attach({cols: 120});
  terminal.keys('C-b', 'b');
  await terminal.shows('box:api · asker');
  await there.tell(farPane, 'Deploy?', 'blocked');
  await terminal.until(() => terminal.bar.includes('! 1 elsewhere'));
  await terminal.until(() => terminal.raw.includes(']9;Reprise: box:api'));
  await here.tell(nearPane, 'Push?', 'blocked');
  await terminal.shows(/! box:api · asker.*\n.*Deploy\?.*\n ! shop · asker/);

  terminal.keys('C-b', 'Tab');
  await terminal.until(() => terminal.bar.startsWith(' box:api') && terminal.bar.includes('! 1 elsewhere'));
  await read();
  terminal.keys('yes', 'Enter');
  await far.captured(farPane, 'answered [yes]');
  t.regex(terminal.text, /! shop · asker/);
  terminal.keys('C-b', 'Tab');
  await terminal.until(() => terminal.bar.startsWith(' shop') && terminal.text.includes('│Push?'));
  terminal.keys('C-b', ':', 'go-back', 'Enter');
  await terminal.shows('│$');

  // The screen's own link and the watch both hear of it, and the user is told once.
  const told = () => terminal.raw.split(']9;Reprise: box:api').length - 1;
  await there.tell(farPane, 'Again?', 'blocked');
  await terminal.shows('Again?');
  terminal.keys('C-b', 's', 'box:api');
  await terminal.shows(/Workspaces.*box:api/s);
  terminal.keys('Enter');
  await terminal.until(() => terminal.bar.startsWith(' box:api'));
  t.is(told(), 2);
  const {x, y} = terminal.find('shop · asker');
  terminal.type(`\x1b[<0;${x + 1};${y + 1}M\x1b[<0;${x + 1};${y + 1}m`);
  await terminal.until(() => terminal.bar.startsWith(' shop'));
});

test('a far question is previewed and answered from the overview, and no key strays', async t => {
  const {near, far, there} = watched(t);
  const pane = await there.open('api');
  await there.tell(pane, 'Deploy?', 'blocked');
  const terminal = await near.attach();
  terminal.keys('C-b', 'g');
  await terminal.shows(/─ box:api · asker · ! needs you.*\nDeploy\?/);
  t.like((await there.rows())[0], {unseen: true});
  t.is((await far.json('workspaces'))[0].clients, 0);
  await read();
  terminal.keys('Tab', 'yes', 'Enter');
  await far.captured(pane, 'answered [yes]');
  await terminal.shows(/did yes.*Tab answer here/s);
  terminal.keys('C-g');
  await until(async () => (await far.json('status')).clients === 0);
  t.is((await near.run('capture')).trim(), '$');
  t.regex(terminal.bar, /^ shop/);
});

test('a host that is down shows its last rows and their age, also to the next server, and catches up', async t => {
  const {near, host, there, hostIs} = watched(t, {'on.done': 'cat >> ~/done'});
  const pane = await there.open('api');
  await there.tell(pane, 'Deploy?', 'blocked');
  const terminal = await near.attach({cols: 120});
  await terminal.until(() => terminal.bar.includes('! 1 elsewhere'));
  await host.goDown();
  await terminal.hides('elsewhere');
  terminal.keys('C-b', 'Tab');
  await terminal.shows('No pane is waiting');
  terminal.keys('C-b', 'g');
  await terminal.shows(/down \d+s · box · .*Connection refused\n ! box:api · asker.*\n +Deploy\?/);
  terminal.keys('Enter');
  await terminal.shows('box cannot be reached');

  await there.tell(pane, 'yes', 'done');
  host.comeUp();
  await terminal.shows(/NEEDS YOU\n ✓ box:api/);
  t.like(await until(() => linesOf(join(near.home, 'done'))[0]), {pane: 'box:%1', detail: 'did yes'});

  await host.goDown();
  await hostIs('down');
  await near.run('kill-server');
  const {stdout, stderr} = await near.attempt('overview', '--json');
  const [{id, status, lastSeen}] = JSON.parse(stdout);
  t.deepEqual([id, status, typeof lastSeen], ['box:%1', 'done', 'string']);
  t.regex(stderr, /^reprise: box is down, last seen \d+s ago: /);
  t.deepEqual(near.filesHolding('did yes'), [join(near.home, 'done')]);
});

test('a host that never answers holds up nothing, and hides no other', async t => {
  const {near, here, there} = watched(t, {hosts: ['mute', 'box']});
  await new Host(t, near, {name: 'mute'}).goDown({silently: true});
  await Promise.all([here.open(), there.open('api')]);
  const terminal = await near.attach();
  terminal.keys('C-b', 'g');
  // It stays so until its first try is given up, which none of this has waited for.
  await terminal.shows(/box:api.*connecting · mute/s);
  t.like(await near.attempt('overview'), {status: 0, stderr: 'reprise: mute is connecting\n'});
  terminal.keys('C-g', 'C-b', 's', 'mute');
  await terminal.shows('host is connecting');
  terminal.keys('Enter');
  await terminal.shows('Connecting to mute…');
  terminal.keys('C-g');
  await terminal.hides('Connecting');
  terminal.keys('echo here-$((6*7))', 'Enter', 'C-b', 'c');
  await terminal.until(() => terminal.bar.includes('2 shell'));
});

test("a watch lists a host's stopped workspaces, and does not undo its kill-server", async t => {
  const {near, far, host, here, there} = watched(t);
  await Promise.all([here.open(), there.open('api')]);
  await until(async () => (await here.rows()).length === 2);
  await far.run('kill-server');
  await until(async () => (await here.rows()).length === 1);
  t.like(await near.json('hosts'), [
    {name: 'box', state: 'up', workspaces: [{title: 'api', running: false}]},
  ]);
  t.is(far.serverPid, undefined);
  await far.run('revive', '--all');
  await until(async () => (await here.rows()).length === 2);
  t.is(host.tries, 1);
});

test('a jump to a host that has stalled can be given up, and what was typed for it reaches no pane here', async t => {
  const {near, host, there} = watched(t);
  await there.tell(await there.open('api'), 'Deploy?', 'blocked');
  const terminal = await near.attach({cols: 120});
  terminal.keys('C-b', 'g');
  await terminal.shows(/─ box:api.*\nDeploy\?/);
  terminal.keys('C-g');
  await terminal.hides('Overview');
  host.stall();
  terminal.keys('C-b', 'Tab', 'yes', 'Enter');
  await terminal.shows('Waiting for box…');
  terminal.keys('C-g');
  await terminal.shows('box has not answered');
  await read();
  terminal.keys('echo here-$((6*7))', 'Enter');
  t.notRegex(await near.captured('%1', 'here-42'), /yes/);
});

test('a preview comes back after a cut, and a paste in its popup goes to the far pane, from a copy made here', async t => {
  const {near, far, host, there} = watched(t);
  const pane = await there.open('api');
  await there.tell(pane, 'Deploy?', 'blocked');
  const terminal = await near.attach({cols: 120});
  terminal.keys(String.raw`printf '\033]52;c;%s\007' "$(printf %s%s cop ied | base64)"`, 'Enter');
  await terminal.until(() => terminal.copied.length > 0);
  terminal.keys('C-b', 'g');
  await terminal.shows(/─ box:api.*\nDeploy\?/);
  await host.cut();
  await until(async () => host.tries >= 4 && host.linked === 2 && (await far.json('status')).clients === 1);
  await terminal.shows(/NEEDS YOU.*─ box:api[^\n]*\nDeploy\?/s);
  await read();
  terminal.keys('Tab', 'C-b', ']', 'Enter');
  await far.captured(pane, 'answered [copied]');
  t.notRegex(await near.run('capture'), /copied/);
});

test("after this machine's server was stopped under a far screen, its panes are counted again", async t => {
  const {near, here} = watched(t);
  const terminal = await near.attach({args: ['--host', 'box'], cols: 120});
  await near.run('kill-server');
  terminal.keys('C-b', ':', 'attach --host .', 'Enter');
  await terminal.until(() => terminal.bar.startsWith(' shop'));
  await here.tell(await here.open('api'), 'Push?', 'blocked');
  terminal.keys('C-b', ':', 'attach --host box', 'Enter');
  await terminal.until(() => terminal.bar.includes('! 1 elsewhere') && terminal.bar.includes('box:'));
  t.regex(terminal.bar, /^ box:home/);
});
