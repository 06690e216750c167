import {readFileSync} from 'node:fs';
import {Probe} from '../../support/probe.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';

const SCRIPT = `printf 'earlier\\033]2;mine\\007\\n'; stty -g; sh -c 'echo $$ > pid; exec reprise'
echo "status $?"; stty -g; echo finished; exec cat`;

const clientPid = box => Number(readFileSync(box.path('pid'), 'utf8'));
const signalled = signal => box => process.kill(clientPid(box), signal);

const ENDINGS = {
  detach: [(_, terminal) => terminal.keys('C-b', 'd'), /\[detached.*\]\nstatus 0/],
  stop: [box => box.run('stop'), /\[.*stopped.*\]\nstatus 0/],
  SIGTERM: [signalled('SIGTERM'), /status 143/],
  SIGINT: [signalled('SIGINT'), /status 130/],
  SIGHUP: [signalled('SIGHUP'), /status 129/],
  "the server's death": [box => box.crash(), /reprise: .*server[^]*status 1/],
};

const modesOf = ({xterm, cursor, title}) => ({
  ...xterm.modes,
  screen: xterm.buffer.active.type,
  encoding: xterm._core.coreMouseService.activeEncoding,
  cursor: [cursor.visible, cursor.style],
  title,
});

for (const [name, [end, said]] of Object.entries(ENDINGS)) {
  test(`the terminal is put back on ${name}`, async t => {
    const box = new Sandbox(t);
    const terminal = box.terminal(['sh', '-c', SCRIPT], {cols: 140});
    const untouched = {...modesOf(terminal), title: 'mine'};
    await terminal.shows('1 shell');
    const probe = await Probe.open(box);
    probe.print('\x1b[3 q\x1b[?25l\x1b[41min the pane');
    await terminal.shows('in the pane');
    await end(box, terminal);
    await terminal.shows('finished');
    const lines = terminal.lines.filter(Boolean);
    t.is(lines[0], 'earlier');
    t.is(lines.at(-2), lines[1]);
    t.regex(terminal.text, said);
    t.deepEqual(modesOf(terminal), untouched);
    t.is(terminal.cells(lines.length - 1)[0].style, '');
    t.true(terminal.raw.lastIndexOf('\x1b[<u\x1b[>4;0m') > terminal.raw.lastIndexOf('\x1b[>5u'));
  });
}

test('a suspended client gives the terminal back, and draws again when it goes on', async t => {
  const box = new Sandbox(t);
  const terminal = box.terminal(['sh', '-c', SCRIPT]);
  await terminal.shows('1 shell');
  process.kill(clientPid(box), 'SIGTSTP');
  await terminal.shows('earlier');
  t.is(terminal.xterm.modes.mouseTrackingMode, 'none');
  await terminal.until(() => process.kill(clientPid(box), 'SIGCONT') && terminal.bar.includes('1 shell'));
  terminal.keys('echo $((6 * 7))', 'Enter');
  await terminal.shows(/^(\$ )?42$/m);
  t.is(terminal.xterm.modes.mouseTrackingMode, 'any');
});
