// Real shells redraw a marked prompt of two lines, and a command line that wraps, after each resize.
import {mkdirSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {Pty} from '../../dist/terminal/pty.js';
import {needing} from '../support/needing.js';
import {numbered, PrintedPane} from '../support/printed-pane.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const [A, B] = ['A', 'B'].map(mark => String.raw`\e]133;${mark}\a`);
const FIRST = 'a first line of prompt';
const TYPED = `echo ${'abcdefghi-'.repeat(5)}z`;
const START_UP = {
  bash: ['.bashrc', String.raw`PS1='\[${A}\]${FIRST}\nready> \[${B}\]'`],
  zsh: ['.zshrc', String.raw`PS1=$'%{${A}%}${FIRST}\nready> %{${B}%}'`],
  fish: [
    '.config/fish/config.fish',
    String.raw`set fish_greeting; function fish_prompt; printf '${A}${FIRST}\nready> ${B}'; end`,
  ],
};

for (const [shell, [file, text]] of Object.entries(START_UP)) {
  needing(shell)(`${shell} neither doubles its prompt at a resize nor erases what is above it`, async t => {
    const home = scratchFolder(t);
    // Without this folder fish would start a program to fill it.
    mkdirSync(join(home, '.local/share/fish/generated_completions'), {recursive: true});
    mkdirSync(dirname(join(home, file)), {recursive: true});
    writeFileSync(join(home, file), text);
    const size = {cols: 40, rows: 9};
    let prompts = 0;
    const pane = new PrintedPane({...size, shellMark: mark => (prompts += Number(mark === 'B'))});
    pane.print(`${numbered(12).join('\n')}\n`);
    const env = {HOME: home, PATH: process.env.PATH, TERM: 'xterm-256color', LANG: 'C.UTF-8'};
    const onData = data => pane.output.write(data);
    const pty = new Pty({file: '/usr/bin/env', args: [shell], cwd: home, env, size, onData, onExit() {}});
    t.teardown(() => pty.end(2000));
    // zsh and fish end each row of a command line themselves.
    const shown = () => pane.lines.join('');
    const expected = [...numbered(12), FIRST, `ready> ${TYPED}`].join('');
    await until(() => prompts > 0, shown);
    pty.write(Buffer.from(TYPED));
    await until(() => shown() === expected, shown);
    for (const cols of [23, 90, 30]) {
      const before = prompts;
      pane.output.resize({cols, rows: 9});
      pty.resize({cols, rows: 9});
      await until(() => prompts > before && shown() === expected, shown);
    }
    t.is(shown(), expected);
  });
}

const atPrompt = text => new PrintedPane({rows: 9}).print(`above\n\x1b]133;A\x07$ \x1b]133;B\x07${text}`);

test('a redraw that comes after several resizes starts at the prompt, wherever the cursor was', t => {
  const pane = atPrompt(`${'x'.repeat(30)}\x1b[A`);
  for (const cols of [7, 50, 12]) pane.output.resize({cols, rows: 9});
  t.deepEqual(pane.print('\n\x1b[K\x1b[A\x1b[J$ new').lines, ['above', '$ new']);
});

test('once a shell has printed, its moves count the rows as they are', t => {
  const pane = atPrompt('x'.repeat(15));
  pane.output.resize({cols: 6, rows: 9});
  // fish draws its command line alone, and then again with the prompt.
  pane.print(`\r\x1b[2C${'y'.repeat(15)}\x1b[J\r\x1b[A\x1b[A$ ${'z'.repeat(15)}`);
  t.deepEqual(pane.lines, ['above', `$ ${'z'.repeat(15)}`]);
});

test('a shell that does not redraw goes on below its command line, and then moves as any program does', t => {
  const pane = atPrompt('x'.repeat(15));
  pane.output.resize({cols: 6, rows: 9});
  t.deepEqual(pane.print('\none\ntwo\r\x1b[AO').lines, ['above', `$ ${'x'.repeat(15)}`, 'One', 'two']);
});

test('a redraw for a size that has passed erases nothing above the prompt', t => {
  const pane = atPrompt('x'.repeat(15));
  pane.output.resize({cols: 30, rows: 9});
  const redraw = up => `\r${'\x1b[A'.repeat(up)}\x1b[J\x1b]133;A\x07$ \x1b]133;B\x07${'x'.repeat(15)}`;
  t.deepEqual(pane.print(redraw(0) + redraw(2)).lines, ['above', `$ ${'x'.repeat(15)}`]);
  t.is(pane.print('\n\x1b]133;C\x07\x1b[2AA').lines[0], 'Above');
});
