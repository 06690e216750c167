/** Which server a command is for. Flags beat REPRISE_DATA_DIR, which beats the server of the calling pane. */
import {existsSync, statSync} from 'node:fs';
import {dirname, resolve} from 'node:path';
import {Failure} from '../../base/failure.js';
import {canonical, expandHome} from '../../platform/paths.js';
import type {GlobalFlags} from '../../protocol/command-table.js';
import type {Caller} from '../../protocol/messages.js';
import {defaultConfigDir, defaultDataDir, socketPath} from '../../storage/paths.js';
import {findHolder} from '../../storage/server-lock.js';
import {thisBuild} from '../../storage/version.js';
import {canAsk, terminalSize} from '../shell-io.js';

export interface Location {
  socket: string;
  /** The folder is unknown when only a pane's socket names the server, which then cannot be started. */
  dataDir: string | undefined;
  configDir: string;
  configNamed: boolean;
  /** The pane of that server that this command runs in. */
  pane: string | undefined;
  cwd: string;
}

function currentFolder(flags: GlobalFlags): string {
  try {
    return process.cwd();
  } catch {
    if (flags.directory?.startsWith('/') || process.env['REPRISE_PANE']) return '/';
    throw new Failure('the current folder is gone; change to another, or give -C DIR');
  }
}

/** The data folder need not exist yet, but no file may be in its way. */
function checkDataDir(path: string): void {
  if (!existsSync(path)) checkDataDir(dirname(path));
  else if (!statSync(path).isDirectory())
    throw new Failure(`${path} is not a folder; move it away, or give another --data-dir`);
}

export function locate(flags: GlobalFlags): Location {
  const {REPRISE_DATA_DIR, REPRISE_CONFIG_DIR, REPRISE_SOCKET, REPRISE_PANE} = process.env;
  const cwd = currentFolder(flags);
  const absolute = (path: string): string => canonical(resolve(cwd, expandHome(path)));
  const namedData = flags['data-dir'] || REPRISE_DATA_DIR;
  const namedConfig = flags['config-dir'] || REPRISE_CONFIG_DIR;
  const dataDir = absolute(namedData || defaultDataDir());
  checkDataDir(dataDir);
  const own = socketPath(dataDir);
  const socket = (!namedData && REPRISE_SOCKET) || own;
  // A terminal that was opened from a pane keeps that pane's variables after its server has gone.
  const inPane = socket === REPRISE_SOCKET && (socket !== own || findHolder(dataDir) !== undefined);
  return {
    socket,
    dataDir: socket === own ? dataDir : undefined,
    configDir: absolute(namedConfig || defaultConfigDir()),
    configNamed: Boolean(namedConfig),
    pane: inPane ? REPRISE_PANE || undefined : undefined,
    cwd,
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
