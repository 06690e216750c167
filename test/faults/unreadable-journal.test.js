import {lstatSync, readFileSync, renameSync, rmSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {untilSaved} from '../support/history-files.js';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';

/** After a crash, with a line of pane %1 and one of %2 that are only in the journal, which cannot be read. */
async function withUnreadableJournal(t) {
  const box = new Sandbox(t);
  await box.run('-d');
  await box.run('new-tab');
  for (const word of ['first', 'latest'])
    for (const pane of ['%1', '%2']) {
      await box.enter(pane, `echo ${word}-$((6 * 7))`);
      await untilSaved(box, pane, `${word}-42`);
    }
  await box.crash();
  const [path, aside] = [join(box.dataDir, 'scrollback/journal'), join(box.home, 'aside')];
  renameSync(path, aside);
  symlinkSync(box.home, path);
  await box.run('-d', '-w', 'other');
  return {box, path, aside};
}

test('closing a pane leaves an unreadable journal, from which a later start revives the others', async t => {
  const {box, path, aside} = await withUnreadableJournal(t);
  await box.run('close', '-t', await box.run('new-tab', '-w', 'other'), '--yes');
  await box.run('kill-server');
  t.deepEqual(JSON.parse(readFileSync(join(box.dataDir, 'workspaces.json'), 'utf8')).closedPanes, ['%4']);
  await box.run('-d', '-w', 'other');
  await box.run('kill-server');
  rmSync(path);
  renameSync(aside, path);
  await box.run('revive', '--all');
  for (const pane of ['%1', '%2']) t.regex(await box.run('capture', '-t', pane, '--history'), /latest-42/);
});

test('a purge deletes an unreadable journal', async t => {
  const {box, path} = await withUnreadableJournal(t);
  await box.run('purge-scrollback', '--yes');
  t.falsy(lstatSync(path, {throwIfNoEntry: false})?.isSymbolicLink());
});
