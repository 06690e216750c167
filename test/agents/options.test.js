import {split} from 'shlex';
import {readOptions} from '../../dist/agents/options.js';
import {argumentsOf} from '../../dist/agents/recognition.js';
import {loadAgents} from '../../dist/agents/registry.js';
import test from '../support/serial.js';

const agents = loadAgents();

const LINES = [
  ['claude --model opus "fix it"', '--model opus', {prompt: 'fix it', choosesConversation: false}],
  ['claude --verbose "fix it" --model=opus', '--verbose --model=opus', {prompt: 'fix it'}],
  ['claude --add-dir a b --model opus', '--add-dir a b --model opus', {prompt: ''}],
  ['claude --model opus -- --not a flag', '--model opus', {prompt: '--not a flag'}],
  ['claude "- a list"', '', {prompt: '- a list'}],
  ['claude --resume abc --model opus', '--model opus', {chosen: 'abc', forks: false}],
  ['claude --resume=abc --fork-session', '', {chosen: 'abc', forks: true}],
  ['claude --resume ../abc', '', {chosen: undefined, choosesConversation: true}],
  ['claude -c "go on"', '', {chosen: undefined, choosesConversation: true, prompt: 'go on'}],
  ['claude -p hello', '', {headless: true}],
  ['claude --model update', '--model update', {headless: false}],
  ['codex resume abc -C api -c a=1', '-c a=1', {chosen: 'abc', folder: 'api'}],
  ['codex resume --last', '', {chosen: undefined, choosesConversation: true}],
  ['codex exec hello', '', {headless: true}],
  ['gemini -i hello --yolo', '--yolo', {prompt: 'hello', headless: false}],
  ['pi --fork abc', '', {chosen: undefined, choosesConversation: true}],
  ['goose session --name abc', '', {chosen: undefined, choosesConversation: true}],
  ['goose session --resume --name abc', '', {chosen: 'abc'}],
  ['aider a.py --no-git b.py -- -c.py', 'a.py --no-git b.py -- -c.py', {prompt: ''}],
  ['opencode ../api --prompt hello', '', {folder: '../api', prompt: 'hello'}],
  ['cursor --force "fix it"', '--force', {prompt: 'fix it'}],
  ['vibe --yolo "fix it"', '--yolo', {prompt: 'fix it'}],
  ['antigravity -i "fix it"', '', {prompt: 'fix it', headless: false}],
  ['antigravity --prompt-interactive "fix it"', '', {prompt: 'fix it', headless: false}],
  ['claude --cloud "fix it"', '', {headless: true}],
  ['droid --fork abc', '', {chosen: undefined, choosesConversation: true}],
  ['crush -C --yolo', '--yolo', {chosen: undefined, choosesConversation: true}],
  ['crush -C abc', '', {chosen: undefined, choosesConversation: true}],
];

for (const [line, lasting, expected] of LINES) {
  test(`of ${line}, what lasts is ${lasting || 'nothing'}`, t => {
    const [id, ...args] = split(line);
    const read = readOptions(agents.get(id), args);
    t.deepEqual(read.lasting, split(lasting));
    t.like(read, expected);
  });
}

test('an agent is recognised behind an interpreter or a wrapper, and not as an argument', t => {
  for (const [id, line, args, ranAs] of [
    ['claude', '/opt/bin/claude -c', ['-c']],
    ['codex', 'node --no-warnings /lib/node_modules/codex/codex.js resume', ['resume']],
    ['aider', 'python3.12 -m aider a.py', ['a.py']],
    ['claude', 'node /lib/cli.js -c', ['-c'], '/bin/claude'],
    ['pi', 'node pi.js', undefined],
    ['claude', 'vim claude', undefined],
    ['claude', 'claude-monitor', undefined],
    ['claude', 'bash', undefined],
  ])
    t.deepEqual(argumentsOf(agents.get(id), split(line), ranAs), args, line);
});
