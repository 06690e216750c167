import test from 'ava';
import {ProjectOnDisk} from '../support/project-on-disk.js';
import {scratchFolder} from '../support/scratch-folder.js';

test('a survey reads small ignored folders through, stops at the edge of a large one, and passes over its own', async t => {
  const disk = await ProjectOnDisk.in(scratchFolder(t), {own: ['state']});
  disk.put('.gitignore', 'node_modules\nsecrets\nodd.*\n');
  for (const path of ['secrets/deep/key', 'src/odd.\xff', 'src/held', 'state/log']) disk.put(path, 'x');
  for (let number = 0; number < 900; number++) disk.put(`node_modules/${number % 3}/${number}`, 'x');
  const {times} = await disk.project.surveyLeftOut(await disk.checkpoint());
  const [inside, others] = [true, false].map(wanted =>
    [...times.keys()].filter(path => /^node_modules\/0\/\d/.test(path) === wanted).sort(),
  );
  t.is(inside.length, 300);
  t.deepEqual(others, ['node_modules/1/', 'node_modules/2/', 'secrets/deep/key', 'src/odd.\xff']);
});
