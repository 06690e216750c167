import {processesInFront} from '../../dist/features/programs/feature.js';
import test from '../support/serial.js';

/** Each row is a name, a pid, its parent, its group, and the group in front on its terminal. */
function inFront(...rows) {
  const all = rows.map(([name, pid, parent, group, foreground]) => ({name, pid, parent, group, foreground}));
  const table = {
    find: pid => all.find(each => each.pid === pid),
    childrenOf: pid => all.filter(({parent}) => parent === pid),
  };
  return processesInFront(1, table).map(({name}) => name);
}

test("a program on sudo's own terminal is in front only while sudo is", t => {
  const under = front => [
    ['bash', 1, 0, 1, front],
    ['sudo', 2, 1, 2, front],
    ['monitor', 3, 2, 3, 4],
    ['vim', 4, 3, 4, 4],
  ];
  t.deepEqual(inFront(...under(2)), ['sudo', 'vim']);
  t.deepEqual(inFront(...under(1)), ['bash']);
});

test('a job whose first process has ended is in front, and a child with no terminal is not', t => {
  t.deepEqual(inFront(['bash', 1, 0, 1, 2], ['fzf', 3, 1, 2, 2], ['vim', 4, 3, 4, -1]), ['fzf']);
});
