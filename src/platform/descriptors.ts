/** What Node offers no public way to do with the descriptor under a socket, a terminal or a listener. */
import type {Server, Socket} from 'node:net';

interface Handle {
  fd: number;
  setBlocking(blocking: boolean): number;
}

const handleOf = (stream: Socket | Server): Handle => (stream as unknown as {_handle: Handle})._handle;

export const descriptorOf = (stream: Socket | Server): number => handleOf(stream).fd;

export function makeNonBlocking(stream: Socket | Server): void {
  handleOf(stream).setBlocking(false);
}
