/** How the server runs git in the user's own repositories. */
import type {Environment} from '../base/environment.js';
import type {GitAccess} from '../git/user-git.js';
import type {Services} from './services.js';

type Server = Pick<Services, 'socket'>;

/** Temporary folders lie beside the socket, where only the user can look and the next server finds what a crash left. */
export const scratchPrefix = ({socket}: Server): string => `${socket}.git-`;

export const gitAccessOf = ({mux, env}: {mux: Server; env: Environment}): GitAccess => ({
  env,
  scratch: scratchPrefix(mux),
});
