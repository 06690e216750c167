/** A repository's work trees and branches as git has them at one moment, and what Reprise has noted of each branch. */
import {existsSync} from 'node:fs';
import {join, resolve} from 'node:path';
import {Failure} from '../../base/failure.js';
import {abbreviateHome, canonical} from '../../platform/paths.js';
import {gitFileTarget, isWorkTreeTop, textOf} from '../git-folder.js';
import {projectOf} from '../project.js';
import {type GitAccess, UserGit} from '../user-git.js';

export interface Checkout {
  path: string;
  /** The first that git lists, which holds the repository. */
  isMain: boolean;
  /** It is undefined with a detached HEAD. */
  branch: string | undefined;
  /** It is undefined before the first commit, and in a bare repository. */
  head: string | undefined;
  /** The reason given to `git worktree lock`, which may be empty. */
  lock: string | undefined;
}

/**
 * These are kept in the branch's section of git's own settings, so they follow a rename and go with the branch.
 * `landed` is the branch's commit that was last squashed into its base, and the commit that came of that.
 */
export const NOTES = {base: 'reprisebase', task: 'reprisetask', landed: 'repriselanded'} as const;

export type Note = keyof typeof NOTES;

export const noteKey = (branch: string, note: Note): string => `branch.${branch}.${NOTES[note]}`;

export const nameOf = ({branch, path}: {branch?: string; path: string}): string =>
  branch ?? abbreviateHome(path);

/** Git still lists a worktree whose folder was deleted by hand, or is on a disk that is not mounted. */
export const isPresent = ({path}: Checkout): boolean => existsSync(path) && isWorkTreeTop(path);

export const whyAbsent = ({path}: Checkout): string =>
  existsSync(path)
    ? `${abbreviateHome(path)} is no longer linked to the repository; "git worktree repair" mends that`
    : `the folder ${abbreviateHome(path)} is gone; if it was moved, run "git worktree repair" in it`;

/** The work tree's own part of the repository. */
export const gitFolderOf = ({path}: {path: string}): string => gitFileTarget(path) ?? join(path, '.git');

/** A work tree that is rebasing a branch has a detached HEAD, and will set that branch when it ends. */
export const branchBeingRebased = (checkout: {path: string}): string | undefined =>
  ['rebase-merge', 'rebase-apply']
    .map(name => /^refs\/heads\/(.+)/.exec(textOf(join(gitFolderOf(checkout), name, 'head-name')) ?? '')?.[1])
    .find(Boolean);

/** Returns `wanted`, or that with the lowest number from 2 up at which it is not taken. */
export function firstFree(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let number = 2; isTaken(name); number++) name = `${wanted}-${number}`;
  return name;
}

async function listCheckouts(user: UserGit): Promise<Checkout[]> {
  // Without -z, which git 2.36 added, a newline in a path cannot be told from the end of a field.
  const end = (await user.isAtLeast(36)) ? '\0' : '\n';
  const output = await user.reader.text(['worktree', 'list', '--porcelain', ...(end === '\0' ? ['-z'] : [])]);
  return output
    .split(end + end)
    .filter(Boolean)
    .map((entry, at) => {
      const field = (name: string): string | undefined =>
        entry
          .split(end)
          .find(line => line === name || line.startsWith(`${name} `))
          ?.slice(name.length + 1);
      return {
        path: canonical(field('worktree') ?? ''),
        isMain: at === 0,
        branch: field('branch')?.replace(/^refs\/heads\//, ''),
        head: field('HEAD')?.replace(/^0+$/, '') || undefined,
        lock: field('locked'),
      };
    });
}

export class Checkouts {
  private constructor(
    /** It runs in the main work tree, which no land or discard removes. */
    readonly git: UserGit,
    /** The first folder that git lists, which is the same from every work tree. */
    readonly repository: string,
    readonly all: readonly Checkout[],
    /** Each local and remote branch by its full name, with its commit and, for a remote's HEAD, what that points to. */
    readonly refs: ReadonlyMap<string, {commit: string; target: string}>,
    /** The settings of every branch, in order, since a key may repeat. */
    readonly settings: readonly (readonly [key: string, value: string])[],
  ) {}

  /** Reads the repository that holds `folder`. */
  static async read(folder: string, access: GitAccess): Promise<Checkouts> {
    const top = projectOf(folder);

    const user = new UserGit(top, access);
    const [listed, refs, settings] = await Promise.all([
      listCheckouts(user),
      user.reader.text([
        'for-each-ref',
        '--format=%(refname) %(objectname) %(symref)',
        'refs/heads',
        'refs/remotes',
      ]),
      user.reader.text(['config', '--local', '-z', '--get-regexp', '^branch\\.'], {alsoFine: 1}),
    ]).catch((error: unknown) => {
      // Git is asked even outside a work tree, since the folder may be a bare repository.
      throw isWorkTreeTop(top) ? error : new Failure(`${abbreviateHome(folder)} is not a git repository`);
    });
    // For a submodule, or with --separate-git-dir, git lists the repository's folder in place of the main work tree.
    const isListed = listed.some(({path}) => path === top);
    const [main] = listed;
    const isAstray = isListed && main?.head !== undefined && !isWorkTreeTop(main.path);
    const named = isAstray
      ? await user.reader.text(['config', '--local', 'core.worktree'], {alsoFine: 1})
      : '';
    const mainPath = isListed ? canonical(resolve(main?.path ?? top, named)) : top;
    const all = listed.map(each => (each.isMain ? {...each, path: mainPath} : each));
    return new Checkouts(
      user.in(mainPath),
      main?.path ?? top,
      all,
      new Map(
        refs.split('\n').flatMap(line => {
          const [name, commit = '', target = ''] = line.split(' ');
          return name ? [[name, {commit, target}] as const] : [];
        }),
      ),
      settings.split('\0').flatMap(entry => {
        const [key, value = 'true'] = entry.split(/\n(.*)/s);
        return key ? [[key, value] as const] : [];
      }),
    );
  }

  get linked(): Checkout[] {
    return this.all.filter(({isMain}) => !isMain);
  }

  again(): Promise<Checkouts> {
    return Checkouts.read(this.all.find(isPresent)?.path ?? this.git.folder, this.git.access);
  }

  at(path: string): Checkout | undefined {
    return this.all.find(each => each.path === path);
  }

  holding(branch: string): Checkout | undefined {
    return this.all.find(each => each.branch === branch);
  }

  tipOf(branch: string): string | undefined {
    return this.refs.get(`refs/heads/${branch}`)?.commit;
  }

  /** Whether a branch of this name exists, here or on a remote. */
  knows(branch: string): boolean {
    return [...this.refs.keys()].some(ref => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '') === branch);
  }

  /** Returns `wanted`, or that with the lowest number at which no branch is in its way. */
  freeName(wanted: string, isTaken: (name: string) => boolean = () => false): string {
    const isFolder = (name: string): boolean =>
      [...this.refs.keys()].some(ref => ref.startsWith(`refs/heads/${name}/`));
    return firstFree(wanted, name => this.knows(name) || isTaken(name) || isFolder(name));
  }

  noted(branch: string | undefined, note: Note): string | undefined {
    return branch && this.settings.findLast(([key]) => key === noteKey(branch, note))?.[1];
  }

  settingsOf(branch: string): [name: string, value: string][] {
    const start = `branch.${branch}.`;
    return this.settings.flatMap(([key, value]) =>
      key.startsWith(start) && !key.includes('.', start.length) ? [[key.slice(start.length), value]] : [],
    );
  }
}
