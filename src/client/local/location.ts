/** Which server a command is for. Flags beat REPRISE_DATA_DIR, which beats the server of the calling pane. */
import type {GlobalFlags} from '../../protocol/command-table.js';
import type {Caller} from '../../protocol/messages.js';
import {socketPath} from '../../storage/paths.js';
import {findHolder} from '../../storage/server-lock.js';
import {thisBuild} from '../../storage/version.js';
import {canAsk, terminalSize} from '../shell-io.js';
import {foldersOf} from './folders.js';

export interface Location {
  socket: string;
  /** The folder is unknown when only a pane's socket names the server, which then cannot be started. */
  dataDir: string | undefined;
  configDir: string;
  configNamed: boolean;
  /** The pane of that server that this command runs in. */
  pane: string | undefined;
  cwd: string;
  /** A server is already being started. It resolves to why that one cannot run, or to ''. */
  serverStart?: Promise<string>;
}

export function locate(flags: GlobalFlags): Location {
  const {REPRISE_SOCKET, REPRISE_PANE} = process.env;
  const {dataDir, dataNamed, ...folders} = foldersOf(flags);
  const own = socketPath(dataDir);
  const socket = (!dataNamed && REPRISE_SOCKET) || own;
  // A terminal that was opened from a pane keeps that pane's variables after its server has gone.
  const inPane = socket === REPRISE_SOCKET && (socket !== own || findHolder(dataDir) !== undefined);
  return {
    socket,
    dataDir: socket === own ? dataDir : undefined,
    pane: inPane ? REPRISE_PANE || undefined : undefined,
    ...folders,
  };
}

export function callerAt({cwd, pane, configDir, configNamed}: Location): Caller {
  return {
    build: thisBuild(),
    cwd,
    pane,
    env: process.env as Record<string, string>,
    configDir: configNamed ? configDir : undefined,
    interactive: canAsk(),
    screen: false,
    size: terminalSize(),
  };
}
