import {keyName, parseKey} from '../../dist/model/input.js';
import {allBindings, prefixBindings, repeats} from '../../dist/protocol/bindings.js';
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

test('only the bindings that go in a direction repeat', t => {
  t.deepEqual(
    ['resize-pane -L 5', 'select-pane -U', 'move-tab --left', 'resize-pane -Z', 'split --right'].map(repeats),
    [true, true, true, false, false],
  );
});
