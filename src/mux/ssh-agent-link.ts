import {rmSync} from 'node:fs';
import type {Environment} from '../base/environment.js';
import {log} from '../storage/log.js';
import {replaceSymlink} from '../storage/symlink.js';

/** A link that a workspace's panes have as SSH_AUTH_SOCK, and that follows the client last used. */
export class SshAgentLink {
  readonly path: string;
  target: string | undefined;

  constructor({path, target}: Pick<SshAgentLink, 'path' | 'target'>) {
    [this.path, this.target] = [path, target];
    if (target === undefined) this.remove();
  }

  /** A pane's id names it, since a workspace's own name and project can change. */
  static beside(socket: string, firstPane: string): SshAgentLink {
    return new SshAgentLink({
      path: socket.replace(/\.sock$/, `-${firstPane.slice(1)}.ssh`),
      target: undefined,
    });
  }

  /** `via` resolves a link of ours, which is what a client that runs in a pane has. */
  follow({SSH_AUTH_SOCK: given}: Environment, via: readonly SshAgentLink[]): void {
    const link = via.find(({path}) => path === given);
    const target = link ? link.target : given;
    if (!target || target === this.target || target === this.path) return;
    try {
      replaceSymlink(target, this.path);
      this.target = target;
    } catch (error) {
      log(error);
    }
  }

  remove(): void {
    try {
      rmSync(this.path, {force: true});
    } catch (error) {
      // A link that is left must not keep its workspace from stopping.
      log(error);
    }
  }
}
