import {inLanes, strokesOf} from '../../dist/protocol/atlas/lanes.js';
import test from '../support/serial.js';

/** A node is its id, then its parents. A `?` makes it an aside, and its id's letter names its conversation. */
function drawn(words, tail) {
  const nodes = words.split(' ').map(word => {
    const [id, ...parents] = word.replace('?', '').split('<');
    return {id, parents, aside: word.includes('?'), conversation: word.includes('?') ? null : id[0]};
  });
  const line = (row, kind) =>
    strokesOf(row, kind)
      .map(({text}) => text)
      .join('');
  return inLanes(nodes, tail).flatMap(row => [
    line(row, 'node') + row.node.id,
    ...(row.forks.length > 0 ? [line(row, 'gap').trimEnd()] : []),
  ]);
}

test('what a rewind left behind goes to the side, and the main line keeps its lane', t => {
  t.deepEqual(drawn('a1 a2<a1 a3<a1', 'a3'), ['● a1', '├─╮', '│ ● a2', '● a3']);
});

test('an aside lies under the node that it leaves, and material above the one that it feeds', t => {
  t.deepEqual(drawn('a1 a2<a1 a3<a2<m1 x1?<a1 m1?', 'a3'), [
    '● a1',
    '├─╮',
    '│ ● x1',
    '● a2',
    '│ ● m1',
    '●─╯ a3',
  ]);
});

test('conversations run side by side, even one after the other', t => {
  t.deepEqual(drawn('a1 b1 a2<a1 b2<b1 c1', 'a2'), ['● a1', '│ ● b1', '● │ a2', '  ● b2', '    ● c1']);
});

test("a note on a conversation's first turn leaves it in its lane", t => {
  t.deepEqual(drawn('a1 b1<m1 b2<b1 m1?', 'a1'), ['● a1', '  ● m1', '  ● b1', '  ● b2']);
});
