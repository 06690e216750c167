import {randomBytes} from 'node:crypto';
import {rmSync} from 'node:fs';
import test from 'ava';
import {checkpointOf} from '../../dist/features/checkpoints/project.js';
import {Pruner} from '../../dist/features/checkpoints/pruner.js';
import {LIMITS, ProjectOnDisk} from '../support/project-on-disk.js';
import {scratchFolder} from '../support/scratch-folder.js';

/** A project under a cap that holds two versions of its one file, and not three. */
async function underCap(t, others = []) {
  const disk = await ProjectOnDisk.in(scratchFolder(t));
  const {project} = disk;
  const pruner = new Pruner(
    {
      limits: {totalBytes: 230_000},
      all: async () => [project, ...others],
      tell: note => t.fail(note),
    },
    {settings: {'checkpoints.keep': 10}},
  );
  const rewrite = async when => {
    disk.put('data.bin', randomBytes(90_000));
    return checkpointOf(await project.snapshot(LIMITS), when);
  };
  return {project, pruner, rewrite};
}

test('checkpoints do not pause for the room of a turn that has ended and is yet to be settled', async t => {
  const {project, pruner, rewrite} = await underCap(t);
  const turn = checkpoints => ({kind: 'turn', conversations: ['c'], checkpoints, changes: [], open: true});
  const ended = turn([await rewrite('before'), await rewrite('after')]);
  const underWay = turn([{...ended.checkpoints[1], when: 'before'}]);
  project.records.entries.push(ended, underWay);
  project.pins.add(new Set([(await rewrite('after')).tree]));
  await pruner.run();
  t.true(project.records.bytes > 230_000);
  t.false(pruner.full);

  ended.open = undefined;
  await pruner.run();
  t.deepEqual([project.records.entries, pruner.full], [[underWay], false]);
});

test('they pause while those taken by hand fill the cap, and no longer', async t => {
  const {project, pruner, rewrite} = await underCap(t);
  for (let count = 0; count < 3; count++)
    project.records.entries.push({
      kind: 'named',
      conversations: [],
      checkpoints: [await rewrite('after')],
      changes: [],
    });
  await pruner.run();
  t.true(pruner.full);
  project.records.entries.pop();
  pruner.changed(project, {});
  await pruner.run();
  t.false(pruner.full);
});

test("the size of a project whose snapshots were deleted costs no other project's turns", async t => {
  const lost = await underCap(t);
  for (let count = 0; count < 3; count++)
    lost.project.records.entries.push({
      kind: 'named',
      conversations: [],
      checkpoints: [await lost.rewrite('after')],
      changes: [],
    });
  await lost.pruner.run();
  rmSync(lost.project.repository.folder, {recursive: true});

  const {project, pruner, rewrite} = await underCap(t, [lost.project]);
  const turn = {kind: 'turn', conversations: ['c'], checkpoints: [await rewrite('before')], changes: []};
  project.records.entries.push(turn);
  await pruner.run();
  t.deepEqual([project.records.entries, pruner.full], [[turn], false]);
});
