import {readFileSync} from 'node:fs';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

function eventsIn(path) {
  return readFileSync(path, 'utf8')
    .split('\n')
    .slice(0, -1)
    .map(line => JSON.parse(line));
}

/** Runs `reprise events`, through a pipe that is not read while the file `paused` is there, and resolves once it listens. */
async function listen(box, pane) {
  const path = box.write('events', '');
  const copy =
    'while IFS= read -r line; do printf "%s\\n" "$line"; while [ -e paused ]; do sleep 0.1; done; done';
  const reader = box.terminal(['sh', '-c', `reprise events | ${copy} >> events`]);
  await until(async () => {
    for (const status of ['working', 'idle']) await box.ask('report', '-t', pane, '--status', status);
    return eventsIn(path).length > 0;
  });
  return {reader, events: () => eventsIn(path)};
}

test('a reader of events that has stalled holds nothing up, and is told what it missed', async t => {
  const box = new Sandbox(t);
  const pane = await box.run('new-tab');
  const {events} = await listen(box, pane);
  box.write('paused', '');
  const flips = String.raw`printf '\033]7501;state=working\007\033]7501;state=idle\007%.0s' $(seq 5000)`;
  await box.enter(pane, `${flips}; echo $((6 * 7))`);
  await box.captured(pane, /42$/m);
  await box.ask('report', '-t', pane, '--status', 'blocked', '--detail', 'the last');
  t.like(await box.pane(pane), {status: 'blocked', detail: 'the last'});
  await box.exec(['rm', 'paused']);
  await until(() => events().at(-1).detail === 'the last');
  t.true(events().some(({event, count}) => event === 'dropped' && count > 5000));
});

test('events go on through a restart with none lost or told twice, and end with the server', async t => {
  const box = new Sandbox(t);
  const pane = await box.run('new-tab');
  const {reader, events} = await listen(box, pane);
  await box.ask('report', '-t', pane, '--status', 'working', '--detail', 'before');
  await box.run('restart');
  await box.ask('report', '-t', pane, '--status', 'done', '--detail', 'after');
  await until(() => events().at(-1).event === 'turn-end' && events().at(-1).detail === 'after');
  t.deepEqual(
    events()
      .slice(-4)
      .map(({event, status}) => `${event} ${status}`),
    ['turn-start working', 'status working', 'status done', 'turn-end done'],
  );
  t.false(events().some(({event}) => event === 'opened'));
  await box.run('kill-server');
  await reader.ended();
});

test('what a failing command says is shown once, and is not logged', async t => {
  const box = new Sandbox(t);
  box.configure({on: {blocked: 'echo x >> runs; cat >&2; exit 3'}});
  const pane = await box.run('new-tab');
  await box.run('new-tab');
  const terminal = await box.attach();
  const runs = box.write('runs', '');
  const ask = async count => {
    await box.ask('report', '-t', pane, '--status', 'blocked', '--detail', `quince ${count}`);
    await until(() => readFileSync(runs, 'utf8').length === 2 * count);
  };
  await ask(1);
  await terminal.shows('The command of on.blocked exited with status 3');
  terminal.keys('a');
  await terminal.hides('on.blocked');
  await ask(2);
  await ask(3);
  t.notRegex(terminal.text, /on\.blocked/);
  t.deepEqual(box.filesHolding('"event"'), []);
});
