/**
 * What a snapshot leaves out: what the project's own git would ignore, and Reprise's own state. This
 * is the only place that runs git in the project's repository, and it only asks questions.
 */
import {existsSync, statSync} from 'node:fs';
import {join, relative, resolve} from 'node:path';
import {isWorkTreeTop} from '../git-folder.js';
import {Git, namesIn} from '../git.js';
import {bytesOf, isWithin, pathFrom, textOf} from './names.js';

export interface Rules {
  /** These options make `git ls-files` apply the rules. */
  options: string[];
  /** Files that the project tracks, though a rule matches them. Git does not ignore those. */
  tracked: ReadonlySet<string>;
  /** The stamp changes when the rules may have, other than by an edit of a .gitignore. */
  stamp: string;
  /** Reprise's own files and folders within the project. */
  own: string[];
  /** The parts of the project's repository that hold its branches, settings and hooks. */
  gitFiles: string[];
}

/** The index and the objects are not listed, since even `git status` writes those. */
const GIT_FILES = ['HEAD', 'config', 'hooks', 'info', 'refs/heads', 'refs/tags', 'refs/stash'];
/** Reftable rewrites this file whenever a ref moves. A linked worktree has one for its HEAD, and shares another. */
const REFTABLE_LIST = 'reftable/tables.list';

function stampOf(path: string): string {
  const stats = existsSync(path) ? statSync(path) : undefined;
  return `${stats?.mtimeMs ?? ''}:${stats?.size ?? ''}`;
}

const literally = (path: string): string => path.replace(/[\\*?[\] ]/g, '\\$&');

export class Exclusions {
  readonly #git: Git;
  readonly #own: string[];
  readonly #usualIgnoreFile: string;
  #files: {isRepository: boolean; ignore: string[]; index: string; gitFiles: string[]} | undefined;
  #tracked = {stamp: '', paths: new Set<string>()};

  constructor(
    private readonly root: string,
    {program, env, own}: {program: string; env: Record<string, string>; own: readonly string[]},
  ) {
    const {HOME = '/', XDG_CONFIG_HOME = '', GIT_CONFIG_GLOBAL, PATH = ''} = env;
    this.#git = new Git(program, {
      cwd: root,
      env: {
        HOME,
        XDG_CONFIG_HOME,
        PATH,
        ...(GIT_CONFIG_GLOBAL && {GIT_CONFIG_GLOBAL}),
        GIT_OPTIONAL_LOCKS: '0',
      },
    });
    this.#usualIgnoreFile = join(XDG_CONFIG_HOME || join(HOME, '.config'), 'git/ignore');
    this.#own = [join(root, '.reprise'), ...own]
      .filter(path => path !== root && isWithin(root, path))
      .map(path => relative(root, path));
  }

  /** Pass `afresh` after a .gitignore has changed, which the stamp does not show. */
  async rules({afresh = false} = {}): Promise<Rules> {
    const isRepository = isWorkTreeTop(this.root);
    if (this.#files?.isRepository !== isRepository) {
      const [configured, paths] = await Promise.all([
        this.#ask(['config', '--path', 'core.excludesFile']),
        isRepository
          ? this.#ask([
              'rev-parse',
              ...['index', 'info/exclude', ...GIT_FILES, REFTABLE_LIST].flatMap(name => ['--git-path', name]),
              '--git-common-dir',
            ])
          : '',
      ]);
      const [index = '', local, ...gitFiles] = textOf(paths)
        .split('\n')
        .filter(Boolean)
        .map(path => resolve(this.root, path));
      const common = gitFiles.pop();
      if (common !== undefined) gitFiles.push(join(common, REFTABLE_LIST));
      const global = resolve(this.root, textOf(configured).replace(/\n$/, '') || this.#usualIgnoreFile);
      this.#files = {
        isRepository,
        index,
        ignore: [global, local ?? []].flat(),
        gitFiles: gitFiles.map(path => pathFrom(this.root, path)),
      };
    }
    const {ignore, index, gitFiles} = this.#files;
    const stamp = [index, ...ignore].map(stampOf).join();
    if (afresh || stamp !== this.#tracked.stamp) {
      const listed =
        index && (await this.#ask(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']));
      this.#tracked = {stamp, paths: new Set(namesIn(listed).filter(path => !path.startsWith('.reprise/')))};
    }
    const files = ignore.filter(path => existsSync(path) && statSync(path).isFile());
    return {
      options: [
        '--exclude-per-directory=.gitignore',
        ...files.map(path => `--exclude-from=${path}`),
        ...this.#own.map(path => `--exclude=/${literally(path)}`),
      ],
      own: this.#own.map(bytesOf),
      gitFiles,
      tracked: this.#tracked.paths,
      stamp: [...ignore.map(stampOf), ...this.#tracked.paths].join(),
    };
  }

  /** A repository that git will not read has no rules to give. Reading its index would run its fsmonitor hook. */
  #ask(args: string[]): Promise<string> {
    return this.#git.run(['-c', 'core.fsmonitor=', ...args]).catch(() => '');
  }
}
