import {readFileSync, utimesSync} from 'node:fs';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {claudeConversation} from '../../support/transcripts.js';

/** 120 conversations, of which the three oldest speak of an airship after their first prompt. */
function withMany(t) {
  const box = new Sandbox(t).installAgents();
  const write = (number, ...prompts) => {
    const id = `${String(number).padStart(8, '0')}-0000-4000-8000-000000000000`;
    const path = claudeConversation(box.home, {
      id,
      cwd: box.project,
      prompts: [`topic ${number}.`, ...prompts],
    });
    utimesSync(path, 1000 + number, 1000 + number);
  };
  for (let number = 0; number < 120; number++) write(number, number < 3 ? 'the zeppelin landed' : 'nothing');
  return {box, write};
}

test('--stream prints what --json does, a line each, and a search follows a change', async t => {
  const {box, write} = withMany(t);
  const streamed = async (...words) =>
    (await box.run('history', '--stream', ...words)).split('\n').map(line => JSON.parse(line));
  t.deepEqual(await streamed('--limit', '3'), await box.json('history', '--limit', '3'));
  t.deepEqual(await streamed('Zeppelin  landed'), await box.json('history', 'zeppelin'));
  write(1, 'no more');
  write(50, 'another zeppelin');
  t.deepEqual(
    (await streamed('zeppelin')).map(({title}) => title),
    ['topic 50.', 'topic 2.', 'topic 0.'],
  );
  t.deepEqual(
    box.filesHolding('zeppelin').filter(path => path.startsWith(box.dataDir)),
    [],
  );
});

test('a word that every conversation has finds each once, in order, however many they are', async t => {
  const {box, write} = withMany(t);
  for (const added of [120, 121]) {
    t.deepEqual(await box.json('history', '--all', 'ack: topic'), await box.json('history', '--all'));
    write(added);
  }
});

test('the overlay searches the full text of all conversations, and keeps its search while one is looked at', async t => {
  const {box} = withMany(t);
  const terminal = await box.attach({cols: 120, rows: 40});
  terminal.keys('C-b', 'h');
  await terminal.shows('1/100');
  terminal.type('zeppelin landed');
  await terminal.shows(/1\/3 [^]*topic 2\.[^]*topic 1\.[^]*topic 0\./);
  terminal.keys('Down', 'Enter');
  await terminal.shows(/topic 1\. ─[^]*Continue as a branch/);
  terminal.keys('Escape');
  await terminal.shows(/> zeppelin landed +2\/3 /);
  terminal.type('x');
  await terminal.shows('Nothing matches');
  terminal.keys('C-u');
  await terminal.shows('1/100');
  terminal.keys('Escape');
  await terminal.hides('1/100');
  terminal.keys('C-b', ':', 'history zeppelin', 'Enter');
  await terminal.shows(/> zeppelin +1\/3 /);
  t.notRegex(terminal.text, /topic 119/);
});

test('with no key the overlay still searches, and does not run keyCommand at every key', async t => {
  const {box} = withMany(t);
  box.configure({keyCommand: 'echo asked >> ~/asked; false'});
  const asked = () => readFileSync(`${box.home}/asked`, 'utf8');
  const terminal = await box.attach({cols: 120, rows: 40});
  terminal.keys('C-b', 'h');
  await terminal.shows('1/100');
  const before = asked();
  terminal.type('zeppelin');
  await terminal.shows(/1\/3 [^]*the zeppelin landed/);
  t.is(asked(), before);
});
