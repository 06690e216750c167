import {readFileSync} from 'node:fs';
import {fileURLToPath} from 'node:url';
import {VERSION} from '../../dist/storage/version.js';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const ids = async (box, ...flags) => (await box.json('list', ...flags)).map(({id}) => id);

async function fails(t, attempt, status, cause) {
  const result = await attempt;
  t.like(result, {status, stdout: ''}, result.stderr);
  t.regex(result.stderr, /^reprise: [^\n]+\n$/);
  t.regex(result.stderr, cause);
}

test('list, workspaces and status print the promised JSON, with null for what is absent', async t => {
  const box = new Sandbox(t).installAgents();
  t.deepEqual(await box.json('workspaces'), []);
  t.is(await box.run('-d'), '');
  t.is(await box.run('split', '--agent', 'claude', '--name', 'api'), '%2');
  await box.prompt('%2', 'apple');
  const [shell, agent] = await box.json('list');
  const launch = {outcome: 'new', reason: null};
  const shared = {tab: 'api', cwd: box.project, launch};
  t.like(shell, {...shared, id: '%1', agent: null, status: 'unknown', unseen: false, conversation: null});
  const {args, pid} = box.launches[0];
  t.like(agent, {
    ...shared,
    id: '%2',
    agent: 'claude',
    status: 'done',
    unseen: true,
    conversation: args[1],
    pid,
  });
  t.like(await box.json('workspaces'), [{project: box.project, name: 'main', running: true}]);
  t.like(await box.json('status'), {pid: box.serverPid, version: VERSION});
  t.regex(await box.run('list'), /^PANE +TAB .*\n%1 +1 api +- .*\n%2\* +1 api +claude +done +new +~\/shop$/);
});

test('help and the version need no server, and start none', async t => {
  const box = new Sandbox(t);
  t.regex(await box.run('--help'), /^Usage: reprise .*\n {2}new-tab /s);
  t.regex(await box.run('wait', '--help'), /^Usage: reprise wait /);
  t.is(await box.run('--version'), VERSION);
  t.deepEqual(box.files(box.dataDir), []);
});

test('asking never starts a server or revives a workspace', async t => {
  const box = new Sandbox(t);
  const asking = [
    ['list'],
    ['capture'],
    ['send', 'x'],
    ['wait', '--status', 'idle'],
    ['close', '--yes'],
    ['stop'],
  ];
  for (const command of [['list'], ['status'], ['kill-server']])
    await fails(t, box.attempt(...command), 1, /no server is running/);
  for (const name of ['main', 'other']) await box.run('-d', '-w', name);
  await box.run('stop');
  for (const command of asking) await fails(t, box.attempt(...command), 1, /is stopped; "reprise revive"/);
  t.like(await box.json('workspaces'), [{running: false}, {running: true}]);
  await box.run('revive');
  t.deepEqual(await ids(box), ['%1']);
});

test('wrong usage exits 2, with or without a server', async t => {
  const box = new Sandbox(t);
  for (const [command, cause] of [
    [['captur'], /did you mean "capture"/],
    [['list', '--jsno'], /did you mean "--json"/],
    [['new-tab', 'vim'], /go after --/],
    [['send'], /needs TEXT/],
    [['wait'], /needs --status/],
    [['wait', '--status', 'dnoe'], /did you mean "done"/],
    [['wait', '--status', 'done', '--timeout', 'soon'], /seconds/],
    [['copy-mode'], /only on the screen/],
  ])
    await fails(t, box.attempt(...command), 2, cause);
  await box.run('-d');
  await fails(t, box.attempt('new-tab', '--name', ' '), 2, /a name has/);
});

test('a command that fails exits 1 with one line, and makes nothing', async t => {
  const box = new Sandbox(t);
  for (const [command, cause] of [
    [[], /needs a terminal; "reprise -d"/],
    [['-d', '-C', 'nowhere'], /nowhere is not a folder/],
    [['-d', '--layout', 'gird'], /did you mean "grid"/],
    [['new-tab', '--agent', 'clade'], /did you mean "claude"/],
    [['new-tab', '--agent', 'codex'], /Codex is not installed/],
    [['new-tab', '--cwd', 'nowhere'], /nowhere is not a folder/],
    [['new-tab', '--', 'ls -l'], /sh -c/],
    [['split', '-t', '%9'], /no pane %9/],
    [['split', '-t', 'nowhere'], /no workspace "main"/],
    [['revive'], /no workspace "main"/],
    [['delete', '--yes'], /no workspace "main"/],
  ])
    await fails(t, box.attempt(...command), 1, cause);
  t.deepEqual(await box.json('workspaces'), []);
});

test('an agent that is unknown because of a mistake in agents.json is refused with that mistake', async t => {
  const box = new Sandbox(t);
  box.write(`${box.configDir}/agents.json`, '{"mine": {"command": 7}}');
  await box.run('-d');
  await fails(t, box.attempt('new-tab', '--agent', 'mine'), 1, /unknown agent "mine": .*agents\.json/);
});

test('close and delete fail with no terminal and no --yes, even with "y" on stdin', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  for (const command of ['close', 'kill-pane', 'close-tab', 'delete'])
    await fails(t, box.attempt(command, {input: 'y\n'}), 1, /add --yes/);
  t.deepEqual(await ids(box), ['%1']);
});

test('close and delete ask on a terminal, and go ahead only on yes', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  await box.run('new-tab');
  const ask = async (command, ...keys) => {
    const terminal = box.terminal(['reprise', command]);
    await terminal.shows('(y/n)');
    terminal.keys(...keys);
    return (await terminal.ended()).code;
  };
  for (const keys of [['n', 'Enter'], ['Enter'], ['C-c'], ['C-d']]) t.is(await ask('close', ...keys), 1);
  t.deepEqual(await ids(box), ['%1', '%2']);
  t.is(await ask('close', 'y', 'Enter'), 0);
  t.deepEqual(await ids(box), ['%1']);
  t.is(await ask('delete', 'yes', 'Enter'), 0);
  t.deepEqual(await box.json('workspaces'), []);
});

test('ARGS is argv, untouched by a shell or by Reprise', async t => {
  const box = new Sandbox(t);
  const args = ['a b', '$HOME', '--help', '', '*', '--', '-t'];
  const pane = await box.run('new-tab', '--', 'printf', '<%s>', ...args);
  t.true((await box.captured(pane, 'exited')).startsWith(args.map(arg => `<${arg}>`).join('')));
  t.is((await box.pane(pane)).tab, 'printf');
});

test("split divides its target to the right or down, and starts in the target's folder", async t => {
  const box = new Sandbox(t);
  box.write('web/.keep', '');
  await box.run('new-tab', '--cwd', 'web');
  await box.run('split', '--right');
  await box.run('split', '-t', '%1', '--down', '--cwd', '.');
  const [first, below, right] = await box.json('list');
  t.like(right, {id: '%2', cwd: box.path('web'), focused: false});
  t.like(below, {id: '%3', cwd: box.project, width: first.width, focused: true});
  t.is(first.width + 1 + right.width, 80);
  t.is(first.height + 1 + below.height, right.height);
});

test('send pastes, in brackets only for a program that asked, and send-keys presses keys', async t => {
  const box = new Sandbox(t);
  for (const [mode, pasted] of [
    ['l', '-é\nx'],
    ['h', '\x1b[200~-é\nx\x1b[201~'],
  ]) {
    const script = `stty raw -echo; : > ${mode}; printf '\\033[?2004${mode}ready'; exec cat > ${mode}`;
    await box.captured(await box.run('new-tab', '--', 'sh', '-c', script), 'ready');
    await box.run('send', '--enter', '--', '-é\nx');
    await box.run('send-keys', 'C-a', 'Up', 'M-x', 'BSpace', 'Escape', 'F5', 'Tab', 'word');
    await box.run('send-keys', '-l', 'Enter', '.');
    const received = () => readFileSync(box.path(mode), 'utf8');
    await until(() => received().endsWith('.'));
    t.is(received(), `${pasted}\r\x01\x1b[A\x1bx\x7f\x1b\x1b[15~\twordEnter.`);
  }
});

test('capture prints plain text with wrapped lines joined, and --history adds what scrolled away', async t => {
  const box = new Sandbox(t);
  const long = `${'word '.repeat(40)}日本`;
  box.write('text', `first\n${'filler\n'.repeat(50)}\x1b[31m${long}\x1b[m\n`);
  const pane = await box.run('new-tab', '--', 'sh', '-c', 'cat text; exec sleep 999');
  t.is(await box.captured(pane, '日本'), `first\n${'filler\n'.repeat(50)}${long}`);
  t.is(await box.run('capture'), `${'filler\n'.repeat(19)}${long}`);
});

test('a reader that stops early is no fault', async t => {
  const box = new Sandbox(t);
  await box.captured(await box.run('new-tab', '--', 'seq', '200000'), 'exited');
  const piped = await box.exec(['bash', '-o', 'pipefail', '-c', 'reprise capture --history | head -1']);
  t.deepEqual(piped, {status: 0, stdout: '1\n', stderr: ''});
});

test("tmux's names work, with tmux's flags", async t => {
  const box = new Sandbox(t);
  t.is(await box.run('new-window', '-n', 'api'), '%1');
  t.is(await box.run('split-window', '-h', '-t', 'api', '--', 'echo', 'beside'), '%2');
  t.true((await box.pane('%2')).width < 80);
  await box.captured('%2', 'beside');
  t.regex(await box.run('capture-pane', '-p', '-t', '%2'), /^beside\n/);
  await box.run('kill-pane', '--yes', '-t', '%2');
  t.regex(await box.run('ls'), /~\/shop +main +running +api$/);
  t.regex((await box.attach({args: ['attach', '-t', 'shop'], cwd: box.home})).bar, /shop +1 api/);
});

test('a one-shot command and a hook require nothing, and have none of the screen’s libraries', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  const spy = box.write(
    'spy.cjs',
    `process.on('exit', () => console.error(Object.keys(require.cache).slice(1).join()))`,
  );
  for (const [name, ...args] of [
    ['cli', 'list'],
    ['hook', 'idle'],
  ]) {
    const path = fileURLToPath(new URL(`../../dist/${name}.js`, import.meta.url));
    t.like(await box.exec(['node', '-r', spy, path, ...args], {input: '{}'}), {
      status: 0,
      stderr: `${path}\n`,
    });
  }
  for (const name of ['cli', 'client/shell-entry', 'hook'])
    t.notRegex(readFileSync(new URL(`../../dist/${name}.js`, import.meta.url), 'utf8'), /blessed|@xterm/);
});
