import {mkdirSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {TerminalAnswers} from '../../dist/client/ui/terminal-answers.js';
import {UnderlineSupport, withPlainUnderline} from '../../dist/client/ui/underlines.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

function isStyled(env, ...replies) {
  const answers = new TerminalAnswers();
  for (const reply of replies) answers.take(reply, {cols: 80, rows: 24});
  return new UnderlineSupport({TERM: 'xterm-unlisted', ...env}).isStyled(answers);
}

test('a terminal has styled underlines only if it, or a variable of its own, says so', t => {
  t.false(isStyled({}));
  t.false(isStyled({COLORTERM: 'truecolor'}, 'P>|XTerm(390)'));
  for (const reply of ['P>|kitty(0.36.4)', 'P>|iTerm2 3.5.0', 'P>|tmux 3.3a', 'P>|VTE(7600)', '?5u', '?0u'])
    t.true(isStyled({}, reply), reply);
  t.true(isStyled({TERM_PROGRAM: 'vscode'}));
  t.true(isStyled({VTE_VERSION: '6800'}));
  t.false(isStyled({VTE_VERSION: '5002'}));
  t.false(isStyled({TERM_PROGRAM: 'Apple_Terminal', VTE_VERSION: '6800'}, 'P>|tmux 3.3a', '?5u'));
});

test('a variable that is left over from another terminal does not count', t => {
  t.false(isStyled({VTE_VERSION: '6800'}, 'P>|XTerm(390)'));
  t.false(isStyled({VTE_VERSION: '6800', TERM: 'screen-unlisted'}));
});

test('the first terminfo entry that is found decides, in either layout of folders', t => {
  const root = scratchFolder(t);
  for (const [folder, capabilities] of [
    ['.terminfo/x', 'Smulx'],
    ['hexadecimal/78', 'Su'],
    ['without/x', 'Ss\0Sync'],
  ]) {
    mkdirSync(join(root, folder), {recursive: true});
    writeFileSync(join(root, folder, 'xterm-unlisted'), `\x1a\x01\0AX\0${capabilities}\0`);
  }
  t.true(isStyled({HOME: root}));
  t.true(isStyled({TERMINFO_DIRS: `:${root}/missing:${root}/hexadecimal`}));
  t.false(isStyled({HOME: root, TERMINFO: `${root}/without`}));
  for (const TERM of [undefined, '', '..']) t.false(isStyled({HOME: root, TERM}));
});

test('a plain underline keeps the rest of its style', t => {
  t.is(withPlainUnderline('1;4:3;58:2::4:58:4;38;5;58;48;2;4;58;4'), '1;4;38;5;58;48;2;4;58;4');
  t.is(withPlainUnderline('4;58:5:4'), '4');
  t.is(withPlainUnderline('4:2;7'), '4;7');
});
