/**
 * The private git repository that holds a project's snapshots, each a tree. It has no commits, and its
 * objects stay loose, so that pruning frees exactly what is no longer wanted and rewrites nothing. packs.ts has the exception.
 * Neither the user's git settings nor the project's reach it.
 */
import {createHash} from 'node:crypto';
import {existsSync} from 'node:fs';
import {mkdir, mkdtemp, open, readdir, rm, stat, writeFile} from 'node:fs/promises';
import {join} from 'node:path';
import {Failure} from '../../base/failure.js';
import {writeDurably} from '../../storage/durable-file.js';
import {FOLDER_MODE} from '../../storage/paths.js';
import {Git, type GitOptions, listOf, namesIn} from '../git.js';
import {foldersOf, onDisk} from './names.js';
import {prunePacks} from './packs.js';
import {type Format, isBefore, writeFormat} from './repository-format.js';
import {foldsCase} from './spelling.js';

/** A file's mode and content as git writes them, "100644 <id>". Null where there is no file. */
export type Version = string | null;

export interface Difference {
  path: string;
  from: Version;
  to: Version;
}

export const MODES = {plain: '100644', executable: '100755', link: '120000', submodule: '160000'};

export const objectOf = (version: string): string => version.slice(version.indexOf(' ') + 1);

/** A file that is absent counts as a plain one. */
export const modeOf = (version: Version): string => version?.split(' ')[0] ?? MODES.plain;

export const isMode = (version: Version, mode: string): boolean => version?.startsWith(mode) ?? false;

export const idOf = (content: Buffer, hash: Format['hash']): string =>
  createHash(hash).update(`blob ${content.length}\0`).update(content).digest('hex');

/** Tells from the length of a version's id which hash made it. */
export const hashOf = (version: Version): Format['hash'] =>
  objectOf(version ?? '').length === 64 ? 'sha256' : 'sha1';

/** Git gives a file that is absent a mode of zeros. */
export const versionOf = (mode = '', id = ''): Version => (Number(mode) === 0 ? null : `${mode} ${id}`);

/** Reads the raw output of git's diffs, with -z and no renames. */
export const differencesIn = (output: string): Difference[] =>
  Array.from(
    output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g),
    ([, a, b, idA, idB, path = '']) => ({
      path,
      from: versionOf(a, idA),
      to: versionOf(b, idB),
    }),
  );

/** Yields each version's content, in order. Throws on one that is missing or damaged, and names `place`. */
export async function* contentsIn(
  git: Git,
  versions: readonly string[],
  place: string,
): AsyncGenerator<Buffer, undefined> {
  const input = versions.map(version => `${objectOf(version)}\n`).join('');
  let [parts, held, at, needed] = [[] as Buffer[], 0, 0, 1];
  for await (const chunk of git.stream(['cat-file', '--batch'], {input})) {
    parts.push(chunk);
    for (held += chunk.length; held >= needed;) {
      const data = parts.length > 1 ? Buffer.concat(parts) : (parts[0] ?? chunk);
      const start = data.indexOf('\n') + 1;
      const size = start === 0 ? 0 : Number(data.toString('latin1', 0, start).split(' ')[2]);
      [parts, needed] = [[data], start === 0 ? held + 1 : start + size + 1];
      if (held < needed) break;
      const content = data.subarray(start, start + size);
      const version = versions[at++] ?? '';
      if (Number.isNaN(size) || idOf(content, hashOf(version)) !== objectOf(version))
        throw new Failure(`a saved copy in ${place} is missing or damaged`);
      [parts, held, needed] = [[data.subarray(needed)], held - needed, 1];
      yield content;
    }
    if (Number.isNaN(needed)) break;
  }
  if (at < versions.length) throw new Failure(`a saved copy in ${place} is missing or damaged`);
}

export class Repository implements Format {
  readonly git: Git;
  /** These four are known only after `prepare`. */
  hash: Format['hash'] = 'sha1';
  composesNames = false;
  foldsCase = false;
  packsFiles = false;
  readonly #program: string;
  #ready: Promise<void> | undefined;
  /** Identifies the git and the kind of disk that the repository's settings were written for. */
  #writtenFor = '';

  constructor(
    readonly folder: string,
    readonly root: string,
    {program, path}: {program: string; path: string},
  ) {
    const env = {
      PATH: path,
      GIT_DIR: folder,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_ATTR_NOSYSTEM: '1',
      LC_ALL: 'C',
      // glibc would give zlib's memory back to the system after each file, which takes longer than storing the file.
      MALLOC_TRIM_THRESHOLD_: '8000000',
    };
    this.git = new Git(program, {env, cwd: '/'});
    this.#program = program;
  }

  /** Creates the repository if need be. The first call also removes what a crash left. */
  prepare(): Promise<void> {
    const setUp = (): Promise<void> => this.#removeLeftovers().then(() => this.#updateFormat());
    return (this.#ready = this.#ready ? this.#ready.then(() => this.#updateFormat(), setUp) : setUp());
  }

  hasLoose(id: string): boolean {
    return existsSync(join(this.folder, 'objects', id.slice(0, 2), id.slice(2)));
  }

  /** Those of these objects that the repository has. */
  async holding(ids: Iterable<string>): Promise<Set<string>> {
    const all = [...new Set(ids)];
    const held = new Set(all.filter(id => this.hasLoose(id)));
    if (held.size === all.length || !(await this.#hasPacks())) return held;
    const input = all.map(id => `${id}\n`).join('');
    return new Set(
      (await this.git.run(['cat-file', '--batch-check=%(objectname)'], {input})).match(/^\w+$/gm),
    );
  }

  /** Runs git on the project's files. */
  inProject(args: readonly string[], options: GitOptions = {}): Promise<string> {
    return this.git.run(args, {...options, cwd: this.root, env: {GIT_WORK_TREE: this.root, ...options.env}});
  }

  async countIndexed(): Promise<number> {
    const index = await open(join(this.folder, 'index')).catch(() => undefined);
    if (!index) return 0;
    const {buffer} = await index.read(Buffer.alloc(12), 0, 12, 0).finally(() => index.close());
    return buffer.readUInt32BE(8);
  }

  /** The index only spares reading unchanged files again, but it keeps their objects from being pruned. */
  async forgetIndex(): Promise<void> {
    for (const name of ['index', 'index.lock']) await rm(join(this.folder, name), {force: true});
  }

  /** A git that was killed leaves its lock. */
  async unlockIndex(): Promise<void> {
    await rm(join(this.folder, 'index.lock'), {force: true});
  }

  async compare(from: string, to: string): Promise<Difference[]> {
    if (from === to) return [];
    return differencesIn(await this.git.run(['diff-tree', '-r', '-z', '--no-renames', from, to]));
  }

  async pathsIn(tree: string): Promise<string[]> {
    return namesIn(await this.git.run(['ls-tree', '-r', '-z', '--name-only', tree]));
  }

  contents(versions: readonly string[]): AsyncGenerator<Buffer, undefined> {
    return contentsIn(this.git, versions, this.folder);
  }

  /** Returns the given paths that a tree's .gitignore files would leave out. */
  async ignoredBy(tree: string, paths: readonly string[]): Promise<Set<string>> {
    const files = namesIn(await this.git.run(['ls-tree', '-r', '-z', tree])).flatMap(line => {
      const [, id, path] = /^100\d+ blob (\w+)\t((?:.*\/)?\.gitignore)$/s.exec(line) ?? [];
      return id && path ? {id, path} : [];
    });
    return this.inScratch(async scratch => {
      const contents = this.contents(files.map(({id}) => id));
      for (const {path} of files) {
        await mkdir(onDisk(scratch, foldersOf(path).at(-1) ?? ''), {recursive: true});
        await writeFile(onDisk(scratch, path), (await contents.next()).value ?? '');
      }
      await contents.next();
      // Without "./", a name that starts with a colon would be read as a pattern.
      const input = listOf(paths.map(path => `./${path}`));
      const options = {cwd: scratch, env: {GIT_WORK_TREE: scratch}, input, alsoFine: 1};
      const ignored = await this.git.run(['check-ignore', '--no-index', '-z', '--stdin'], options);
      return new Set(namesIn(ignored).map(path => path.slice(2)));
    });
  }

  /** Deletes the objects that neither `wanted` nor the index needs. Unless `wholly`, a few may stay in packs. */
  async prune(wanted: ReadonlySet<string>, {wholly}: {wholly: boolean}): Promise<void> {
    const present = [...(await this.holding(wanted))];
    await writeDurably(
      join(this.folder, 'packed-refs'),
      present.map(id => `${id} refs/keep/${id}\n`).join(''),
    );
    await this.git.run(['prune', '--expire=now']);
    if (await this.#hasPacks()) await prunePacks(this.git, {wholly});
  }

  /** Measures the objects as they lie on the disk, in whole blocks. */
  async bytes(): Promise<number> {
    const sizes = (await this.git.run(['count-objects', '-v'])).matchAll(/^size(?:-pack)?: (\d+)/gm);
    return [...sizes].reduce((sum, [, kilobytes]) => sum + Number(kilobytes) * 1024, 0);
  }

  async inScratch<Result>(work: (scratch: string) => Promise<Result>): Promise<Result> {
    const scratch = await mkdtemp(join(this.folder, 'scratch-'));
    return work(scratch).finally(() => rm(scratch, {recursive: true, force: true}));
  }

  async #hasPacks(): Promise<boolean> {
    return (await readdir(join(this.folder, 'objects/pack')).catch(() => [])).some(name =>
      name.endsWith('.pack'),
    );
  }

  async #removeLeftovers(): Promise<void> {
    const {folder} = this;
    await mkdir(folder, {recursive: true, mode: FOLDER_MODE});
    for (const name of await readdir(folder))
      if (/^scratch-|\.(lock|tmp)$/.test(name)) await rm(join(folder, name), {recursive: true, force: true});
  }

  /** Git may be replaced, and the repository deleted, while the server runs. */
  async #updateFormat(): Promise<void> {
    const [program, folds] = await Promise.all([
      stat(this.#program).catch(() => undefined),
      foldsCase(this.root),
    ]);
    const wanted = [program?.ino, program?.ctimeMs, folds].join();
    if (wanted === this.#writtenFor && existsSync(join(this.folder, 'info/attributes'))) return;
    const gitVersion = await this.git.run(['--version']);
    const {hash, composesNames} = await writeFormat(this.folder, {gitVersion, foldsCase: folds});
    this.packsFiles = !isBefore(gitVersion, 37);
    [this.hash, this.composesNames, this.foldsCase, this.#writtenFor] = [hash, composesNames, folds, wanted];
  }
}
