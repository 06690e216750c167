import {mkdirSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {tasksLeft} from '../../dist/platform/task-limit.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

test("the tasks that are left are the fewest under the user's limit and under any enclosing control group's", t => {
  const root = scratchFolder(t);
  const leftWith = files => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), {recursive: true});
      writeFileSync(join(root, path), `${text}\n`);
    }
    return tasksLeft(root);
  };
  t.is(leftWith({}), Infinity);
  t.is(
    leftWith({
      'proc/loadavg': '0.1 0.1 0.1 2/300 999',
      'proc/self/limits': 'Max processes  unlimited  unlimited',
    }),
    Infinity,
  );
  t.is(leftWith({'proc/self/limits': 'Max processes  1000  2000  processes'}), 700);
  const group = (path, max, current) => ({
    [`sys/fs/cgroup/${path}/pids.max`]: max,
    [`sys/fs/cgroup/${path}/pids.current`]: current,
  });
  t.is(
    leftWith({
      'proc/self/cgroup': '0::/user/session',
      ...group('user/session', 'max', 5),
      ...group('user', 50, 40),
    }),
    10,
  );
});
