// Keys go only where the user meant them.
import {existsSync} from 'node:fs';
import {Probe} from '../../support/probe.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';

const click = ({x, y}) => `\x1b[<0;${x + 1};${y + 1}M\x1b[<0;${x + 1};${y + 1}m`;
const paste = text => `\x1b[200~${text}\x1b[201~`;

/** Two panes side by side, with the focus on the left. */
async function start(t, settings = {}) {
  const box = new Sandbox(t);
  box.configure(settings);
  const terminal = await box.attach();
  const left = await Probe.open(box);
  const right = await Probe.open(box, ['split', '--right']);
  await box.run('select-pane', '-t', left.id);
  return {box, terminal, left, right};
}

test("what is typed at once after a user's binding goes whole to the pane that it chose", async t => {
  const {terminal, left, right} = await start(t, {keys: {l: 'select-pane -R'}});
  terminal.keys('C-b', 'l', 'ls', 'Enter');
  t.is(await right.receive(terminal), 'ls\r');
  t.is(await left.ask(''), '');
});

test('a binding that is set in repeatKeys repeats', async t => {
  const {box, terminal, left} = await start(t, {keys: {H: 'zoom'}});
  terminal.keys('C-b', ':', 'set repeatKeys H "resize-pane -L 5"', 'Enter', 'C-b', 'H', 'H', 'H', 'aH');
  t.is(await left.receive(terminal), 'aH');
  t.is((await box.pane(left.id)).width, 25);
});

test('a paste or a click ends the prefix and a repeat, so the next key is text', async t => {
  const {terminal, left, right} = await start(t);
  t.is(await left.receive(terminal, `\x02${paste('one ')}c`), 'one c');
  t.is(await right.receive(terminal, `\x02\x1b[C${paste('two')}\x1b[D`), 'two\x1b[D');
  t.is(await left.receive(terminal, `\x02${click({x: 5, y: 5})}date`), 'date');
  await terminal.shows('C-b ? help');
});

test('the pane numbers take a digit or Esc, and let any other input through', async t => {
  const {terminal, left, right} = await start(t);
  t.is(await left.receive(terminal, '\x02qls'), 'ls');
  t.is(await left.receive(terminal, `\x02q${paste('1')}`), '1');
  t.is(await left.receive(terminal, '\x02q\x1b[27u'), '');
  t.is(await right.receive(terminal, '\x02q\x02o'), '');
});

test('a y in the middle of text does not answer a question', async t => {
  const {box, terminal, left} = await start(t);
  terminal.keys('C-b', 'x', 'history', 'Enter');
  t.is(await left.receive(terminal), '');
  t.is((await box.json('list')).length, 3);
});

test('a double click on a row does not reach the pane under the list', async t => {
  const {terminal, left, right} = await start(t);
  for (const probe of [left, right]) await probe.ask('\x1b[?1000h\x1b[?1006h');
  terminal.keys('C-b', '?', 'redraw');
  await terminal.shows('> redraw');
  const row = terminal.find('C-b r ');
  t.is(await left.receive(terminal, click(row) + click(row)), '');
});

test("what is typed ahead of a command does not trust a project's layout, and reaches the pane", async t => {
  const {box, terminal} = await start(t);
  const panes = [{}, {command: 'touch ran; exec cat'}];
  box.write('.reprise/layout.json', JSON.stringify({tabs: [{split: 'row', panes}]}));
  terminal.keys('C-b', ':', 'attach -w other', 'Enter', 'yes $((6 * 7)) | head -1', 'Enter');
  await terminal.shows(/Run these commands|shop.other/);
  t.regex(terminal.text, /Run these commands/);
  terminal.keys('n');
  await terminal.shows(/^(\$ )?42 /m);
  await terminal.shows('not trusted');
  t.false(existsSync(box.path('ran')));
});
