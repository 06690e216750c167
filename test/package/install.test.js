// Installs the package outside the checkout, as a user would, and runs the main job with what was installed.
import {execFile} from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import {tmpdir} from 'node:os';
import {delimiter, join} from 'node:path';
import {fileURLToPath, pathToFileURL} from 'node:url';
import {promisify} from 'node:util';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const COMPILERS = ['cc', 'c++', 'gcc', 'g++', 'clang', 'clang++', 'make', 'python', 'python3'];

/** A folder to install into, where every compiler fails and leaves a mark. */
class Machine {
  constructor(t) {
    this.root = realpathSync(mkdtempSync(join(tmpdir(), 'reprise-install-')));
    t.teardown(() => rmSync(this.root, {recursive: true, force: true}));
    this.prefix = this.#folder('prefix');
    this.mark = join(this.root, 'compiled');
    const bin = this.#folder('bin');
    for (const name of COMPILERS)
      writeFileSync(join(bin, name), `#!/bin/sh\ntouch '${this.mark}'\nexit 1\n`, {mode: 0o755});
    this.env = {...process.env, PATH: bin + delimiter + process.env.PATH};
  }

  async run(cwd, file, ...args) {
    return (await promisify(execFile)(file, args, {cwd, env: this.env})).stdout.trim();
  }

  /** The URL of a repository that holds the checkout's files as they are now, committed or not. */
  async repository() {
    const folder = this.#folder('repository');
    const listed = await this.run(
      CHECKOUT,
      'git',
      'ls-files',
      '-z',
      '--cached',
      '--others',
      '--exclude-standard',
    );
    for (const path of listed.split('\0').filter(path => path && existsSync(join(CHECKOUT, path))))
      cpSync(join(CHECKOUT, path), join(folder, path));
    const identity = ['-c', 'user.name=A', '-c', 'user.email=a@example.com', '-c', 'commit.gpgsign=false'];
    for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'All']])
      await this.run(folder, 'git', ...args);
    return `git+${pathToFileURL(folder)}`;
  }

  /** Packs a folder or a URL, and installs the tarball globally. */
  async packAndInstall(source, ...flags) {
    const tarball = (await this.run(this.root, 'npm', 'pack', source)).split('\n').at(-1);
    await this.run(
      this.root,
      'npm',
      'install',
      '--global',
      '--prefix',
      this.prefix,
      ...flags,
      `./${tarball}`,
    );
    return {program: join(this.prefix, 'bin/reprise'), folder: join(this.prefix, 'lib/node_modules/reprise')};
  }

  #folder(name) {
    mkdirSync(join(this.root, name));
    return join(this.root, name);
  }
}

const WAYS = {
  "npm pack's tarball": machine => machine.packAndInstall(CHECKOUT),
  'a git URL, packed and then installed with no scripts': async machine =>
    machine.packAndInstall(await machine.repository(), '--ignore-scripts'),
  "a git URL, as a project's dependency": async machine => {
    const {prefix} = machine;
    await machine.run(prefix, 'npm', 'install', '--prefix', prefix, await machine.repository());
    return {program: join(prefix, 'node_modules/.bin/reprise'), folder: join(prefix, 'node_modules/reprise')};
  },
};

async function runMainJob(t, program) {
  const box = new Sandbox(t, {program}).installAgents();
  const before = await box.attach({args: ['--layout', 'pair'], cols: 120});
  const words = {'%1': 'apple', '%2': 'brick'};
  for (const [pane, word] of Object.entries(words)) await box.prompt(pane, word);
  before.keys('C-b', 'c', 'seq 100; echo marker-$((6 * 7))', 'Enter');
  await before.shows('marker-42');
  await until(() => box.files(join(box.dataDir, 'scrollback/3')).some(path => path.endsWith('.seg')));
  await box.crash();

  const after = await box.attach({cols: 120});
  await after.shows(/\n\d+\n.*restored from previous session/s);
  for (const [pane, word] of Object.entries(words)) {
    await box.prompt(pane, 'again');
    t.regex(await box.run('capture', '-t', pane), new RegExp(`^heard: ${word}, again$`, 'm'));
  }
}

for (const [way, install] of Object.entries(WAYS)) {
  test(`installed from ${way}, it needs no compiler, runs the main job and has its manual`, async t => {
    const machine = new Machine(t);
    const {program, folder} = await install(machine);
    t.false(existsSync(machine.mark));
    t.true(realpathSync(program).startsWith(machine.prefix));
    t.deepEqual(
      readdirSync(folder).filter(name => ['src', 'test', 'scripts'].includes(name)),
      [],
    );
    const isGlobal = folder.startsWith(join(machine.prefix, 'lib'));
    for (const section of [1, 5]) {
      const page = `reprise.${section}`;
      const installed = isGlobal ? join(machine.prefix, `share/man/man${section}`) : join(folder, 'man');
      t.is(readFileSync(join(installed, page), 'utf8'), readFileSync(join(CHECKOUT, 'man', page), 'utf8'));
    }
    await runMainJob(t, program);
  });
}
