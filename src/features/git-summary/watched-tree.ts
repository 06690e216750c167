import {join} from 'node:path';
import {type Clock, Timer} from '../../base/clock.js';
import {printable} from '../../base/printable.js';
import {currentBranch} from '../../git/current-branch.js';
import {isWorkTreeTop, textOf} from '../../git/git-folder.js';
import {changedLines, guardedGit} from '../../git/summary.js';
import {TreeWatch} from '../../git/tree-watch.js';
import {type GitAccess, UserGit} from '../../git/user-git.js';
import {ignoredIn} from '../../git/working-tree.js';
import {branchBeingRebased, gitFolderOf} from '../../git/worktrees/checkouts.js';
import type {GitSummary} from '../../protocol/screen-state.js';

/** A burst of changes, as from a checkout, is waited out for this long. */
const SETTLING_MS = 150;
/** While files keep changing, git rests this many times as long as it ran, so a large repository costs little. */
const REST_FACTOR = 8;

/** The summary of one folder that is in view, which is a work tree or may become one. Git runs at the start, and after that only when something has changed. */
export class WatchedTree {
  summary: GitSummary | undefined;
  hasRead = false;
  readonly #watch: TreeWatch;
  readonly #timer: Timer;
  #state: 'resting' | 'reading' | 'outdated' | 'closed' = 'resting';
  #restsUntil = 0;

  constructor(
    private readonly top: string,
    private readonly services: {clock: Clock; access: GitAccess; changed: () => void},
  ) {
    this.#watch = new TreeWatch(top, () => this.#readSoon());
    this.#timer = new Timer(services.clock);
    this.#readSoon();
  }

  /** For a moment at which files are likely to have changed. It matters only where not every folder is watched. */
  mayHaveChanged(): void {
    if (this.#watch.isPartial) this.#readSoon();
  }

  close(): void {
    this.#state = 'closed';
    this.#timer.clear();
    this.#watch.close();
  }

  #readSoon(): void {
    if (this.#state === 'reading') this.#state = 'outdated';
    if (this.#state !== 'resting' || this.#timer.isSet) return;
    const {clock} = this.services;
    this.#timer.set(Math.max(SETTLING_MS, this.#restsUntil - clock.now()), () => {
      const began = clock.now();
      this.#state = 'reading';
      void this.#read().then(summary => {
        if (this.#state === 'closed') return;
        const isOutdated = this.#state === 'outdated';
        [this.#state, this.#restsUntil] = ['resting', clock.now() + REST_FACTOR * (clock.now() - began)];
        if (isOutdated) this.#readSoon();
        if (this.hasRead && JSON.stringify(summary) === JSON.stringify(this.summary)) return;
        [this.summary, this.hasRead] = [summary, true];
        this.services.changed();
      });
    });
  }

  async #read(): Promise<GitSummary | undefined> {
    const {top} = this;
    const {access} = this.services;
    // The watch comes before the second look, so that no repository can appear between the two unseen.
    if (!isWorkTreeTop(top)) this.#watch.awaitRepository();
    if (!isWorkTreeTop(top)) return undefined;
    const count = async (): Promise<GitSummary['lines']> => {
      const user = new UserGit(top, access);
      const git = await guardedGit(user);
      if (this.#watch.isOutdated) await this.#watch.cover(await ignoredIn(git));
      return changedLines(user, git);
    };
    // With no git, or too many changes, the branch is still worth showing.
    const lines = await count().catch(() => undefined);
    const commit = /^[0-9a-f]{7}/.exec(textOf(join(gitFolderOf({path: top}), 'HEAD')) ?? '')?.[0];
    const rebased = branchBeingRebased({path: top});
    const branch =
      (await currentBranch(top, access.env).catch(() => undefined)) ??
      (rebased && `${rebased} (rebasing)`) ??
      commit;
    return branch === undefined ? undefined : {branch: printable(branch), lines};
  }
}
