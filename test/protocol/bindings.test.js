import {keyName, parseKey} from '../../dist/base/input.js';
import {allBindings, prefixBindings} from '../../dist/protocol/bindings.js';
import {parseScreenLine} from '../../dist/protocol/parse-command.js';
import {defaultSettings} from '../../dist/settings/table.js';
import test from '../support/serial.js';

const commandsOf = settings =>
  Object.fromEntries(
    allBindings({...defaultSettings(), ...settings}).map(({key, command}) => [key, command]),
  );

test('every default binding is a key in its one spelling, and a command that works on the screen', t => {
  for (const {key, command, summary} of prefixBindings(defaultSettings())) {
    t.is(keyName(parseKey(key)), key);
    t.notThrows(() => parseScreenLine(command));
    t.truthy(summary);
  }
});

test("the user's bindings add to, replace and remove the defaults", t => {
  const commands = commandsOf({keys: {'|': 'split -h', c: 'new-tab -d', x: null}, rootKeys: {F5: 'zoom'}});
  t.like(commands, {
    'C-b |': 'split -h',
    'C-b c': 'new-tab -d',
    'C-b x': undefined,
    'C-b d': 'detach',
    F5: 'zoom',
  });
});

test('the prefix, pressed again, goes to the pane, even if it had a default binding', t => {
  t.like(commandsOf({prefix: 'C-o'}), {'C-o C-o': 'send-prefix', 'C-o C-b': undefined});
});

const repeating = settings =>
  prefixBindings({...defaultSettings(), ...settings}).flatMap(({key, repeats}) => (repeats ? key : []));

test("the defaults that repeat are tmux's arrows, and the keys that move a tab", t => {
  t.is(repeating().join(' '), '< > Left Right Up Down C-Left C-Right C-Up C-Down M-Left M-Right M-Up M-Down');
});

test("a user's binding repeats only if it is in repeatKeys alone, whatever its key and command", t => {
  const keys = repeating({
    prefix: 'M-Up',
    keys: {l: 'select-pane -R', Left: 'select-pane --left', H: 'resize-pane -L'},
    repeatKeys: {n: 'select-tab --next', H: 'resize-pane -L', Right: null},
  });
  t.is(keys.join(' '), 'n < > Up Down C-Left C-Right C-Up C-Down M-Left M-Right M-Down');
});

test('the digits go to the tabs of their numbers, from the base index on', t => {
  t.like(commandsOf({}), {'C-b 1': 'select-tab 1', 'C-b 9': 'select-tab 9', 'C-b 0': 'select-tab 10'});
  t.like(commandsOf({baseIndex: 0}), {'C-b 0': 'select-tab 0', 'C-b 9': 'select-tab 9'});
});
