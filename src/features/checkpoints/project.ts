/** One project's checkpoints: their records, and the repository that holds their files. */
import {randomBytes} from 'node:crypto';
import {Failure} from '../../base/failure.js';
import {Serial} from '../../base/serial.js';
import {namesIn} from '../../git/git.js';
import {Exclusions} from '../../git/snapshots/exclusions.js';
import {objectOf, Repository} from '../../git/snapshots/repository.js';
import {type Limits, type Snapshot, Snapshots} from '../../git/snapshots/snapshot.js';
import {Document} from '../../storage/document.js';
import {makePrivateFolder} from '../../storage/paths.js';
import {MOST_NAMES, survey, type Survey} from './left-out.js';
import {lacksAll, recordsFile, repositoryFolder} from './loss.js';
import {type Checkpoint, type Records, RECORDS_FORMAT} from './records.js';

interface GitSetup {
  program: string;
  env: Record<string, string>;
  /** Snapshots leave out these files and folders, which are Reprise's own. */
  own: readonly string[];
}

export type TimedSnapshot = Snapshot & {time: number};

export const NO_GIT = 'git is not on PATH';

const DELETED = "the project's checkpoints have just been deleted or moved";
const SLOW_MS = 1000;

export const newId = (): string => randomBytes(4).toString('hex');

export const checkpointOf = (
  {tree, skipped, time}: TimedSnapshot,
  when: Checkpoint['when'],
  approximate = false,
): Checkpoint => ({id: newId(), when, time, tree, skipped, approximate});

export class Project {
  /** These trees are in use and not yet in the records, so pruning must keep them. */
  readonly pins = new Set<Set<string>>();
  /** While a restore is being chosen or made, nothing is pruned. */
  readers = 0;
  restoring = false;
  /** The last snapshot was quick enough to take one at each tool call. */
  isQuick = true;
  /** The project's folder was deleted or moved, and another `Project` may take its place, so this one writes no more. */
  isAbandoned = false;
  #git: {repository: Repository; exclusions: Exclusions; snapshots: Snapshots} | undefined;
  /** Snapshots, pruning and the writing of a restore must not overlap. */
  readonly serial = new Serial();
  #next: Promise<TimedSnapshot> | undefined;
  #lastTime = 0;

  private constructor(
    readonly folder: string,
    private readonly document: Document<Records>,
  ) {}

  /** An empty `root` leaves the one in the records. Nothing is written until there is something to save. */
  static async open(folder: string, root: string): Promise<Project> {
    const document = await Document.open(recordsFile(folder), RECORDS_FORMAT);
    document.data.project = root || document.data.project;
    return new Project(folder, document);
  }

  get records(): Records {
    return this.document.data;
  }

  get root(): string {
    return this.records.project;
  }

  get damage(): string | undefined {
    return this.document.damage;
  }

  get isBusy(): boolean {
    return this.serial.isBusy || this.document.isSaving;
  }

  get areRecordsMissing(): boolean {
    return this.document.isMissing;
  }

  /** Whether the project is abandoned, or the repository has none of the snapshots that the records name. */
  get isLost(): boolean {
    const trees = this.records.entries.flatMap(({checkpoints}) => checkpoints.map(({tree}) => tree));
    return this.isAbandoned || lacksAll(this.folder, trees);
  }

  get hasGit(): boolean {
    return this.#git !== undefined;
  }

  /** A checkpoint is newer than the last measurement if the server that took it exited before it had pruned. */
  get hasUnmeasured(): boolean {
    const {entries, measured = 0} = this.records;
    return entries.some(({checkpoints}) => checkpoints.some(({time}) => time > measured));
  }

  get repository(): Repository {
    if (!this.#git) throw new Failure(NO_GIT);
    return this.#git.repository;
  }

  setUpGit(setup: GitSetup): void {
    const repository = new Repository(repositoryFolder(this.folder), this.root, {
      program: setup.program,
      path: setup.env['PATH'] ?? '',
    });
    const exclusions = new Exclusions(this.root, setup);
    this.#git ??= {repository, exclusions, snapshots: new Snapshots(repository, exclusions)};
  }

  /**
   * Does nothing while files are missing, since refilling a folder that is being deleted would make the deletion fail.
   * The data folder's watch saves the records once that is over.
   */
  async save(): Promise<void> {
    if (!this.isLost && !this.areRecordsMissing) await this.saveOrFail();
  }

  /** Throws if the snapshots are lost, for a caller that may go on only once the records are on disk. */
  async saveOrFail(): Promise<void> {
    if (this.isLost) throw new Failure(DELETED);
    makePrivateFolder(this.folder);
    await this.document.save();
  }

  saveAgain(): Promise<void> {
    this.document.forgetFile();
    return this.save();
  }

  /** Callers share a snapshot that is still queued. No two snapshots have the same time. */
  async snapshot(limits: Limits, pin?: Set<string>): Promise<TimedSnapshot> {
    const taken = await (this.#next ??= this.serial.run(async () => {
      this.#next = undefined;
      if (!this.#git) throw new Failure(NO_GIT);
      if (this.isLost) throw new Failure(DELETED);
      const began = performance.now();
      const snapshot = await this.#git.snapshots.take(limits);
      this.isQuick = performance.now() - began < SLOW_MS;
      return {...snapshot, time: (this.#lastTime = Math.max(Date.now(), this.#lastTime + 1))};
    }));
    pin?.add(taken.tree);
    return taken;
  }

  /** Looks at what a snapshot that was just taken left out. It only reads, so it need not wait its turn. */
  async surveyLeftOut({skipped}: Pick<Snapshot, 'skipped'>): Promise<Survey> {
    if (!this.#git) throw new Failure(NO_GIT);
    const {repository, exclusions} = this.#git;
    const {options, own, gitFiles} = await exclusions.rules();
    const listed = await repository.inProject(
      ['ls-files', '-z', '--others', '--ignored', '--directory', ...options],
      {most: {names: MOST_NAMES}},
    );
    return survey(this.root, {
      own,
      tops: new Map([
        ...gitFiles.map(path => [path, 'git'] as const),
        ...namesIn(listed).map(path => [path, 'ignored'] as const),
        ...skipped.map(path => [path, 'skipped'] as const),
      ]),
    });
  }

  /** Frees what the records no longer name, and measures the rest. With `bare`, the index goes too. `wholly` is slow, and for when room is short. */
  prune({bare = false, wholly = bare}: {bare?: boolean; wholly?: boolean} = {}): Promise<void> {
    return this.serial.run(async () => {
      const {records, repository} = this;
      if (this.isLost) return;
      await repository.prepare();
      // The records are saved first, so that a crash leaves no record of files that are gone.
      await this.save();
      if (bare) await repository.forgetIndex();
      const trees = records.entries.flatMap(({checkpoints, base, between = []}) => [
        ...[...checkpoints, base ?? []].flat().map(({tree}) => tree),
        ...between,
      ]);
      const copies = records.restore?.steps.flatMap(({from, to}) =>
        [from, to].flatMap(version => (version ? objectOf(version) : [])),
      );
      if (this.readers === 0)
        await repository.prune(
          new Set([...trees, ...(copies ?? []), ...[...this.pins].flatMap(pin => [...pin])]),
          {wholly},
        );
      records.bytes = await repository.bytes();
      records.measured = Math.max(Date.now(), this.#lastTime);
      await this.save();
    });
  }
}
