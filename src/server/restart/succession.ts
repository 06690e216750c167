/**
 * How one server process takes another's place. The old one starts the new with its descriptors, writes the handover
 * to its stdin, and stands still until it answers there. So nothing changes after the handover is taken, and if
 * the new one fails there is nothing to undo. The new one in turn stands still until the old has exited.
 */
import {spawn, type StdioOptions} from 'node:child_process';
import {readSync, writeSync} from 'node:fs';
import type {Socket} from 'node:net';
import {deserialize, serialize} from 'node:v8';
import {codeOf, Failure} from '../../base/failure.js';
import {serverFlags} from '../../base/server-flags.js';
import {descriptorOf} from '../../platform/descriptors.js';
import {signalChild} from '../../platform/signals.js';
import type {Build} from '../../storage/version.js';
import type {Handover} from './handover.js';

export const INHERIT = '--inherit';

const STDIN = 0;
const READY = '\0';
const LENGTH_BYTES = 4;
/** This is less than clients wait for a server, so that they outlast a failed restart. */
const READY_TIMEOUT_MS = 12_000;

function sleepSync(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

/** Repeats a read or a write until the pipe is ready for it. */
function retryUntil(deadline: number, transfer: () => number): number {
  while (performance.now() < deadline) {
    try {
      return transfer();
    } catch (error) {
      if (codeOf(error) === 'EPIPE' || codeOf(error) === 'ECONNRESET') return 0;
      if (codeOf(error) !== 'EAGAIN') throw error;
      sleepSync(1);
    }
  }
  throw new Failure(`it was not ready within ${READY_TIMEOUT_MS / 1000} seconds`);
}

/** Returns only by throwing why the new server failed. Otherwise this process exits. */
export function handOverTo(
  {node, server}: Build,
  handover: Handover,
  descriptors: readonly number[],
  args: readonly string[],
): never {
  const body = serialize(handover);
  const data = Buffer.concat([Buffer.alloc(LENGTH_BYTES), body]);
  data.writeUInt32BE(body.length);
  const stdio: StdioOptions = ['pipe', 'ignore', 'inherit', ...descriptors];
  const successor = spawn(node, [...serverFlags(node), server, ...args, INHERIT], {stdio, detached: true}).on(
    'error',
    () => undefined,
  );
  if (successor.pid === undefined) throw new Failure(`${node} cannot be run`);
  const fd = descriptorOf(successor.stdin as Socket);
  const deadline = performance.now() + READY_TIMEOUT_MS;
  try {
    for (let at = 0, count = 1; at < data.length && count > 0; at += count)
      count = retryUntil(deadline, () => writeSync(fd, data, at));
    const answer = Buffer.alloc(4096);
    const said = answer.toString(
      'utf8',
      0,
      retryUntil(deadline, () => readSync(fd, answer)),
    );
    if (said === READY) process.exit(0);
    throw new Failure(said || 'it ended as it started');
  } finally {
    signalChild(successor, 'SIGKILL');
    successor.stdin?.destroy();
  }
}

export function receiveHandover(): Handover {
  const read = (length: number): Buffer => {
    const data = Buffer.allocUnsafe(length);
    for (let at = 0, count; at < length; at += count)
      if ((count = readSync(STDIN, data, at, length - at, null)) === 0)
        throw new Failure('the former server has gone');
    return data;
  };
  return deserialize(read(read(LENGTH_BYTES).readUInt32BE())) as Handover;
}

export function decline(reason: string): void {
  writeSync(STDIN, reason);
}

/**
 * Returns once the former server has exited, or has been killed, which closes its end of the pipe. Waiting for
 * another parent would not do: it may have died before this process first looked.
 */
export function accept(): void {
  try {
    writeSync(STDIN, READY);
    readSync(STDIN, Buffer.alloc(1));
  } catch {
    // The former server has gone already, and its programs are here.
  }
}
