import {mkdirSync} from 'node:fs';
import {join} from 'node:path';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';

test('the picker opens any folder or a recent project, and last-project goes to and fro', async t => {
  const box = new Sandbox(t);
  for (const name of ['code/my api', 'code/web', 'code/.hidden'])
    mkdirSync(join(box.home, name), {recursive: true});
  const terminal = await box.attach();
  const isIn = title => terminal.until(() => terminal.bar.startsWith(` ${title} `));
  const lastProject = () => terminal.keys('C-b', ':', 'last-project', 'Enter');
  lastProject();
  await terminal.shows('No other project has been open');

  terminal.keys('C-b', 's', 'Down', 'Enter');
  await terminal.shows('~/code');
  terminal.keys('co');
  await terminal.shows(/> ~\/co .*\n.*\n.* ~\/code/);
  terminal.keys('Tab');
  await terminal.shows('~/code/web');
  t.notRegex(terminal.text, /hidden/);
  terminal.keys('API');
  await terminal.shows(/> ~\/code\/API .*\n.*\n.* ~\/code\/my api/);
  terminal.keys('Enter');
  await isIn('my api');

  // Enter and what follows it may come before the folders are listed.
  terminal.keys('C-b', 'w', '../we', 'Enter', 'basename "$PWD"-here', 'Enter');
  await terminal.shows('web-here');
  terminal.keys('C-b', 'w', '/no/such', 'Enter');
  await terminal.shows('/no/such is not a folder');
  for (const title of ['my api', 'web', 'my api']) {
    lastProject();
    await isIn(title);
  }

  // Its workspace goes with its last pane, and the project stays among the recent ones.
  await box.run('close', '-t', '%3', '--yes');
  await box.run('stop');
  lastProject();
  await isIn('shop');
  terminal.keys('C-b', 's');
  await terminal.shows(/ web +recent/);
  terminal.keys('web', 'Enter');
  await isIn('web');
  await box.run('-C', join(box.home, 'code/my api'), 'delete', '--yes');
  t.deepEqual(await box.json('folders'), [join(box.home, 'code/web'), box.path('')]);
});

test('a split takes a size and a side, and the focus can go back or stop at the edge', async t => {
  const box = new Sandbox(t);
  mkdirSync(box.path('web'));
  await box.run('-d');
  await box.run('split', '-h', '-l', '25%', '-c', 'web');
  await box.run('split', '-v', '-f', '-b', '-l', '5');
  const panes = async () =>
    (await box.json('list')).map(
      ({id, width, height, focused}) => `${id}${focused ? '*' : ''} ${width}x${height}`,
    );
  t.deepEqual(await panes(), ['%3* 80x5', '%1 59x16', '%2 20x16']);
  await box.run('select-pane', '--previous');
  await box.run('select-pane', '--right', '--no-wrap');
  t.is((await panes())[2], '%2* 20x16');
  await box.run('new-tab', '--here');
  t.like(await box.pane('%4'), {cwd: box.path('web')});
});
