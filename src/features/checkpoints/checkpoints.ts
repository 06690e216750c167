/** Every project's checkpoints, and the turns that are being recorded in them. */
import {existsSync, renameSync} from 'node:fs';
import {basename, dirname, join} from 'node:path';
import type {Environment} from '../../base/environment.js';
import {Failure, messageOf} from '../../base/failure.js';
import type {Interval} from '../../base/turn.js';
import {findGit} from '../../git/find-git.js';
import {isWithin, shownName} from '../../git/snapshots/names.js';
import {type Limits, OverLimit} from '../../git/snapshots/snapshot.js';
import {abbreviateHome, canonical} from '../../platform/paths.js';
import {entriesOf} from '../../scrollback/history-files.js';
import type {Server} from '../../server/server.js';
import {Inventory} from '../../storage/inventory.js';
import {log} from '../../storage/log.js';
import {historiesDir, keyFile, shortHash} from '../../storage/paths.js';
import type {BackgroundWork} from './background-work.js';
import {type CheckpointFolder, checkpointFolderOf, holdsHome} from './folder.js';
import {setRecordsAside} from './loss.js';
import {NO_GIT, Project} from './project.js';
import {Pruner} from './pruner.js';
import {RecordedTurn} from './recorded-turn.js';
import {firstFew} from './wording.js';

/** A time in which an agent, or a restore, was changing files. `to` is Infinity until it ends. */
export interface Activity extends Interval {
  root: string;
  owner: unknown;
}

export const MEGABYTE = 1024 * 1024;

const overlap = (one: string, other: string): boolean => isWithin(one, other) || isWithin(other, one);

const lacksFiles = (project: Project): boolean => project.isLost || project.areRecordsMissing;

export function skippedNote(skipped: readonly string[]): string {
  return `Checkpoints skip what git cannot store, or is larger than checkpoints.maxFileMB: ${firstFew(skipped.map(shownName))}`;
}

export class Checkpoints {
  /** Those that have yet to be settled. */
  readonly turns = new Set<RecordedTurn>();
  readonly background = new Set<BackgroundWork>();
  readonly pruner: Pruner;
  /** Why the latest snapshot of a project failed. */
  readonly problems = new Map<string, string>();
  readonly opened = new Set<Project>();
  readonly #projects = new Map<string, Promise<Project>>();
  /** The folders of projects. One that is open tells for itself what it has lost. */
  readonly #folders: Inventory;
  readonly #told = new Set<string>();
  readonly #recovered = new WeakSet<Project>();
  #activity: Activity[] = [];

  constructor(readonly server: Server) {
    this.#folders = new Inventory(() => this.folder, /^[0-9a-f]{16}$/);
    this.pruner = new Pruner(this);
  }

  get folder(): string {
    return join(this.server.store.dataDir, 'checkpoints');
  }

  get areMissing(): boolean {
    return this.#folders.missing().length > 0 || [...this.opened].some(lacksFiles);
  }

  get limits(): Limits {
    const {settings} = this.server.config;
    return {
      fileBytes: settings['checkpoints.maxFileMB'] * MEGABYTE,
      files: settings['checkpoints.maxFiles'],
      totalBytes: settings['checkpoints.limitMB'] * MEGABYTE,
    };
  }

  has(root: string): boolean {
    return this.#projects.has(shortHash(root)) || existsSync(join(this.folder, shortHash(root)));
  }

  /** The first time, it closes the turns that a crash left open. */
  async of({root, env}: Pick<CheckpointFolder, 'root' | 'env'>): Promise<Project> {
    const project = await this.#open(shortHash(root), root, env);
    if (project.hasGit && !this.#recovered.has(project)) {
      this.#recovered.add(project);
      for (const entry of project.records.entries.filter(({open}) => open))
        RecordedTurn.recover(this, project, entry, env);
    }
    return project;
  }

  /** One whose records cannot be read is reported, and left as it is. */
  async all(env: Environment): Promise<Project[]> {
    const names = new Set([...entriesOf(this.folder), ...this.#projects.keys()]);
    const opened = [...names].map(name =>
      this.#open(name, '', env).catch((error: unknown) => this.tell(messageOf(error))),
    );
    return (await Promise.all(opened)).flatMap(project => (project?.root ? project : []));
  }

  isWanted({declined}: CheckpointFolder): boolean {
    return !declined && this.server.config.settings['checkpoints.enabled'];
  }

  /** Why there can be no checkpoints here, though they are wanted. */
  obstacle({root, env}: CheckpointFolder): string | undefined {
    if (holdsHome(root, env))
      return `No checkpoints are taken of ${abbreviateHome(root)}, a home or root folder; work in a project's own folder`;
    const {program, obstacle = NO_GIT} = findGit(env);
    if (!program) return `Checkpoints are off, because ${obstacle}`;
    return this.pruner.full
      ? 'Checkpoints are paused, because those that must be kept fill checkpoints.limitMB; see "reprise storage"'
      : undefined;
  }

  /** Runs `take` where checkpoints can be taken. It never throws: what goes wrong is told, once. */
  async attempt<Result>(
    folder: CheckpointFolder,
    take: (project: Project) => Promise<Result>,
  ): Promise<Result | undefined> {
    if (!this.isWanted(folder)) return undefined;
    let problem = this.obstacle(folder);
    try {
      if (problem === undefined)
        return await take(await this.of(folder)).finally(() => this.problems.delete(folder.root));
    } catch (error) {
      if (!(error instanceof Failure)) log(error);
      const what =
        error instanceof OverLimit ? 'No checkpoints are taken' : 'A checkpoint could not be taken';
      this.problems.set(
        folder.root,
        (problem = `${what} of ${abbreviateHome(folder.root)}: ${messageOf(error)}`),
      );
    }
    this.tell(problem);
    return undefined;
  }

  /** Resolves once the snapshots and the pruning that have been asked for are over. */
  async whenIdle(): Promise<void> {
    await Promise.all([...this.opened].map(project => project.serial.settled));
  }

  tell(note: string): void {
    if (!this.#told.has(note)) this.server.report(note);
    this.#told.add(note);
  }

  beginActivity(root: string, owner: unknown): Activity {
    const oldest = Math.min(
      Date.now(),
      ...[...this.turns].map(({activity}) => activity.from),
      ...[...this.background].map(({from}) => from),
    );
    const activity = {root, owner, from: Date.now(), to: Infinity};
    this.#activity = [...this.#activity.filter(({to}) => to >= oldest), activity];
    return activity;
  }

  /** An agent that reports no status may be working at any time. */
  async rivalsOf({root, owner}: Pick<Activity, 'root' | 'owner'>): Promise<Interval[]> {
    const background = this.#backgroundAround(root).filter(work => work.owner !== owner);
    await Promise.all(background.map(work => work.read()));
    const silent = this.server.panes.filter(
      pane =>
        pane !== owner &&
        pane.watch &&
        pane.status.current === 'unknown' &&
        overlap(root, checkpointFolderOf(pane).root),
    );
    return [
      ...this.#activity.filter(other => other.owner !== owner && overlap(root, other.root)),
      ...background.flatMap(({busy}) => busy),
      ...silent.map(() => ({from: 0, to: Infinity})),
    ];
  }

  /** Those who are in the middle of a turn in or around a folder, or whose subagents are running a command there. */
  workingIn(root: string): unknown[] {
    const working = [
      ...this.#activity.filter(other => other.to === Infinity && overlap(root, other.root)),
      ...this.#backgroundAround(root).filter(({busy}) => busy.some(({to}) => to === Infinity)),
    ];
    return [...new Set(working.map(({owner}) => owner))];
  }

  /** Brings a project's records up to this moment, turns that are still under way included. */
  async current(folder: Pick<CheckpointFolder, 'root' | 'env'>): Promise<Project> {
    const project = await this.of(folder);
    await Promise.all(
      [...this.turns].filter(({activity}) => activity.root === folder.root).map(turn => turn.catchUp()),
    );
    await Promise.all(
      [...this.background].filter(({actor}) => actor.folder.root === folder.root).map(work => work.catchUp()),
    );
    return project;
  }

  /** Lets the projects whose snapshots were deleted start afresh. Returns whether there were any. */
  dropMissing(): boolean {
    let isAnyLost = this.#folders.takeMissing().some(name => !this.#projects.has(name));
    for (const project of this.opened) {
      const isHere = canonical(dirname(project.folder)) === canonical(this.folder);
      if (isHere && !project.isLost) {
        if (project.areRecordsMissing) project.saveAgain().catch(log);
        continue;
      }
      isAnyLost ||= project.records.entries.length > 0;
      this.#abandon(project);
      try {
        if (isHere) setRecordsAside(project.folder);
      } catch (error) {
        // The rest of the data folder must still be saved again.
        log(error);
      }
    }
    return isAnyLost;
  }

  /** For a project whose folder was moved. */
  async follow(former: string, root: string, moved: (path: string) => string): Promise<void> {
    const [from, to] = [shortHash(former), shortHash(root)];
    if (!existsSync(join(this.folder, from)) || existsSync(join(this.folder, to))) return;
    for (const project of this.opened)
      if ([from, to].includes(basename(project.folder))) this.#abandon(project);
    this.#folders.forget(from);
    renameSync(join(this.folder, from), join(this.folder, to));
    for (const name of [from, to]) this.#projects.delete(name);
    const project = await this.#open(to, root, {});
    for (const {origin} of project.records.entries) if (origin) origin.cwd = moved(origin.cwd);
    await project.save();
  }

  #abandon(project: Project): void {
    project.isAbandoned = true;
    this.opened.delete(project);
    this.#projects.delete(basename(project.folder));
    this.#folders.forget(basename(project.folder));
  }

  #backgroundAround(root: string): BackgroundWork[] {
    return [...this.background].filter(({actor}) => overlap(root, actor.folder.root));
  }

  async #open(name: string, root: string, env: Environment): Promise<Project> {
    const project = await this.#load(name, root, env);
    // Snapshots that went before it was open are missed only now. The second time, it starts afresh.
    return project.isLost ? this.#load(name, root, env) : project;
  }

  async #load(name: string, root: string, env: Environment): Promise<Project> {
    const {store, config} = this.server;
    await store.beforeWriting(
      [...this.opened].some(each => basename(each.folder) === name && lacksFiles(each)),
    );
    const opening = this.#projects.get(name) ?? Project.open(join(this.folder, name), root);
    this.#projects.set(name, opening);
    const project = await opening.catch((error: unknown) => {
      this.#projects.delete(name);
      throw error;
    });
    this.opened.add(project);
    project.records.project ||= root;
    if (project.damage) this.tell(project.damage);
    const program = project.hasGit || !project.root ? undefined : findGit(env).program;
    if (program)
      project.equip({
        program,
        env,
        own: [store.dataDir, config.folder, keyFile(), historiesDir()].map(canonical),
      });
    return project;
  }
}
