/** The socket on which clients connect. A restart hands it on, so that none of them is turned away meanwhile. */
import {once} from 'node:events';
import {chmodSync, rmSync} from 'node:fs';
import {createServer, type Server, type Socket} from 'node:net';
import {descriptorOf, makeNonBlocking} from '../platform/descriptors.js';
import {adopt} from '../platform/direct-reading.js';
import {inodeOf} from '../storage/lock-holder.js';
import {FILE_MODE, socketPath} from '../storage/paths.js';

export class Listener {
  #server: Server | undefined;
  /** The inode tells this server's socket from another's that has taken its name. */
  #inode: string | undefined;
  #isClosed = true;

  constructor(
    private dataDir: string,
    private readonly connected: (socket: Socket) => void,
  ) {}

  get fd(): number {
    return descriptorOf(this.#server as Server);
  }

  /** On macOS the socket turns blocking when it is offered to a new server. */
  makeNonBlocking(): void {
    makeNonBlocking(this.#server as Server);
  }

  /** This process holds the lock, so a socket that is there is a dead server's. */
  async open(): Promise<void> {
    const path = socketPath(this.dataDir);
    rmSync(path, {force: true});
    this.#server = this.#create().listen(path);
    [this.#inode, this.#isClosed] = [inodeOf(path), false];
    await once(this.#server, 'listening');
    chmodSync(path, FILE_MODE);
  }

  inherit(fd: number): void {
    this.#server = this.#create().listen({fd});
    [this.#inode, this.#isClosed] = [inodeOf(socketPath(this.dataDir)), false];
  }

  /** Makes the socket again if something, such as a cleaner of /tmp, has removed it. */
  async reopenIfLost(): Promise<void> {
    if (this.#isClosed || this.#isInPlace) return;
    this.#server?.close();
    await this.open();
  }

  /** `reopenIfLost` then listens there. The former socket is left open, as closing it would remove another server's. */
  moveTo(dataDir: string): void {
    [this.dataDir, this.#server, this.#inode] = [dataDir, undefined, undefined];
  }

  close(): void {
    this.#isClosed = true;
    if (!this.#isInPlace) return;
    this.#server?.close();
    // Node removes only a socket that it made itself.
    rmSync(socketPath(this.dataDir), {force: true});
  }

  get #isInPlace(): boolean {
    return this.#inode !== undefined && this.#inode === inodeOf(socketPath(this.dataDir));
  }

  #create(): Server {
    return createServer({pauseOnConnect: true}, socket => this.connected(adopt(socket)));
  }
}
