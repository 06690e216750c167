// The script that the test commands run under.
import {fileURLToPath} from 'node:url';
import {inOwnPids} from './support/needing.js';
import {Sandbox} from './support/sandbox.js';
import test from './support/serial.js';
import {until} from './support/until.js';

const OWN_PIDS = [process.execPath, fileURLToPath(new URL('../scripts/own-pids.js', import.meta.url))];
const contained = inOwnPids ? test : test.skip;

contained('a program keeps its input, its uid and its status, and has its orphans reaped', async t => {
  const script = `
    orphan=$(sh -c 'true & echo $!')
    while [ -e /proc/$orphan ]; do sleep 0.01; done
    echo $PPID $(id -u) $(cat); exit 7`;
  t.deepEqual(await new Sandbox(t).exec([...OWN_PIDS, 'sh', '-c', script], {input: 'typed'}), {
    status: 7,
    stdout: `1 ${process.getuid()} typed\n`,
    stderr: '',
  });
});

contained("a signal to the program's whole group does not reach its caller", async t => {
  const caller = ['setsid', '--wait', 'sh', '-c', '"$@"; echo survived $?', 'sh'];
  const {stdout} = await new Sandbox(t).exec([...caller, ...OWN_PIDS, 'sh', '-c', 'kill -TERM 0']);
  t.is(stdout, 'survived 143\n');
});

contained(
  'with --no-network a program gets a network namespace of its own, with no interface up',
  async t => {
    const script = `console.log(fs.readlinkSync('/proc/self/ns/net'), Object.keys(os.networkInterfaces()).length)`;
    const both = ['sh', '-c', 'readlink /proc/self/ns/net; "$@"', 'sh', ...OWN_PIDS, '--no-network'];
    const {stdout} = await new Sandbox(t).exec([...both, 'node', '-e', script]);
    const [outer, inner, interfaces] = stdout.split(/\s/);
    t.not(inner, outer);
    t.is(interfaces, '0');
  },
);

for (const [how, end, code] of [
  ['Ctrl-C', terminal => terminal.keys('C-c'), 130],
  ['SIGTERM', terminal => process.kill(terminal.pid, 'SIGTERM'), 143],
]) {
  contained(`${how} ends all that the program started, even what is detached and ignores it`, async t => {
    const box = new Sandbox(t);
    const stubborn = box.install('stubborn', "#!/bin/sh\ntrap '' HUP INT TERM; echo up; sleep 600\n");
    const isRunning = async () => (await box.exec(['ps', '-Aww', '-o', 'args='])).stdout.includes(stubborn);
    const terminal = box.terminal([...OWN_PIDS, 'sh', '-c', 'setsid stubborn & wait']);
    await terminal.shows('up');
    t.true(await isRunning());
    end(terminal);
    t.like(await terminal.ended(), {code});
    await until(async () => !(await isRunning()));
  });
}

test('where no namespace can be made, the program still runs, and that is said', async t => {
  const box = new Sandbox(t);
  box.install('unshare', '#!/bin/sh\nexit 1\n');
  // The sandbox itself may start its programs through the real unshare.
  const words = ['env', `PATH=${box.env.PATH}`, ...OWN_PIDS, 'sh', '-c', 'exit 7'];
  const {status, stderr} = await box.exec(words, {env: {PATH: process.env.PATH}});
  t.is(status, 7);
  t.regex(stderr, /^No pid namespace can be made here/);
});
