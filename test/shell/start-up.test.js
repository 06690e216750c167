// Each shell is started with and without the integration, and what it and its children see must be the same.
import {readFileSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {withIntegration} from '../../dist/mux/launch/shell-integration.js';
import test from '../support/serial.js';
import {shellInProcess, shellsNamed} from '../support/shell-in-process.js';

const logging = (names, more = '') =>
  Object.fromEntries(names.map(name => [name, `echo ${name} >>~/log; PS1='> '\n${more}\n`]));

/** Enters some lines at each start, and compares the file `log`. Resolves to its text. */
async function sameLog(t, kind, options, lines) {
  const shell = await shellInProcess(t, kind, options);
  const logs = [];
  for (const isOn of [true, false]) {
    if (!isOn) {
      rmSync(join(shell.home, 'log'));
      shell.mux.config.settings.shellIntegration = false;
      await shell.relaunch();
    }
    await shell.atPrompt();
    for (const [at, line] of lines.entries()) {
      shell.enter(`echo "#"${at}; ${line}`);
      await shell.shows(new RegExp(`#${at}\n(.*\\S )?>$`));
    }
    await shell.serve();
    t.is(shell.line(), isOn ? '~/serve' : undefined);
    await shell.endServing();
    logs.push(readFileSync(join(shell.home, 'log'), 'utf8'));
  }
  t.is(logs[0], logs[1]);
  return logs[0];
}

const BASH_STATE = '{ echo $0 $- $HISTFILE $MAILCHECK $kept; shopt; set -o; env | sort; } >>log';
/** This is the usual way to run something before each command. It fails if anything follows its own last hook. */
const DEBUG_TRAP = `trap '[[ $ready ]] && echo "before $BASH_COMMAND" >>~/log; ready=' DEBUG`;

/** Bash-preexec sets its trap at the first prompt, and passes over commands whose output is not the terminal. */
const LATE_TRAP = `hook() { [[ -t 1 && $ready ]] || return 0; echo "before $BASH_COMMAND" >>~/log; ready=; }
PROMPT_COMMAND='trap hook DEBUG; ready=1'`;

for (const kind of shellsNamed('bash')) {
  const {file, test} = kind;
  const files = logging(['.bash_profile', '.bash_login', '.profile', '.bashrc', 'other'], 'declare kept=yes');

  test(`${file}: reads the same files, and has the same options and environment`, async t => {
    const first = async options => (await sameLog(t, kind, {files, ...options}, [BASH_STATE])).split('\n')[0];
    t.is(await first({env: {ENV: '/an/env'}}), '.bash_profile');
    t.is(await first({argv: [file]}), '.bashrc');
    t.is(await first({settings: {shell: `${file} --rcfile other -o vi`}}), 'other');
  });

  test(`${file}: prompt commands get the status, and do nothing more in a child`, async t => {
    const hook = `'echo "status $? \${_//*ready*}" >>~/log; PS1="$PWD > "'`;
    const child = `bash --norc -i <<<false 2>&1 | grep -c '133\\|reprise_' >>log`;
    const rc = `IFS=$'\\n'; export PS1 PS0 PROMPT_COMMAND=${hook}; : ''`;
    t.regex(await sameLog(t, kind, {rc}, ['false word', child]), /status 1 word\n(.*\n)*status 1 false\n0\n/);
    const trapped = `PROMPT_COMMAND=${hook}'; ready=1'; ${DEBUG_TRAP}`;
    t.regex(await sameLog(t, kind, {rc: trapped}, ['false word']), /before echo "#"0\nstatus 1 /);
    t.regex(await sameLog(t, kind, {rc: LATE_TRAP}, ['true']), /^before echo "#"0\nbefore ~\/serve\n$/);
  });
}

const [bash] = shellsNamed('bash');

bash.test(
  'a start-up file that execs another shell passes nothing on, and what that shell ran is only named',
  async t => {
    const shell = await shellInProcess(t, bash, {rc: `export PS1; exec sh`});
    await shell.atPrompt();
    shell.enter(`env | grep -c '^ENV=\\|REPRISE_SHELL'`);
    await shell.shows(/\n0\n>$/);

    await shell.serve('nice sh -c "echo up; read line"');
    await shell.pane.refreshRecord();
    shell.setRc('');
    await shell.relaunch();
    await shell.shows(/^\[this pane was running: nice sh -c "echo up; read line"\]\n>$/);
    await shell.clock.advance(1000);
    shell.enter('echo one');
    await shell.shows(/\n> echo one\none\n>$/);
    t.is(shell.line(), undefined);
  },
);

for (const kind of shellsNamed('zsh'))
  kind.test(`${kind.file}: reads the same files, wherever ZDOTDIR leads`, async t => {
    const state = '{ echo $0 $- ${(t)ZDOTDIR} $HISTFILE; setopt; env | sort; } >>log';
    const hooks = `export PS1; note() { echo "status $?" >>~/log; PS1='> ' }; precmd_functions=(note); preexec_functions=()`;
    const files = {
      ...logging(['.zshenv'], 'ZDOTDIR=~/z'),
      ...logging(['z/.zshenv', 'z/.zprofile', 'z/.zshrc', 'z/.zlogin'], hooks),
    };
    const rest = 'z/.zprofile\nz/.zshrc\nz/.zlogin\n';
    const log = await sameLog(t, kind, {files}, [state, 'false']);
    t.true(log.startsWith(`.zshenv\n${rest}`) && log.includes('status 1'));
    t.true((await sameLog(t, kind, {files, env: {ZDOTDIR: 'z'}}, [state])).startsWith(`z/.zshenv\n${rest}`));
  });

for (const kind of shellsNamed('fish'))
  kind.test(`${kind.file}: reads the same files, and its prompt gets the status`, async t => {
    const rc = `echo config >>~/log; function fish_prompt; echo "[$pipestatus] > "; end`;
    const files = {'.config/fish/conf.d/a.fish': 'echo conf.d >>~/log'};
    const state = 'begin; status is-login; echo $status; env | sort; end >>log';
    t.regex(await sameLog(t, kind, {rc, files}, [state]), /^conf.d\nconfig\n0\n/);
    const shell = await shellInProcess(t, kind, {rc});
    await shell.atPrompt();
    shell.enter('false | true');
    await shell.shows(/\[1 0\] >$/);
  });

test('a shell whose arguments or environment could change what it reads is started untouched', t => {
  const start = (line, env = {}) => {
    const [file, ...args] = line.split(' ');
    return withIntegration({file, args, env, cwd: '/'}, 'token');
  };
  const untouched = [
    'sh -l',
    'nu',
    'bash --posix',
    'bash -o posix',
    'bash -c ls',
    'bash -r',
    'zsh -f',
    'fish -P',
  ];
  for (const line of untouched) t.is(start(line), undefined, line);
  t.is(start('bash -l', {POSIXLY_CORRECT: '1'}), undefined);
  t.is(start('bash -l', {'BASH_FUNC_a-b%%': '() { :; }'}), undefined);
  t.is(start('bash --noprofile -il').env.REPRISE_SHELL_FILES, 'none');
  t.deepEqual(start('bash --norc').args, ['--posix', '--norc']);
});
