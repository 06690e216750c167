import {existsSync, readdirSync, rmSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import which from 'which';
import {twoMachines} from '../support/host.js';
import {withSshd as test} from '../support/needing.js';
import {CHECKOUT, Machine} from './machine.js';

test('an installed Reprise offers to put itself on a host that has none, and then attaches there', async t => {
  const machine = new Machine(t);
  const tarball = await machine.run(machine.root, 'npm', 'pack', '--silent', CHECKOUT);
  // This also fills npm's cache, from which the host installs, since it has no network.
  await machine.run(machine.root, 'npm', 'install', '-g', '--ignore-scripts', `./${tarball}`);
  const {near, far} = twoMachines(t);
  const settings = Object.entries(await machine.offlineSettings());
  far.write(
    '../.npmrc',
    settings
      .map(([name, value]) => `${name.slice('npm_config_'.length).replaceAll('_', '-')}=${value}\n`)
      .join(''),
  );
  symlinkSync(which.sync('npm'), join(far.bin, 'npm'));
  for (const {bin} of [near, far]) rmSync(join(bin, 'reprise'));
  symlinkSync(machine.globalInstallation.program, join(near.bin, 'reprise'));

  t.regex((await near.attempt('--host', 'box', 'install')).stderr, /no terminal to ask on; add --yes/);
  const terminal = near.terminal(['reprise', '--host', 'box', '-C', 'shop'], {cols: 120});
  await terminal.shows(
    /box has no Reprise\. Install Reprise 0\S+ there with npm, under ~\/\.local\? \(y\/n\)/,
  );
  t.false(existsSync(join(far.home, '.local')));
  terminal.keys('y', 'Enter');
  await terminal.until(() => terminal.bar.startsWith(' box:shop'));
  terminal.keys('echo marker-$((6 * 7))', 'Enter');
  await terminal.shows('marker-42');
  t.deepEqual(readdirSync(join(far.home, '.local/lib/node_modules/reprise')).sort(), [
    'agents.json',
    'dist',
    'docs',
    'hooks',
    'layouts',
    'man',
    'node_modules',
    'package.json',
  ]);

  await near.run('--host', 'box', 'install', '--yes');
  await near.run('--host', 'box', 'restart');
  t.regex(await near.run('capture', '-t', 'box:%1'), /marker-42/);
});
