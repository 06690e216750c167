// A project folder and its checkpoints, with no server. Paths are bytes, one to a character.
import {execFileSync} from 'node:child_process';
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import {dirname, join} from 'node:path';
import {findProgram} from '../../dist/platform/paths.js';
import {feasible, planRestore, planUndo} from '../../dist/features/checkpoints/plan.js';
import {checkpointOf, Project} from '../../dist/features/checkpoints/project.js';
import {applyRestore, markRestoreDone, finishFiles} from '../../dist/features/checkpoints/restore.js';

export const LIMITS = {fileBytes: 100_000, files: 1000, totalBytes: 10_000_000};

export class ProjectOnDisk {
  static async in(folder, {own = [], root = join(folder, 'project'), path = process.env.PATH} = {}) {
    const disk = new ProjectOnDisk();
    disk.root = root;
    disk.env = {HOME: folder, PATH: path};
    mkdirSync(disk.root, {recursive: true});
    disk.project = await Project.open(join(folder, 'data'), disk.root);
    disk.project.setUpGit({
      program: findProgram('git', disk.env),
      env: disk.env,
      own: own.map(name => join(root, name)),
    });
    return disk;
  }

  at(path) {
    return Buffer.from(join(this.root, path), 'latin1');
  }

  /** Whatever stands at a path, or in its way, goes. With no `thing`, nothing takes its place. */
  put(path, thing) {
    for (let folder = dirname(path), ways = []; ; folder = dirname(folder)) {
      if (folder !== '.' && folder !== '..') ways.unshift(folder);
      else {
        const blocker = ways.find(way => !lstatSync(this.at(way), {throwIfNoEntry: false})?.isDirectory());
        rmSync(this.at(blocker ?? path), {recursive: true, force: true});
        break;
      }
    }
    if (thing === undefined) return;
    mkdirSync(this.at(dirname(path)), {recursive: true});
    if (thing.target) symlinkSync(thing.target, this.at(path));
    else writeFileSync(this.at(path), thing.bytes ?? thing, {mode: thing.mode ?? 0o644});
  }

  /** With `whole`, every permission and every folder. Otherwise what a snapshot promises. */
  look({whole = false, folder = '.'} = {}) {
    return readdirSync(this.at(folder), 'latin1')
      .sort()
      .flatMap(name => {
        const path = join(folder, name);
        const stats = lstatSync(this.at(path));
        const mode = (stats.mode & (whole ? 0o7777 : 0o100)).toString(8);
        if (stats.isDirectory())
          return [...(whole ? [[path, mode]] : []), ...this.look({whole, folder: path})];
        return [
          stats.isSymbolicLink()
            ? [path, 'link', readlinkSync(this.at(path))]
            : [path, mode, readFileSync(this.at(path), 'latin1')],
        ];
      });
  }

  git(...args) {
    return execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args], {
      cwd: this.root,
      env: this.env,
      stdio: 'pipe',
    });
  }

  async checkpoint() {
    const checkpoint = checkpointOf(await this.project.snapshot(LIMITS), 'after');
    this.project.records.entries.push({
      kind: 'named',
      conversations: [],
      checkpoints: [checkpoint],
      changes: [],
    });
    return checkpoint;
  }

  plan(checkpoint) {
    return planRestore(this.project, checkpoint, {conversation: undefined, limits: LIMITS});
  }

  async carryOut(plan) {
    await markRestoreDone(
      this.project,
      await applyRestore(this.project, {plan, rows: feasible(plan.rows), conversations: []}),
    );
    return plan.rows;
  }

  async restore(checkpoint) {
    return this.carryOut(await this.plan(checkpoint));
  }

  /** Runs the latest restore's steps again, as after a crash. */
  finish() {
    return finishFiles(this.project, this.project.records.restore);
  }

  held({tree}) {
    return this.project.repository.pathsIn(tree);
  }

  async undo() {
    return this.carryOut(await planUndo(this.project, this.project.records.restore, LIMITS));
  }
}
