import {existsSync, readFileSync} from 'node:fs';
import {Finder} from '../../dist/agents/finder.js';
import {loadAgents} from '../../dist/agents/registry.js';
import {startsAgent} from '../../dist/agents/shell-definitions.js';
import {askShell} from '../../dist/platform/ask-shell.js';
import {ASKING, readAnswer, surveyScript} from '../../dist/platform/shell-scripts.js';
import {needing} from '../support/needing.js';
import {isAlive, Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {SHELLS, useShell} from '../support/start-up-files.js';
import {until} from '../support/until.js';

const agents = loadAgents();
const newFinder = () => new Finder({agents, settings: {shell: null}});
const placeOf = (box, cwd = box.project) => ({env: box.env, cwd});
const find = (box, id, finder = newFinder()) => finder.agent(agents.get(id), placeOf(box));
const program = (box, path, text = '#!/bin/sh\necho 1.0.0\n') => box.write(`../${path}`, text, {mode: 0o755});

for (const [name, shell] of Object.entries(SHELLS)) {
  needing(name)(
    `${name}: agents are found by its PATH, its hooks, its aliases and its functions`,
    async t => {
      const box = new Sandbox(t);
      const paths = ['login/codex', 'rc/gemini', 'tools/qwen', 'my apps/claude', 'lazy/copilot', 'rc/jail'];
      const [codex, gemini, qwen, claude, copilot, jail] = paths.map(path => program(box, path));
      box.write('.tools', '');
      useShell(box, name, {
        login: [shell.addPath('~/login'), 'echo Welcome'],
        interactive: [
          'printf "a banner with no newline"',
          shell.addPath('~/rc'),
          shell.export('GEMINI_API_KEY', '"two\nlines"'),
          shell.atPrompt(`test -e .tools && ${shell.addPath('~/tools')}`),
          shell.alias('claude', 'CLAUDE_CONFIG_DIR=~/work ~/my\\ apps/claude --model "big one"'),
          shell.function(
            'copilot',
            shell.forget('copilot'),
            shell.addPath('~/lazy'),
            `copilot ${shell.args} --banner`,
          ),
          shell.function('aider', `exec jail --net=none aider ${shell.args}`),
          shell.alias('pi', 'touch ~/ran'),
        ],
      });
      const finder = newFinder();
      const offered = async cwd => (await finder.agents(placeOf(box, cwd))).map(({id}) => id).sort();
      t.deepEqual(await offered(box.project), ['aider', 'claude', 'codex', 'copilot', 'gemini', 'qwen']);
      t.false((await offered(box.home)).includes('qwen'));
      for (const [id, expected] of Object.entries({
        codex: {file: codex},
        gemini: {file: gemini, env: {GEMINI_API_KEY: 'two\nlines', TMUX: undefined, REPRISE_PANE: undefined}},
        qwen: {file: qwen},
        claude: {file: claude, flags: ['--model', 'big one'], env: {CLAUDE_CONFIG_DIR: `${box.home}/work`}},
        copilot: {file: copilot, flags: ['--banner']},
        aider: {file: jail, lead: ['--net=none', 'aider']},
      }))
        t.like(await find(box, id, finder), {lead: [], flags: [], ...expected}, id);
      t.is(await find(box, 'pi', finder), undefined);
      t.false(existsSync(box.path('../ran')));
    },
  );
}

for (const [name, shell] of Object.entries(SHELLS))
  needing(name)(
    `${name}: a definition keeps its words whole, and what it takes from the environment`,
    async t => {
      const box = new Sandbox(t);
      const claude = program(box, 'own/claude');
      const text = "it's\n-> two\tlines é";
      useShell(box, name, {
        interactive: [
          shell.function('claude', `env -u KEY ~/own/claude --system-prompt "${text}" ${shell.args}`),
        ],
      });
      const {file, lead, flags} = await find(box, 'claude');
      t.deepEqual([file, lead, flags], ['/usr/bin/env', ['-u', 'KEY', claude], ['--system-prompt', text]]);
    },
  );

test("asking bash leaves its history alone, and sees what a function's subshell unsets", async t => {
  const box = new Sandbox(t);
  const file = program(box, 'own/claude');
  const history = box.write('../.bash_history', 'make\n');
  useShell(box, 'bash', {
    interactive: [
      `set -e; export KEY=1; PROMPT_COMMAND='history -w; builtin history -w'`,
      `claude() ( [[ "it's" ]]; unset KEY; ~/own/claude "$@" --name 'a b' )`,
    ],
  });
  t.like(await find(box, 'claude'), {file, flags: ['--name', 'a b'], env: {KEY: undefined}});
  t.is(readFileSync(history, 'utf8'), 'make\n');
});

test('an agent on PATH starts no shell, unless its interpreter is missing there', async t => {
  const box = new Sandbox(t);
  useShell(box, 'bash', {interactive: ['touch ~/asked', 'PATH=~/nvm:$PATH']});
  program(box, 'nvm/runtime');
  box.install('claude', '#!/usr/bin/env node\n');
  const codex = box.install('codex', '#!/usr/bin/env runtime\n');
  t.like(await find(box, 'claude'), {isFromShell: false});
  t.false(existsSync(box.path('../asked')));
  const {file, env} = await find(box, 'codex');
  t.deepEqual([file, env.PATH.split(':')[0]], [codex, box.path('../nvm')]);
});

for (const [does, line, ...programs] of [
  ['read the terminal', 'read answer; read answer </dev/tty'],
  ['exec tmux where it is not running', '[ -z "$TMUX" ] && exec tmux', 'tmux'],
  ['exec Reprise outside a pane', '[ -z "$REPRISE_PANE" ] && exec reprise'],
  // The wrapper passes on the end of its input during the pause, and the shell's line editor never sees it.
  ['exec a pty wrapper', '[ -z "$WRAPPED" ] && WRAPPED=1 exec script -q /dev/null; sleep 0.1', 'script'],
  ['leave the folder and set strict options', 'cd /; set -u -o noclobber'],
])
  needing(...programs)(`start-up files that ${does} still answer`, async t => {
    const box = new Sandbox(t);
    const file = program(box, 'own/claude');
    useShell(box, 'bash', {interactive: [line, 'alias claude=~/own/claude']});
    t.like(await find(box, 'claude'), {file});
    t.deepEqual(box.filesHolding('printenv'), []);
  });

for (const [name, line, ...more] of [
  ['fish', 'exec fish'],
  ['zsh', 'script -qc zsh /dev/null', 'HISTFILE=~/history SAVEHIST=9; setopt share_history'],
])
  needing(name, 'script')(
    `start-up files that end in "${line}" lead to what that shell provides`,
    async t => {
      const box = new Sandbox(t);
      const file = program(box, 'own/claude');
      useShell(box, name, {interactive: [SHELLS[name].alias('claude', '~/own/claude'), ...more]});
      useShell(box, 'bash', {interactive: [line]});
      t.like(await find(box, 'claude'), {file, env: {HISTORY_IGNORE: undefined}});
      t.deepEqual(box.filesHolding('printenv'), []);
    },
  );

test("what the first shell prints after a wrapper's shell has answered changes nothing", t => {
  const wrapped = `M\r\nshell\r\nzsh\r\nM\r\nenv\r\n${ASKING}=M\0FROM=zsh\0M\r\nover\r\n`;
  const first = `M\n=claude\nalias claude=other\nM\nenv\n${ASKING}=M\0FROM=bash\0`;
  const expected = {env: {[ASKING]: 'M', FROM: 'zsh'}, definitions: new Map(), trace: [], shell: 'zsh'};
  for (let length = 0; length <= first.length; length++)
    t.deepEqual(readAnswer(wrapped + first.slice(0, length), 'M'), expected);
});

for (const [does, line] of [
  ['hang', 'sleep 600'],
  ['exit', 'exit 1'],
])
  needing('setsid', 'ssh-agent')(
    `where interactive files ${does}, the login files answer and nothing is left`,
    async t => {
      const box = new Sandbox(t);
      const starting = ['sleep 600 & echo $! >>~/pids', 'setsid sleep 600 & echo $! >>~/pids'];
      useShell(box, 'bash', {
        login: ['export FROM=login', ...starting, 'eval $(ssh-agent)', 'echo $SSH_AGENT_PID >>~/pids'],
        interactive: [line],
      });
      const script = shell => surveyScript(shell, []);
      const question = {
        file: '/bin/bash',
        args: ['-l'],
        ...placeOf(box),
        script,
        timeoutMs: does === 'hang' ? 3000 : undefined,
      };
      t.like((await askShell(question)).env, {FROM: 'login', SSH_AUTH_SOCK: undefined});
      const pids = readFileSync(box.path('../pids'), 'utf8').trim().split('\n').map(Number);
      t.true(pids.length >= 6);
      await until(
        () => !pids.some(isAlive),
        () => `the end of ${pids.filter(isAlive)} of ${pids}`,
      );
    },
  );

test("a definition that only shares an agent's name is not taken for it", t => {
  for (const [definition, isAgent] of [
    ["alias pi='ssh pi@raspberry'\n", false],
    ["pi='pip install'\n", false],
    [
      "# Defined in /pi.fish\nfunction pi --description 'alias pi=pnpm install'\n  pnpm install $argv\nend\n",
      false,
    ],
    ["alias pi='npx pi@latest'\n", true],
    ['pi () {\n  load_nvm\n  $0 "$@"\n}\n', true],
  ])
    t.is(startsAgent('pi', definition), isAgent, definition);
});
