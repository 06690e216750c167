import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const LINE = `echo "s3cret $((1 + 1))" | tee -a log && read`;
const AT_PROMPT = /(^|\n)\$ echo "s3cret .* read\s*$/;

const storedLines = box =>
  JSON.parse(readFileSync(join(box.dataDir, 'workspaces.json'), 'utf8')).workspaces.flatMap(({panes}) =>
    panes.flatMap(({commandLine}) => commandLine ?? []),
  );

/** The file is away for a moment in each save. */
const untilStored = (box, count) =>
  until(() => {
    try {
      return storedLines(box).length === count;
    } catch {
      return false;
    }
  });

async function offered(box, pane) {
  await until(async () => /Was running/.test(await box.run('info', '-t', pane)));
  await box.captured(pane, AT_PROMPT);
}

test('a running line outlasts crashes, a restart and a stop, sealed, until it is run or replaced', async t => {
  const box = new Sandbox(t);
  const log = () => readFileSync(box.path('log'), 'utf8');
  await box.run('-d');
  await box.enter('%1', LINE);
  await untilStored(box, 1);
  await box.captured('%1', 's3cret 2');
  t.true((await box.run('info', '-t', '%1')).includes(LINE));

  for (let round = 0; round < 2; round++) {
    await box.crash();
    await box.run('-d');
    await offered(box, '%1');
  }
  t.deepEqual(box.filesHolding('s3cret'), [box.path('log')]);
  t.is(log(), 's3cret 2\n');
  await box.run('send-keys', '-t', '%1', 'Enter');
  await until(() => log() === 's3cret 2\ns3cret 2\n');

  await box.run('restart');
  await box.run('stop');
  await box.run('-d');
  await offered(box, '%1');
  await box.run('restart');
  await box.run('send', '-t', '%1', '--enter', 'echo new $((2 + 2))');
  await box.captured('%1', '$ echo new $((2 + 2))\nnew 4\n');
  t.is(log(), 's3cret 2\ns3cret 2\n');
  await untilStored(box, 0);
});

test('no line is kept for an agent, after a purge, or while scrollback is not', async t => {
  const box = new Sandbox(t).installAgents();
  await box.run('-d');
  await box.enter('%1', 'claude');
  await until(async () => (await box.pane('%1')).agent === 'claude');
  const pane = await box.run('new-tab', '--', 'bash');
  await box.enter(pane, LINE);
  await box.captured(pane, 's3cret 2');
  await box.run('stop');
  t.is(storedLines(box).length, 1);
  await box.run('purge-scrollback', '--yes');
  t.is(storedLines(box).length, 0);

  await box.run('-d');
  await box.enter(pane, LINE);
  await untilStored(box, 1);
  await box.run('set', 'scrollback.persist', 'false');
  await untilStored(box, 0);
  await box.run('stop');
  t.is(storedLines(box).length, 0);
});
