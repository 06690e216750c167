import {COMMAND_NAMES} from '../../dist/protocol/command-table.js';
import {complete, typedWords} from '../../dist/protocol/completion.js';
import test from '../support/serial.js';

const KNOWN = {
  agent: ['claude', 'codex'],
  layout: ['pair'],
  pane: ['%1', 'my logs', '%1'],
  folder: [],
  worktree: ['fix/retry', 'web'],
};

const CANDIDATES = {
  '': COMMAND_NAMES,
  'help ki': ['kill-server'],
  '-w other rename-': ['rename-workspace', 'rename-tab'],
  '--lay': ['--layout'],
  'split-window --ri': ['--right'],
  'split --agent ': ['claude', 'codex'],
  'split --agent=co': ['--agent=codex'],
  'close -t ': ['%1', 'my logs'],
  "close -t 'my l": ['my logs'],
  'close -t "my ': ['my logs'],
  'close -t my\\ ': ['my logs'],
  'rename-tab -t "my logs" --ta': ['--target'],
  'worktree la': ['land'],
  'worktree land --squash f': ['fix/retry'],
  'worktree start ': [],
  'set mo': ['mouse'],
  'set mouse ': ['true', 'false'],
  'set prefix ': [],
  'new-tab --name ': [],
  'new-tab -- git --': [],
  'splat --': [],
};

for (const [line, expected] of Object.entries(CANDIDATES)) {
  test(`"${line}" is completed with ${line ? JSON.stringify(expected) : 'every command'}`, t => {
    t.deepEqual(
      complete(typedWords(line), kind => KNOWN[kind]),
      expected,
    );
  });
}
