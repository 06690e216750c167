// Something else deletes, moves or packs a project's checkpoints.
import {execFileSync} from 'node:child_process';
import {readFileSync, renameSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import test from 'ava';
import {feasible} from '../../dist/features/checkpoints/plan.js';
import {applyRestore} from '../../dist/features/checkpoints/restore.js';
import {ProjectOnDisk} from '../support/project-on-disk.js';
import {scratchFolder} from '../support/scratch-folder.js';

/** A saved checkpoint, and the plan that puts its one file back. */
async function planned(t) {
  const disk = await ProjectOnDisk.in(scratchFolder(t));
  disk.put('a', 'old');
  const checkpoint = await disk.checkpoint();
  await disk.project.save();
  disk.put('a', 'new');
  const plan = await disk.plan(checkpoint);
  const {project} = disk;
  return {
    disk,
    project,
    restore: () => applyRestore(project, {plan, rows: feasible(plan.rows), conversations: []}),
  };
}

test('a restore has its journal on disk, though the records were deleted after its preview', async t => {
  const {project, restore} = await planned(t);
  const records = join(project.folder, 'checkpoints.json');
  rmSync(records);
  const {id} = await restore();
  t.like(JSON.parse(readFileSync(records, 'utf8')).restore, {id, done: false});
});

test('a restore changes no file once its project can save no journal', async t => {
  const {disk, project, restore} = await planned(t);
  project.isAbandoned = true;
  await t.throwsAsync(restore(), {message: /^nothing was restored/});
  t.is(readFileSync(disk.at('a'), 'utf8'), 'new');
});

test('snapshots that git has packed are not taken for deleted', async t => {
  const {disk, project} = await planned(t);
  await project.prune();
  execFileSync('git', ['--git-dir', project.repository.folder, 'repack', '-adn'], {env: disk.env});
  t.false(project.repository.hasLoose(project.records.entries[0].checkpoints[0].tree));
  t.false(project.isLost);
  renameSync(project.repository.folder, join(project.folder, 'moved'));
  t.true(project.isLost);
});
