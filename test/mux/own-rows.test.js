import test from 'ava';
import {ownRows} from '../../dist/mux/pane/own-rows.js';

const EARLIER = ['banner', '> composer', '[back]', '', ''];

for (const [when, rows, own] of [
  ['before it prints', EARLIER, ['', '']],
  ['below the earlier rows', ['banner', '> composer', '[back]', 'banner', ''], ['banner', '']],
  ['as those scroll away', ['[back]', 'banner', 'a', 'b', '> composer'], ['banner', 'a', 'b', '> composer']],
  ['after it erases the screen', ['banner', '> composer', '', '', ''], ['banner', '> composer', '', '', '']],
])
  test(`a program's own rows are told apart ${when}`, t => t.deepEqual(ownRows(rows, EARLIER), own));
