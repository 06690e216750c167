/** Says which repository a conversation belongs to, and owns the stored list of the worktrees that have been seen. */
import {isWorkTreeTop} from '../../git/git-folder.js';
import {projectOf} from '../../git/project.js';
import {listedWorktrees, type Worktree, worktreeAt} from '../../git/worktrees/on-disk.js';
import type {Store} from '../../mux/store.js';
import {canonical, isFolder} from '../../platform/paths.js';
import {worktreesName} from '../../storage/paths.js';
import {formerWorktreeOf, liesIn, mergeWorktrees} from './former-worktrees.js';

export interface Membership {
  repository: string;
  /** The conversation ran in a worktree that has been removed. */
  isRemoved: boolean;
  /** Another repository has been put where that worktree was. */
  isReplaced: boolean;
}

/** `time` is when the conversation was last written to. */
export type Survey = (folder: string, time: number) => Membership | undefined;

/** Past this many, the removed worktrees in which no conversation ran are forgotten. */
const MANY = 200;
/** Agents add worktrees inside a project under such a name, and remove them again before Reprise may have seen them. */
const NESTED = /\/\.?worktrees\/./;
const LABEL = 'worktrees';

export class Worktrees {
  #known: Worktree[] = [];
  /** The key whose stored list has been read. */
  #keyId: string | undefined;

  constructor(private readonly store: Store) {}

  /**
   * Remembers the worktrees of these folders' repositories, and returns a look-up for those folders. With `complete`,
   * they are those of every conversation.
   */
  survey(folders: Iterable<string>, {complete = false} = {}): Survey {
    const places = [...new Set(folders)].filter(Boolean).map(given => {
      const folder = canonical(given);
      const project = projectOf(folder);
      const worktree = worktreeAt(project);
      return {given, folder, project, worktree, repository: worktree?.repository ?? project};
    });
    const repositories = [...new Set(places.map(({repository}) => repository))];
    const seen = [
      ...places.flatMap(({worktree}) => worktree ?? []),
      ...repositories.flatMap(listedWorktrees),
    ];
    const all = mergeWorktrees([...this.#known, ...this.#unread()], seen, Date.now());
    const isUsed = (worktree: Worktree): boolean =>
      isFolder(worktree.folder) || places.some(({folder}) => liesIn(worktree, folder));
    this.#keep(complete && all.length > MANY ? all.filter(isUsed) : all);

    const byName = new Map(repositories.map(repository => [worktreesName(repository), repository]));
    const lookUps = new Map(
      places.map(({given, folder, project, worktree, repository}) => {
        const formerAt = formerWorktreeOf(this.#known, folder);
        // The path of one that Reprise added names its repository, so it need never have been seen.
        const named = worktree ? undefined : folder.split('/').flatMap(name => byName.get(name) ?? [])[0];
        const isRepository = isWorkTreeTop(project);
        const wasNested = NESTED.test(folder.slice(project.length)) && !isFolder(folder);
        const lookUp = (time: number): Membership => {
          const former = formerAt(time);
          const own = former?.repository ?? named ?? repository;
          const isCutOff = own !== repository;
          const isReplaced = isCutOff && isRepository && former !== undefined && liesIn(former, project);
          return {
            repository: own,
            isRemoved: isCutOff || wasNested || (former !== undefined && !isFolder(folder)),
            isReplaced,
          };
        };
        return [given, lookUp];
      }),
    );
    return (folder, time) => lookUps.get(folder)?.(time);
  }

  /** Returns the stored list once for each key, and otherwise nothing. */
  #unread(): Worktree[] {
    const keyId = this.store.sealer?.keyId;
    if (keyId === undefined || keyId === this.#keyId) return [];
    this.#keyId = keyId;
    return JSON.parse(this.#storedText(keyId)) as Worktree[];
  }

  #storedText(keyId: string): string {
    return this.store.openStrings(LABEL, this.store.state.worktrees?.[keyId])?.[0] ?? '[]';
  }

  #keep(known: Worktree[]): void {
    const {store} = this;
    this.#known = known;
    const text = JSON.stringify(known);
    if (this.#keyId === undefined || text === this.#storedText(this.#keyId)) return;
    store.update(store.state, {
      worktrees: {...store.state.worktrees, [this.#keyId]: store.sealJson(LABEL, known)},
    });
  }
}
