// Installs the package outside the checkout in each way, as a user would, and runs the main job with what was installed.
import {existsSync, readdirSync, readFileSync, realpathSync, symlinkSync} from 'node:fs';
import {delimiter, join} from 'node:path';
import {pathToFileURL} from 'node:url';
import which from 'which';
import {untilSaved} from '../support/history-files.js';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {CHECKOUT, Machine} from './machine.js';

/** The commands on the README's first screen, without their comments. */
const OFFERED = /```sh\n(.*?)\n```/s
  .exec(readFileSync(join(CHECKOUT, 'README.md'), 'utf8'))[1]
  .split('\n')
  .map(line => line.replace(/ +#.*/, ''));

test('the README offers no way to install that is not tested here', t => {
  t.regex(OFFERED[0], /^npm install -g /);
  t.deepEqual(OFFERED.slice(1), ['reprise', 'npm start', 'npm test']);
});

const WAYS = {
  "by the README's command": async machine => {
    await machine.run(await machine.clone(), 'sh', '-ec', OFFERED[0]);
    return machine.globalInstallation;
  },
  "from npm pack's tarball, with no install scripts": async machine => {
    const tarball = await machine.run(machine.root, 'npm', 'pack', '--silent', CHECKOUT);
    await machine.run(machine.root, 'npm', 'install', '-g', '--ignore-scripts', `./${tarball}`);
    return machine.globalInstallation;
  },
  "from a git URL, as a project's dependency": async machine => {
    const {prefix} = machine;
    await machine.run(
      prefix,
      'npm',
      'install',
      '--prefix',
      prefix,
      `git+${pathToFileURL(await machine.clone())}`,
    );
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
  await untilSaved(box, '%3', 'marker-42');
  await box.crash();

  const after = await box.attach({cols: 120});
  await after.shows(/\n\d+\n.*restored from previous session/s);
  for (const [pane, word] of Object.entries(words)) {
    await box.prompt(pane, 'again');
    t.regex(await box.run('capture', '-t', pane), new RegExp(`^heard: ${word}, again$`, 'm'));
  }
}

for (const [way, install] of Object.entries(WAYS)) {
  test(`installed ${way}, it needs no compiler, runs the main job and has its manual`, async t => {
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

test('"npm start" in a fresh clone needs no compiler, opens a shell and revives it', async t => {
  const machine = new Machine(t);
  const cwd = await machine.clone();
  const box = new Sandbox(t, {program: join(cwd, 'dist/cli.js')});
  symlinkSync(which.sync('npm'), join(box.bin, 'npm'));
  // This one command installs and then runs Reprise, which gets no network, so the packages come from npm's cache.
  const env = {...(await machine.offlineSettings()), PATH: machine.compilers + delimiter + box.env.PATH};
  const {status, stderr} = await box.exec(['npm', 'start', '--', '-d'], {cwd, env});
  t.is(status, 0, stderr);
  t.false(existsSync(machine.mark));

  const before = box.terminal(['npm', 'start'], {cwd, env});
  await before.shows('1 shell');
  before.keys('echo marker-$((6 * 7))', 'Enter');
  await before.shows('marker-42');
  await box.run('kill-server');
  await box.terminal(['npm', 'start'], {cwd, env}).shows(/marker-42.*restored from previous session/s);
  t.is(await machine.run(cwd, 'git', 'status', '--porcelain'), '');
});
