import {readFileSync, statSync} from 'node:fs';
import {CheckpointSandbox} from '../../support/checkpoint-sandbox.js';
import test from '../../support/serial.js';

test('a record moves to another home, where it runs nothing and overwrites nothing', async t => {
  const [box, other] = [new CheckpointSandbox(t), new CheckpointSandbox(t)];
  const pane = await box.agent('first words', 'do edit a.txt hidden');
  await box.run('goal', '-t', pane, 'set', 'ship quince');
  const {conversation} = await box.pane(pane);
  const path = box.path('../record.json');
  t.regex(await box.run('export', conversation, path), /neither the transcript nor the files/);
  const text = readFileSync(path, 'utf8');
  t.like(JSON.parse(text), {
    agent: 'claude',
    title: 'first words',
    handle: {id: conversation, cwd: box.project},
    goal: {text: 'ship quince'},
    checkpoints: {length: 4, 3: {turn: 2, when: 'after'}},
  });
  t.false(text.includes('hidden'));
  t.is(statSync(path).mode & 0o777, 0o600);
  t.regex((await box.attempt('export', conversation, path)).stderr, /exists already/);

  const edited = other.write(
    '../record.json',
    `\ufeff${text.replace('first words', 'first \\u001b[31m $(touch ran)').replaceAll('\n', '\r\n')}`,
  );
  t.regex(await other.run('import', edited), /^Imported "first [^\x1b]*neither the transcript nor the files/);
  t.like(await other.json('history', '--all'), [{id: conversation, agent: 'claude', turns: 0}]);
  t.regex((await other.attempt('import', path)).stderr, /does not overwrite/);
  t.regex((await other.attempt('resume', conversation, '-d')).stderr, /only the imported record/);
  t.deepEqual(other.filesHolding('quince'), [edited]);
  t.deepEqual([await other.json('workspaces'), other.tree], [[], {'a.txt': 'old', 'b.txt': 'old'}]);

  for (const [from, to, complaint] of [
    [conversation, '--dangerous', /:\d+:\d+: id: expected an id/],
    ['"version": 1', '"version": 2', /newer Reprise/],
    ['"claude"', '"clod"', /unknown agent "clod"/],
    [text, '[]', /not a conversation's record/],
  ])
    t.regex(
      (await other.attempt('import', other.write('../bad.json', text.replace(from, to)))).stderr,
      complaint,
    );
});
