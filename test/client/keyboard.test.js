import {Keyboard} from '../../dist/client/ui/keyboard.js';
import {parseKey} from '../../dist/model/input.js';
import {defaultSettings} from '../../dist/settings/table.js';
import test from '../support/serial.js';

/** What each key means. A number among them lets that many milliseconds pass. */
function meanings(steps, settings) {
  const keyboard = new Keyboard();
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
