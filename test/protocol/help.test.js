import {COMMAND_NAMES, COMMANDS} from '../../dist/protocol/command-table.js';
import {GLOBAL_OPTIONS} from '../../dist/protocol/commands/definition.js';
import {helpFor, synopsis} from '../../dist/protocol/help.js';
import {parseCommand} from '../../dist/protocol/parse-command.js';
import test from '../support/serial.js';

const help = (...words) => helpFor(parseCommand(words));
const unwrapped = text => text.replace(/\s+/g, ' ');

test('the overview has every command with its summary, and every global option', t => {
  const text = unwrapped(help('--help'));
  for (const name of COMMAND_NAMES) t.true(text.includes(` ${name} ${COMMANDS[name].summary} `), name);
  for (const option of [...Object.keys(GLOBAL_OPTIONS), 'detached', 'layout'])
    t.true(text.includes(`--${option} `), option);
});

test("a command's help loses no word of its record to wrapping", t => {
  for (const name of COMMAND_NAMES) {
    const {summary, details = '', options = {}} = COMMANDS[name];
    const text = unwrapped(help('help', name));
    const parts = Object.entries(options).flatMap(([option, {summary}]) => [`--${option}`, summary]);
    for (const part of [`Usage: reprise ${name}`, synopsis(name), summary, details, ...parts])
      t.true(text.includes(part), `${name}: ${part}`);
  }
});

test('all help fits in 80 columns', t => {
  const lines = [help('help'), ...COMMAND_NAMES.map(name => help('help', name))].join('').split('\n');
  t.deepEqual(
    lines.filter(line => line.length > 80),
    [],
  );
});

test('every way of asking gives the same help', t => {
  for (const words of [['-h'], ['help']]) t.is(help(...words), help('--help'));
  for (const words of [
    ['split', '--help'],
    ['-h', 'split'],
    ['help', 'split-window'],
  ])
    t.is(help(...words), help('help', 'split'));
});

test("a command's help gives tmux's names for it, and where it works", t => {
  t.regex(unwrapped(help('help', 'close')), /tmux's names: kill-pane, killp\./);
  t.regex(unwrapped(help('help', 'copy-mode')), /Only from a key or the prompt\./);
});

test('a synopsis lists options, then operands, then arguments', t => {
  t.is(synopsis('send-keys'), '[-t PANE] [--literal] KEY...');
  t.regex(synopsis('new-tab'), /^\[--name NAME\] .* \[-- ARGS\]$/);
});

test('a command that asks for no help gets none', t => {
  for (const words of [[], ['split', '-h'], ['send', '--', '--help']]) t.is(help(...words), undefined);
});

test('help on what is no command is wrong usage', t => {
  t.throws(() => help('help', 'splt'), {message: /did you mean "split"/});
  t.throws(() => help('help', '--', '-x'), {message: /^"-x" is not a command/});
});
