import assert from 'node:assert/strict';
import {deserialize, serialize} from 'node:v8';
import fc from 'fast-check';
import {toCells} from '../../dist/model/styled-text.js';
import {linesOf, PrintedPane} from '../support/printed-pane.js';
import test from '../support/serial.js';

const CSI =
  '?1049h ?1049l ?47h ?47l ?7l ?7h ?6h ?6l 4h 4l 20h ?1h ?25l ?1002;1006h ?2004h ?1004h >5u <u >4;2m 2;4r r H 3;9H 2A K 1K 2J L M 2P @ 0m 1;31m 44m 4:3;58;5;9m 38;2;1;2;3m 3g 22;0t 23;0t 6n s u'.split(
    ' ',
  );
const piece = fc.oneof(
  fc.constantFrom(
    'abc ',
    'a long line that wraps ',
    '日本',
    'e\u0301',
    '👍🏽',
    '\r\n',
    '\n',
    '\t',
    '\b',
    'lqk',
  ),
  fc.constantFrom(...CSI.map(rest => `\x1b[${rest}`), '\x9b7m', '\x1b[5 q'),
  fc.constantFrom('\x1b7', '\x1b8', '\x1bM', '\x1bH', '\x1b(0', '\x1b(B', '\x1b)0\x0e', '\x0f'),
  fc.constantFrom('\x1b]2;título\x07', '\x1b]8;;http://a.test\x1b\\', '\x1b]8;;\x07'),
);

/** A cell that was never written and one that holds a space look the same. */
const seen = line => {
  const cells = toCells(line);
  return cells.slice(0, cells.findLastIndex(({text, style}) => text !== ' ' || style !== '') + 1);
};

const stateOf = ({output, emulator, events, replies}) => ({
  lines: linesOf(output.text()).map(line => seen(line).filter(({text}) => text !== ' ')),
  rows: emulator.rows().map(({text, joins}) => [seen(text), joins]),
  cursor: emulator.cursor,
  modes: emulator.modes,
  alternate: emulator.onAlternateScreen,
  events,
  replies,
});

test('a pane that is handed over after any byte ends as one that never was', t => {
  const property = fc.property(fc.array(piece, {maxLength: 60, size: 'max'}), fc.nat(), (pieces, n) => {
    const bytes = Buffer.from(`${pieces.join('')}.`);
    const cut = n % bytes.length;
    const [kept, first, second] = [1, 2, 3].map(() => new PrintedPane({cols: 12, rows: 5}));
    for (const {output} of [kept, first]) output.write(bytes.subarray(0, cut));
    second.output.inherit(deserialize(serialize(first.output.handOver())));
    second.events.unshift(...first.events);
    second.replies.unshift(...first.replies);
    for (const {output} of [kept, second]) output.write(bytes.subarray(cut));
    assert.deepEqual(stateOf(second), stateOf(kept));
    for (const {output} of [kept, first, second]) output.dispose();
  });
  t.notThrows(() => fc.assert(property, {seed: 8, numRuns: Number(process.env.RUNS ?? 400)}));
});
