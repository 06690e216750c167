import {randomUUID} from 'node:crypto';
import {readdirSync, readFileSync, readlinkSync} from 'node:fs';
import {Restarted} from '../../dist/protocol/link.js';
import {beginWait} from '../support/begin-wait.js';
import {otherBuild, otherProtocol} from '../support/other-build.js';
import {Probe} from '../support/probe.js';
import {isAlive, Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {claudeConversation} from '../support/transcripts.js';
import {until} from '../support/until.js';

const pids = async box => (await box.json('list')).map(({pid}) => pid);

for (const persist of [true, false]) {
  test(`restarts during a flood keep the pids and every line exactly once, with scrollback ${persist ? 'on disk' : 'in memory'}`, async t => {
    const box = new Sandbox(t);
    box.configure({scrollback: {persist, limitMB: 500}});
    const flood = box.write(
      'flood.sh',
      `i=0; until [ -e stop ]; do i=$((i+1)); printf '\\033[3%dm%d é\\033[m\\n' $((i%7)) $i; done; echo "end $i"; exec cat`,
    );
    const pane = await box.run('new-tab', '--', 'sh', flood);
    const before = await pids(box);
    for (let round = 0; round < 3; round++) {
      const server = box.serverPid;
      await box.run('restart');
      t.not(box.serverPid, server);
    }
    box.write('stop', '');
    await until(async () => /end \d+/.test(await box.ask('capture', '-t', pane)));
    t.deepEqual(await pids(box), before);
    const checkLines = text => {
      const lines = text.split('\n');
      const count = lines.findIndex(line => line.startsWith('end'));
      t.is(lines[count], `end ${count}`);
      t.is(
        lines.findIndex((line, at) => line !== `${at + 1} é`),
        count,
      );
    };
    checkLines(await box.ask('capture', '-t', pane, '--history'));
    if (!persist) return t.deepEqual(box.files(`${box.dataDir}/scrollback`), []);
    await box.run('kill-server');
    await box.run('-d');
    checkLines(await box.ask('capture', '-t', pane, '--history'));
  });
}

test('an attached client reloads the new build, in its own workspace, and loses no key', async t => {
  const box = new Sandbox(t);
  const newer = otherBuild(box, text => text.replaceAll('Keys and commands', 'Keys of the new build'));
  const terminal = await box.attach({args: ['-w', 'side']});
  // Vim would ask about the keyboard, and take an answer that came after the i for the Esc key.
  terminal.keys('vim -u NONE -n --cmd "set t_RK=" note', 'Enter');
  await terminal.shows('"note"');
  terminal.keys('i');
  let typed = 0;
  const typing = setInterval(() => terminal.type(`${++typed} `), 10);
  for (let round = 0; round < 2; round++) {
    t.like(await box.exec([newer, 'restart']), {status: 0, stderr: ''});
    await until(async () => JSON.parse(await box.ask('status', '--json')).clients === 1);
  }
  clearInterval(typing);
  t.like(await box.json('status'), {version: '9.9.9', workspaces: 1});
  terminal.keys('C-o', ':wq', 'Enter');
  await terminal.shows('$ vim -u NONE');
  t.is(
    readFileSync(box.path('note'), 'utf8'),
    `${Array.from({length: typed}, (_, at) => `${at + 1} `).join('')}\n`,
  );

  terminal.keys('C-b', '?');
  await terminal.shows('Keys of the new build');
  terminal.keys('C-g', 'C-b', 'd');
  await terminal.ended();
  t.like(terminal, {exit: {code: 0}, xterm: {buffer: {active: {type: 'normal'}}}});
  t.regex(terminal.text, /^\[detached/m);
});

test('a paste that straddles a restart arrives whole, and none of it is taken for keys', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  const probe = await Probe.open(box);
  await probe.receive(terminal);
  terminal.type('\x1b[200~before ');
  const restarting = box.ask('restart').catch(error => error);
  await terminal.shows('Restarting…');
  terminal.type('\x02c after\x1b[201~');
  t.true((await restarting) instanceof Restarted);
  t.is(await probe.receive(terminal), 'before \x02c after');
});

test('a stop just after a restart is not undone by the client that reloads', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  await t.throwsAsync(box.ask('restart'), {instanceOf: Restarted});
  await box.ask('kill-server');
  await terminal.ended();
  await until(() => box.serverPid === undefined);
  t.like(await box.json('workspaces'), [{running: false}]);
});

test('an agent keeps its status, conversation, goal and queue, and a wait outlasts the restart', async t => {
  const box = new Sandbox(t).installAgents();
  box.env.STAND_IN_HOOKS = '1';
  const pane = await box.run('new-tab', '--agent', 'claude');
  const other = await box.run('new-tab');
  await box.enter(other, 'codex');
  await box.reaches(other, 'idle');
  await box.prompt(other, 'by hand');
  await box.run('send', '-t', pane, '--enter', 'hold go');
  await box.reaches(pane, 'working');
  await box.run('goal', '-t', pane, 'set', 'ship it');
  await box.run('queue', '-t', pane, 'add', 'next');
  const wait = await beginWait(box, '-t', pane, '--status', 'done', '--timeout', '60');
  const before = [
    await box.json('list'),
    await box.json('goal', '-t', pane),
    await box.json('queue', '-t', pane),
  ];
  await box.run('restart');
  t.deepEqual(
    [await box.json('list'), await box.json('goal', '-t', pane), await box.json('queue', '-t', pane)],
    before,
  );
  await box.run('goal', '-t', pane, 'abandon');
  t.false(wait.hasEnded);
  box.write('go', '');
  t.deepEqual(await wait.outcome, {status: 0, stdout: '', stderr: ''});
  await box.captured(pane, /heard: .*next/);
  await box.enter(other, '/exit');
  await until(async () => (await box.pane(other)).agent === null);
  t.is(box.launches.length, 2);
});

test('an inherited shell closes its pane only if the user ended it, and can be resized and closed', async t => {
  const box = new Sandbox(t);
  const panes = [];
  for (let count = 0; count < 4; count++) panes.push(await box.run('new-tab'));
  const [left, killed, surviving, resized] = panes;
  await box.enter(surviving, 'nohup sleep 9 <&0 >&2 &');
  // The state in memory is the true one, whatever has become of the file.
  box.write(`${box.dataDir}/workspaces.json`, '');
  await box.run('restart');
  const held = readdirSync(`/proc/${box.serverPid}/fd`).filter(fd => /^[3-7]$/.test(fd));
  t.true(
    held.every(
      fd =>
        parseInt(/flags:\s+(\d+)/.exec(readFileSync(`/proc/${box.serverPid}/fdinfo/${fd}`, 'utf8'))[1], 8) &
        0o2000000,
    ),
    'no child gets them',
  );
  t.regex(readlinkSync(`/proc/${box.serverPid}/fd/4`), /ptmx/);

  await box.enter(left, 'exit');
  await box.enter(killed, 'kill -HUP $$');
  await box.enter(surviving, 'kill -9 $$');
  await until(async () => !(await box.pane(left)));
  for (const pane of [killed, surviving]) await box.captured(pane, '[ended · Enter relaunches');
  await box.run('split', '-t', resized, '--right');
  await box.enter(resized, 'stty size');
  await box.captured(resized, /^22 (39|40)$/m);
  const {pid} = await box.pane(resized);
  await box.run('close', '-t', resized, '--yes');
  t.false(isAlive(pid));
});

for (const [fault, broken, reason] of [
  ['does not load', () => 'syntax error (', /it ended as it started/],
  [
    'takes the saved state for damaged',
    text => text.replace('this.format.parse(value)', 'this.format.parse(null)'),
    /cannot read the saved state/,
  ],
  [
    'fails once it has the terminals',
    text => text.replace('accept();', 'throw new Error("at the last step");'),
    /at the last step/,
  ],
]) {
  test(`if the new build ${fault}, the old one carries on and says so`, async t => {
    const box = new Sandbox(t);
    const newer = otherBuild(box, (text, path) => (path.endsWith('server/program.js') ? broken(text) : text));
    const terminal = await box.attach();
    const before = [box.serverPid, await pids(box)];
    const {status, stderr} = await box.exec([newer, 'restart']);
    t.is(status, 1);
    t.regex(stderr, reason);
    t.regex(stderr, /this one carries on.*"reprise kill-server; reprise revive --all"\n$/);
    t.deepEqual([box.serverPid, await pids(box)], before);
    // A notice shows only for a while.
    await terminal.until(() => /Restarting[^]*carries/.test(terminal.raw));
    t.regex(readFileSync(`${box.dataDir}/workspaces.json`, 'utf8'), /"%1"/);
    terminal.keys('echo still$((1+1))', 'Enter');
    await terminal.shows('still2');

    t.is((await box.exec([newer, 'restart', '--stop', '--yes'])).status, 1);
    terminal.keys('echo again$((1+2))', 'Enter');
    await terminal.shows(/still2[^]*restored from[^]*again3/);
  });
}

test('a restart is refused during a question or an edit, and names it', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  terminal.keys('C-b', 'x');
  await terminal.shows('(y/n)');
  const server = box.serverPid;
  t.regex(
    (await box.attempt('restart')).stderr,
    /not restarted, because a client has yet to answer "Close.*"reprise restart" again/,
  );
  terminal.keys('n');

  claudeConversation(box.home, {id: randomUUID(), cwd: box.project, prompts: ['one']});
  const canvas = await box.run('atlas', 'open', JSON.parse(await box.ask('history', '--json'))[0].id);
  const EDITOR = box.install('editor', '#!/bin/sh\necho editing; read line; echo "$line" > "$1"\n');
  const editor = box.terminal(['reprise', 'canvas', 'note', canvas], {env: {EDITOR}});
  await editor.shows('editing');
  await t.throwsAsync(box.ask('restart'), {message: /because a client has text open in an editor/});
  editor.keys('a note', 'Enter');
  await editor.ended();
  t.is(box.serverPid, server);
  terminal.keys('C-b', ':', 'restart', 'Enter', 'echo after$((1+1))', 'Enter');
  await until(() => ![server, undefined].includes(box.serverPid));
  await terminal.shows('after2');
});

test('restart --stop asks, naming who is working, and then revives what was running', async t => {
  const box = new Sandbox(t).installAgents();
  await box.run('-d', '-w', 'stopped');
  const pane = await box.run('new-tab', '--agent', 'claude');
  await box.run('stop', '-w', 'stopped');
  await box.prompt(pane, 'apple');
  await box.run('send', '-t', pane, '--enter', 'hold go');
  const {pid, conversation} = await box.reaches(pane, 'working');
  const terminal = await box.attach();
  t.regex(
    (await box.attempt('restart', '--stop')).stderr,
    new RegExp(`Still working: ${pane} claude. Unsent drafts are lost.*--yes`),
  );
  await box.run('restart', '--stop', '--yes');
  await terminal.shows(/apple[^]*restored from previous session/);
  t.like(await box.reaches(pane, 'idle'), {conversation, launch: {outcome: 'resumed'}});
  t.false(isAlive(pid));
  t.like(await box.json('status'), {workspaces: 1, clients: 1});
});

test('a client of another protocol names both, starts no second server, and offers the restart', async t => {
  const box = new Sandbox(t);
  const newer = otherBuild(box, otherProtocol);
  await box.run('-d');
  const before = [box.serverPid, await pids(box)];
  const {status, stderr} = await box.exec([newer, 'new-tab']);
  t.is(status, 1);
  t.regex(
    stderr,
    /server is Reprise 0\.\S+ \(protocol 7\), and this is 9\.9\.9 \(protocol 99\); "reprise restart"/,
  );
  t.deepEqual([box.serverPid, await pids(box)], before);

  const terminal = box.terminal([newer]);
  await terminal.shows('(y/n)');
  terminal.keys('y', 'Enter');
  await terminal.shows('1 shell');
  t.deepEqual(
    JSON.parse((await box.exec([newer, 'list', '--json'])).stdout).map(({pid}) => pid),
    before[1],
  );
});
