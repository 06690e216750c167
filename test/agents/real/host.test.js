import {existsSync} from 'node:fs';
import {setTimeout as delay} from 'node:timers/promises';
import {quote} from 'shlex';
import {twoMachines} from '../../support/host.js';
import {withSshd as test} from '../../support/needing.js';
import {until} from '../../support/until.js';
import {withRealAgents} from '../support/real-agents.js';

const DOWN = 'The link to box is down';

test('claude on a host is answered from here, finishes an answer while the link is cut, and resumes after a crash', async t => {
  const {box: far, model, status, stored} = await withRealAgents(t, 'claude');
  const {near, host} = twoMachines(t, {far});
  // As on a real machine, the provider is set by a start-up file that sshd's command does not read.
  for (const [name, value] of Object.entries(far.env))
    host.startUp('.bash_profile', `export ${name}=${quote(value)}`);
  near.configure({hosts: ['box']});
  const pane = await near.run(
    '--host',
    'box',
    '-C',
    'shop',
    'new-tab',
    '--agent',
    'claude',
    '--',
    '--permission-mode',
    'default',
  );
  t.is(pane, 'box:%1');
  const terminal = await near.attach({cols: 120});
  await status('%1', 'idle');
  await near.run('send', '-t', pane, '--enter', 'TOOL Bash {"command": "touch quince"}');
  await terminal.until(() => terminal.bar.includes('! 1 elsewhere'));
  terminal.keys('C-b', 'Tab');
  await terminal.shows('❯ 1. Yes');
  await delay(1000);
  terminal.keys('Enter');
  await status('%1', 'done');
  t.true(existsSync(far.path('quince')));

  model.streams = {pieces: Array.from({length: 60}, (_, at) => `word${at}\n\n`), everyMs: 100};
  await near.run('send', '-t', pane, '--enter', 'tell me');
  await terminal.shows(/word\d/);
  await host.goDown();
  await terminal.shows(DOWN);
  const [atCut, {pid, status: midAnswer}] = [terminal.text, await far.pane('%1')];
  t.is(midAnswer, 'working');
  await status('%1', 'done');
  await stored('%1', 2);
  model.streams = undefined;
  t.false((atCut + terminal.text).includes('word59'));
  host.comeUp();
  await terminal.hides(DOWN);
  await terminal.shows('word59');
  t.is((await far.pane('%1')).pid, pid);

  await far.ask('list');
  await far.crash();
  await until(async () => far.serverPid && (await far.pane('%1').catch(() => undefined))?.status === 'idle');
  await terminal.hides('Keys are not sent');
  await near.run('send', '-t', pane, '--enter', 'and a pear');
  t.regex(JSON.stringify(await until(() => model.turn('and a pear'))), /tell me/);
  await terminal.shows('and a pear');
});
