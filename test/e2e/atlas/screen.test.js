import {existsSync, readFileSync} from 'node:fs';
import {PNG} from 'pngjs';
import {A, atlasSandbox, B} from '../../support/atlas-sandbox.js';
import test from '../../support/serial.js';
import {isAlive} from '../../support/sandbox.js';
import {claude} from '../../support/transcripts.js';
import {until} from '../../support/until.js';

const mouse = (terminal, {x, y}, end) => terminal.type(`\x1b[<0;${x + 1};${y + 1}${end}`);
const click = (terminal, point) => ['M', 'm'].map(end => mouse(terminal, point, end));

test('the browser searches, hides and merges, and the prefix still works', async t => {
  const {box, writeClaude, writeCodex} = atlasSandbox(t);
  writeClaude(A, ['apple', 'needle']);
  writeCodex(B, ['banana \x1b]2;owned\x07']);
  const terminal = await box.attach();
  terminal.keys('C-b', 'A');
  await terminal.shows(/~\/shop(\n.*(banana.*codex|apple.*claude).*){2}/);
  terminal.keys('/', 'needle');
  await terminal.until(() => terminal.text.includes('apple') && !terminal.text.includes('banana'));
  terminal.keys('Enter', 'Space', 'C-g', 'h', 'claude', 'Enter');
  await terminal.shows('1 picked · without claude');
  t.false(terminal.text.includes('apple'));
  terminal.keys('Space', 'm', 'Enter');
  await terminal.shows('2 of 3 nodes in context');
  t.not(terminal.title, 'owned');

  terminal.keys('C-b', 'c');
  await terminal.until(() => terminal.bar.includes('2 shell') && !terminal.text.includes('Atlas'));
  terminal.keys('C-b', 'A');
  await terminal.shows('2 of 3 nodes in context');
  terminal.keys('C-g');
  await terminal.shows('Recent canvases');
  terminal.keys('C-b', 'A', 'echo back$((1+1))', 'Enter');
  await terminal.shows('back2');
});

test('a canvas follows its source while it is edited from the keys', async t => {
  const {box, writeClaude, shape} = atlasSandbox(t);
  writeClaude(A, ['apple', 'banana']);
  const EDITOR = box.install('editor', '#!/bin/sh\nprintf "from outside\\r\\n" > "$1"\n');
  const terminal = await box.attach({args: ['atlas', 'open', A], env: {EDITOR}});
  await terminal.shows('ack: banana');
  writeClaude(A, ['apple', 'banana', 'cherry']);
  await terminal.shows('ack: cherry');
  terminal.keys('e', ' split', 'C-s', 'Up', 'E', 'C-o');
  await terminal.shows(/apple +edited n1\n.*from outside/);
  terminal.keys('n', '--help', 'C-g', 'n', 'C-s', 'G', 'x', 'Up', 'Up', 'w', 'G', 'Enter', 'v');
  await terminal.shows('The context of n3: 3 nodes');
  const [{id}] = await box.json('canvas', 'list');
  t.deepEqual((await shape(id)).wires, ['--help>apple', 'apple>banana split', 'apple>cherry']);

  terminal.keys('q', 'd', 'u', 'c', 'y', 'clipboard', 'Enter');
  await terminal.until(() => terminal.copied.length > 0);
  t.regex(terminal.copied[0], /reprise-anchor-[^]*from outside[^]*cherry/);
  t.notRegex(terminal.copied[0], /banana/);
});

test('an opened node shows its picture, and the mouse switches attachments, opens links and wires', async t => {
  const {box, writeRows, writeCodex, shape} = atlasSandbox(t);
  box.write(
    'chart.png',
    PNG.sync.write({width: 8, height: 4, data: Buffer.alloc(128, Buffer.from([200, 10, 20, 255]))}),
  );
  for (const opener of ['xdg-open', 'open']) box.install(opener, '#!/bin/sh\necho "$1" > ~/opened\n');
  writeRows(A, [
    claude.prompt('plot'),
    claude.call('t', 'Bash', {command: 'draw'}),
    claude.result('t', 'drawn'),
    claude.answer('See **chart.png**'),
  ]);
  writeCodex(B, ['other']);
  const id = await box.run('atlas', 'merge', A, B);
  const terminal = await box.attach({args: ['atlas', 'open', A], cols: 130, rows: 30});
  await terminal.shows('▀▀▀▀▀▀▀▀');
  const {x, y} = terminal.find('▀');
  t.is(terminal.cell(x, y).getFgColor(), 0xc80a14);
  click(terminal, terminal.find('[x] Bash draw'));
  await terminal.shows('1 of 1 attachment out');
  // The panel is redrawn after the graph, and the link then moves up.
  await terminal.shows('[ ] Bash draw');
  t.false(existsSync(`${box.home}/opened`));
  click(terminal, terminal.find('↗ chart.png'));
  await until(
    () =>
      existsSync(`${box.home}/opened`) &&
      readFileSync(`${box.home}/opened`, 'utf8') === `${box.path('chart.png')}\n`,
  );

  mouse(terminal, {x: 2, y: 2}, 'M');
  mouse(terminal, terminal.find('ack: other'), 'm');
  await terminal.shows('2 of 2 nodes in context');
  t.deepEqual((await shape(id)).wires, ['plot>other']);
});

test('from a pane, open prints the canvas and shows it, at any size', async t => {
  const {box, writeClaude} = atlasSandbox(t);
  writeClaude(A, ['apple']);
  const terminal = await box.attach();
  terminal.keys(`reprise atlas open ${A}`, 'Enter');
  await terminal.shows('1 of 1 node in context');
  for (const [cols, rows] of [
    [3, 2],
    [12, 5],
    [120, 4],
  ]) {
    terminal.resize(cols, rows);
    const written = terminal.raw.length;
    terminal.keys('Enter', 'PageDown');
    await terminal.until(() => terminal.raw.length > written);
  }
  terminal.resize(80, 24);
  terminal.keys('q');
  await terminal.shows((await box.json('canvas', 'list'))[0].id);
  t.is(terminal.exit, undefined);
});

test('a follow-up is asked from the keys, and cancelling one ends its agent quietly', async t => {
  const {box, writeClaude, shape} = atlasSandbox(t);
  writeClaude(A, ['apple']);
  const terminal = await box.attach({args: ['atlas', 'open', A]});
  await terminal.shows('ack: apple');
  box.install(
    'claude',
    '#!/bin/sh\n[ "$1" = -p ] || exit\ngrep -q slowly || exec echo because\necho $$ > ~/draft\nmv ~/draft ~/pid\nexec sleep 600\n',
  );
  const ask = async question => {
    terminal.keys('a', question, 'Enter');
    await terminal.shows('⬡ Codex');
    terminal.keys('Enter');
    await terminal.shows('Ask Claude Code with this context of 1 node');
    terminal.keys('y');
  };
  await ask('slowly');
  await until(() => existsSync(`${box.home}/pid`));
  terminal.keys('C-g');
  await terminal.hides('Asking…');
  t.notRegex(terminal.text, /stopped/);
  await until(() => !isAlive(Number(readFileSync(`${box.home}/pid`, 'utf8'))));
  await ask('why?');
  await terminal.shows(/2 of 2 nodes in context[^]*because/);
  t.deepEqual((await shape((await box.json('canvas', 'list'))[0].id)).wires, ['apple>why?']);
});

test('two clients share a canvas, and each is told when it is deleted', async t => {
  const {box, writeClaude} = atlasSandbox(t);
  writeClaude(A, ['apple', 'banana']);
  const id = await box.run('atlas', 'open', A);
  const open = async () => {
    const terminal = await box.attach({args: ['atlas', 'open', A]});
    await terminal.shows('2 of 2 nodes in context');
    return terminal;
  };
  const [first, second] = [await open(), await open()];
  first.keys('d');
  await second.shows('1 of 1 node in context');
  first.keys('C-g');
  await first.shows('Recent canvases');
  first.keys('g', 'd');
  await first.shows('and its 1 node?');
  first.keys('y');
  await second.shows(/1 conversation[^]*the canvas "apple" was deleted/);
  t.notRegex(second.text, /Recent canvases/);
  await t.throwsAsync(box.ask('canvas', 'show', id), {message: /no canvas/});
});

test('Sources names each store, and a key that does not apply says what does', async t => {
  const {box, writeClaude} = atlasSandbox(t);
  writeClaude(A, ['apple']);
  const terminal = await box.attach({args: ['atlas']});
  await terminal.shows('apple');
  terminal.keys('R');
  await terminal.shows('It has no mirror yet');
  terminal.keys('S', 'd');
  await terminal.shows('Only a folder that you added');
  t.regex(terminal.text, /Gemini CLI +~\/\.gemini\/tmp\n/);
  terminal.keys('i');
  await terminal.shows(/~\/\.claude\/projects +\/reprise enabled/);
  terminal.keys('Space', 'C-g');
  await terminal.shows('No conversations yet');
});

test('a question that is declined leaves no notice, and changes nothing', async t => {
  const {box, writeClaude} = atlasSandbox(t);
  writeClaude(A, ['apple']);
  const terminal = await box.attach({args: ['atlas', 'open', A]});
  const decline = async (key, question, after) => {
    terminal.keys(key);
    await terminal.shows(question);
    const bar = terminal.bar;
    terminal.keys('n');
    await terminal.until(() => !terminal.text.includes(question) && terminal.text.includes(after));
    // The server answers in order, so the declined command has ended once the screen shows a later change.
    await box.ask('rename-tab', `after-${key}`);
    await terminal.until(() => terminal.bar !== bar);
    t.true(terminal.bar.includes(`after-${key}`), terminal.bar);
    t.notRegex(terminal.text, /undefined|cancelled/);
  };
  await terminal.shows('ack: apple');
  await decline('c', 'Continue with', 'ack: apple');
  terminal.keys('C-g');
  await terminal.shows('Recent canvases');
  terminal.keys('G');
  await decline('R', 'afresh', 'Recent canvases');
});

test('undo names the nodes that a step had, and goes to the last that it names', async t => {
  const {box, writeClaude} = atlasSandbox(t);
  writeClaude(A, ['apple', 'banana', 'cherry']);
  const terminal = await box.attach({args: ['atlas', 'open', A]});
  await terminal.shows('3 of 3 nodes in context');
  const [{id}] = await box.json('canvas', 'list');
  await box.ask('canvas', 'refer', id, 'n1', 'n3');
  terminal.keys('u');
  await terminal.shows('1 of 3 nodes in context');
  terminal.keys('D', 'y');
  await terminal.shows('This canvas is empty');
  terminal.keys('u');
  await terminal.shows('Undone: delete');
  t.regex(terminal.text, /Undone: delete 3 nodes/);
});

test('with no key, the browser says so in place of its cards', async t => {
  const {box} = atlasSandbox(t);
  box.configure({keyCommand: 'false'});
  const terminal = await box.attach({args: ['atlas']});
  await terminal.shows(/─\n\n +canvases are stored encrypted, so Atlas needs the key/);
  t.notRegex(terminal.text, /Reading conversations/);
});

test('the heading says when a conversation that undo brought back is not followed', async t => {
  const {box, writeClaude, writeCodex} = atlasSandbox(t);
  writeClaude(A, ['apple']);
  writeCodex(B, ['banana']);
  await box.run('atlas', 'merge', A, B);
  const terminal = await box.attach({args: ['atlas', 'open', A]});
  await terminal.shows(/· following\n/);
  terminal.keys('d', 'u');
  await terminal.shows('of 2 nodes in context · following 1 of 2');
  t.regex(terminal.text, /apple/);
});
