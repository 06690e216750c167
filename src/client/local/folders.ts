/** The folders that a command's flags and variables name. */
import {existsSync, statSync} from 'node:fs';
import {dirname, resolve} from 'node:path';
import {Failure} from '../../base/failure.js';
import {canonical, expandHome} from '../../platform/paths.js';
import type {GlobalFlags} from '../../protocol/command-table.js';
import {defaultConfigDir, defaultDataDir} from '../../storage/paths.js';

export interface Folders {
  cwd: string;
  dataDir: string;
  dataNamed: boolean;
  configDir: string;
  configNamed: boolean;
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

export function foldersOf(flags: GlobalFlags): Folders {
  const cwd = currentFolder(flags);
  const absolute = (path: string): string => canonical(resolve(cwd, expandHome(path)));
  const namedData = flags['data-dir'] || process.env['REPRISE_DATA_DIR'];
  const namedConfig = flags['config-dir'] || process.env['REPRISE_CONFIG_DIR'];
  const dataDir = absolute(namedData || defaultDataDir());
  checkDataDir(dataDir);
  return {
    cwd,
    dataDir,
    dataNamed: Boolean(namedData),
    configDir: absolute(namedConfig || defaultConfigDir()),
    configNamed: Boolean(namedConfig),
  };
}
