import {existsSync, readFileSync, rmSync} from 'node:fs';
import {AgentSandbox} from '../../support/agent-sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

const COUNT = 30;
/** It is ready once ~/ready exists, and one given --dialog never is. */
const SCRIPT = `#!/bin/sh
if [ "$1" = --version ]; then sleep 0.5; echo 1.0.0; exit; fi
echo "$REPRISE_PANE" >> ~/started
if [ "$1" = --dialog ]; then echo 'Trust this folder?'; exec cat; fi
until [ -e ~/ready ]; do sleep 0.1; done
printf '\\033]7501;state=idle\\033\\\\'
exec cat
`;

test('thirty agents are drawn at once and start in turn, those in view first, past any dialog', async t => {
  const box = new AgentSandbox(t);
  box.install('gated', SCRIPT);
  // Those in view have a version to probe, so theirs are the last launches to be decided.
  const plain = {command: 'gated', reportsStatus: true};
  box.declare({plain, probed: {...plain, versions: [{range: '*'}]}});
  const hidden = Array.from({length: COUNT - 2}, (_, at) => ({
    agent: 'plain',
    args: at < 4 ? ['--dialog'] : [],
  }));
  const tabs = [...hidden, {name: 'last', split: 'row', panes: [{agent: 'probed'}, {agent: 'probed'}]}];
  await box.run('-d', '--layout', box.write('../many.json', JSON.stringify({tabs})), '--trust');
  const ids = (await box.json('list')).map(({id}) => id);
  await box.run('select-pane', '-t', ids.at(-1));
  await box.crash();
  rmSync(box.path('../started'));
  box.install('gated', SCRIPT);

  const started = () =>
    existsSync(box.path('../started')) ? readFileSync(box.path('../started'), 'utf8').trim().split('\n') : [];
  const terminal = await box.attach();
  await terminal.shows(/probed.*probed/);
  await terminal.until(() => /29 .*last/.test(terminal.bar));
  await until(() => started().length >= 4);
  const first = started();
  t.true(first.length < COUNT);
  t.true(
    ids.slice(-2).every(id => first.slice(0, 4).includes(id)),
    first.join(),
  );

  box.write('../ready', '');
  await until(
    async () => (await box.json('list')).filter(({status}) => status === 'idle').length === COUNT - 4,
  );
  t.deepEqual(started().sort(), ids.toSorted());
  t.like(await box.json('list'), Array(4).fill({status: 'starting'}));
});
