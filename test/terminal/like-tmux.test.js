import test from 'ava';
import {toCells} from '../../dist/base/styled-text.js';
import {PrintedPane} from '../support/printed-pane.js';

const cellsOf = text => toCells(new PrintedPane().print(text).output.view().rows[0]);

test('a true colour is read with and without its colour space', t => {
  const styles = {
    '38:2:10:20:30': '38;2;10;20;30',
    '38:2::10:20:30': '38;2;10;20;30',
    '38:2:0:10:20:30': '38;2;10;20;30',
    '38;2;10;20;30': '38;2;10;20;30',
    '1;48:2:10:20:0;3;38:5:9': '1;3;38;5;9;48;2;10;20;0',
    '4:3;58:2:10:20:30': '4:3;58:2::10:20:30',
  };
  for (const [sent, style] of Object.entries(styles)) t.like(cellsOf(`\x1b[${sent}mx`), [{style}], sent);
});

test('an empty address ends a link, whatever its parameters', t => {
  const cells = cellsOf('\x1b]8;id=x;http://a.test/;\x07a\x1b]8;id=x;\x1b\\b');
  t.like(cells, [{link: 'http://a.test/;'}, {link: ''}]);
});

for (const final of 'hl') {
  test(`CSI ? 3 ${final} clears the screen and homes the cursor, and keeps the width and the margins`, t => {
    const pane = new PrintedPane().print(`a\nb\x1b[2;3r\x1b[4;4H\x1b[?25;3${final}x`);
    t.deepEqual([pane.rows, pane.emulator.size.cols], [['x', '', '', ''], 20]);
    t.is(pane.emulator.cursor.visible, final === 'h');
    t.deepEqual(pane.print('\n1\n2\n3').rows, ['x', '2', '3', '']);
    pane.output.typed();
    t.deepEqual(pane.print(`\x1b[?1049hz\x1b[?3${final}`).lines, ['x', '2', '3']);
    t.deepEqual(pane.print(`\x1b[?1049l\x1b[?3${final}y`).lines, ['x', '2', '3', 'y']);
  });
}
