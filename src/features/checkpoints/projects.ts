/** Opens the checkpoint records of each project, and keeps them open. */
import {existsSync, renameSync} from 'node:fs';
import {basename, dirname, join} from 'node:path';
import type {Environment} from '../../base/environment.js';
import {messageOf} from '../../base/failure.js';
import {findGit} from '../../git/find-git.js';
import type {Limits} from '../../git/snapshots/snapshot.js';
import type {Services} from '../../mux/services.js';
import {canonical} from '../../platform/paths.js';
import {entriesOf} from '../../scrollback/history-files.js';
import {Inventory} from '../../storage/inventory.js';
import {log} from '../../storage/log.js';
import {historiesDir, keyFile, shortHash} from '../../storage/paths.js';
import type {CheckpointFolder} from './folder.js';
import {setRecordsAside} from './loss.js';
import {Project} from './project.js';

export const MEGABYTE = 1024 * 1024;

const lacksFiles = (project: Project): boolean => project.isLost || project.areRecordsMissing;

export class Projects {
  readonly opened = new Set<Project>();
  readonly #projects = new Map<string, Promise<Project>>();
  /** This notices the deleted folder of a project that is not open. An open one checks its own files. */
  readonly #folders: Inventory;
  readonly #told = new Set<string>();

  constructor(private readonly services: Pick<Services, 'store' | 'config' | 'problems'>) {
    this.#folders = new Inventory(() => this.folder, /^[0-9a-f]{16}$/);
  }

  get folder(): string {
    return join(this.services.store.dataDir, 'checkpoints');
  }

  get areMissing(): boolean {
    return this.#folders.missing().length > 0 || [...this.opened].some(lacksFiles);
  }

  get limits(): Limits {
    const {settings} = this.services.config;
    return {
      fileBytes: settings['checkpoints.maxFileMB'] * MEGABYTE,
      files: settings['checkpoints.maxFiles'],
      totalBytes: settings['checkpoints.limitMB'] * MEGABYTE,
    };
  }

  has(root: string): boolean {
    return this.#projects.has(shortHash(root)) || existsSync(join(this.folder, shortHash(root)));
  }

  open({root, env}: Pick<CheckpointFolder, 'root' | 'env'>): Promise<Project> {
    return this.#open(shortHash(root), root, env);
  }

  /** A project whose records cannot be read is reported, and left as it is. */
  async all(env: Environment): Promise<Project[]> {
    const names = new Set([...entriesOf(this.folder), ...this.#projects.keys()]);
    const opened = [...names].map(name =>
      this.#open(name, '', env).catch((error: unknown) => this.tell(messageOf(error))),
    );
    return (await Promise.all(opened)).flatMap(project => (project?.root ? project : []));
  }

  /** Reports a problem, but only once. */
  tell(note: string): void {
    if (!this.#told.has(note)) this.services.problems.report(note);
    this.#told.add(note);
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

  /** Follows a project whose folder was moved. */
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

  async #open(name: string, root: string, env: Environment): Promise<Project> {
    const project = await this.#load(name, root, env);
    // Snapshots that were deleted before the project was opened are noticed only now. A second load starts it afresh.
    return project.isLost ? this.#load(name, root, env) : project;
  }

  async #load(name: string, root: string, env: Environment): Promise<Project> {
    const {store, config} = this.services;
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
      project.setUpGit({
        program,
        env,
        own: [store.dataDir, config.folder, keyFile(), historiesDir()].map(canonical),
      });
    return project;
  }
}
