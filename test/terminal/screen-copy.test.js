import assert from 'node:assert/strict';
import {deserialize, serialize} from 'node:v8';
import fc from 'fast-check';
import {toCells} from '../../dist/base/styled-text.js';
import {linesOf, PrintedPane} from '../support/printed-pane.js';
import {modePiece} from '../support/random-output.js';
import test from '../support/serial.js';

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
  const property = fc.property(fc.array(modePiece, {maxLength: 60, size: 'max'}), fc.nat(), (pieces, n) => {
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
