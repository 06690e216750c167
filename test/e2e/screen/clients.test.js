import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';

test('each client has its own tab at its own size, and a smaller one that comes or passes shrinks nothing', async t => {
  const box = new Sandbox(t);
  const sizes = async () => (await box.json('list')).map(({width, height}) => `${width}x${height}`);
  const large = await box.attach({cols: 120, rows: 40});
  large.keys('echo one-$((0 + 1))', 'Enter');
  await large.shows('one-1');
  const small = await box.attach({cols: 60, rows: 15});
  await small.shows('one-1');
  t.deepEqual(await sizes(), ['120x39']);

  small.keys('C-b', 'c', 'stty size', 'Enter');
  await small.shows('14 60');
  large.keys('stty size', 'Enter');
  await large.shows(/one-1[^]*39 120/);
  small.keys('C-b', 'l');
  await small.shows('39 120');
  t.deepEqual(await sizes(), ['120x39', '60x14']);

  // A command that is typed in a pane moves the client that shows it, though another was used since.
  small.keys('C-b', 'l');
  await small.shows('14 60');
  await box.run('send', '-t', '%1', '--enter', 'reprise new-tab -n third');
  await large.hides('one-1');
  large.keys('stty size', 'Enter');
  await large.shows('39 120');
  t.regex(small.text, /14 60/);

  // A tab that closes sends each client back to its own last one.
  await box.run('close', '-t', '%3', '--yes');
  await large.shows('one-1');
  t.regex(small.text, /14 60/);
  small.keys('C-b', 'd');
  await small.ended();
  t.deepEqual(await sizes(), ['120x39', '120x39']);
});

test('with baseIndex 0, tabs are numbered from 0 in commands and listings', async t => {
  const box = new Sandbox(t);
  await box.run('set', 'baseIndex', '0');
  for (const name of ['a', 'b', 'c']) await box.run('new-tab', '-n', name);
  await box.run('move-tab', '-t', '2', '0');
  await box.run('select-tab', '1');
  t.deepEqual(
    (await box.json('list')).map(({tabNumber, tab, focused}) => [tabNumber, tab, focused]),
    [
      [0, 'c', false],
      [1, 'a', true],
      [2, 'b', false],
    ],
  );
});

test('a tab that two clients show takes the size of the one typed in last, and each client keeps its own bar', async t => {
  const box = new Sandbox(t);
  const large = await box.attach({cols: 120, rows: 40});
  const small = await box.attach({cols: 60, rows: 15});
  small.keys('stty size', 'Enter');
  for (const terminal of [small, large]) await terminal.shows('14 60');
  large.keys('seq 60; stty size', 'Enter');
  // The small client follows the cursor over a pane that it cannot hold.
  for (const terminal of [small, large]) await terminal.shows(/39 120\n\$\n shop {2}1 shell/);
  large.keys('C-b', 'd');
  await large.ended();
  t.like(await box.pane('%1'), {width: 60, height: 14});
});

test('a smaller client shows the whole of the focused pane, if it can hold it', async t => {
  const box = new Sandbox(t);
  const small = await box.attach({cols: 70, rows: 24});
  const large = await box.attach({cols: 120, rows: 40});
  large.keys('C-b', '%', 'C-b', '"', 'printf "%055d\\n" 42', 'Enter');
  await small.shows(/├ \w*sh ─+\n(.*\n)+.*│0{53}42\n/);
  large.keys('C-b', 'Left', 'printf "%055d\\n" 43', 'Enter');
  await small.shows(/^0{53}43 +│/m);
  t.like(await box.pane('%1'), {width: 60});
});

test("one client's prefix, overlay and copy mode leave another typing", async t => {
  const box = new Sandbox(t);
  const [one, other] = [await box.attach(), await box.attach()];
  one.keys('C-b', '[', 'C-b', '?');
  await one.shows('Keys and commands');
  other.keys('echo $((6 * 7))', 'Enter');
  await other.shows(/^(\$ )?42$/m);
  t.notRegex(other.text, /Keys and commands|\[0\/0]/);
});

test('a split tab with each overlay open survives tiny terminals, and comes back as it was', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  terminal.keys('C-b', '%', 'C-b', '"', 'C-b', '%', 'C-b', 'C-Left', 'echo $((6 * 7))', 'Enter');
  await terminal.shows('42');
  const sizes = async () => (await box.json('list')).map(({width, height}) => [width, height]);
  const before = await sizes();
  for (const [key, title] of Object.entries({
    '?': 'Keys and',
    w: 'Workspaces',
    x: 'Close',
    '[': '[0/',
    ',': 'name of',
  })) {
    terminal.keys('C-b', key);
    await terminal.shows(title);
    for (const [cols, rows] of [
      [12, 5],
      [5, 2],
      [2, 1],
      [80, 24],
    ]) {
      const written = terminal.raw.length;
      terminal.resize(cols, rows);
      await terminal.until(() => terminal.raw.includes('\x1b[2J', written));
    }
    terminal.keys('C-c');
    await terminal.hides(title);
  }
  await terminal.until(() => terminal.bar.includes('C-b ? help'));
  t.deepEqual(await sizes(), before);
});

test('a tiny terminal gets a shell, and a split that cannot fit is refused', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach({cols: 20, rows: 3});
  terminal.keys('stty size', 'Enter');
  await terminal.shows('2 20');
  terminal.keys('C-b', '"');
  await terminal.shows(/room|small/);
  t.is((await box.json('list')).length, 1);
});

test('with many tabs the bar keeps the active one in view, and marks a hidden one that calls', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  terminal.keys(...Array(11).fill(['C-b', 'c']).flat());
  await terminal.shows(/‹ .* 12 shell/);
  await box.run('send', '-t', '%1', '--enter', String.raw`printf '\a'`);
  await terminal.shows('‹!');
  terminal.keys('C-b', '1');
  await terminal.shows(/shop {2}1 shell .*›/);
  t.false(terminal.bar.includes('help'));
});

test('a bar with no room for its hint does not end in a separator', async t => {
  const box = new Sandbox(t);
  t.regex((await box.attach({cols: 30})).bar, /1 shell +\w*sh$/);
  const wider = await box.attach({cols: 45});
  await wider.shows('no agents found');
  t.regex(wider.bar, /sh │ no agents found$/);
});

test('starting inside tmux says what to do about the prefix, unless it has been changed', async t => {
  const box = new Sandbox(t);
  const env = {TMUX: `${box.root}/tmux,1,0`};
  await (await box.attach({env})).shows('Inside tmux: press the prefix twice (C-b C-b)');
  await box.run('set', 'prefix', 'C-a');
  const terminal = await box.attach({env});
  await terminal.shows('C-a ? help');
  t.notRegex(terminal.text, /Inside tmux/);
});

test('starting inside another Reprise says so, and the doubled prefix reaches the inner one', async t => {
  const box = new Sandbox(t);
  const inner = box.path('../inner');
  box.dataDirs.push(inner);
  const terminal = await box.attach({cols: 100});
  terminal.keys(`reprise --data-dir ${inner}`, 'Enter');
  await terminal.shows('Inside another Reprise: press the prefix twice');
  terminal.keys('C-b', 'C-b', 'c');
  await terminal.shows('2 shell');
  t.notRegex(terminal.bar, /2 shell/);
});
