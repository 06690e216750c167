/**
 * The files that make a folder a git repository, as gitrepository-layout(5) describes them. They are written here and
 * not by `git init`, whose defaults change: with reftable, git would not see the refs that keep checkpoints from being pruned.
 */
import {mkdir, readFile, rm} from 'node:fs/promises';
import {join} from 'node:path';
import {codeOf} from '../../base/failure.js';
import {platform} from '../../platform/current.js';
import {writeDurably} from '../../storage/durable-file.js';
import {FOLDER_MODE} from '../../storage/paths.js';

export interface Format {
  /** The hash is SHA-256 only where Reprise 0.1.0 made the repository with a git whose default that was. */
  hash: 'sha1' | 'sha256';
  /** Git lists each name in Unicode's composed form, whichever form the disk has. It can do so only on macOS. */
  composesNames: boolean;
}

/** These attributes overrule any .gitattributes, so that a file's bytes are stored as they are. */
const ATTRIBUTES = '* -text -eol -crlf -filter -ident -working-tree-encoding !diff\n';

/** Whether what `git --version` printed is of a git before this release of git 2. */
export function isBefore(version: string, release: number): boolean {
  const [major = Infinity, minor = 0] = /(\d+)\.(\d+)/.exec(version)?.slice(1).map(Number) ?? [];
  return major < 2 || (major === 2 && minor < release);
}

/** Before 2.36, git has no core.fsync, and can only sync each object by itself. */
export const lacksCoreFsync = (version: string): boolean => isBefore(version, 36);

const textIn = (file: string): Promise<string> =>
  readFile(file, 'utf8').catch((error: unknown) => {
    if (codeOf(error) !== 'ENOENT') throw error;
    return '';
  });

const section = (name: string, settings: Record<string, unknown>): string =>
  `[${name}]\n${Object.entries(settings)
    .map(([key, value]) => `\t${key} = ${String(value)}\n`)
    .join('')}`;

/** Makes a repository, or brings one up to date. Its objects stay as they are, and running it again finishes it. */
export async function writeFormat(
  folder: string,
  {gitVersion, foldsCase}: {gitVersion: string; foldsCase: boolean},
): Promise<Format> {
  const former = await textIn(join(folder, 'config'));
  const hash = /^\s*objectformat = sha256$/im.test(former) ? 'sha256' : 'sha1';
  const composesNames = platform.gitComposesNames || /^\s*precomposeunicode = true$/im.test(former);
  const core = section('core', {
    repositoryFormatVersion: hash === 'sha1' ? 0 : 1,
    bare: true,
    sharedRepository: '0600',
    fileMode: true,
    symlinks: true,
    ignoreCase: foldsCase,
    precomposeUnicode: composesNames,
    protectNTFS: false,
    compression: 1,
    // An object that a power cut left empty would pass for a saved copy ever after.
    fsync: 'loose-object',
    fsyncMethod: 'batch',
    ...(lacksCoreFsync(gitVersion) && {fsyncObjectFiles: true}),
  });
  for (const name of ['objects', 'refs', 'info'])
    await mkdir(join(folder, name), {recursive: true, mode: FOLDER_MODE});
  // A repository made with reftable has both of these paths. Reprise never had a ref in either.
  for (const name of ['refs/heads', 'reftable']) await rm(join(folder, name), {recursive: true, force: true});
  for (const [name, text] of Object.entries({
    HEAD: 'ref: refs/heads/master\n',
    config: core + (hash === 'sha1' ? '' : section('extensions', {objectFormat: hash})),
    'info/attributes': ATTRIBUTES,
  }))
    if ((await textIn(join(folder, name))) !== text) await writeDurably(join(folder, name), text);
  return {hash, composesNames};
}
