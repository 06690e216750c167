import {existsSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {needing} from '../../support/needing.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

const focusOf = async box => (await box.json('list')).find(({focused}) => focused).id;

test('import-tmux reads the usual places in order, asks, and keeps what config.json had', async t => {
  const box = new Sandbox(t);
  t.regex((await box.attempt('import-tmux', 'none.conf')).stderr, /there is no file ~\/shop\/none\.conf/);
  box.write('../.tmux.conf', 'set -g prefix C-x\nbind | split-window -h\nset -g status off\n');
  box.write('../.config/tmux/tmux.conf', 'set -g prefix C-a\n');
  const mine = '// mine\n{\n  "mouse": false // for now\n}\n';
  const path = box.write(join(box.configDir, 'config.json'), mine);
  const first = await box.attach();
  await first.shows('To use your keys from ~/.tmux.conf: C-b :import-tmux');

  const unasked = await box.attempt('import-tmux');
  t.like(unasked, {status: 1});
  t.regex(unasked.stdout, /~\/\.tmux\.conf:3: set -g status off \(.*C-a \| +split --right/s);
  t.is(readFileSync(path, 'utf8'), mine);

  first.keys('C-b', ':', 'import-tmux', 'Enter');
  await first.shows('Write 2 changes to ~/.config/reprise/config.json?');
  first.keys('y');
  await first.shows('Wrote 2 changes');
  const added = '{\n  "prefix": "C-a",\n  "keys": {\n    "|": "split --right"\n  },\n';
  t.is(readFileSync(path, 'utf8'), mine.replace('{\n', added));
  t.regex(await box.run('import-tmux', '--yes'), /Nothing to change/);

  // The new keys work at once, though the message is still up.
  first.keys('C-a', '|', 'echo "in $REPRISE_PANE"', 'Enter');
  await first.shows('in %2');
  t.notRegex(first.text, /Wrote/);

  const second = await box.attach();
  second.keys('C-a', '~');
  await second.shows('There has been none');
});

test('a chain acts on the new pane, holds what is typed ahead, and stops at a failure or a refusal', async t => {
  const box = new Sandbox(t);
  box.configure({
    keys: {
      e: 'split --right \\; split --down ; send-keys "echo in;" Space',
      f: 'select-tab 7 ; rename-tab failed',
      k: 'close ; rename-tab closed',
      m: 'spilt',
    },
  });
  const terminal = box.terminal(['reprise'], {cols: 200});
  await terminal.shows('skipped "m" in keys');
  terminal.keys('C-b', 'e', 'echo $REPRISE_PANE', 'Enter');
  await terminal.shows('%3');
  await box.captured('%3', 'in\n%3');
  terminal.keys('C-b', 'f');
  await terminal.shows('there is no tab 7');
  terminal.keys(
    'C-b',
    'k',
    'n',
    'C-b',
    ':',
    `last-pane ; send --enter echo "don't"; echo $((6 * 7))`,
    'Enter',
  );
  await box.captured('%2', "don't\n42");
  t.like(await box.json('list'), [{tab: 'shell'}, {id: '%2'}, {id: '%3'}]);
  terminal.keys('C-b', 'k', 'y');
  await terminal.shows('1 closed');
});

needing(
  'vim',
  'git',
  'script',
)('C-h moves between panes unless vim is in front, and out of vim at its edge', async t => {
  const box = new Sandbox(t);
  const page = readFileSync(new URL('../../../docs/tmux.md', import.meta.url), 'utf8');
  const [, vimrc] = /```vim\n(.*?)```/s.exec(page);
  box.write('../.vimrc', `${vimrc}set noswapfile\n`);
  box.write('../.tmux.conf', "set -g @plugin 'christoomey/vim-tmux-navigator'\n");
  const named = (await box.run('import-tmux', '--yes')).split('\n').at(-1);
  t.is(readFileSync(named, 'utf8'), page);
  const terminal = await box.attach();
  const reaches = id => until(async () => (await focusOf(box)) === id);
  terminal.keys('C-b', '%', 'C-h', 'echo a$REPRISE_PANE', 'Enter', 'C-l', 'echo b$REPRISE_PANE', 'Enter');
  await box.captured('%1', 'a%1');
  await box.captured('%2', 'b%2');

  /** vim has two windows, and is in the right one. */
  async function moveThroughVim(name, pane) {
    await terminal.shows(`${name}-ready`);
    terminal.keys('C-h', `:call writefile([winnr()], '${name}')`, 'Enter');
    await until(() => existsSync(box.path(name)) && readFileSync(box.path(name), 'utf8') === '1\n');
    t.is(await focusOf(box), pane, name);
  }
  const vim = name => {
    box.write(`${name}.vim`, `vsplit\nwincmd l\ncall setline(1, '${name}' . '-ready')\n`);
    return `vim -S ${name}.vim`;
  };

  terminal.keys(vim('typed'), 'Enter');
  await moveThroughVim('typed', '%2');
  terminal.keys('C-h');
  await reaches('%1');
  terminal.keys('C-l', 'C-b', '[', 'C-h', 'echo c$REPRISE_PANE', 'Enter');
  await box.captured('%1', 'c%1');
  terminal.keys('C-l', 'q', 'C-z');
  await box.captured('%2', 'Stopped');
  terminal.keys('C-h', 'echo d$REPRISE_PANE', 'Enter');
  await box.captured('%1', 'd%1');

  terminal.keys('C-l', `GIT_EDITOR='${vim('git')}' script -qc 'git config -f x -e' /dev/null`, 'Enter');
  await moveThroughVim('git', '%2');
  terminal.keys('C-b', ':', `split -- ${vim('command')}`, 'Enter');
  await moveThroughVim('command', '%3');
});
