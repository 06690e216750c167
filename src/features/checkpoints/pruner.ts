/** Prunes checkpoints soon after they change, and keeps all projects' together under the size cap. */
import type {Environment} from '../../base/environment.js';
import {messageOf} from '../../base/failure.js';
import {Serial} from '../../base/serial.js';
import type {Configuration} from '../../mux/configuration.js';
import {compacted} from './compaction.js';
import type {Project} from './project.js';
import type {Projects} from './projects.js';
import {expendable, surplus, timeOf, without} from './retention.js';

const SOON_MS = 3000;
/** What a turn's removal frees is known only afterwards, so this share of them goes at a time. */
const SHARE = 1 / 8;

export class Pruner {
  /** The checkpoints that must be kept exceed the cap by themselves, so no more are taken. */
  full = false;
  readonly #changed = new Set<Project>();
  #env: Environment = {};
  #timer: NodeJS.Timeout | undefined;
  readonly #runs = new Serial();

  constructor(
    private readonly projects: Projects,
    private readonly config: Configuration,
  ) {}

  /** A project's surplus checkpoints leave its records at once, and the disk later. */
  changed(project: Project, env: Environment): void {
    this.#trim(project);
    this.#changed.add(project);
    this.#env = env;
    this.#timer ??= setTimeout(() => void this.run(), SOON_MS);
  }

  run(env = this.#env): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.#runs
      .run(() => this.#run(env))
      .catch((error: unknown) => this.projects.tell(`Checkpoints could not be pruned: ${messageOf(error)}`));
  }

  #trim({records}: Project): boolean {
    const dropped = surplus(records.entries, this.config.settings['checkpoints.keep']);
    records.entries = without(records.entries, dropped);
    return dropped.length > 0;
  }

  async #run(env: Environment): Promise<void> {
    const projects = (await this.projects.all(env)).filter(({hasGit}) => hasGit);
    for (const project of projects)
      if (this.#changed.delete(project) || this.#trim(project) || project.hasUnmeasured) {
        const elsewhere = projects.flatMap(other => (other === project ? [] : other.records.entries));
        project.records.entries = compacted(project.records.entries, elsewhere);
        await project.prune();
      }
    // A project whose snapshots were deleted is never measured again, and its former size would cost the others their turns.
    const isOver = (): boolean =>
      projects.reduce((sum, {isLost, records}) => sum + (isLost ? 0 : records.bytes), 0) >
      this.projects.limits.totalBytes;
    for (const project of projects)
      if (isOver() && project.records.entries.length === 0) await project.prune({bare: true});
    // Nothing is freed while a restore is being chosen, so dropping more would be in vain. Its end runs this again.
    while (isOver() && projects.every(({readers}) => readers === 0)) {
      const oldest = projects
        .flatMap(({records}) => expendable(records.entries))
        .sort((a, b) => timeOf(a) - timeOf(b));
      const dropped = oldest.slice(0, Math.ceil(oldest.length * SHARE));
      for (const project of projects) {
        const {records} = project;
        if (dropped.length > 0 && !dropped.some(entry => records.entries.includes(entry))) continue;
        records.entries = without(records.entries, dropped);
        await project.prune({bare: dropped.length === 0, wholly: true});
      }
      if (dropped.length === 0) break;
    }
    // A turn holds room that comes free once it is settled, which runs this again. A pause would cost it its "after".
    const mayShrink = projects.some(
      project =>
        this.#changed.has(project) ||
        project.readers > 0 ||
        expendable(project.records.entries).length > 0 ||
        project.records.entries.some(entry => entry.open && entry.checkpoints.length > 0),
    );
    this.full = isOver() && !mayShrink;
  }
}
