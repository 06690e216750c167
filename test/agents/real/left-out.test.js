import {readFileSync} from 'node:fs';
import test from '../../support/serial.js';
import {checkpointBefore, openWithTools, TOOLS} from '../support/agent-tools.js';
import {withRealAgents} from '../support/real-agents.js';

for (const [agent, {write, run}] of Object.entries(TOOLS)) {
  test(`${agent}: a rewind names the ignored and outside files that its edits and commands changed`, async t => {
    const {box, model, say} = await withRealAgents(t, agent);
    box.write('.gitignore', '*.local\n');
    for (const name of ['keys.local', 'gone.local', 'mine.local', '../outside.txt'])
      box.write(name, 'quince\n');
    box.write('tidy.sh', 'rm gone.local\necho X >> keys.local\n');
    const pane = await openWithTools(box, agent);
    model.scripts = {
      work: [
        () => checkpointBefore(box, pane, 1),
        write(box.path('new.local')),
        write(box.path('a.txt')),
        run('sh tidy.sh && echo X >> "$HOME/outside.txt"'),
      ],
    };
    await say(pane, 'PLAY work');
    await checkpointBefore(box, pane, 1);
    box.write('mine.local', 'changed');
    const said = await box.run('rewind', '-t', pane, '--turn', '1', '--scope', 'both', '--yes');
    t.deepEqual(said.split('\n').slice(0, -1), [
      'delete  a.txt',
      'Not taken back, since the checkpoint does not hold them:',
      '  new.local  (ignored)',
      '  ~/outside.txt  (outside the project)',
      '  gone.local  (ignored)',
      '  keys.local  (ignored)',
    ]);
    t.is(readFileSync(box.path('keys.local'), 'utf8'), 'quince\nX\n');
  });
}
