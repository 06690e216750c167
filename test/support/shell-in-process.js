// A real bash, zsh or fish in a pane of `mux-in-process.js`, with start-up files that the test writes.
import {mkdirSync, writeFileSync} from 'node:fs';
import {basename, dirname, join} from 'node:path';
import {parseKey} from '../../dist/base/input.js';
import {addTabs, lonePane} from '../../dist/mux/new-panes.js';
import {muxInProcess} from './mux-in-process.js';
import {needing} from './needing.js';
import test from './serial.js';
import {until} from './until.js';

/** The file that each reads as a login shell, and what gives it the prompt `> `. */
const START_UP = {
  bash: ['.bash_profile', "PS1='> '"],
  zsh: ['.zshrc', "PS1='> '"],
  fish: [
    '.config/fish/config.fish',
    "set fish_greeting; set fish_autosuggestion_enabled 0; function fish_prompt; echo '> '; end",
  ],
};

/** `~/serve` stands for a dev server. It says `up` whenever it gets the terminal, and ends at Enter with the status that was typed. */
const SERVE = `#!/bin/bash\ntrap 'echo up' CONT\necho up\nread status\nexit \${status:-0}\n`;

/** The system's three shells, and any other builds of them whose paths are in `REPRISE_TEST_SHELLS`. */
export const SHELLS = [
  ...Object.keys(START_UP).map(name => ({name, file: name, test: needing(name)})),
  ...(process.env.REPRISE_TEST_SHELLS?.split(':') ?? []).map(file => ({name: basename(file), file, test})),
];

export const shellsNamed = name => SHELLS.filter(shell => shell.name === name);

/** `rc` is added to the shell's start-up file. With `argv` the shell is a command, as after `new-tab --`. */
export async function shellInProcess(t, {name, file}, {rc = '', files, env, argv, settings} = {}) {
  const {mux, clock, workspace} = await muxInProcess(t);
  const home = workspace.record.project;
  const write = (path, text) => {
    mkdirSync(dirname(join(home, path)), {recursive: true});
    writeFileSync(join(home, path), text, {mode: 0o755});
  };
  const setRc = text => write(START_UP[name][0], `${START_UP[name][1]}\n${text}\n`);
  setRc(rc);
  write('serve', SERVE);
  // Without these folders, fish starts to make completions from every man page.
  for (const folder of ['.local/share', '.cache']) write(`${folder}/fish/generated_completions/none`, '');
  for (const [path, text] of Object.entries(files ?? {})) write(path, text);
  Object.assign(mux.config.settings, settings);

  const tab = lonePane(workspace, {kind: argv ? 'command' : 'shell', cwd: home, argv: argv ?? []});
  const adding = addTabs(workspace, [tab], {
    env: {HOME: home, PATH: '/usr/bin:/bin', SHELL: file, LANG: 'C.UTF-8', ...env},
    focus: true,
  });
  mux.store.update(mux.store.state, {workspaces: [workspace.record]});
  await adding;
  const pane = workspace.pane(tab.tree);

  const screen = () => pane.output.capture().trimEnd();
  const waitFor = check => until(check, () => `${check} with:\n${screen()}`);
  const press = (...keys) => keys.forEach(key => pane.input.key(parseKey(key)));
  const shell = {
    mux,
    clock,
    pane,
    home,
    write,
    setRc,
    screen,
    waitFor,
    press,
    line: () => pane.commandLine.current?.text,
    shows: pattern => waitFor(() => pattern.test(screen())),
    atPrompt: () => waitFor(() => !pane.program?.shell?.isRunning && /(^|\n)(.*\S )?>$/.test(screen())),
    enter(line) {
      pane.input.text(line);
      press('Enter');
    },
    /** Waits until `serve` has the terminal. */
    serving: () => shell.shows(/up$/),
    async serve(line = '~/serve') {
      await shell.atPrompt();
      shell.enter(line);
      await shell.serving();
    },
    async endServing() {
      press('Enter');
      await shell.atPrompt();
    },
    /** Starts the shell afresh, as a revival does, on an empty screen. */
    relaunch: () =>
      pane.launcher.relaunch(() => {
        pane.output.write(Buffer.from('\x1b[H\x1b[J'));
        pane.output.clearHistory();
      }),
  };
  return shell;
}
