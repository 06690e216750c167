/** Every project's checkpoints, and the turns that are being recorded in them. */
import type {Environment} from '../../base/environment.js';
import {Failure, messageOf} from '../../base/failure.js';
import type {Interval} from '../../base/turn.js';
import {findGit} from '../../git/find-git.js';
import {isWithin} from '../../git/snapshots/names.js';
import {OverLimit} from '../../git/snapshots/snapshot.js';
import type {Mux} from '../../mux/mux.js';
import type {Pane, PaneWorkspace} from '../../mux/pane/pane.js';
import type {Store} from '../../mux/store.js';
import {abbreviateHome} from '../../platform/paths.js';
import {log} from '../../storage/log.js';
import type {Catalog} from '../conversations/catalog.js';
import {BackgroundWork} from './background-work.js';
import {Capture} from './capture.js';
import {conversationStateAt} from './conversation-state.js';
import {type CheckpointFolder, checkpointFolderAt, holdsHome} from './folder.js';
import {NO_GIT, type Project} from './project.js';
import {Projects} from './projects.js';
import {Pruner} from './pruner.js';
import {RecordedTurn, type TurnRecorder} from './recorded-turn.js';
import type {Activity} from './recorder.js';
import type {Entry} from './records.js';

const overlap = (one: string, other: string): boolean => isWithin(one, other) || isWithin(other, one);

export class Checkpoints implements TurnRecorder {
  readonly store: Store;
  readonly projects: Projects;
  readonly pruner: Pruner;
  /** The turns that have yet to be settled. */
  readonly turns = new Set<RecordedTurn>();
  readonly background = new Set<BackgroundWork>();
  /** Why the latest snapshot of a project failed. */
  readonly problems = new Map<string, string>();
  /** The workspaces that were opened with --no-checkpoints or its variable. That is not stored, so it ends when one stops. */
  readonly declining = new WeakSet<PaneWorkspace>();
  /** When each pane's agent was started, which may be before this server was. */
  readonly launchTimes = new WeakMap<Pane, number>();
  readonly #recovered = new WeakSet<Project>();
  #activity: Activity[] = [];

  constructor(
    private readonly mux: Pick<Mux, 'store' | 'config' | 'problems' | 'panes' | 'pane'>,
    private readonly catalog: Pick<Catalog, 'agentStoreOf'>,
  ) {
    this.store = mux.store;
    this.projects = new Projects(mux);
    this.pruner = new Pruner(this.projects, mux.config);
  }

  /** The folder of which a pane's checkpoints are taken now. */
  folderOf({watch, launcher, record, workspace}: Pane): CheckpointFolder {
    const cwd = watch?.run.origin.cwd ?? record.cwd;
    const folder = checkpointFolderAt(
      cwd,
      watch?.run.agentStore.env ?? launcher.env,
      workspace.record.project,
    );
    return {...folder, declined: folder.declined || this.declining.has(workspace)};
  }

  /** Opens a folder's project. The first time, it also closes the turns that a crash left open. */
  async of({root, env}: Pick<CheckpointFolder, 'root' | 'env'>): Promise<Project> {
    const project = await this.projects.open({root, env});
    if (project.hasGit && !this.#recovered.has(project)) {
      this.#recovered.add(project);
      for (const entry of project.records.entries.filter(({open}) => open))
        this.#recover(project, entry, env);
    }
    return project;
  }

  isWanted({declined}: CheckpointFolder): boolean {
    return !declined && this.mux.config.settings['checkpoints.enabled'];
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

  /** Runs `take` where checkpoints can be taken. It never throws: each problem is reported once. */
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
    this.projects.tell(problem);
    return undefined;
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

  /** Gives the times at which others worked in or around a folder. An agent with no status may have at any time. */
  async otherAgentsAround({root, owner}: Pick<Activity, 'root' | 'owner'>): Promise<Interval[]> {
    const background = this.#backgroundAround(root).filter(work => work.owner !== owner);
    await Promise.all(background.map(work => work.read()));
    const silent = this.mux.panes.filter(
      pane =>
        pane !== owner &&
        pane.watch &&
        pane.status.current === 'unknown' &&
        overlap(root, this.folderOf(pane).root),
    );
    return [
      ...this.#activity.filter(other => other.owner !== owner && overlap(root, other.root)),
      ...background.flatMap(({busy}) => busy),
      ...silent.map(() => ({from: 0, to: Infinity})),
    ];
  }

  /** Lists the owners that are in the middle of a turn in or around a folder, or whose subagents are running a command there. */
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

  /** Closes a turn, or a stretch of background work, that an earlier server left open. */
  #recover(project: Project, entry: Entry, env: Environment): void {
    const {pane, origin, conversations, checkpoints: taken} = entry;
    const [before, after] = taken;
    const {root} = project;
    const {store, catalog} = this;
    const actor = {
      pane,
      origin,
      folder: {root, env, declined: false},
      agentStore: origin
        ? catalog.agentStoreOf(origin, env).catch(() => undefined)
        : Promise.resolve(undefined),
      conversation: () => conversations.find(id => id !== pane),
      goal: () => (before && conversationStateAt(store, before).goal) ?? undefined,
    };
    if (entry.base) {
      const owner = this.mux.pane(pane);
      const launched = (): number | undefined => owner?.watch && this.launchTimes.get(owner);
      const work = new BackgroundWork(this, {...actor, launched}, owner, Promise.resolve({project, entry}));
      // An agent that outlived a restart still has its subagents.
      if (!owner?.watch) void work.end();
      return;
    }
    // After a restart the pane records the rest of the same turn, and that part must be settled after this one.
    const activity = {
      root,
      owner: this.mux.pane(pane) ?? entry,
      from: before?.time ?? 0,
      to: after?.time ?? Date.now(),
    };
    const turn = new RecordedTurn(this, actor, activity, new Capture(project, entry, this.projects.limits));
    turn.prompted = true;
    void turn.end();
  }

  #backgroundAround(root: string): BackgroundWork[] {
    return [...this.background].filter(({actor}) => overlap(root, actor.folder.root));
  }
}
