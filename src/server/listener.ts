/** The socket on which clients connect. A restart hands it on, so that none of them is turned away meanwhile. */
import {once} from 'node:events';
import {chmodSync, existsSync, rmSync} from 'node:fs';
import {createServer, type Server, type Socket} from 'node:net';
import {FILE_MODE, socketPath} from '../storage/paths.js';
import {descriptorOf, makeNonBlocking} from '../platform/descriptors.js';
import {adopt} from '../platform/direct-reading.js';

export class Listener {
  #server: Server | undefined;

  constructor(
    private readonly dataDir: string,
    private readonly connected: (socket: Socket) => void,
  ) {}

  get fd(): number {
    return descriptorOf(this.#server as Server);
  }

  /** On macOS it turns blocking when it is offered to a new server. */
  makeNonBlocking(): void {
    makeNonBlocking(this.#server as Server);
  }

  /** This process holds the lock, so a socket that is there is a dead server's. */
  async open(): Promise<void> {
    const path = socketPath(this.dataDir);
    rmSync(path, {force: true});
    this.#server = this.#create().listen(path);
    await once(this.#server, 'listening');
    chmodSync(path, FILE_MODE);
  }

  inherit(fd: number): void {
    this.#server = this.#create().listen({fd});
  }

  /** For when a cleaner of /tmp has removed it. */
  async reopenIfLost(): Promise<void> {
    if (!this.#server?.listening || existsSync(socketPath(this.dataDir))) return;
    this.#server.close();
    await this.open();
  }

  close(): void {
    this.#server?.close();
    // Node removes only a socket that it made itself.
    rmSync(socketPath(this.dataDir), {force: true});
  }

  #create(): Server {
    return createServer({pauseOnConnect: true}, socket => this.connected(adopt(socket)));
  }
}
