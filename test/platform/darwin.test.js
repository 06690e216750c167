// No Mac printed these samples. They are composed after the source of Apple's ps (adv_cmds, ps/print.c), of lsof
// (dialects/darwin, and safestrprt in misc.c), and of xnu (sysctl_procargsx in bsd/kern/kern_sysctl.c).
import {mkdirSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {darwin} from '../../dist/platform/darwin.js';
import {jobOf} from '../../dist/platform/processes.js';
import {systemPrograms} from '../../dist/platform/system-programs.js';
import {needing} from '../support/needing.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

const LISTING = `\
  812   801   812   930 Ss   Tue Mar  3 09:05:07 2026     -zsh
  930   812   930   930 S+   Tue Mar  3 09:15:59 2026     node /opt/My Tools/bin/codex -m big
  931   930   930   930 R+   Tue Mar  3 09:16:00 2026     /opt/My Tools/lib/codex -m big
  940   931   930   930 Z+   Tue Mar  3 09:16:01 2026     (git)
  941   931   941   930 S    Fri Mar 13 19:16:01 2026     sleep 600
`;
const SHELL = {pid: 812, startedAt: 0, argv: ['-zsh']};

/** `outputs` has what each program prints. One that it lacks cannot be run. */
function mac(outputs) {
  const calls = [];
  const runSync = (file, args) => {
    calls.push([file, ...args]);
    const output = outputs[file.split('/').at(-1)];
    return output === undefined ? undefined : Buffer.from(output);
  };
  return {calls, ...darwin({runSync, run: async (file, args) => runSync(file, args)})};
}

function procargs(count, path, strings) {
  const head = Buffer.alloc(4 + Math.ceil((path.length + 1) / 8) * 8);
  head.writeInt32LE(count);
  head.write(path, 4);
  return Buffer.concat([head, Buffer.from(strings)]);
}

test("ps gives each process's family and start, and a zombie has ended", async t => {
  const table = await mac({ps: LISTING}).terminalProcesses(0);
  const startedAt = Date.UTC(2026, 2, 3, 9, 5, 7);
  t.deepEqual(table.find(812), {
    pid: 812,
    parent: 801,
    group: 812,
    foreground: 930,
    startedAt,
    argv: ['-zsh'],
  });
  t.is(table.find(941).startedAt, Date.UTC(2026, 2, 13, 19, 16, 1));
  t.deepEqual(
    jobOf(930, table).map(({pid}) => pid),
    [930, 931],
  );
});

test('a ps that cannot be run is not taken to say that a process has ended', async t => {
  t.is(await mac({ps: ''}).processInfo(812), undefined);
  await t.throwsAsync(mac({}).processInfo(812), {message: /ps cannot be run/});
  await t.throwsAsync(mac({}).terminalProcesses(0), {message: /ps cannot be run/});
  const [open, sandboxed] = [mac({ps: 'S+   Tue Mar  3 09:05:07 2026    \n'}), mac({})];
  t.true(open.wouldBeListed(open.ownProcessView()));
  t.false(sandboxed.wouldBeListed(sandboxed.ownProcessView()));
});

test("a process's identity is its start as ps prints it, which is what earlier releases put in the lock", t => {
  t.is(mac({ps: 'Ss   Tue Mar  3 09:05:07 2026    \n'}).processIdentity(812), 'Tue Mar  3 09:05:07 2026    ');
  t.is(mac({ps: 'Z    Tue Mar  3 09:05:07 2026    \n'}).processIdentity(812), undefined);
  t.is(mac({ps: ''}).processIdentity(812), undefined);
});

test('those who ask at once share one ps, and a later one runs another unless an old answer will do', async t => {
  const {terminalProcesses, calls} = mac({ps: LISTING});
  await Promise.all(Array.from({length: 20}, () => terminalProcesses(0)));
  await terminalProcesses(60_000);
  t.is(calls.length, 1);
  await terminalProcesses(0);
  t.is(calls.length, 2);
});

const INVOCATIONS = {
  'spaces, empty arguments and equals signs': [
    procargs(5, '/opt/bin/claude', 'claude\0be very brief\0a=é\0--tools\0\0A=b=c d\0B=\0\0\0\0junk=1\0'),
    {argv: ['claude', 'be very brief', 'a=é', '--tools', ''], env: {A: 'b=c d', B: ''}},
  ],
  "the loader's strings right after the variables": [
    procargs(1, '/opt/pi', 'pi\0A=b\0ptr_munge=\0executable_file=0x1a,0x2b\0'),
    {argv: ['pi'], env: {A: 'b'}},
  ],
  "one of Apple's programs": [
    procargs(2, '/bin/sleep', '/bin/sleep\x00600\0'),
    {argv: ['/bin/sleep', '600']},
  ],
  'a title over the arguments': [
    procargs(4, '/opt/node', `${'pi'.padEnd(30, '\0')}TMPDIR=/var\0`),
    {erasedBytes: 30, env: {TMPDIR: '/var'}},
  ],
  'no variables at all': [procargs(1, '/opt/pi', 'pi\0\0\0\0\0\0'), {argv: ['pi']}],
  'an answer that is cut short': [procargs(3, '/opt/pi', 'pi\0--tools\0re'), {}],
  'a refusal': ['', {}],
  'no perl': [undefined, {}],
};

for (const [what, [perl, expected]] of Object.entries(INVOCATIONS)) {
  test(`how a process was started is exact or absent: ${what}`, async t => {
    t.deepEqual(await mac({perl}).invocationOf(SHELL), expected);
  });
}

test('that is asked once, until the process runs another program or its pid is reused', async t => {
  const {invocationOf, calls} = mac({perl: ''});
  const counts = [];
  for (const change of [{}, {}, {argv: ['vim']}, {argv: ['vim'], startedAt: 1000}]) {
    await invocationOf({...SHELL, ...change});
    counts.push(calls.length);
  }
  t.deepEqual(counts, [1, 1, 2, 3]);
});

test("a folder's name comes back from lsof's escapes", async t => {
  const root = scratchFolder(t);
  const folderFor = name => mac({lsof: `p812\nfcwd\nn${name}\n`}).folderOf(SHELL);
  for (const [name, printed] of [
    ['café shop', String.raw`caf\xc3\xa9 shop`],
    ['a\tb\nc', String.raw`a\tb\nc`],
    [String.raw`old\new`, String.raw`old\new`],
    [String.raw`old\new`, String.raw`old\\new`],
  ]) {
    mkdirSync(join(root, name), {recursive: true});
    t.is(await folderFor(join(root, printed)), join(root, name));
  }
  t.is(await folderFor('cwd|rtd info error: Operation not permitted'), undefined);
  t.is(await mac({}).folderOf(SHELL), undefined);
});

test("a folder is asked for again unless its stamp is the same, and never of node-pty's helper", async t => {
  const {folderOf, calls} = mac({lsof: 'p812\nfcwd\nn/\n'});
  t.is(await folderOf({...SHELL, argv: ['/opt/node-pty/spawn-helper', '/shop', 'zsh']}), undefined);
  const counts = [];
  for (const stamp of ['make', 'make', 'vim', undefined, undefined, 'vim']) {
    await folderOf(SHELL, stamp);
    counts.push(calls.length);
  }
  t.deepEqual(counts, [1, 1, 2, 3, 4, 5]);
});

test('a lock is held by whoever has its file open for writing', async t => {
  const lock = join(scratchFolder(t), 'thread.lock');
  t.is(await mac({}).lockerOf(lock), undefined);
  writeFileSync(lock, '');
  t.is(await mac({lsof: 'p77\nf4\nar\np931\nf12\nau\n'}).lockerOf(lock), 931);
  t.is(await mac({lsof: 'p77\nf4\nar\n'}).lockerOf(lock), undefined);
  t.is(await mac({lsof: ''}).lockerOf(lock), undefined);
  await t.throwsAsync(mac({}).lockerOf(lock));
});

needing('/usr/bin/git')("Apple's git may be run only while the selected tools have one", t => {
  const tools = scratchFolder(t);
  const git = join(tools, 'usr/bin/git');
  mkdirSync(join(tools, 'usr/bin'), {recursive: true});
  writeFileSync(git, '');
  const [installed, bare] = [mac({'xcode-select': `${tools}\n`}), mac({'xcode-select': ''})];
  for (let times = 0; times < 3; times++) {
    t.is(installed.gitObstacle('/usr/bin/git'), undefined);
    t.regex(bare.gitObstacle('/usr/bin/git'), /xcode-select --install/);
  }
  t.is(bare.gitObstacle(git), undefined);
  t.deepEqual([installed.calls.length, bare.calls.length], [1, 1]);
  rmSync(git);
  t.regex(installed.gitObstacle('/usr/bin/git'), /xcode-select --install/);
});

test('a system program that fails has still answered, and one that is missing or killed has not', async t => {
  for (const run of [systemPrograms.run, systemPrograms.runSync]) {
    t.is(String(await run('/bin/sh', ['-c', 'printf $TZ; exit 1'])), 'UTC');
    t.is(await run('/bin/sh', ['-c', 'printf half; kill -9 $$']), undefined);
    t.is(await run('/absent', []), undefined);
  }
});
