import {Pacer} from '../../dist/terminal/pacer.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

test('a slice that throws costs only itself, and reading goes on', async t => {
  const taken = [];
  const take = slice => {
    if (taken.push(Buffer.from(slice)) === 1) throw new Error('a fault');
  };
  const data = Buffer.from('\x1b[m0123456'.repeat(2000));
  await new Promise(caughtUp => t.throws(() => new Pacer(take, caughtUp).add(data), {message: 'a fault'}));
  t.true(Buffer.concat(taken).equals(data));
});

test('a flood of plain text is gathered, and all output still arrives once and in order', async t => {
  const taken = [];
  const pacer = new Pacer(
    slice => taken.push(slice),
    () => undefined,
  );
  const reads = Array.from({length: 300}, (_, at) =>
    Buffer.from(at % 47 === 46 ? ['\x1b[m', 'é', 'x'][at % 3] : `${at} `.repeat(4000).slice(0, 4000)),
  );
  for (const [at, read] of reads.entries()) {
    if (!pacer.add(read)) await pacer.delivered();
    t.true(Buffer.concat([...taken, pacer.waiting]).equals(Buffer.concat(reads.slice(0, at + 1))));
  }
  await until(() => pacer.waiting.length === 0);
  t.true(Buffer.concat(taken).equals(Buffer.concat(reads)));
  const large = taken.filter(({length}) => length > 4096);
  t.true(large.length > 0);
  t.notRegex(large.join(''), /[^ -~]/);
});

test('a flood rests after each read while the user types in another terminal, and not in its own', async t => {
  const [flooding, other] = [0, 1].map(
    () =>
      new Pacer(
        () => undefined,
        () => undefined,
      ),
  );
  const read = Buffer.from('\x1b[m'.repeat(1000));
  other.putFirst();
  t.false(flooding.add(read));
  await flooding.delivered();
  t.true(flooding.add(Buffer.from('a short line')));
  flooding.putFirst();
  flooding.add(read);
  t.true(flooding.waiting.length < read.length);
});
