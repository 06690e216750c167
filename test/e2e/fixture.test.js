import {execFileSync} from 'node:child_process';
import {readdirSync, readFileSync} from 'node:fs';
import {fileURLToPath} from 'node:url';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';

const FOLDER = fileURLToPath(new URL('../fixtures/', import.meta.url));

for (const name of readdirSync(FOLDER).filter(name => name.endsWith('.tar.gz'))) {
  test(`the data folder in ${name} opens whole`, async t => {
    const box = new Sandbox(t).installAgents();
    execFileSync('tar', ['-xzf', FOLDER + name, '-C', box.home, '--no-same-owner']);
    const [{project}] = await box.json('workspaces');
    await box.run('adopt', project);
    const terminal = await box.attach();

    t.like(await box.json('list'), [
      {id: '%1', tab: 'work'},
      {id: '%2', tab: 'work', status: 'exited'},
      {id: '%3', agent: 'claude', focused: true},
    ]);
    const numbers = Array.from({length: 500}, (_, at) => at + 1).join('\n');
    t.true((await box.captured('%1', 'restored from')).includes(`\n${numbers}\nred 日本\n`));
    await box.captured('%2', 'press Enter to run again: echo one-off');
    t.like(await box.reaches('%3', 'idle'), {launch: {outcome: 'resumed'}});
    t.true(box.launches[0].args.join(' ').includes('--model opus'));
    t.like(await box.json('goal'), {text: 'ship it', state: 'active'});
    t.like(await box.json('queue'), [{text: 'later', held: true}]);
    terminal.keys('C-b', '1');
    await terminal.shows('red 日本');
    const {x, y} = terminal.find('red ');
    t.is(terminal.cell(x, y).getFgColor(), 1);

    const checkpoints = await box.json('checkpoints', '--all');
    t.like(checkpoints, [
      {when: 'before', prompt: 'do edit a.txt second'},
      {when: 'after'},
      {name: 'by-hand'},
    ]);
    await box.run('restore', '-t', '%3', checkpoints[0].id, '--scope', 'files', '--yes');
    t.is(readFileSync(box.path('a.txt'), 'utf8'), 'first\n');

    const [{id}] = await box.json('canvas', 'list');
    t.like(await box.json('canvas', 'show', id), {
      nodes: [{prompt: 'edited'}, {prompt: 'a note'}],
      wires: [{from: 'n2', to: 'n1'}],
    });
    t.is(await box.run('canvas', 'undo', id), 'Undone: edit n1');
    t.like(
      (await box.json('atlas', 'sources')).find(({id}) => id === 'codex'),
      {enabled: false},
    );
    t.deepEqual(
      box.files(box.dataDir).filter(path => path.includes('damaged')),
      [],
    );
  });
}
