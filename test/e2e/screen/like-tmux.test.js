// The same program gets the same keys in a pane of the same size, here and in tmux. Cells and cursor must agree.
import {join} from 'node:path';
import {needing} from '../../support/needing.js';
import {Sandbox} from '../../support/sandbox.js';
import {until} from '../../support/until.js';

const PANE = {x: 41, cols: 39, rows: 22};
const TEXT = Array.from(
  {length: 300},
  (_, at) =>
    `const line${at + 1} = '${at % 7 ? 'plain' : '日本語 é, and so long that it has to wrap'}'; // c\n`,
).join('');

/** A blank shows only its background, and programs differ in what else they leave on it. */
const look = ({text = ' ', style = ''} = {}) =>
  text === ' ' && !/(^|;)(7|4\d|10\d)(;|$)/.test(style) ? ' ' : style ? `<${style}>${text}` : text;

function view(terminal, top) {
  const rows = Array.from({length: PANE.rows}, (_, y) => {
    const cells = terminal.cells(top + y);
    return Array.from({length: PANE.cols}, (_, x) => look(cells[PANE.x + x])).join('');
  });
  const {x, y, visible} = terminal.cursor;
  return [...rows, `cursor ${x},${y - top} ${visible}`].join('\n');
}

async function compare(t, program, steps) {
  const box = new Sandbox(t);
  box.write('sample.js', TEXT);
  const tmux = [
    'tmux',
    '-S',
    join(box.root, 'tmux'),
    '-f',
    box.write('tmux.conf', 'set -s escape-time 10\n'),
  ];
  t.teardown(() => box.exec([...tmux, 'kill-server']));
  const theirs = box.terminal([...tmux, 'new-session', 'cat', ';', 'split-window', '-h', ...program], {
    rows: 23,
  });
  const ours = await box.attach();
  await box.run('split', '--right', '--', ...program);
  for (const [keys, shown] of steps) {
    for (const terminal of [ours, theirs]) terminal.keys(...keys);
    await Promise.all([ours.shows(shown), theirs.shows(shown)]);
    await until(
      () => view(ours, 1) === view(theirs, 0),
      () => `the same screen after ${keys}:\n${view(ours, 1)}\n\nIn tmux:\n${view(theirs, 0)}`,
    );
  }
  t.is(view(ours, 1), view(theirs, 0));
}

needing('tmux', 'vim')('vim in a split looks and behaves as it does in tmux', async t => {
  const settings = 'set number ruler showmode hlsearch background=dark ttimeout ttimeoutlen=50 | syntax on';
  await compare(
    t,
    [
      'vim',
      '-u',
      'NONE',
      '-i',
      'NONE',
      '-N',
      '-n',
      '-R',
      '-c',
      settings,
      '-c',
      'set noreadonly',
      'sample.js',
    ],
    [
      [[], 'line2 '],
      [['C-f', 'C-f', 'Down', 'Down', 'End'], 'line40 '],
      [['/line150', 'Enter'], 'line150 '],
      [['o', 'typed 語', 'Left', 'x', 'Home', 'Delete'], 'yped x語'],
      [['Escape'], /^(?![^]*INSERT)/],
      [['C-e', 'C-e', 'C-y', 'V', 'j', 'j'], 'VISUAL LINE'],
      [['d', 'u', ':split', 'Enter', 'G'], 'line300 '],
      [['C-w', 'j', 'gg', 'PageDown', 'C-b', 'C-b', ':vsplit', 'Enter'], '|'],
    ],
  );
});

needing('tmux', 'less')('less in a split looks and behaves as it does in tmux', async t => {
  await compare(
    t,
    ['less', '-M', 'sample.js'],
    [
      [[], 'lines 1-'],
      [['Space', 'Down', 'Down'], 'line38 '],
      [['/line15[0-3]', 'Enter'], 'lines 150-'],
      [['Up', 'Up', 'PageUp'], 'line135 '],
      [['G'], '(END)'],
      [['g', 'Right'], 'lines 1-'],
    ],
  );
});
