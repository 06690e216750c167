// `slow-pipe.js DELAY_MS BITS_PER_SECOND` passes stdin on as one direction of a network would. What it has yet to send
// queues up to a limit, as in a socket's buffer, and the sender is then held back.
import {setTimeout as delay} from 'node:timers/promises';

const PACKET_BYTES = 1400;
const QUEUE_BYTES = 64 * 1024;

const [delayMs, bitsPerSecond] = process.argv.slice(2).map(Number);
const msFor = bytes => (bytes * 8000) / bitsPerSecond;
let [freeAt, delivered] = [0, Promise.resolve()];

/** A timer is good only to a millisecond, which would count against the program that is measured. */
async function until(time) {
  if (time - performance.now() > 2) await delay(time - performance.now() - 1.5);
  while (performance.now() < time) await new Promise(setImmediate);
}

for await (const data of process.stdin)
  for (let at = 0; at < data.length; at += PACKET_BYTES) {
    const packet = data.subarray(at, at + PACKET_BYTES);
    const queuedMs = freeAt - performance.now() - msFor(QUEUE_BYTES);
    if (queuedMs > 0) await delay(queuedMs);
    const arrivesAt = (freeAt = Math.max(freeAt, performance.now()) + msFor(packet.length)) + delayMs;
    delivered = delivered.then(() => until(arrivesAt)).then(() => void process.stdout.write(packet));
  }
await delivered;
