/**
 * Takes snapshots. `git add -A` would store a nested repository as a bare pointer, and a file of any size,
 * so git is asked what has changed, each of those files is looked at, and the index is told of them by name.
 */
import {existsSync, type Stats} from 'node:fs';
import {Failure, ServerStopped} from '../../base/failure.js';
import {listOf, namesIn} from '../git.js';
import {saveCopies} from './copies.js';
import {inBatches, inTheWayOf, type NoFile, statIfSavable} from './disk.js';
import type {Exclusions, Rules} from './exclusions.js';
import {bytesOf} from './names.js';
import {groupForPacks, INTO_A_PACK} from './packs.js';
import {idOf, MODES, type Repository} from './repository.js';
import {formerSpellings, Spellings} from './spelling.js';

export interface Limits {
  fileBytes: number;
  files: number;
  /** One snapshot may read this many bytes in all. */
  totalBytes: number;
}

export interface Snapshot {
  tree: string;
  /** The files that were too large, or could not be stored, and the folders that could not be read, which end in a slash. */
  skipped: string[];
}

/** The project is past a limit, so trying again is of no use. */
export class OverLimit extends Failure {}

/** Git is given copies of at most `most` files, chosen from those changed after `since`, the latest first. */
interface CopyPolicy {
  since: number;
  most: number;
}

/** A file that changed this lately may be about to change again. Some disks keep times only to 2 seconds. */
const RECENT_MS = 2000;
/** Few files are copied, since git reads faster by itself, and only then does the index spare reading them again. */
const USUAL_COPIES = 64;
const STORING = ['--add', '--remove', '--replace'];
const SKIPPED: readonly NoFile[] = ['large', 'unreadable', 'refused', 'changing'];

export class Snapshots {
  /** What the index was last known to hold, and under which rules. */
  #last: {tree: string; stamp: string} | undefined;

  constructor(
    private readonly repository: Repository,
    private readonly exclusions: Exclusions,
  ) {}

  /** Calls must not overlap. */
  async take(limits: Limits): Promise<Snapshot> {
    const {root} = this.repository;
    if (!existsSync(root))
      throw new Failure(`the folder ${root} is gone; make it again, and a restore can fill it`);
    const since = Date.now() - RECENT_MS;
    // A file that changes under git makes it fail, and so does a damaged index. In the last try it meets neither.
    const tries = [
      {since, most: USUAL_COPIES, afresh: false},
      {since, most: Infinity, afresh: false},
      {since, most: Infinity, afresh: true},
      {since: -Infinity, most: Infinity, afresh: true},
    ];
    let failure: unknown;
    for (const {afresh, ...policy} of tries) {
      try {
        await this.repository.prepare();
        if (afresh) await this.repository.forgetIndex();
        return await this.#take(limits, policy);
      } catch (error) {
        this.#last = undefined;
        if (error instanceof OverLimit || error instanceof ServerStopped) throw error;
        failure = error;
        await this.repository.unlockIndex();
      }
    }
    throw failure;
  }

  async #take(limits: Limits, policy: CopyPolicy): Promise<Snapshot> {
    const {repository} = this;
    const opened = new Set<string>();
    let rules = await this.#rules();
    if ((await repository.countIndexed()) === 0) this.#last = undefined;
    let recheck = rules.stamp !== this.#last?.stamp;
    for (;;) {
      const {added, changed, gone, nested, closed} = await this.#survey(rules, limits);
      const touched = [...added, ...changed, ...gone];
      if (touched.some(path => /(^|\/)\.gitignore$/.test(path)))
        [recheck, rules] = [true, await this.#rules({afresh: true})];
      const candidates = [...new Set([...added, ...changed, ...(await this.#unindexed(rules))])];
      const found = new Map(
        await inBatches(
          candidates,
          async path => [path, await statIfSavable(repository.root, path, limits.fileBytes)] as const,
        ),
      );
      const wanted = [...found].flatMap(([path, stats]) => (typeof stats === 'string' ? [] : {path, stats}));
      if (wanted.reduce((sum, {stats}) => sum + stats.size, 0) > limits.totalBytes)
        throw new OverLimit(
          "the project's files are larger than checkpoints.limitMB; ignore some, or raise it",
        );
      const unwanted = [...gone, ...changed.filter(path => typeof found.get(path) === 'string')];
      if (unwanted.length + wanted.length > 0 || recheck) this.#last = undefined;
      await this.#remove(unwanted);
      for (const [path, why] of await this.#store(wanted, limits, policy)) found.set(path, why);
      // A file that is deleted and made anew, as some programs save, was missed if it is back by now.
      const missed = candidates.filter(path => found.get(path) === 'absent');
      await inBatches(missed, async path => {
        if (typeof (await statIfSavable(repository.root, path, Infinity)) !== 'string')
          found.set(path, 'changing');
      });

      // Git looks inside a nested repository once the index has a path in it. The next round finds that path gone.
      const unopened = nested.filter(folder => !opened.has(folder));
      for (const folder of unopened) opened.add(folder);
      const empty = `${MODES.plain} ${idOf(Buffer.alloc(0), repository.hash)}`;
      await this.#addIndexEntries(unopened.map(folder => `${empty}\t${folder}.reprise-placeholder`));
      // A file in the index hides a repository that has taken its name.
      const hiding = changed.filter(path => found.get(path) === 'folder' && !opened.has(path));
      for (const path of hiding) opened.add(path);
      if (unopened.length + hiding.length > 0) continue;

      if (recheck) {
        const ignored = namesIn(
          await repository.inProject(['ls-files', '-z', '--cached', '--ignored', ...rules.options]),
        );
        await this.#remove(ignored.filter(path => !rules.tracked.has(path)));
      }
      const tree = this.#last?.tree ?? (await repository.git.run(['write-tree'])).trim();
      this.#last = {tree, stamp: rules.stamp};
      return {
        tree,
        skipped: [...candidates.filter(path => SKIPPED.some(why => why === found.get(path))), ...closed],
      };
    }
  }

  /** The project's own index may spell a name otherwise than the disk does. */
  async #rules(options?: {afresh: boolean}): Promise<Rules> {
    const rules = await this.exclusions.rules(options);
    if (!this.repository.foldsCase) return rules;
    const spellings = new Spellings(this.repository);
    const tracked = await inBatches([...rules.tracked], path => spellings.of(path));
    return {...rules, tracked: new Set(tracked), stamp: [rules.stamp, ...tracked].join()};
  }

  /** Resolves to the files that turned out to have no content to save, which leave the index. */
  async #store(
    files: readonly {path: string; stats: Stats}[],
    {fileBytes}: Limits,
    {since, most}: CopyPolicy,
  ): Promise<[string, NoFile][]> {
    const recentlyChanged = files
      .filter(({stats}) => stats.ctimeMs >= since)
      .sort((a, b) => b.stats.ctimeMs - a.stats.ctimeMs)
      .slice(0, most)
      .map(({path}) => path);
    const copies = await saveCopies(this.repository, recentlyChanged, fileBytes);
    const lost = [...copies].flatMap(([path, copy]): [string, NoFile][] =>
      typeof copy === 'string' ? [[path, copy]] : [],
    );
    await this.#remove(lost.map(([path]) => path));
    const rest = files.flatMap(({path, stats: {size}}) => (copies.has(path) ? [] : {path, size}));
    const {loose, packs} = this.repository.packsFiles
      ? groupForPacks(rest)
      : {loose: rest.map(({path}) => path), packs: []};
    for (const paths of packs) await this.#update(STORING, paths, INTO_A_PACK);
    await this.#update(STORING, loose);
    await this.#addIndexEntries(
      [...copies].flatMap(([path, copy]) => (typeof copy === 'string' ? [] : `${copy.version}\t${path}`)),
    );
    return lost;
  }

  async #survey(
    rules: Rules,
    limits: Limits,
  ): Promise<Record<'added' | 'changed' | 'gone' | 'nested' | 'closed', string[]>> {
    const {repository} = this;
    const {options} = rules;
    const closed = new Set<string>();
    // Git passes over a folder that it cannot read with only a warning.
    const onWarnings = (text: string): void => {
      for (const [, folder = ''] of text.matchAll(
        /^warning: could not open directory '(.+\/)': (?!No such|Not a dir)/gm,
      ))
        closed.add(bytesOf(folder));
    };
    const unlisted = (...settings: string[]): Promise<string[]> =>
      repository
        .inProject([...settings, 'ls-files', '-z', '--others', ...options], {
          most: {names: limits.files},
          onWarnings,
        })
        .then(namesIn);
    const [others, respelled, differences, indexed] = await Promise.all([
      unlisted(),
      // Git ignores case for the sake of the ignore rules, and then passes over a file that was renamed only by case.
      repository.foldsCase ? unlisted('-c', 'core.ignoreCase=false') : undefined,
      repository.inProject(['diff-files', '-z', '--name-status', '--no-renames']).then(namesIn),
      repository.countIndexed(),
    ]);
    if (indexed > 0 && (await this.#dropFormerSpellings(respelled ?? others)))
      return this.#survey(rules, limits);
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
      closed: [...closed],
    };
  }

  /** Git still finds a renamed file by its former name, if the disk takes that for the new one. Resolves to whether there were any. */
  async #dropFormerSpellings(unlisted: readonly string[]): Promise<boolean> {
    const {repository} = this;
    // The first snapshot always checks, since an index that Reprise 0.1.0 left may have both names already.
    if (unlisted.length === 0 && this.#last) return false;
    const indexed = namesIn(await repository.inProject(['ls-files', '-z']));
    const former = await formerSpellings(new Spellings(repository), [...indexed, ...unlisted]);
    const dropped = indexed.filter(path => former.has(path));
    if (dropped.length > 0) this.#last = undefined;
    await this.#remove(dropped);
    return dropped.length > 0;
  }

  /** The ignored files that the project tracks, and that the index lacks. */
  async #unindexed({tracked}: Rules): Promise<string[]> {
    const {repository} = this;
    const indexed = new Set(tracked.size > 0 ? namesIn(await repository.inProject(['ls-files', '-z'])) : []);
    const lacking = [...tracked].filter(path => !indexed.has(path));
    const blocked = await inBatches(lacking, path => inTheWayOf(repository.root, path));
    return lacking.filter((_, at) => blocked[at] === undefined);
  }

  /** Each line is a version, a tab and a path. The index gets no times for these, so the next snapshot reads them again. */
  async #addIndexEntries(lines: readonly string[]): Promise<void> {
    if (lines.length > 0)
      await this.repository.inProject(['update-index', '-z', '--index-info'], {input: listOf(lines)});
  }

  #remove(paths: readonly string[]): Promise<void> {
    return this.#update(['--force-remove'], paths);
  }

  async #update(options: string[], paths: readonly string[], settings: string[] = []): Promise<void> {
    if (paths.length > 0)
      await this.repository.inProject([...settings, 'update-index', ...options, '-z', '--stdin'], {
        input: listOf(paths),
      });
  }
}
