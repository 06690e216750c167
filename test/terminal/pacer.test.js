import {Pacer} from '../../dist/terminal/pacer.js';
import test from '../support/serial.js';

test('a slice that throws costs only itself, and reading goes on', async t => {
  const taken = [];
  const take = slice => {
    if (taken.push(Buffer.from(slice)) === 1) throw new Error('a fault');
  };
  const data = Buffer.from('0123456789'.repeat(2000));
  await new Promise(caughtUp => t.throws(() => new Pacer(take, caughtUp).add(data), {message: 'a fault'}));
  t.true(Buffer.concat(taken).equals(data));
});
