import {setTimeout as delay} from 'node:timers/promises';
import {Probe} from '../../support/probe.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';

async function start(t, options) {
  const box = new Sandbox(t);
  const terminal = await box.attach(options);
  return {box, terminal, probe: await Probe.open(box)};
}

/** Shift+Enter, Esc, Ctrl+C, Alt+x, Ctrl+Up, Shift+Tab, Enter and a capital, in each encoding. */
const ENCODED = {
  kitty: '\x1b[13;2u\x1b[27u\x1b[99;5u\x1b[120;3u\x1b[1;5A\x1b[9;2u\rA',
  modifyOtherKeys: '\x1b[27;2;13~\x1b\x1b[27;5;99~\x1b[27;3;120~\x1b[1;5A\x1b[Z\rA',
  legacy: '\r\x1b\x03\x1bx\x1b[1;5A\x1b[Z\rA',
};

test('keys reach a pane in the encoding that it asked for, whichever the terminal sent', async t => {
  const {terminal, probe} = await start(t);
  for (const [request, expected] of [
    ['', ENCODED.legacy],
    ['\x1b[>1u', ENCODED.kitty],
    ['\x1b[<u\x1b[>4;2m', ENCODED.modifyOtherKeys],
    ['\x1b[>4;0m', ENCODED.legacy],
  ]) {
    await probe.ask(request);
    for (const sent of [ENCODED.kitty, ENCODED.modifyOtherKeys])
      t.is(await probe.receive(terminal, sent), expected);
  }
  await probe.ask('\x1b[?1h');
  t.is(await probe.receive(terminal, '\x1b[A\x1b[H'), '\x1bOA\x1bOH');
});

test('the terminal is asked to tell Shift+Enter from Enter, and to a shell it is Enter', async t => {
  const terminal = await new Sandbox(t).attach();
  t.true(terminal.raw.includes('\x1b[>4;2m\x1b[>5u'));
  terminal.type('echo $((40 + 2))\x1b[13;2u');
  await terminal.shows(/^(\$ )?42\n\$$/m);
  terminal.type('echo $((40 + 3))\x1b[27;2;13~');
  await terminal.shows(/^43$/m);
});

test('the prefix works in every encoding, and twice over it reaches the pane once', async t => {
  const {terminal, probe} = await start(t);
  t.is(await probe.receive(terminal, '\x02\x02a\x1b[98;5u\x1b[98;5ub\x1b[27;5;98~\x02'), '\x02a\x02b\x02');
});

test('a lone Esc arrives with no key after it', async t => {
  const {terminal, probe} = await start(t);
  terminal.type('\x1b');
  t.is(await probe.readUntil('\x1b'), '');
  t.is(await probe.receive(terminal, 'j'), 'j');
});

test('a sequence or a character that is split across reads survives', async t => {
  const {terminal, probe} = await start(t);
  await probe.ask('\x1b[>1u');
  const cuts = {'\x1b[13;2u': 4, '\x1b[1;5A': 5, '😀': 2};
  for (const [text, cut] of Object.entries(cuts)) {
    // The dot's arrival shows that the first part has been read.
    terminal.type(Buffer.from(`.${text}`).subarray(0, cut + 1));
    await probe.readUntil('.');
    terminal.type(Buffer.from(text).subarray(cut));
    t.is(await probe.receive(terminal), text);
  }
});

const QUERIES = '\x1b[3;7H\x1b[c\x1b[>q\x1b[6n\x1b[?2004$p\x1b]10;?\x07\x1b[?u\x1b]11;?\x1b\\\x1b[>c';
const PALETTE = '\x1b]10;rgb:1111/2222/3333\x1b\\\x1b]11;rgb:fafa/fbfb/fcfc\x07';

test("a pane's queries are answered once and in order, with two clients, one or none", async t => {
  const {box, terminal, probe} = await start(t);
  t.is(await probe.receive(terminal, PALETTE), '');
  const second = await box.attach();
  const version = await box.run('--version');
  const expected =
    `\x1b[?1;2c\x1bP>|Reprise ${version}\x1b\\\x1b[3;7R\x1b[?2004;2$y` +
    '\x1b]10;rgb:1111/2222/3333\x1b\\\x1b[?0u\x1b]11;rgb:fafa/fbfb/fcfc\x1b\\\x1b[>0;276;0c';
  for (const client of [second, terminal]) {
    t.is(await probe.ask(QUERIES), expected);
    client.keys('C-b', 'd');
    await client.ended();
  }
  t.is(await probe.ask(QUERIES), expected);
});

test('replies that come late and in fragments are heeded, and never typed', async t => {
  const {terminal, probe} = await start(t, {answers: false});
  // Later than any answer is expected, and with pauses longer than Esc may take.
  await delay(2200);
  for (const fragment of `${PALETTE}\x1b[?5u\x1b[?62;22c`.match(/\x1b[[\]].|[^\x1b]{1,6}|\x1b/g)) {
    terminal.type(fragment);
    await delay(70);
  }
  t.is(await probe.receive(terminal), '');
  t.is(await probe.ask('\x1b]11;?\x07'), '\x1b]11;rgb:fafa/fbfb/fcfc\x1b\\');
});

const PASTE = Array.from({length: 100_000}, (_, line) => `${line} 😀 \x02d 日本\r\n`).join('');

for (const [how, request, before, after] of [
  ['as it is', '', '', ''],
  ['in brackets if it asked', '\x1b[?2004h', '\x1b[200~', '\x1b[201~'],
]) {
  test(`a 2 MB paste reaches a slow reader ${how}, while another pane stays live`, async t => {
    const box = new Sandbox(t);
    const terminal = await box.attach();
    const gate = box.path('gate');
    const reader = `dd bs=1 count=8; until [ -e ${gate} ]; do sleep 0.05; done; dd bs=100`;
    const probe = await Probe.open(box, ['split', '--right'], `{ ${reader}; } 2> /dev/null`);
    probe.print(`${request}ready`);
    await terminal.shows('ready');
    t.true(Buffer.byteLength(PASTE) > 2 * 1024 * 1024);
    terminal.type(`\x1b[200~${PASTE}\x1b[201~§`);
    terminal.keys('C-b', 'Left', 'echo live-$((6 * 7))', 'Enter');
    await terminal.shows('live-42');
    box.write(gate, '');
    t.true((await probe.readUntil('§')) === before + PASTE + after);
  });
}
