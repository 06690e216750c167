import {parseCommand, parseScreenLine, splitChain} from '../../dist/protocol/parse-command.js';
import {splitPromptLine} from '../../dist/protocol/prompt-line.js';
import test from '../support/serial.js';

const shown = chain => chain.map(words => words.join('·')).join(' | ');

test('a semicolon between commands divides a line, however it is spaced or escaped', t => {
  for (const between of [' ; ', ' \\; ', '; ', '\\; ', ';', ' ; ; '])
    for (const split of [splitChain, splitPromptLine])
      t.is(shown(split(`split --right${between}arrange tiled`)), 'split·--right | arrange·tiled', between);
  for (const [line, chain] of Object.entries({
    'zoom ;': 'zoom',
    'send-keys C-l \\; clear-history': 'send-keys·C-l | clear-history',
    'split -- sh -c "a; zoom" ; last-pane ; zoom': 'split·--·sh·-c·a; zoom | last-pane | zoom',
    'send-keys ; ; zoom': 'send-keys·; | zoom',
    'zoom;redraw ; zoom': 'zoom | redraw | zoom',
  }))
    t.is(shown(splitChain(line)), chain);
});

test('a semicolon that is quoted, or is a key or an argument, stays text', t => {
  for (const [line, words] of Object.entries({
    'send-keys ";" zoom': 'send-keys·;·zoom',
    "send-keys a ';' zoom": 'send-keys·a·;·zoom',
    "send $'a\\'; zoom'": "send·a'; zoom",
    'send-keys ;': 'send-keys·;',
    'send-keys Escape \\; Enter': 'send-keys·Escape·;·Enter',
    'send-keys pwd ; help me Enter': 'send-keys·pwd·;·help·me·Enter',
    'send-keys f ; a': 'send-keys·f·;·a',
    'rename-tab a;zoom': 'rename-tab·a;zoom',
    'set keys ; zoom': 'set·keys·;·zoom',
    'new-tab -- find -exec wc {} \\; -print': 'new-tab·--·find·-exec·wc·{}·;·-print',
  }))
    t.is(shown(splitChain(line)), words);
});

test('a mistake anywhere in a binding is found before it runs', t => {
  for (const [line, message] of Object.entries({
    'split ; arange tiled': /^unknown command "arange"; did you mean "arrange"/,
    'spilt ; zoom': /^unknown command "spilt"/,
    'zoom ; wait --status done': /^wait works only in a shell/,
    ';': /^expected a command/,
    'if-program vim zoom "zoom ; zom"': /^unknown command "zom"/,
    'if-program "a)(b" zoom': /^"a\)\(b" is not a regular expression/,
  }))
    t.throws(() => parseScreenLine(line), {message});
});

test('at the prompt, free text is the rest of the line as it was typed', t => {
  const hard = `don't  touch a; zoom "c" $HOME \\n --json`;
  for (const [line, operands, flags = {}] of [
    [`queue add ${hard}`, ['add', hard]],
    [`queue -t 2 add --at 5pm ${hard}`, ['add', hard], {target: '2', at: '5pm'}],
    [`queue edit 2 ${hard}`, ['edit', '2', hard]],
    [`goal set --criteria "it passes" ${hard}`, ['set', hard], {criteria: 'it passes'}],
    [`goal ${hard}`, ['set', hard]],
    [`send --enter ${hard}`, [hard], {enter: true}],
    [`zoom ; send ${hard}`, [hard]],
    ['send -- --force it', ['--force it']],
    ['send make -C src', ['make -C src']],
    ['send "a" and "b"', ['"a" and "b"']],
    ['send "open', ['"open']],
    ['send a\\b', ['a\\b']],
    ['queue add - one item', ['add', '- one item']],
    ['queue add add', ['add', 'add']],
  ]) {
    const read = parseCommand(splitPromptLine(line).at(-1));
    t.deepEqual([read.operands, read.flags], [operands, flags], line);
  }
});

test('at the prompt, text that is written as for a shell means what it does in one', t => {
  for (const line of [
    'send "a; b" --enter',
    `queue add 'don'"'"'t' --at 5pm`,
    "send $'a\\tb'",
    'send hello --enter',
    'send "a" ; zoom',
    'send --enter',
    'goal achieved -t 2',
    'goal achived',
    'queue drop 1 ; queue release',
  ])
    t.deepEqual(splitPromptLine(line), splitChain(line), line);
});
