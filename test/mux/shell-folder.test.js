import {mkdirSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {shellPwd} from '../../dist/mux/pane/shell-folder.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

// `link` leads to `real`, and `real/self` to its own folder. Paths are from the home, which `@` stands for in output.
for (const [what, printed, before, folder, pwd] of [
  ['a report', '\x1b]7;file://box@/li%6ek\x1b\\', '.', 'real', 'link'],
  ['a report of another folder', '\x1b]7;file://box/usr\x07', '.', 'real', 'real'],
  ['a coloured echo', '\x1b[34mcd\x1b[m \x1b[4m~/link\x1b[m\r\n\x1b]0;cd ~/li\x07', '.', 'real', 'link'],
  ["zsh's echo", 'c\bcd link/\x1b[?1l\x1b>\r\n', '.', 'real', 'link'],
  ['a quoted echo', 'pushd "@/link" && ls', '.', 'real', 'link'],
  ['a cd that failed', 'cd missing\r\n', 'link', 'real', 'link'],
  ['a move within the link that left no echo', '', 'link', 'real/deep', 'link/deep'],
  ['a move up to the link that left no echo', '', 'link/deep', 'real', 'link'],
  ['a move out of the link', 'cd -P ..\r\n', 'link', '.', '.'],
  ['an echo that was already followed', 'cd self\r\n', 'real/self', 'real', 'real/self'],
]) {
  test(`after ${what}, a shell's $PWD is ~/${pwd}`, t => {
    const home = scratchFolder(t);
    mkdirSync(join(home, 'real/deep'), {recursive: true});
    symlinkSync('real', join(home, 'link'));
    symlinkSync('.', join(home, 'real/self'));
    const evidence = {printed: printed.replace('@', home), before: join(home, before), launched: home, home};
    t.is(shellPwd(join(home, folder), {...evidence, hasMoved: true}), join(home, pwd));
  });
}
