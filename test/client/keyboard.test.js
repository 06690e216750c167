import {Keyboard} from '../../dist/client/ui/keyboard.js';
import {parseKey} from '../../dist/base/input.js';
import {defaultSettings} from '../../dist/settings/table.js';
import test from '../support/serial.js';

/** What each key means. A number among them lets that many milliseconds pass. */
function meanings(steps, settings) {
  const keyboard = new Keyboard({});
  keyboard.applySettings({...defaultSettings(), ...settings});
  let now = 0;
  return steps.flatMap(step => {
    if (typeof step === 'string') {
      const meaning = keyboard.press(parseKey(step), now);
      return meaning.line ?? meaning.for;
    }
    now += step;
    return [];
  });
}

test('a resize repeats for half a second after each press', t => {
  const resize = 'resize-pane --left';
  t.deepEqual(meanings(['C-b', 5000, 'C-Left', 499, 'C-Left', 499, 'C-Left', 500, 'C-Left']), [
    'prefix',
    resize,
    resize,
    resize,
    'pane',
  ]);
});

test("during a repeat, a key whose binding does not repeat is the pane's", t => {
  t.deepEqual(meanings(['C-b', 'Up', 'c', 'Up']), ['prefix', 'select-pane --up', 'pane', 'pane']);
});

test('a prefix answers to every name of its byte', t => {
  t.deepEqual(meanings(['C-Space', 'C-@'], {prefix: 'C-@'}), ['prefix', 'send-prefix']);
});

test('a binding that is not marked to repeat neither starts a repeat nor joins one', t => {
  const keys = {l: 'select-pane -R'};
  t.deepEqual(meanings(['C-b', 'l', 'l', 'Up'], {keys}), ['prefix', keys.l, 'pane', 'pane']);
  t.deepEqual(meanings(['C-b', 'Up', 'l'], {keys}), ['prefix', 'select-pane --up', 'pane']);
});

test('during a repeat, the prefix and the bindings that need none work as ever', t => {
  const settings = {repeatKeys: {n: 'select-tab --next'}, rootKeys: {F5: 'zoom'}};
  const next = settings.repeatKeys.n;
  t.deepEqual(meanings(['C-b', 'n', 'n', 'F5', 'n'], settings), ['prefix', next, next, 'zoom', 'pane']);
  t.deepEqual(meanings(['C-b', 'n', 'C-b', 'c'], settings), ['prefix', next, 'prefix', 'new-tab']);
});

test('after the prefix, a non-Latin letter does what the key in its place does', t => {
  const after = key => meanings(['C-и', key])[1];
  t.deepEqual(['с', 'Ы', 'х', 'Ж', 'C-щ', 'C-и', '۲', 'ö'].map(after), [
    'new-tab',
    'settings',
    'copy-mode',
    'prompt',
    'rotate',
    'send-prefix',
    'select-tab 2',
    'nothing',
  ]);
});

test('a binding of a non-Latin letter itself comes first, and text never stands for a binding', t => {
  const settings = {prefix: 'C-ф', keys: {с: 'zoom'}, rootKeys: {'M-h': 'detach', z: 'close'}};
  t.deepEqual(meanings(['C-ф', 'с', 'M-р', 'я'], settings), ['prefix', 'zoom', 'detach', 'pane']);
});

test('a second prefix does what the first does, and goes to the pane when it follows either', t => {
  t.deepEqual(meanings(['C-s', 'z', 'C-b', 'z', 'C-s', 'C-s'], {prefix2: 'C-s'}), [
    ...['prefix', 'zoom', 'prefix', 'zoom'],
    ...['prefix', 'send-prefix --second'],
  ]);
});
