import {readFileSync, renameSync} from 'node:fs';
import {join} from 'node:path';
import {shellInProcess, SHELLS, shellsNamed} from '../support/shell-in-process.js';

const VI_MODE = {bash: 'set -o vi; set -u', zsh: 'bindkey -v; set -u', fish: 'fish_vi_key_bindings'};
const QUESTION = {
  bash: "read -e -p 'name? ' answer",
  zsh: "vared -c -p 'name? ' answer",
  fish: "read -P 'name? ' answer",
};
const read = (shell, name) => readFileSync(join(shell.home, name), 'utf8');

/** Lets time pass until the line is at the prompt. */
const offered = (shell, pattern) =>
  shell.waitFor(async () => {
    await shell.clock.advance(500);
    return pattern.test(shell.screen());
  });

for (const kind of SHELLS) {
  const {name, file, test} = kind;

  test(`${file}: the line comes back as typed, and only Enter runs it`, async t => {
    const shell = await shellInProcess(t, kind, {rc: `${VI_MODE[name]}\nalias add='tee -a'`});
    // Fish drops control characters from a paste.
    const text = `hi! é 漢 %41;${name === 'fish' ? '' : '\t\x01'}\nsecond`;
    const line = `printf %s '${text}' | add "the log" && ~/serve`;
    await shell.atPrompt();
    // Before 5.1, bash takes a bracketed paste without asking for one.
    shell.enter(`\x1b[200~${line}\x1b[201~`);
    await shell.serving();
    t.deepEqual([shell.line(), read(shell, 'the log')], [line, text]);

    for (let round = 0; round < 2; round++) {
      await shell.relaunch();
      await offered(shell, /&& ~\/serve$/);
      t.is(read(shell, 'the log'), text);
    }
    shell.press('Enter');
    await shell.serving();
    t.deepEqual([shell.line(), read(shell, 'the log')], [line, text + text]);
    await shell.endServing();
    t.is(shell.line(), undefined);
  });

  test(`${file}: a line that was completed, recalled, repeated, hidden or suspended is known`, async t => {
    const rc = {bash: 'HISTCONTROL=ignoreboth', zsh: 'setopt hist_ignore_space hist_ignore_dups', fish: ''};
    const shell = await shellInProcess(t, kind, {rc: rc[name], files: {'notes.txt': ''}});
    const cases = [
      [['~/serve not', '\t', '-'], '~/serve notes.txt -'],
      [['Up'], '~/serve notes.txt -'],
      [['~/serve notes.txt -'], '~/serve notes.txt -'],
      [[' ~/serve  - "notes.txt"'], ' ~/serve  - "notes.txt"'],
    ];
    await shell.atPrompt();
    for (const [keys, line] of cases) {
      for (const key of keys)
        if (key === 'Up' || key === '\t') shell.press(key === 'Up' ? key : 'Tab');
        else shell.pane.input.text(key);
      shell.press('Enter');
      await shell.serving();
      t.is(shell.line(), line);
      await shell.endServing();
    }

    await shell.serve(' ~/serve');
    await shell.relaunch();
    await offered(shell, /> {2}~\/serve$/);
    shell.press('Enter');
    await shell.serving();
    t.is(shell.line(), ' ~/serve');
    await shell.endServing();

    shell.enter('~/serve');
    for (let round = 0; round < 2; round++) {
      await shell.serving();
      t.is(shell.line(), '~/serve');
      shell.press('C-z');
      await shell.atPrompt();
      t.is(shell.line(), undefined);
      shell.enter('fg');
    }
  });

  test(`${file}: the line answers no question, and joins neither type-ahead nor a script's text`, async t => {
    const shell = await shellInProcess(t, kind);
    await shell.serve();
    shell.setRc(`${QUESTION[name]}\necho "got [$answer]"`);
    await shell.relaunch();
    await shell.shows(/name\?$/);
    await shell.clock.advance(60_000);
    shell.enter('me');
    await shell.shows(/got \[me\]\n>$/);
    await offered(shell, /> ~\/serve$/);

    shell.pane.input.clearForScript();
    shell.enter('echo one two');
    await shell.shows(/> echo one two\none two\n>$/);
    t.is(shell.line(), undefined);

    await shell.serve();
    shell.setRc('');
    await shell.relaunch();
    shell.pane.input.text('echo half');
    await shell.shows(/> echo half$/);
    await shell.clock.advance(1000);
    shell.press('Enter');
    await shell.shows(/> echo half\nhalf\n>$/);

    await shell.serve();
    await shell.relaunch();
    // The client passes on what was typed while it started, which may be just after the prompt.
    await shell.atPrompt();
    shell.press('Enter');
    await shell.shows(/>\n>$/);
    await offered(shell, />\n> ~\/serve$/);
    t.false(shell.pane.program.shell.isRunning);
    shell.press('C-u');
    t.is(shell.line(), undefined);
  });

  test(`${file}: a line that replaces the shell is forgotten, and what runs next is named`, async t => {
    const shell = await shellInProcess(t, kind, {rc: `alias reload='echo again; exec ${name} -l'`});
    await shell.atPrompt();
    shell.enter('reload');
    await shell.shows(/again\n>$/);
    await shell.waitFor(async () => (await shell.pane.refreshRecord(), shell.line() === undefined));
    shell.enter('nice sh -c "echo up; read line"');
    await shell.serving();
    await shell.pane.refreshRecord();
    t.like(shell.pane.commandLine.current, {text: 'nice sh -c "echo up; read line"', isGuess: true});
  });
}

const [bash] = shellsNamed('bash');

bash.test('what a program prints neither sets the line nor ends it', async t => {
  const marks = [
    'D;0',
    'D;0;reprise=',
    'A',
    'B',
    'C;cmdline_url=evil',
    'C;reprise=0;folder=/;cmdline_url=evil',
  ];
  const hostile = `${marks.map(mark => `\x1b]133;${mark}\x07`).join('')}`;
  const shell = await shellInProcess(t, bash, {files: {hostile}});
  await shell.serve('cat hostile; ~/serve');
  t.is(shell.line(), 'cat hostile; ~/serve');
});

bash.test(
  'a line that bash ignores and the keys do not spell is not mistaken for the one before',
  async t => {
    const shell = await shellInProcess(t, bash, {rc: 'HISTCONTROL=ignorespace'});
    await shell.serve();
    await shell.endServing();
    shell.press('Up', 'C-a');
    shell.enter(' nice ');
    await shell.serving();
    t.is(shell.line(), undefined);
  },
);

bash.test("a line that bash ignores is not mistaken for another shell's, in a shared history", async t => {
  const rc = `HISTCONTROL=ignorespace; export PROMPT_COMMAND='history -s from elsewhere $((++count))'`;
  const shell = await shellInProcess(t, bash, {rc});
  await shell.serve(' ~/serve');
  t.is(shell.line(), ' ~/serve');
});

bash.test('a line that changes folder comes back where it was typed, or not at all', async t => {
  const shell = await shellInProcess(t, bash, {files: {'web/name': ''}});
  await shell.serve('cd web && ~/serve');
  await shell.pane.refreshRecord();
  t.is(shell.pane.record.cwd, join(shell.home, 'web'));
  await shell.relaunch();
  await offered(shell, /^> cd web && ~\/serve$/);
  shell.press('Enter');
  await shell.serving();
  await shell.endServing();

  await shell.serve();
  const [from, to] = [join(shell.home, 'web'), join(shell.home, 'www')];
  renameSync(from, to);
  shell.mux.store.update(shell.mux.store.state, {moves: [{from, to, at: 0}]});
  await shell.relaunch();
  await offered(shell, /> ~\/serve$/);
  t.is(shell.pane.record.cwd, to);
  shell.press('C-u');

  await shell.serve('rm -r ../www; ~/serve');
  await shell.relaunch();
  await shell.shows(/\[this pane was running: rm -r ..\/www; ~\/serve\]\n/);
  t.is(shell.line(), undefined);
});

bash.test('a command that was killed is kept for as long as a shutdown takes', async t => {
  const shell = await shellInProcess(t, bash);
  await shell.atPrompt();
  shell.enter(`sh -c 'kill $$'`);
  await shell.shows(/Terminated.*\n>$/);
  await shell.clock.advance(4000);
  t.is(shell.line(), `sh -c 'kill $$'`);
  await shell.clock.advance(1000);
  t.is(shell.line(), undefined);
});

bash.test("an agent that is noticed before the shell's mark is read leaves no line", async t => {
  // Each of these sequences fills the screen, so the mark behind them waits for many turns of the event loop.
  const shell = await shellInProcess(t, bash, {
    rc: `PATH=~/bin:$PATH; PS0='${'\\e#8'.repeat(1000)}\\e[2J'`,
    files: {'bin/claude': '#!/bin/sh\n[ "$1" = --version ] && exec echo 2.1.0\necho up\nread line\n'},
  });
  shell.pane.resize({cols: 300, rows: 100});
  await shell.atPrompt();
  shell.enter('claude');
  await shell.waitFor(async () => {
    await shell.pane.refreshRecord();
    return shell.pane.watch;
  });
  await shell.serving();
  t.is(shell.line(), undefined);
});
