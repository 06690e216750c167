/**
 * Tells where a pane's turns begin and end, for checkpoints. A hook holds the agent while a snapshot is taken.
 * A change of status does not, but it also shows the turns that have no hook, such as one that is interrupted.
 */
import {resolve} from 'node:path';
import type {HookedCall} from '../../agents/hook-input.js';
import {kindOfTool} from '../../agents/tool-kinds.js';
import {isMidTurn, type Status} from '../../base/status.js';
import {within} from '../../base/within.js';
import type {HookEvent} from '../../mux/extension.js';
import type {Pane, PaneEvent} from '../../mux/pane/pane.js';
import {platform} from '../../platform/current.js';
import type {Goals} from '../goals/goals.js';
import type {BackgroundWork} from './background-work.js';
import type {Checkpoints} from './checkpoints.js';
import {checkpointFolderAt} from './folder.js';
import {RecordedTurn} from './recorded-turn.js';
import type {Activity} from './recorder.js';
import type {Checkpoint} from './records.js';

/** The longest that an agent is held before a tool call. */
const HOLD_MS = 2000;
/** A hook may come this long after the status that shows the same turn. */
const HOOK_LAG_MS = 10_000;

export class PaneTurns {
  /** Any program that says it is working may be changing files, though only an agent's turns are recorded. */
  #activity: Activity | undefined;
  #turn: RecordedTurn | undefined;
  /** When each tool call of this turn began. */
  readonly #calls = new Map<string | undefined, number>();
  /** When each call of a subagent began. These outlast turns. */
  readonly #subagentCalls = new Map<string | undefined, number>();

  constructor(
    private readonly pane: Pane,
    private readonly checkpoints: Checkpoints,
    private readonly goals: Pick<Goals, 'of'>,
  ) {}

  async hear(event: PaneEvent): Promise<void> {
    if (event.type === 'agent-started') this.#agentStarted();
    else if (event.type === 'status') this.#statusChanged(event.from, event.to);
    else if (event.type === 'program-ended') void this.#end();
    else if (event.type === 'closed') await this.#close();
  }

  async hook(event: HookEvent): Promise<undefined> {
    const {gone} = event;
    if (event.type === 'turn-start') await this.#turnStarts(event.conversation, gone);
    else if (event.type === 'tool-start') await this.#toolStarts(event.call, gone);
    else if (event.type === 'tool-end') this.#toolEnded(event.call);
    // An agent need not wait for the hook of a failed turn, so one that says it is at work may be in its next turn by now.
    else if (event.type !== 'turn-fail' || !isMidTurn(this.pane.status.current)) await this.#turnEnds(gone);
  }

  /** The first snapshot reads every file, so it is taken before any turn waits for one. */
  #agentStarted(): void {
    const {checkpoints} = this;
    const folder = this.checkpoints.folderOf(this.pane);
    checkpoints.launchTimes.set(this.pane, Date.now());
    void this.#learnLaunchTime();
    void checkpoints.attempt(folder, async project => {
      await project.snapshot(checkpoints.projects.limits);
      checkpoints.pruner.changed(project, folder.env);
    });
    if (isMidTurn(this.pane.status.current)) this.#open();
  }

  #statusChanged(from: Status, to: Status): void {
    const wait = (this.#turn ?? this.#background)?.waits.at(-1);
    if (wait?.to === Infinity) wait.to = Date.now();
    if (isMidTurn(to) && !isMidTurn(from)) {
      if (this.pane.watch) {
        this.#open();
        void this.#followFolder();
      } else this.#activity ??= this.#beginActivity();
    } else if (isMidTurn(from) && !isMidTurn(to)) void (to === 'exited' ? this.#end() : this.#pause());
    if (to === 'blocked') (this.#turn ?? this.#background)?.waits.push({from: Date.now(), to: Infinity});
  }

  async #turnStarts(conversation: string | undefined, gone: AbortSignal): Promise<void> {
    const open = this.#turn;
    if (
      open &&
      (open.prompted ||
        this.#hasMoved ||
        this.#calls.size > 0 ||
        Date.now() - open.activity.from > HOOK_LAG_MS)
    )
      void this.#endTurn();
    const turn = Object.assign(this.#open(), {prompted: true, conversation});
    await turn.hold(turn.before, gone);
  }

  async #turnEnds(gone: AbortSignal): Promise<void> {
    const turn = this.#turn;
    if (turn) await turn.hold(this.#pause(), gone);
  }

  async #toolStarts({id, cwd, subagent}: HookedCall, gone: AbortSignal): Promise<void> {
    const {folder} = this.#turn?.actor ?? {};
    const isElsewhere =
      folder && cwd !== undefined && checkpointFolderAt(cwd, folder.env, folder.root).root !== folder.root;
    const moved = isElsewhere && !subagent ? await this.#followFolder() : undefined;
    await moved?.hold(moved.before, gone);
    const background = subagent && !this.#turn ? this.#background : undefined;
    if (background) await within(HOLD_MS, background.mark());
    else if (!moved) {
      const wasOpen = this.#turn !== undefined;
      const turn = this.#open();
      if (turn.isQuick) await within<unknown>(HOLD_MS, wasOpen ? turn.mark() : turn.before);
    }
    (subagent ? this.#subagentCalls : this.#calls).set(id, Date.now());
  }

  #toolEnded({
    id,
    name = '',
    paths,
    command,
    cwd = this.pane.record.cwd,
    subagent,
    failed,
  }: HookedCall): void {
    const from = (subagent ? this.#subagentCalls : this.#calls).get(id);
    const [recorder, kind] = [this.#turn ?? this.#background, kindOfTool(name)];
    this.#subagentCalls.delete(id);
    if (!recorder || from === undefined || !kind) return;
    recorder.spans.push({
      kind,
      from,
      to: Date.now(),
      paths: kind === 'edit' && !failed ? paths.map(path => resolve(cwd, path)) : [],
      ...(kind === 'command' && {command, cwd}),
      ...(subagent && {background: 'subagent'}),
    });
    if (this.#turn?.isQuick ?? true) void recorder.mark();
  }

  /** Ends the turn and the background work too, since an agent's subagents end with it. */
  #end(): Promise<Checkpoint | undefined> {
    void this.#background?.end();
    this.#subagentCalls.clear();
    return this.#endTurn();
  }

  async #close(): Promise<void> {
    void this.#end();
    const {turns, background} = this.checkpoints;
    await Promise.all([
      ...[...turns].filter(({activity}) => activity.owner === this.pane).map(turn => turn.settledSoon()),
      ...[...background].filter(({owner}) => owner === this.pane).map(work => within(HOLD_MS, work.end())),
    ]);
  }

  async #learnLaunchTime(): Promise<void> {
    const {watch} = this.pane;
    const process = watch && (await platform.processInfo(watch.pid));
    if (process && this.pane.watch === watch) this.checkpoints.launchTimes.set(this.pane, process.startedAt);
  }

  get #background(): BackgroundWork | undefined {
    return [...this.checkpoints.background].find(work => work.owner === this.pane && !work.isOver);
  }

  get #hasMoved(): boolean {
    return this.#turn !== undefined && this.#turn.activity.root !== this.checkpoints.folderOf(this.pane).root;
  }

  /** If the agent has gone to another worktree in mid-turn, the rest of the turn is recorded there. Resolves to that part. */
  async #followFolder(): Promise<RecordedTurn | undefined> {
    await this.pane.refreshRecord();
    const turn = this.#turn;
    if (!turn || !this.#hasMoved) return undefined;
    void this.#endTurn();
    return Object.assign(this.#open(), {prompted: turn.prompted, conversation: turn.conversation});
  }

  #endTurn(): Promise<Checkpoint | undefined> {
    const turn = this.#turn;
    if (this.#activity) this.#activity.to = Date.now();
    this.#activity = this.#turn = undefined;
    this.#calls.clear();
    return turn?.end() ?? Promise.resolve(undefined);
  }

  /** Ends the turn of an agent that runs on, and so may have work in the background. */
  #pause(): Promise<Checkpoint | undefined> {
    const turn = this.#turn;
    const after = this.#endTurn();
    turn?.followBackground();
    return after;
  }

  #beginActivity(): Activity {
    return this.checkpoints.beginActivity(this.checkpoints.folderOf(this.pane).root, this.pane);
  }

  #open(): RecordedTurn {
    if (this.#turn) return this.#turn;
    const {pane} = this;
    const {watch, record} = pane;
    let known = record.handle?.id;
    const actor = {
      folder: this.checkpoints.folderOf(pane),
      pane: pane.id,
      origin: watch && {...watch.run.origin},
      agentStore: Promise.resolve(watch?.run.agentStore),
      goal: () => this.goals.of(pane),
      launched: () => this.checkpoints.launchTimes.get(pane),
      promptedAt: () => watch?.tracker.promptedAt,
      ranUndisturbed: (since: number) =>
        pane.watch === watch &&
        !['error', 'exited'].includes(pane.status.current) &&
        !pane.input.interruptedSince(since),
      conversation: () => (known = pane.watch === watch ? (record.handle?.id ?? known) : known),
      look: () => watch?.look(),
    };
    const turn = new RecordedTurn(this.checkpoints, actor, (this.#activity ??= this.#beginActivity()));
    const background = this.#background;
    void background?.end(background.actor.folder.root === actor.folder.root ? turn.before : undefined);
    return (this.#turn = turn);
  }
}
