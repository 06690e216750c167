import fc from 'fast-check';
import {UsageError} from '../../dist/base/failure.js';
import {ALIASES, COMMAND_NAMES, COMMANDS} from '../../dist/protocol/command-table.js';
import {optionsOf, parseCommand, parseScreenLine, splitLine} from '../../dist/protocol/parse-command.js';
import test from '../support/serial.js';

const SEEDED = {seed: 1, numRuns: 2000};
const parse = line => parseCommand(splitLine(line));

for (const [line, expected] of Object.entries({
  '': {name: 'attach', named: false, flags: {}},
  '-dw spike -C ../shop --layout=pair': {
    name: 'attach',
    named: false,
    flags: {detached: true, workspace: 'spike', directory: '../shop', layout: 'pair'},
  },
  '-w list': {name: 'attach', named: false, flags: {workspace: 'list'}},
  '-w list list --json': {name: 'list', flags: {workspace: 'list', json: true}},
  'capture -t%3 --data-dir /data': {name: 'capture', flags: {target: '%3', 'data-dir': '/data'}},
  'new-tab --agent x -- --agent y -- ""': {
    name: 'new-tab',
    flags: {agent: 'x'},
    rest: ['--agent', 'y', '--', ''],
  },
  'new-tab --name=-x': {name: 'new-tab', flags: {name: '-x'}},
  'send "two words" --enter': {name: 'send', flags: {enter: true}, operands: ['two words']},
  'send -- --help': {name: 'send', operands: ['--help']},
  'send ""': {name: 'send', operands: ['']},
  'send --enter': {name: 'send', flags: {enter: true}},
  'send-keys - C-c Enter': {name: 'send-keys', operands: ['-', 'C-c', 'Enter']},
  'wait --status idle,done --timeout .5': {name: 'wait', flags: {status: 'idle,done', timeout: '.5'}},
  'wait --help': {name: 'wait', flags: {help: true}},
  'split-window -h': {name: 'split', flags: {right: true}},
  '-h split': {name: 'split', flags: {help: true}},
  'next-window -w spike': {name: 'select-tab', flags: {next: true, workspace: 'spike'}},
})) {
  test(`"${line}" is read as ${expected.name}`, t => {
    t.deepEqual(parse(line), {named: true, flags: {}, operands: [], rest: [], ...expected});
  });
}

for (const [line, message] of Object.entries({
  splt: 'unknown command "splt"; did you mean "split"?',
  constructor: /^unknown command "constructor"/,
  'new -s work': /use "reprise -w NAME"/,
  lsw: /use "list"/,
  'list --jsn': 'list has no option --jsn; did you mean "--json"?',
  'list --constructor': /^list has no option --constructor/,
  'list -x': 'list has no option -x; see "reprise help list"',
  'list --json=yes': /^--json takes no value/,
  'list extra': /^unexpected "extra"; see/,
  'capture -t': /^-t needs PANE/,
  'capture -t ""': /^-t needs PANE/,
  'capture -t --history': /^-t needs PANE/,
  'split --right --down': /^give --right or --down, not both/,
  'new-tab vim': /^unexpected "vim" \(a program and its arguments go after --\)/,
  'send two words': /^unexpected "words" \(quote text that holds spaces\)/,
  'send "- a list item"': /text that starts with a dash goes after --/,
  'send "--fix the build"': /text that starts with a dash goes after --/,
  send: /^send needs TEXT/,
  'send --stdin text': /^give TEXT or --stdin, not both/,
  'send-keys': /^send-keys needs KEY/,
  wait: /^wait needs --status/,
  'wait --status done,idel': 'unknown status "idel"; did you mean "idle"?',
  'wait --status done --timeout -1': /^--timeout takes seconds, not "-1"/,
  'send "open': /^a quote or a backslash is left open/,
})) {
  test(`"${line}" is wrong usage`, t => {
    t.is(t.throws(() => parse(line), {instanceOf: UsageError, message}).exitCode, 2);
  });
}

test("every one of tmux's names leads to a command, and hides none", t => {
  for (const [alias, line] of ALIASES) {
    t.false(COMMAND_NAMES.includes(alias));
    t.is(parseCommand([alias, '--help']).name, line.split(' ')[0]);
  }
});

test('every option of every command is reached by its letter', t => {
  for (const name of COMMAND_NAMES) {
    for (const [option, {short, value}] of Object.entries(optionsOf(name))) {
      if (!short || option === 'help') continue;
      const {flags} = parseCommand([name, '--help', `-${short}`, ...(value ? ['x'] : [])]);
      t.is(flags[option], value ? 'x' : true, `${name} -${short}`);
    }
  }
});

test('a line for the screen must name a command that works there', t => {
  t.like(parseScreenLine("rename-tab '$a b'")[0], {name: 'rename-tab', operands: ['$a b']});
  t.throws(() => parseScreenLine(''), {message: /^expected a command/});
  t.throws(() => parseScreenLine('wait --status done'), {message: 'wait works only in a shell'});
});

test("a program's arguments pass through whatever they are", t => {
  const word = fc.oneof(fc.string({unit: 'binary'}), fc.constantFrom('--', '-h', '--name', '-C', 'list'));
  fc.assert(
    fc.property(fc.array(word), args => {
      t.deepEqual(parseCommand(['split', '--', ...args]), {...parseCommand(['split']), rest: args});
    }),
    SEEDED,
  );
});

test('any words are either a command or wrong usage', t => {
  const options = COMMAND_NAMES.flatMap(name => Object.keys(COMMANDS[name].options ?? {}));
  const word = fc.oneof(
    fc.constantFrom(...COMMAND_NAMES, ...ALIASES.keys()),
    fc.constantFrom('--', '-', '-dh', '-t', '--=', '--__proto__', ...options.map(option => `--${option}`)),
    fc.string(),
  );
  fc.assert(
    fc.property(fc.array(word, {maxLength: 5}), words => {
      let name;
      try {
        ({name} = parseCommand(words));
      } catch (error) {
        return error instanceof UsageError;
      }
      return t.true(COMMAND_NAMES.includes(name));
    }),
    SEEDED,
  );
});

test("tmux's kill-session is not mistaken for kill-server", t => {
  t.throws(() => parseCommand(['kill-session']), {message: /use "stop", which keeps the workspace/});
});

test('--resume, -R and --continue are the resume command, wherever its options stand', t => {
  t.like(parseCommand(['--fork', '-R', 'abc', 'a prompt']), {
    name: 'resume',
    flags: {fork: true},
    operands: ['abc', 'a prompt'],
  });
  t.like(parseCommand(['--resume=abc']), {name: 'resume', operands: ['abc']});
  t.like(parseCommand(['-C', '/x', '--continue']), {
    name: 'resume',
    flags: {continue: true, directory: '/x'},
  });
  t.like(parseCommand(['select-pane', '-R']), {name: 'select-pane', flags: {right: true}});
});
