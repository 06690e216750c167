import {needing} from '../../support/needing.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';

const SHELLS = {
  bash: [['bash', '--norc'], 'source <(reprise completions bash)'],
  zsh: [['zsh', '-f'], 'autoload -U compinit; compinit -u -D; source <(reprise completions zsh)'],
  fish: [['fish', '--no-config'], 'set fish_autosuggestion_enabled 0; reprise completions fish | source'],
};

const COMPLETED = {
  'save-l': 'save-layout',
  'new-tab --ag': 'new-tab --agent',
  'new-tab --agent cla': 'new-tab --agent claude',
  '--layout agent-s': '--layout agent-shell',
  '--layout=agent-s': '--layout=agent-shell',
  '-w main capture -t my': '-w main capture -t my\\ logs',
  'capture -t my\\ l': 'capture -t my\\ logs',
  'capture -t "my l': 'capture -t "my logs"',
  'set copyMode.k': 'set copyMode.keys',
  'set copyMode.keys em': 'set copyMode.keys emacs',
  '-C fol': '-C folder/',
};

for (const [name, [argv, setUp]] of Object.entries(SHELLS)) {
  needing(name)(`${name} completes commands, options, their values and files`, async t => {
    const box = new Sandbox(t);
    box.write('folder/file', '');
    await box.run('new-tab', '--name', 'my logs');
    const terminal = box.terminal(argv, {rows: 40});
    terminal.keys(`${setUp}; echo set''-up`, 'Enter');
    await terminal.shows('set-up');
    for (const [typed, completed] of Object.entries(COMPLETED)) {
      terminal.keys('C-u', `reprise ${typed}`, 'Tab');
      await terminal.until(() => terminal.lines[terminal.cursor.y].endsWith(`reprise ${completed}`));
    }
    t.notRegex(terminal.text, /error|not found/i);
  });
}

test("the prompt and a shell complete a worktree's branch", async t => {
  const box = new Sandbox(t);
  const git = 'git -c user.name=Ann -c user.email=ann@example.com';
  const made = `git init -q && ${git} commit -q --allow-empty -m first && git worktree add -q -b fix/retry ../side`;
  t.like(await box.exec(['sh', '-c', made]), {status: 0});
  t.is(await box.run('completions', 'bash', '--', 'worktree', 'discard', ''), 'fix/retry');
  const terminal = await box.attach();
  terminal.keys('C-b', ':', 'worktree land f', 'Tab', '--keep');
  await terminal.shows('worktree land fix/retry --keep');
});
