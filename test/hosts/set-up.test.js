import {existsSync, rmSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {hasSshd, PASSWORD, twoMachines} from '../support/host.js';
import {needing, withSshd as test} from '../support/needing.js';
import {otherBuild, otherProtocol} from '../support/other-build.js';
import {processTable} from '../support/process-table.js';
import {until} from '../support/until.js';

test('ssh asks for a new host key and a password in the foreground, and the background never asks', async t => {
  const {near, far, host} = twoMachines(t, {login: 'password', isKnown: false});
  const SSH_ASKPASS = near.install('askpass', '#!/bin/sh\ntouch ~/asked\n');
  near.configure({hosts: ['box']});
  const terminal = near.terminal(['reprise', '--host', 'box'], {
    env: {SSH_ASKPASS, DISPLAY: ':0'},
    cols: 120,
  });
  await terminal.shows('continue connecting');
  terminal.keys('yes', 'Enter');
  await terminal.shows('password:');
  terminal.keys(PASSWORD, 'Enter');
  await terminal.until(() => terminal.bar.startsWith(' box:home'));
  t.like(await until(async () => (await near.json('hosts')).find(({state}) => state === 'down')), {
    reason: 'far@box: Permission denied (publickey,password).',
  });

  await host.cut();
  await terminal.shows(/Permission denied.*Enter logs in/s);
  t.false(terminal.text.includes('password:'));
  terminal.keys('Enter');
  await terminal.until(() => terminal.text.split('password:').length === 3);
  terminal.keys('C-c');
  await terminal.shows('The link to box is down');
  await terminal.shows('Enter logs in');
  terminal.keys('Enter');
  await terminal.until(() => terminal.text.split('password:').length === 4);
  terminal.keys(PASSWORD, 'Enter');
  await until(async () => (await far.json('status')).clients === 1);
  await terminal.until(() => terminal.bar.startsWith(' box:home') && !terminal.text.includes('is down'));
  t.false(existsSync(join(near.home, 'asked')));
});

test("a banner, chatter and the user's own ssh options do no harm", async t => {
  const {near, host} = twoMachines(t, {options: ['RequestTTY force', 'RemoteCommand tmux attach']});
  host.banner = 'Authorised use only\n';
  host.startUp(
    '.bashrc',
    String.raw`echo '{"type":"hello"}'; printf '\033]2;owned\007\377 no newline'; printf 'oh \033]2;owned\007\n' >&2`,
  );
  host.startUp(
    '.bashrc',
    `[ -z "$PS1_SET" ] && [ -S /dev/stdout -o -p /dev/stdout ] && (for _ in $(seq 200); do printf '=== late\\nlate' || exit; sleep 0.01; done &)`,
  );
  t.deepEqual(await near.attempt('--host', 'box', 'workspaces', '--json'), {
    status: 0,
    stdout: '[]\n',
    stderr: '',
  });
  const terminal = near.terminal(['reprise', '--host', 'box', 'workspaces']);
  t.is((await terminal.ended()).code, 0);
  t.regex(terminal.text, /^Authorised use only\noh\n/);
  t.is(terminal.title, '');
});

const withShell = name => (hasSshd ? needing(name) : test);

/** Where each shell's user would put a PATH that sshd's command does not get. */
const LOGIN_FILES = [
  ['bash', '.bash_profile', bin => `export PATH=${bin}:$PATH MINE=set`],
  ['bash', '.bash_profile', bin => `case $- in *i*) export PATH=${bin}:$PATH MINE=set;; esac`],
  ['zsh', '.zshrc', bin => `export PATH=${bin}:$PATH MINE=set`],
  [
    'fish',
    '.config/fish/config.fish',
    bin => `if status is-login; set -x PATH ${bin} $PATH; set -x MINE set; end`,
  ],
];

for (const [index, [name, file, line]] of LOGIN_FILES.entries())
  withShell(name)(
    `a reprise that only ${name}'s ${file} puts on PATH is found, with the rest of its variables (${index})`,
    async t => {
      const {near, far} = twoMachines(t, {shell: `/usr/bin/${name}`});
      for (const each of ['.bashrc', '.bash_profile']) rmSync(join(far.home, each));
      far.write(`../${file}`, `${line(far.bin)}\n`);
      await near.run('--host', 'box', 'new-tab', '--', 'sh', '-c', 'echo "it is $MINE"; cat');
      t.regex(await far.captured('%1', 'it is'), /it is set/);
    },
  );

withShell('tcsh')('tcsh passes the script on, and its .login is read for the PATH', async t => {
  const {near, far} = twoMachines(t, {shell: '/usr/bin/tcsh'});
  far.write('../.login', `setenv PATH ${far.bin}:$PATH\n`);
  t.deepEqual(await near.json('workspaces', '--host', 'box'), []);
});

test('what is missing on a host is named, with the way out', async t => {
  const {near, far} = twoMachines(t);
  const problem = async () => (await near.attempt('--host', 'box', 'list')).stderr;
  const [reprise, node] = ['reprise', 'node'].map(name => join(far.bin, name));
  far.install('npm', '#!/bin/sh\n');
  rmSync(reprise);
  t.is(
    await problem(),
    'reprise: box has no Reprise; "reprise --host box install" puts this version there\n',
  );

  far.install('reprise', '#!/bin/sh\n[ "$1" = --version ] && echo 0.0.9 || exit 2\n');
  t.regex(
    await problem(),
    /box has Reprise 0\.0\.9, which cannot talk to this one, 0\.\S+ \(protocol \d+\); "reprise --host box install"/,
  );
  rmSync(reprise);
  symlinkSync(otherBuild(far, otherProtocol), reprise);
  t.regex(
    await problem(),
    /box has Reprise 9\.9\.9 \(protocol 99\), which cannot talk to this one, 0.*; upgrade this one, or /,
  );

  rmSync(node);
  far.install('node', '#!/bin/sh\n[ "$1" = --version ] && echo v16.20.2 || exit 1\n');
  t.regex(
    await problem(),
    /box has Node 16\.20\.2, and Reprise needs Node >=20\.19; .*install that there, and then "reprise --host box install"/,
  );
});

test('a far server of another protocol is named, and restarted in place if the user agrees', async t => {
  const {near, far} = twoMachines(t);
  const other = otherBuild(far, otherProtocol);
  await far.exec([other, '-d']);
  const [{pid}] = JSON.parse((await far.exec([other, 'list', '--json'])).stdout);
  t.regex(
    (await near.attempt('--host', 'box', 'list')).stderr,
    /^reprise: the server on box is Reprise 9\.9\.9 \(protocol 99\), and this is 0.*; "reprise --host box restart"/,
  );
  const terminal = near.terminal(['reprise', '--host', 'box', '-C', 'shop'], {cols: 200});
  await terminal.shows('Restart it, with every program still running? (y/n)');
  terminal.keys('y', 'Enter');
  await terminal.until(() => terminal.bar.startsWith(' box:shop'));
  t.is((await far.pane('%1')).pid, pid);
});

test('doctor checks the way to a host, and then the host', async t => {
  const {near, far, host} = twoMachines(t);
  const findings = async () => {
    const {status, stdout} = await near.attempt('doctor', '--host', 'box', '--json');
    return {status, ...Object.fromEntries(JSON.parse(stdout).map(({check, ...rest}) => [check, rest]))};
  };
  const ok = {state: 'ok'};
  t.like(await findings(), {
    status: 0,
    ssh: ok,
    versions: ok,
    background: ok,
    installation: ok,
    terminal: undefined,
  });
  far.write('../.config/reprise/config.json', '{"mouse": 3}');
  t.like(await findings(), {status: 1, settings: {state: 'failed'}});
  rmSync(join(far.bin, 'reprise'));
  t.like(await findings(), {status: 1, ssh: ok, versions: {state: 'failed', detail: 'box has no Reprise'}});
  await host.goDown();
  t.like(await findings(), {status: 1, ssh: {state: 'failed', remedy: 'see that "ssh box" logs in'}});
});

test('no ssh is left waiting for a job that a start-up file has left running', async t => {
  const {near, far, host} = twoMachines(t);
  host.startUp('.bashrc', 'sleep 100 &');
  await near.run('--host', 'box', 'workspaces');
  rmSync(join(far.bin, 'reprise'));
  t.is((await near.attempt('--host', 'box', 'workspaces')).status, 1);
  await until(() => !processTable().some(({args}) => args.startsWith(near.env.REPRISE_SSH_COMMAND)));
});

test('an install says what the host needs for reprise to be typed there', async t => {
  const {near, far} = twoMachines(t);
  far.install('npm', '#!/bin/sh\n');
  const {status, stderr} = await near.attempt('--host', 'box', 'install', '--yes');
  t.is(status, 0);
  t.regex(stderr, /on box itself, have ~\/\.local\/bin on its PATH/);
});
