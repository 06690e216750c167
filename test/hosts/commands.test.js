import {existsSync, mkdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {Host, twoMachines} from '../support/host.js';
import {withSshd as test} from '../support/needing.js';
import {until} from '../support/until.js';

test('a command runs on the host, prints ids that work from here, and starts nothing here', async t => {
  const {near, far} = twoMachines(t);
  await near.run('--host', 'box', '-C', 'shop', '-d');
  const pane = await near.run('--host', 'box', '-C', '~/shop', 'new-tab', '--name', '%9');
  t.is(pane, 'box:%2');
  await near.run('send', '-t', pane, '--enter', `ls ${near.home}; echo "in $PWD"`);
  t.regex(await far.captured('%2', `in ${far.project}`), /No such file or directory/);
  const listed = await near.json('list', '--host', 'box', '-C', 'shop');
  t.deepEqual(
    listed,
    (await far.json('list')).map(each => ({...each, id: `box:${each.id}`})),
  );
  t.is(listed[1].tab, '%9');
  t.regex(await near.run('info', '-t', pane), /^Pane +box:%2, in tab/);
  t.regex(await near.run('--host=box', '-C', 'shop', 'list'), /^box:%2\* +2 %9 /m);
  t.is(await near.run('split', '-t', pane, '-d'), 'box:%3');
  await near.run('swap-pane', '-t', 'box:%2', '-s', 'box:%3');
  t.is(near.serverPid, undefined);
});

test('exit statuses are as they are here, and a message names the host', async t => {
  const {near} = twoMachines(t);
  const outcome = async (...args) => {
    const {status, stdout, stderr} = await near.attempt(...args);
    return [status, stdout, stderr.trimEnd()];
  };
  t.deepEqual(await outcome('--host', 'box', 'status'), [
    1,
    '',
    'reprise: on box, no server is running; "reprise --host box" starts one',
  ]);
  await near.run('--host', 'box', '-d');
  t.deepEqual(await outcome('capture', '-t', 'box:%9'), [
    1,
    '',
    'reprise: there is no pane box:%9; "reprise --host box list" shows the panes',
  ]);
  t.like(await outcome('rename-tab', '-t', 'box:%1', ' '), [2, '']);
  t.like(await outcome('wait', '-t', 'box:%1', '--status', 'done', '--timeout', '0.1'), [1, '']);
  t.regex((await outcome('close', '-t', 'box:%1'))[2], /no terminal to ask on; add --yes/);
  t.regex((await outcome('swap-pane', '-t', 'box:%1', '-s', 'other:%1'))[2], /other:%1 is not on box/);
  for (const name of ['--host=-oProxyCommand=x', '--host=a b', '--host=$(x)', '--host=a;b'])
    t.like(await outcome(name, 'list'), [2, '']);
  t.regex((await outcome('--host', 'nowhere', 'list'))[2], /^reprise: nowhere cannot be reached: /);
});

test('no argument, path or byte of stdin is touched by the far shell, and no variable leaves', async t => {
  const {near, far} = twoMachines(t);
  const odd = `a b'c"$(touch made);\`touch made\`*\\!é`;
  mkdirSync(join(far.home, odd));
  const script =
    'printf "%s\\n" "$PWD" "$1" "$2" "${SECRET-unset}" > ~/given; stty raw -echo; echo ready; head -c 256 > ~/read';
  const pane = await near.runProgram(
    '--host',
    'box',
    '-C',
    odd,
    'new-tab',
    '--',
    'sh',
    '-c',
    script,
    'sh',
    odd,
    '--host=x',
    {env: {SECRET: 'mine'}},
  );
  await far.captured('%1', 'ready');
  t.deepEqual(readFileSync(join(far.home, 'given'), 'utf8').split('\n'), [
    join(far.home, odd),
    odd,
    '--host=x',
    'unset',
    '',
  ]);
  const bytes = Buffer.from(Array.from({length: 256}, (_, at) => at));
  await near.runProgram('send', '-t', pane, '--stdin', {input: bytes});
  await until(() => readFileSync(join(far.home, 'read')).length === 256);
  t.deepEqual(readFileSync(join(far.home, 'read')), bytes);
  t.false(far.files(far.home).some(path => path.endsWith('/made')));
});

test('times are read and printed in the zone of the machine where the command is typed', async t => {
  const {near, far} = twoMachines(t);
  await far.installAgents().run('new-tab', '--agent', 'claude');
  const env = {TZ: 'Asia/Tokyo'};
  await near.runProgram('queue', '-t', 'box:%1', 'add', '--at', '2090-03-04 17:05', 'later', {env});
  t.is((await far.json('queue', '-t', '%1'))[0].at, '2090-03-04T08:05:00.000Z');
  t.regex(await near.runProgram('queue', '-t', 'box:%1', {env}), /at Sat 4 Mar 17:05/);
});

test('a command whose answer is lost is not run again, and says that it may have run', async t => {
  const {near, far, host} = twoMachines(t);
  await far.run('-d');
  // Its question shows that the link is up. The answer gets through, and the reply does not.
  await far.run('new-tab');
  const terminal = near.terminal(['reprise', 'close', '-t', 'box:%1']);
  await terminal.shows('(y/n)');
  host.stall('down');
  terminal.keys('y', 'Enter');
  await until(async () => (await far.json('list')).length === 1);
  await host.cut();
  await terminal.ended();
  t.is(terminal.exit.code, 1);
  t.regex(
    terminal.text.replaceAll('\n', ''),
    /the link to box dropped \(.*not known whether the command ran/,
  );
  t.is(host.tries, 1);
});

test('wait and events outlast a cut link and a restart, and no event is lost or doubled', async t => {
  const {near, far, host} = twoMachines(t);
  await far.installAgents().run('new-tab', '--agent', 'claude');
  await far.reaches('%1', 'idle');
  const since = new Date().toISOString();
  const events = near.terminal(['sh', '-c', `reprise --host box events --since ${since} > events`]);
  const seen = () =>
    (existsSync(near.path('events')) ? readFileSync(near.path('events'), 'utf8') : '')
      .split('\n')
      .slice(0, -1)
      .map(line => JSON.parse(line))
      .filter(({event}) => event !== 'status');
  await far.run('new-tab');
  await until(() => seen().length === 1);
  const waiting = near.terminal(['reprise', 'wait', '-t', 'box:%1', '--status', 'done']);
  await until(() => host.linked === 2);
  await host.goDown();
  await events.shows('the link to box is down');
  await far.run('new-tab');
  host.comeUp();
  await until(() => seen().length === 2);
  await near.run('--host', 'box', 'restart');
  await far.prompt('%1', 'hello');
  t.is((await waiting.ended()).code, 0);
  await until(() => seen().some(({event}) => event === 'turn-end'));
  t.deepEqual(
    seen().map(({event, pane, host}) => [event, pane, host]),
    [
      ['opened', 'box:%2', 'box'],
      ['opened', 'box:%3', 'box'],
      ['turn-start', 'box:%1', 'box'],
      ['turn-end', 'box:%1', 'box'],
    ],
  );
});

test('a file that a command names is on the machine where it was typed, unless it is named with the host', async t => {
  const {near, far} = twoMachines(t);
  await far.installAgents().run('new-tab', '--agent', 'claude');
  await far.prompt('%1', 'hello');
  const {conversation} = await far.pane('%1');
  t.regex(
    await near.run('--host', 'box', 'export', conversation, 'record.json'),
    new RegExp(`^Wrote ${near.path('record.json')}`),
  );
  t.is(JSON.parse(readFileSync(near.path('record.json'))).handle.id, conversation);
  t.regex(
    (await near.attempt('--host', 'box', 'export', conversation, 'record.json')).stderr,
    /exists already/,
  );
  t.deepEqual(
    far.files(far.home).filter(path => path.endsWith('record.json')),
    [],
  );
  await near.run('--host', 'box', 'export', conversation, 'box:there.json');
  t.true(existsSync(join(far.home, 'there.json')));

  const other = new Host(t, near, {name: 'other'});
  t.regex(await near.run('--host', 'other', 'import', 'record.json'), /^Imported /);
  near.write('two.json', '\ufeff{"tabs": [{"name": "one"}, {"name": "two"},],}\r\n');
  await near.run('--host', 'other', '-C', 'shop', '-d', '--layout', 'two.json');
  t.deepEqual(
    (await other.far.json('list')).map(({tab}) => tab),
    ['one', 'two'],
  );
  t.regex(
    (await near.attempt('--host', 'other', '-d', '--layout', 'no.json')).stderr,
    /there is no file .*; for one on the host, write other:PATH/,
  );

  const canvas = await near.run('--host', 'box', 'atlas', 'open', conversation);
  near.write('notes.md', 'from here');
  far.write('notes.md', 'from there');
  for (const [path, text] of [
    ['notes.md', 'from here'],
    ['box:shop/notes.md', 'from there'],
  ]) {
    const node = await near.run('--host', 'box', 'canvas', 'file', canvas, path);
    t.is((await far.json('canvas', 'node', canvas, node)).answer, text);
  }
  near.write('tmux.conf', 'set -g history-limit 5000\nset -g prefix C-a\n');
  t.regex(await near.run('--host', 'box', 'import-tmux', '-n', 'tmux.conf'), /prefix .*C-a/);
});

test("a far file is edited with this machine's editor, and an edit that cannot be written back is kept", async t => {
  const {near, far} = twoMachines(t);
  await far.exec(['git', 'init']);
  const path = far.write('app.js', 'one\r\ntwo\r\n');
  await far.run('-d');
  const edit = async script => {
    const EDITOR = near.install('editor', `#!/bin/sh\necho "$1 $(basename "$2")" > ~/args\n${script}\n`);
    const terminal = near.terminal(['reprise', 'review', 'edit', '-t', 'box:%1', 'app.js:2'], {
      env: {EDITOR, TMPDIR: near.root},
      cols: 300,
    });
    await terminal.ended();
    return terminal;
  };
  t.is((await edit('echo three >> "$2"')).exit.code, 0);
  t.is(readFileSync(path, 'utf8'), 'one\r\ntwo\r\nthree\n');
  t.is(readFileSync(join(near.home, 'args'), 'utf8'), '+2 copy-app.js\n');

  const {text} = await edit(`echo mine > "$2"; echo theirs > ${path}`);
  t.is(readFileSync(path, 'utf8'), 'theirs\n');
  t.is(readFileSync(/changed while it was being edited.* is kept in (\S+)/.exec(text)[1], 'utf8'), 'mine\n');
});

test("a host's keyCommand runs there", async t => {
  const {near, far} = twoMachines(t);
  far.configure({keyCommand: 'touch ~/asked; echo secret'});
  t.like(await near.attempt('--host', 'box', '-d'), {status: 0, stderr: ''});
  t.deepEqual(
    [far, near].map(({home}) => existsSync(join(home, 'asked'))),
    [true, false],
  );
});
