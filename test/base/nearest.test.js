import {didYouMean, nearest} from '../../dist/base/nearest.js';
import {COMMAND_NAMES} from '../../dist/protocol/command-table.js';
import {parseCommand} from '../../dist/protocol/parse-command.js';
import test from '../support/serial.js';

test('a slip, a beginning or a part of a name finds it', t => {
  for (const [typed, meant] of Object.entries({
    spilt: 'split',
    Zoom: 'zoom',
    'select-pain': 'select-pane',
    resize: 'resize-pane',
    icon: 'set-icon',
    'split-pane': 'split',
  }))
    t.deepEqual(nearest(typed, COMMAND_NAMES), [meant]);
  t.is(didYouMean('rename', COMMAND_NAMES), '; did you mean "rename-workspace" or "rename-tab"?');
  t.throws(() => parseCommand(['new-windw']), {message: /did you mean "new-window"\?$/});
});

test('nothing is offered for a word that is near to none', t => {
  for (const typed of [
    'quit',
    'exit',
    'q',
    'foo',
    'remove',
    'reload',
    'mouse',
    'vim',
    'git',
    '',
    'x'.repeat(1e5),
  ])
    t.is(didYouMean(typed, COMMAND_NAMES), '', typed);
  t.is(didYouMean('--all', ['--yes', '--json', '--help']), '');
});
