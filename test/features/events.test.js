import {existsSync, readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import test from 'ava';
import {EventLog} from '../../dist/features/events/event-log.js';
import {UserCommands} from '../../dist/features/events/user-commands.js';
import {puppetInProcess} from '../support/puppet-in-process.js';
import {until} from '../support/until.js';

const message = text => `:msg=${Buffer.from(text).toString('base64')}`;
const isQuiet = ({mux}) => until(() => !mux.jobs.find({onRestart: 'wait'}));

function listen(t, play) {
  const [events, over] = [[], new AbortController()];
  t.teardown(() => over.abort());
  (async () => {
    for await (const batch of play.stream(['events'], over.signal)) events.push(...batch);
  })().catch(() => {});
  return async count => {
    await until(
      () => events.length >= count,
      () => JSON.stringify(events),
    );
    return events;
  };
}

/** The events that a command has added to a file, once there are so many. */
function logged(play, name, count) {
  const path = join(play.pane.record.cwd, name);
  const read = () => (existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : []);
  return until(() => read().length >= count && read().map(line => JSON.parse(line)));
}

test('a turn is told in order, with each question and with an answer that is written late', async t => {
  const play = await puppetInProcess(t);
  const heard = listen(t, play);
  await play.begin('add a retry');
  await play.pane.refreshRecord({thorough: true});
  for (const command of ['make', 'make', 'make test'])
    play.report('blocked', `:kind=permission${message(`approve Bash: ${command}`)}`);
  play.report('working');
  play.report('done');
  await play.pane.recap.look();
  play.record({type: 'assistant', message: {content: 'It retries'}});
  await heard(7);
  await play.mux.running[0].stop('');
  const events = await heard(8);
  t.deepEqual(
    events.map(({event, status, detail}) => [event, status, detail].filter(Boolean).join(' ')),
    [
      'turn-start working',
      'status working',
      'status blocked Allow `make`?',
      'status blocked Allow `make test`?',
      'status working',
      'status done It retries',
      'turn-end done It retries',
      'closed',
    ],
  );
  t.like(events.at(-1), {pane: '%1', workspace: 'main', tab: 'puppet', agent: 'puppet', task: 'add a retry'});
});

test('a reader that falls behind is told how much it missed, and costs another nothing', async t => {
  const [log, {signal}] = [new EventLog(), new AbortController()];
  const [slow, quick] = [log.read(signal), log.read(signal)];
  const firsts = [slow.next(), quick.next()];
  log.add({number: 0});
  await Promise.all(firsts);
  let read = 1;
  for (let number = 1; number <= 6000; number++) {
    log.add({number});
    if (number % 100 === 0) read += (await quick.next()).value.length;
  }
  t.is(read, 6001);
  t.like((await slow.next()).value, [{event: 'dropped', count: 1000}, {number: 1001}]);
});

test("an agent's words reach a command only as JSON, and only when its pane is out of sight", async t => {
  const play = await puppetInProcess(t, {on: {blocked: 'cat >> blocked', done: 'cat >> done'}});
  const words = `$(touch ran) \`touch ran\` '"; touch ran #`;
  await play.begin(words);
  play.pane.attention.setPresence({inView: true, watched: true, focused: true});
  play.report('blocked', message('in sight'));
  play.pane.attention.setPresence({inView: false, watched: false, focused: false});
  play.report('blocked', message(`${words}\x1b]52;c;x\x07`));
  t.like(await logged(play, 'blocked', 1), [{event: 'status', status: 'blocked', detail: `${words}]52;c;x`}]);
  await play.finish(words);
  t.like(await logged(play, 'done', 1), [{status: 'done', task: words, detail: words}]);
  await isQuiet(play);
  t.is((await logged(play, 'blocked', 1)).length, 1);
  t.false(existsSync(join(play.pane.record.cwd, 'ran')));
});

test('a limit runs on.limit, or else on.error, and never both', async t => {
  const play = await puppetInProcess(t, {on: {error: 'cat >> error', limit: 'cat >> limit'}});
  await play.begin();
  const resetsAt = await play.hitLimit();
  t.like(await logged(play, 'limit', 1), [{event: 'limit', resetsAt}]);
  play.configure({on: {error: 'cat >> error'}});
  await play.begin();
  const later = await play.hitLimit(7200_000);
  await logged(play, 'error', 1);
  await isQuiet(play);
  t.deepEqual(
    (await logged(play, 'error', 1)).map(event => event.resetsAt),
    [later],
  );
});

test('a command that fails or hangs is reported once, until it has worked again', async t => {
  const play = await puppetInProcess(t, {
    on: {done: 'test -e works || { echo no such host >&2; exit 6; }; rm works', error: 'sleep 60'},
  });
  const [told, {mux, pane}] = [[], play];
  const problems = {report: (text, {quoting}) => told.push([text, quoting])};
  const commands = new UserCommands(
    {config: mux.config, jobs: mux.jobs, socket: mux.socket, viewers: [], listeners: [], problems},
    500,
  );
  const run = async setting => {
    commands.run(setting, {pane, event: {pane: pane.id, project: pane.record.cwd}});
    await isQuiet(play);
  };
  for (const setting of ['on.done', 'on.done', 'on.error']) await run(setting);
  const failure = ['The command of on.done exited with status 6', 'no such host'];
  t.deepEqual(told, [failure, ['The command of on.error was ended after 0.5 s', undefined]]);
  writeFileSync(join(pane.record.cwd, 'works'), '');
  for (const setting of ['on.done', 'on.done']) await run(setting);
  t.deepEqual(told.slice(2), [failure]);
});
