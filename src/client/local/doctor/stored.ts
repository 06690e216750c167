/** The checks of what Reprise stores, and of the server that stores it. None of them writes. */
import {accessSync, constants, existsSync, readFileSync, statfsSync, statSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {quote} from 'shlex';
import {counted, sized} from '../../../base/amounts.js';
import {codeOf, messageOf} from '../../../base/failure.js';
import {abbreviateHome, canonical} from '../../../platform/paths.js';
import {TEXT_PROTOCOL} from '../../../protocol/messages.js';
import {entriesOf, scrollbackFolder} from '../../../scrollback/history-files.js';
import type {Settings} from '../../../settings/table.js';
import {innerFolders, keyFile, stateFile} from '../../../storage/paths.js';
import {isKeyId, Sealer} from '../../../storage/sealed.js';
import {findHolder} from '../../../storage/server-lock.js';
import {VERSION} from '../../../storage/version.js';
import {STATE_FORMAT} from '../../../workspace/records.js';
import {runKeyCommand} from '../../key-command.js';
import {NoServer} from '../connect.js';
import type {Location} from '../location.js';
import {openLink, OtherProtocol} from '../open-link.js';
import {failed, ok, type Verdict, warning} from '../../../protocol/finding.js';

const LITTLE_SPACE = 100 * 1024 * 1024;

const nearest = (path: string): string => (existsSync(path) ? path : nearest(dirname(path)));

function privacyOf(path: string, mode: '600' | '700'): Verdict | undefined {
  const stats = statSync(path, {throwIfNoEntry: false});
  if (stats && stats.uid !== process.getuid?.())
    return failed(`${path} belongs to another user`, `sudo chown -R "$(id -un)" ${quote(path)}`);
  return stats && stats.mode & 0o077
    ? failed(`others have access to ${path}`, `chmod ${mode} ${quote(path)}`)
    : undefined;
}

function whyUnwritable(folder: string): string | undefined {
  try {
    accessSync(folder, constants.R_OK | constants.W_OK | constants.X_OK);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export function dataFolder(dataDir: string): Verdict {
  const existing = nearest(dataDir);
  const why = whyUnwritable(existing);
  if (why)
    return failed(`nothing can be saved: ${why}`, `make ${existing} writable, or give another --data-dir`);
  const {bavail, bsize} = statfsSync(existing);
  const detail = `${abbreviateHome(dataDir)}, ${sized(bavail * bsize)} free`;
  const little =
    bavail * bsize < LITTLE_SPACE &&
    (bavail === 0 ? failed : warning)(detail, 'free some space; "reprise storage" shows what Reprise takes');
  const [inner] = [...innerFolders(dataDir, 'rescued'), ...innerFolders(dataDir, 'replaced')];
  const aside =
    inner !== undefined &&
    warning(
      `other workspaces are kept in ${abbreviateHome(inner)}`,
      `open them with "reprise --data-dir ${quote(inner)}", or delete that folder once its server has stopped`,
    );
  return privacyOf(dataDir, '700') ?? (little || aside || ok(detail));
}

export function savedState(dataDir: string): Verdict {
  const path = stateFile(dataDir);
  const kept = entriesOf(dataDir).find(name => name.includes('.damaged-'));
  let count = 0;
  try {
    if (existsSync(path)) {
      const value = JSON.parse(readFileSync(path, 'utf8')) as {version?: unknown};
      if (typeof value.version === 'number' && value.version > STATE_FORMAT.version)
        return failed(`${path} was written by a newer Reprise`, 'upgrade Reprise');
      count = STATE_FORMAT.parse(value).workspaces.length;
    }
  } catch (error) {
    if (codeOf(error)) return failed(messageOf(error), `make ${path} a file that you can read`);
    return failed(
      `${path} is damaged`,
      findHolder(dataDir) === undefined
        ? 'run "reprise", which keeps that file and loads the save before it'
        : 'run "reprise restart": the running server has the state, and writes it again',
    );
  }
  return kept
    ? warning(`a damaged save is kept as ${join(dataDir, kept)}`, 'delete it if no workspace is missing')
    : ok(counted(count, 'workspace'));
}

export async function key(dataDir: string, {keyCommand}: Settings): Promise<Verdict> {
  const path = keyFile();
  const source = keyCommand === null ? abbreviateHome(path) : 'the output of keyCommand';
  const remedy = keyCommand === null ? `put the old key back as ${path}` : 'mend the keyCommand setting';
  const folder = scrollbackFolder(dataDir);
  const panes = entriesOf(folder)
    .filter(name => /^\d+$/.test(name))
    .map(pane => entriesOf(join(folder, pane)).filter(isKeyId))
    .filter(({length}) => length > 0);
  if (keyCommand === null && !existsSync(path)) {
    if (panes.length > 0) return failed(`${source} is missing, so stored scrollback cannot be read`, remedy);
    const why = whyUnwritable(nearest(path));
    return why
      ? failed(`${source} cannot be made: ${why}`, `make ${nearest(path)} writable, or set keyCommand`)
      : ok(`${source}, which the first launch makes`);
  }
  let secret: string;
  try {
    secret = keyCommand === null ? readFileSync(path, 'utf8') : runKeyCommand(keyCommand);
  } catch (error) {
    return failed(messageOf(error), keyCommand === null ? `make ${path} a file that you can read` : remedy);
  }
  if (secret.trim() === '')
    return failed(
      `${source} is empty`,
      keyCommand === null ? `${remedy}, or remove the file to get a new one` : remedy,
    );
  const {keyId} = await Sealer.create(secret);
  const locked = panes.filter(keys => keys.some(id => id !== keyId)).length;
  const others =
    locked > 0 &&
    warning(
      `scrollback of ${counted(locked, 'pane')} is stored under another key`,
      `${remedy}, or delete it with "reprise purge-scrollback"`,
    );
  return (keyCommand === null ? privacyOf(path, '600') : undefined) ?? (others || ok(source));
}

export async function server(location: Location): Promise<Verdict> {
  const link = await openLink(location, {start: false, typed: true}).catch((error: unknown) => {
    if (
      error instanceof NoServer ||
      (error instanceof OtherProtocol && error.server.protocol === TEXT_PROTOCOL)
    )
      return error;
    throw error;
  });
  if (link instanceof NoServer) return ok('none is running');
  if (link instanceof OtherProtocol)
    return warning(`process ${link.server.pid} runs Reprise ${link.server.version}`, 'reprise restart');
  const {pid, version, configDir, panes, problems} = await link.call('status').finally(() => link.close());
  if (version !== VERSION) return warning(`process ${pid} runs Reprise ${version}`, 'reprise restart');
  if (location.configNamed && canonical(configDir) !== location.configDir)
    return failed(
      `process ${pid} reads its settings from ${configDir}, so it refuses commands that name another folder`,
      'stop it with "reprise kill-server", or give another --data-dir',
    );
  return problems.length > 0
    ? warning(problems.join('; '), 'mend that; the server needs no restart')
    : ok(`process ${pid}, with ${counted(panes, 'pane')}`);
}
