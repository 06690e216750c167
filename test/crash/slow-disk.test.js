import {execFileSync} from 'node:child_process';
import {existsSync, rmSync, statSync} from 'node:fs';
import {join} from 'node:path';
import {setTimeout as delay} from 'node:timers/promises';
import {fileURLToPath} from 'node:url';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';
import {checkCount, COUNT, numbersIn} from './counter.js';

const [PANES, SYNC_MS] = [20, 100];

test('twenty busy panes share their syncs, so on a slow disk a crash still costs under a second', async t => {
  const box = new Sandbox(t);
  const [library, count] = [box.path('../slow-disk.so'), box.path('../syncs')];
  const source = fileURLToPath(new URL('slow-disk.c', import.meta.url));
  execFileSync('cc', ['-shared', '-fPIC', '-w', `-DSYNC_MS=${SYNC_MS}`, '-o', library, source]);
  box.install('count', COUNT);
  await box.run('-d', {env: {LD_PRELOAD: library, SYNC_COUNT: count}});
  const panes = [];
  while (panes.length < PANES) panes.push(await box.run('new-tab', '--', 'count', 'line', '1'));
  await until(() => box.files(box.dataDir).filter(path => path.endsWith('/tail')).length > PANES);
  await delay(1000);

  box.write(count, '');
  const began = performance.now();
  await until(() => statSync(count).size >= 8);
  // A slow machine only makes them rarer.
  t.true(statSync(count).size / ((performance.now() - began) / 1000) <= 5);
  const owed = await Promise.all(
    panes.map(async pane => numbersIn(await box.ask('capture', '-t', pane), 'line').at(-1)),
  );
  await delay(1000);
  await box.crash();
  rmSync(count);

  await box.run('-d');
  for (const [at, pane] of panes.entries())
    checkCount(t, await box.ask('capture', '-t', pane, '--history'), 'line', owed[at]);
  await box.run('stop');
  t.false(existsSync(join(box.dataDir, 'scrollback/journal')));
});
