/**
 * Sockets and terminals that are read into one shared buffer. A stream would allocate 64 KB for each read and pass
 * it through its queue, and the four reads between a key and its echo would take a fifth longer.
 */
import {Socket, type SocketConstructorOpts} from 'node:net';

export const READ_BUFFER = Buffer.allocUnsafeSlow(65_536);

/** Options for a socket. `take` is given a copy of what was read, and pauses the socket by returning false. */
export function readingInto(take: (data: Buffer) => boolean): SocketConstructorOpts {
  const callback = (count: number): boolean =>
    take(Buffer.from(new Uint8Array(READ_BUFFER.buffer, 0, count)));
  return {onread: {buffer: READ_BUFFER, callback}} as SocketConstructorOpts;
}

/** A direct socket still emits `data`, but keeps nothing for a listener that comes late. */
export function directSocket(options: object = {}): Socket {
  const socket: Socket = new Socket({...options, ...readingInto(data => socket.emit('data', data) || true)});
  return socket;
}

/** A server cannot accept direct sockets, so the connection is moved out of the paused socket that it made. */
export function adopt(accepted: Socket): Socket {
  const inner = accepted as unknown as {_handle: unknown};
  const handle = inner._handle;
  inner._handle = null;
  accepted.destroy();
  return directSocket({handle, readable: true, writable: true});
}
