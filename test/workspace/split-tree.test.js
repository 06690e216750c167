import fc from 'fast-check';
import {arrange, ARRANGEMENTS} from '../../dist/workspace/arrangements.js';
import {STATE_FORMAT} from '../../dist/workspace/records.js';
import {moveBorder, panesOf, place, remove, split, swap} from '../../dist/workspace/split-tree.js';
import {
  allRects,
  withFocus,
  neighbour,
  newTab,
  splitArea,
  withoutPane,
  visibleRects,
} from '../../dist/workspace/tab.js';
import test from '../support/serial.js';

const focusPane = (tab, pane) => Object.assign(tab, withFocus(tab, pane));

function takePane(tab, size, pane) {
  const changes = withoutPane(tab, size, pane);
  Object.assign(tab, changes);
  return changes !== undefined;
}

const AREA = {x: 0, y: 0, cols: 80, rows: 24};
const rects = (tree, area = AREA) =>
  Object.fromEntries(
    [...place(tree, area)].map(([id, {x, y, cols, rows}]) => [id, `${cols}x${rows}+${x}+${y}`]),
  );

/** With the border to its right and below it, each pane covers its own part of the area and of a border round it. */
function tiles(placed, area) {
  const covered = new Uint8Array((area.cols + 1) * (area.rows + 1));
  for (const {x, y, cols, rows} of placed) {
    const [left, top] = [x - area.x, y - area.y];
    if (![x, y, cols, rows].every(Number.isInteger) || cols < 2 || rows < 1) return false;
    if (left < 0 || top < 0 || left + cols > area.cols || top + rows > area.rows) return false;
    for (let row = top; row <= top + rows; row++)
      for (let col = left; col <= left + cols; col++) covered[row * (area.cols + 1) + col]++;
  }
  return covered.every(count => count === 1);
}

const size = fc.record({cols: fc.integer({min: 1, max: 120}), rows: fc.integer({min: 1, max: 50})});
const edit = fc.record({
  kind: fc.constantFrom('split', 'split', 'split', 'close', 'border', 'swap', 'arrange', 'terminal', 'focus'),
  first: fc.nat(99),
  second: fc.nat(99),
  direction: fc.constantFrom('row', 'column'),
  by: fc.integer({min: -60, max: 60}),
  trailing: fc.boolean(),
  size,
});

test('any sequence of split, close, resize, swap and arrange tiles the area exactly', t => {
  fc.assert(
    fc.property(size, fc.array(edit, {maxLength: 50, size: 'max'}), (size, edits) => {
      const tab = newTab('tab', '%0');
      const panes = ['%0'];
      for (const [index, {kind, first, second, direction, by, trailing, size: next}] of edits.entries()) {
        const [pane, other, added] = [
          panes[first % panes.length],
          panes[second % panes.length],
          `%${index + 1}`,
        ];
        const before = splitArea(tab.tree, size);
        if (kind === 'split') {
          const tree = split(tab.tree, before, {pane, added, direction});
          if (tree) panes.push(added);
          tab.tree = tree ?? tab.tree;
        }
        if (kind === 'close' && takePane(tab, size, pane)) panes.splice(panes.indexOf(pane), 1);
        if (kind === 'border') tab.tree = moveBorder(tab.tree, before, {pane, direction, by, trailing});
        if (kind === 'swap') tab.tree = swap(tab.tree, pane, other);
        if (kind === 'arrange') tab.tree = arrange(ARRANGEMENTS[second % ARRANGEMENTS.length], panes);
        if (kind === 'focus') focusPane(tab, pane);
        if (kind === 'terminal') size = next;

        const area = splitArea(tab.tree, size);
        if (!tiles(place(tab.tree, area).values(), area)) return false;
        // Throws unless the tree holds just these panes, the focus is one of them, and it could be loaded again.
        const workspace = {
          project: '/',
          name: 'main',
          size,
          activeTab: 0,
          tabs: [tab],
          panes: panes.map(id => ({id, kind: 'shell', cwd: '/'})),
        };
        STATE_FORMAT.parse({...STATE_FORMAT.empty(), workspaces: [workspace]});
      }
      return true;
    }),
    {seed: 11, numRuns: 300},
  );
  t.pass();
});

const THREE = arrange('even-horizontal', ['a', 'b', 'c']);

test('a split halves one pane and moves no other', t => {
  t.deepEqual(rects(THREE), {a: '26x24+0+0', b: '26x24+27+0', c: '26x24+54+0'});
  t.deepEqual(rects(split(THREE, AREA, {pane: 'b', added: 'd', direction: 'row'})), {
    ...rects(THREE),
    b: '13x24+27+0',
    d: '12x24+41+0',
  });
  t.deepEqual(rects(split(THREE, AREA, {pane: 'b', added: 'd', direction: 'column'})), {
    ...rects(THREE),
    b: '26x12+27+0',
    d: '26x11+27+13',
  });
});

test('a pane too small to halve is not split', t => {
  const halve = (cols, rows, direction) =>
    split('a', {cols, rows}, {pane: 'a', added: 'b', direction}) !== undefined;
  t.deepEqual(
    [halve(4, 9, 'row'), halve(5, 9, 'row'), halve(9, 2, 'column'), halve(9, 3, 'column')],
    [false, true, false, true],
  );
});

test("a closed pane's room goes to one neighbour", t => {
  t.deepEqual(rects(remove(THREE, AREA, 'b')), {a: '53x24+0+0', c: '26x24+54+0'});
  t.deepEqual(rects(remove(THREE, AREA, 'a')), {b: '53x24+0+0', c: '26x24+54+0'});
  t.is(remove('a', AREA, 'a'), undefined);
});

test('a border moves alone, and stops at the smallest pane', t => {
  const moved = move => rects(moveBorder(THREE, AREA, {direction: 'row', ...move}));
  t.deepEqual(moved({pane: 'a', by: 5}), {a: '31x24+0+0', b: '21x24+32+0', c: '26x24+54+0'});
  t.deepEqual(moved({pane: 'c', by: -99}), {a: '26x24+0+0', b: '2x24+27+0', c: '50x24+30+0'});
  t.deepEqual(moved({pane: 'c', by: 5, trailing: true}), rects(THREE));
});

test('the arrangements keep the order of the panes', t => {
  const panes = [...'abcde'];
  for (const name of ARRANGEMENTS) t.deepEqual(panesOf(arrange(name, panes)), panes);
  t.deepEqual(rects(arrange('main-vertical', [...'abc'])), {
    a: '47x24+0+0',
    b: '32x12+48+0',
    c: '32x11+48+13',
  });
  t.deepEqual(rects(arrange('tiled', [...'abc'])), {a: '40x12+0+0', b: '39x12+41+0', c: '80x11+0+13'});
});

test('a zoomed pane fills the area, and those behind it keep their size', t => {
  const tab = {...newTab('tab', THREE), zoomed: true};
  t.deepEqual([...visibleRects(tab, {cols: 80, rows: 24})], [['a', AREA]]);
  t.deepEqual(allRects(tab, AREA).get('b'), {x: 27, y: 1, cols: 26, rows: 23});
});

test('the arrows go round the edge, and back to the pane last in focus', t => {
  const tab = newTab('tab', arrange('main-vertical', [...'abc']));
  const around = pane => ['left', 'right', 'up', 'down'].map(side => neighbour(tab, AREA, pane, side));
  t.deepEqual(around('a'), ['b', 'b', undefined, undefined]);
  t.deepEqual(around('c'), ['a', 'a', 'b', 'b']);
  for (const pane of 'ca') focusPane(tab, pane);
  t.is(neighbour(tab, AREA, 'a', 'right'), 'c');
});

test('closing the focused pane returns to the one last in focus, else to a neighbour', t => {
  const tab = newTab('tab', arrange('even-horizontal', [...'abcd']));
  for (const pane of 'da') focusPane(tab, pane);
  const focusAfter = pane => takePane(tab, AREA, pane) && tab.focus;
  t.deepEqual([...'adcb'].map(focusAfter), ['d', 'c', 'b', false]);
});
