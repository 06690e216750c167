/**
 * Takes snapshots. `git add -A` would store a nested repository as a bare pointer, and a file of any size,
 * so git is asked what has changed, each of those files is looked at, and the index is told of them by name.
 */
import {existsSync} from 'node:fs';
import {Failure} from '../model/failure.js';
import {inBatches, inTheWayOf, sizeUp} from './disk.js';
import type {Exclusions, Rules} from './exclusions.js';
import {listOf, namesIn} from './git.js';
import {idOf, MODES, type Repository} from './repository.js';

export interface Limits {
  fileBytes: number;
  files: number;
  /** Of all that one snapshot has to read. */
  totalBytes: number;
}

export interface Snapshot {
  tree: string;
  /** The files that were too large, or could not be stored. */
  skipped: string[];
}

/** The project is past a limit, so trying again is of no use. */
export class OverLimit extends Failure {}

/** A file that is being written to can make git give up. */
const TRIES = 3;
const PLACEHOLDER = `${MODES.plain} ${idOf(Buffer.alloc(0))}`;

export class Snapshots {
  /** What the index was last known to hold, and under which rules. */
  #last: {tree: string; stamp: string} | undefined;

  constructor(
    private readonly repository: Repository,
    private readonly exclusions: Exclusions,
  ) {}

  /** No two may run at once. */
  async take(limits: Limits): Promise<Snapshot> {
    const {root} = this.repository;
    if (!existsSync(root))
      throw new Failure(`the folder ${root} is gone; make it again, and a restore can fill it`);
    for (let tries = 1; ; tries++) {
      try {
        await this.repository.prepare();
        return await this.#take(limits);
      } catch (error) {
        this.#last = undefined;
        if (error instanceof OverLimit || tries === TRIES) throw error;
        if (tries === TRIES - 1) await this.repository.forgetIndex();
      }
    }
  }

  async #take(limits: Limits): Promise<Snapshot> {
    const {repository, exclusions} = this;
    const opened = new Set<string>();
    let rules = await exclusions.rules();
    let last = (await repository.countIndexed()) > 0 ? this.#last : undefined;
    let recheck = rules.stamp !== last?.stamp;
    for (;;) {
      const {added, changed, gone, nested} = await this.#survey(rules, limits);
      const touched = [...added, ...changed, ...gone];
      if (touched.some(path => /(^|\/)\.gitignore$/.test(path)))
        [recheck, rules] = [true, await exclusions.rules({afresh: true})];
      const candidates = [...new Set([...added, ...changed, ...(await this.#unindexed(rules))])];
      const sizes = await inBatches(candidates, path => sizeUp(repository.root, path, limits.fileBytes));
      if (
        sizes.reduce((sum: number, size) => sum + (typeof size === 'number' ? size : 0), 0) >
        limits.totalBytes
      )
        throw new OverLimit(
          "the project's files are larger than checkpoints.limitMB; ignore some, or raise it",
        );
      const wanted = candidates.filter((_, at) => typeof sizes[at] === 'number');
      const taken = new Set(wanted);
      const unwanted = [...gone, ...changed.filter(path => !taken.has(path))];
      if (unwanted.length + wanted.length > 0 || recheck) last = this.#last = undefined;
      await this.#update(['--force-remove'], unwanted);
      await this.#update(['--add', '--remove', '--replace'], wanted);

      // Git looks inside a nested repository once the index has a path in it. The next round finds that path gone.
      const unopened = nested.filter(folder => !opened.has(folder));
      if (unopened.length > 0) {
        for (const folder of unopened) opened.add(folder);
        const input = listOf(unopened.map(folder => `${PLACEHOLDER}\t${folder}.reprise-placeholder`));
        await repository.inProject(['update-index', '-z', '--index-info'], {input});
      }
      // A file in the index hides a repository that has taken its name.
      const indexed = new Set(changed);
      const hides = candidates.some((path, at) => sizes[at] === 'folder' && indexed.has(path));
      if (unopened.length > 0 || hides) continue;

      if (recheck) {
        const ignored = namesIn(
          await repository.inProject(['ls-files', '-z', '--cached', '--ignored', ...rules.options]),
        );
        await this.#update(
          ['--force-remove'],
          ignored.filter(path => !rules.tracked.has(path)),
        );
      }
      const tree = last?.tree ?? (await repository.git.run(['write-tree'])).trim();
      this.#last = {tree, stamp: rules.stamp};
      return {
        tree,
        skipped: candidates.filter((_, at) => ['large', 'unreadable', 'refused'].includes(String(sizes[at]))),
      };
    }
  }

  async #survey(
    {options}: Rules,
    limits: Limits,
  ): Promise<Record<'added' | 'changed' | 'gone' | 'nested', string[]>> {
    const {repository} = this;
    const [others, differences, indexed] = await Promise.all([
      repository
        .inProject(['ls-files', '-z', '--others', ...options], {most: {names: limits.files}})
        .then(namesIn),
      repository.inProject(['diff-files', '-z', '--name-status', '--no-renames']).then(namesIn),
      repository.countIndexed(),
    ]);
    const named = (wanted: (status: string) => boolean): string[] =>
      differences.filter((_, at) => at % 2 === 1 && wanted(differences[at - 1] ?? ''));
    const gone = named(status => status === 'D');
    if (indexed - gone.length + others.length > limits.files) {
      // A rule that is added later must be able to bring the count down.
      await repository.forgetIndex();
      throw new OverLimit(
        `the project has more than ${limits.files} files; ignore some, or raise checkpoints.maxFiles`,
      );
    }
    return {
      added: others.filter(path => !path.endsWith('/')),
      nested: others.filter(path => path.endsWith('/')),
      changed: named(status => status !== 'D'),
      gone,
    };
  }

  /** The ignored files that the project tracks, and that the index lacks. */
  async #unindexed({tracked}: Rules): Promise<string[]> {
    const {repository} = this;
    const indexed = new Set(tracked.size > 0 ? namesIn(await repository.inProject(['ls-files', '-z'])) : []);
    const lacking = [...tracked].filter(path => !indexed.has(path));
    const blocked = await inBatches(lacking, path => inTheWayOf(repository.root, path));
    return lacking.filter((_, at) => blocked[at] === undefined);
  }

  async #update(options: string[], paths: readonly string[]): Promise<void> {
    if (paths.length > 0)
      await this.repository.inProject(['update-index', ...options, '-z', '--stdin'], {input: listOf(paths)});
  }
}
