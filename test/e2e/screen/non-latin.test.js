import {Probe} from '../../support/probe.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';

/** Ctrl with a letter, as terminals send it that do not name its place. */
const xterm = (letter, mods = 5) => `\x1b[27;${mods};${letter.codePointAt(0)}~`;
const kitty = (letter, mods = 5) => `\x1b[${letter.codePointAt(0)};${mods}u`;

async function start(t, options) {
  const box = new Sandbox(t);
  const terminal = await box.attach(options);
  return {box, terminal, probe: await Probe.open(box)};
}

test('Ctrl with a non-Latin letter reaches a pane as the Latin key, in the encoding that it asked for', async t => {
  const {terminal, probe} = await start(t);
  for (const [request, expected] of [
    ['', '\x03\x1b\x03\x03'],
    ['\x1b[>5u', '\x1b[99;5u\x1b[99;7u\x1b[99:67;6u'],
    ['\x1b[<u\x1b[>4;2m', '\x1b[27;5;99~\x1b[27;7;99~\x1b[27;6;67~'],
  ]) {
    await probe.ask(request);
    for (const form of [xterm, kitty])
      for (const letter of 'сψבزแㅊչც')
        t.is(
          await probe.receive(terminal, form(letter) + form(letter, 7) + form(letter, 6)),
          expected,
          letter,
        );
  }
});

test('text, Alt with a letter and the letters of Latin layouts reach a pane unchanged', async t => {
  const {terminal, probe} = await start(t);
  await probe.ask('\x1b[>1u');
  const sent = `сми${kitty('с', 3)}${kitty('ö')}`;
  t.is(await probe.receive(terminal, sent), sent);
});

test("the prefix, the key after it, an overlay's Ctrl keys and copy mode work on a Russian layout", async t => {
  const {box, terminal, probe} = await start(t);
  await box.run('set', 'copyMode.keys', 'vi');
  probe.print('первое слово\r\nend');
  await terminal.shows('end');
  t.is(await probe.receive(terminal, xterm('и') + kitty('и')), '\x02');
  terminal.type(`${xterm('и')}б${kitty('г')}имя\r`);
  await terminal.shows('2 имя');
  t.is(await probe.receive(terminal, `${kitty('и')}Ж${xterm('с')}`), '');
  // These are the keys of [, a search, v, e and y.
  terminal.type(`${kitty('и')}х?слово\r`);
  await terminal.until(() => terminal.cursor.x === 7 && terminal.lines[terminal.cursor.y].includes('слово'));
  terminal.type('мун');
  await terminal.until(() => terminal.copied.length > 0);
  t.deepEqual(terminal.copied, ['слово']);
});

test('the н of "нет", which is in the place of Y, does not say yes', async t => {
  const {terminal, probe} = await start(t);
  t.is(await probe.receive(terminal, `${kitty('и')}чн\r`), '');
});

test('what was typed, the locale and the setting each choose among layouts', async t => {
  const {box, terminal, probe} = await start(t, {env: {LC_ALL: 'bg_BG.UTF-8'}});
  t.is(await probe.receive(terminal, kitty('ъ')), '\x03');
  t.is(await probe.receive(terminal, 'ћирилица'), 'ћирилица');
  t.is(await probe.receive(terminal, kitty('ц')), '\x03');
  box.configure({keyboardLayout: 'ru', prefix: 'C-a'});
  await terminal.shows('C-a ? help');
  t.is(await probe.receive(terminal, kitty('с')), '\x03');
  t.regex((await box.attempt('set', 'keyboardLayout', 'russian')).stderr, /expected one of auto, ru, ua/);
});
