/** A pane of a running workspace. It outlives the programs that run in it, one after another. */
import {parseStatusReport, type StatusReport} from '../../agents/status-report.js';
import type {Environment} from '../../base/environment.js';
import {Failure} from '../../base/failure.js';
import type {Size} from '../../base/geometry.js';
import type {CellPixels, Palette} from '../../base/input.js';
import {printable} from '../../base/printable.js';
import type {Status} from '../../base/status.js';
import {within} from '../../base/within.js';
import {History} from '../../scrollback/history.js';
import {PaneOutput} from '../../scrollback/pane-output.js';
import {log} from '../../storage/log.js';
import type {PaneRecord} from '../../workspace/records.js';
import {Launcher} from '../launch/launcher.js';
import {STATUS_IN} from '../launch/lifecycle.js';
import type {Services} from '../services.js';
import type {PromptSearch} from '../tracking/prompt-search.js';
import type {AgentWatch, LookOptions} from '../tracking/watch.js';
import {Attention} from './attention.js';
import {ConversationBinding} from './binding.js';
import {Caption} from './caption.js';
import {CommandLine} from './command-line.js';
import type {CoreWorkspace, PaneChange, PaneCore} from './core.js';
import {PaneInput} from './input.js';
import {ownRows, plainRows} from './own-rows.js';
import type {Program} from './program.js';
import {PaneRecap} from './recap.js';
import {PaneSaver} from './saver.js';
import {PaneSetup} from './setup.js';
import {Sleeper} from './sleeper.js';
import {PaneStatus} from './status.js';

export type PaneEvent = PaneChange & {pane: Pane};

export interface PaneMux extends Services {
  readonly panes: readonly Pane[];
  /** Something has changed that a list of panes might show. */
  readonly changes: {signal(): void};
  /** Never rejects. */
  emitPane(event: PaneEvent): Promise<void>;
}

/** What a pane may use of its workspace. `Mux.workspaceWith` gives the whole of it. */
export interface PaneWorkspace extends CoreWorkspace {
  readonly mux: PaneMux;
  readonly palette: Palette;
  readonly cell: CellPixels | undefined;
  printing(pane: Pane, data: Buffer): void;
  printed(pane: Pane): void;
  copied(text: string): void;
  notice(text: string): void;
  ring(): void;
  /** For a change that other workspaces' screens show too. */
  redrawEverywhere(): void;
}

export interface PaneOptions {
  record: PaneRecord;
  size: Size;
  /** The environment of the client that opened or revived the pane. */
  env: Environment;
  /** The pane's command or options. They are undefined if they cannot be decrypted. */
  argv: string[] | undefined;
  /** The pane comes back from the disk, and so has earlier output to replay. */
  isRevived?: boolean;
}

/** A launch that takes longer, as with a probe that hangs, is described as still starting. */
const LONGEST_DECISION_MS = 5000;

function dividerText(): string {
  const now = new Date();
  return `restored from previous session · ${now.getDate()} ${now.toDateString().slice(4, 7)} ${now.toTimeString().slice(0, 5)}`;
}

export class Pane implements PaneCore {
  readonly record: PaneRecord;
  readonly mux: PaneMux;
  readonly status: PaneStatus;
  readonly binding: ConversationBinding;
  readonly setup: PaneSetup;
  readonly commandLine: CommandLine;
  readonly launcher: Launcher;
  readonly attention: Attention;
  readonly input = new PaneInput(this);
  readonly recap: PaneRecap = new PaneRecap(this);
  readonly sleeper: Sleeper = new Sleeper(this);
  readonly saver: PaneSaver;
  readonly caption = new Caption(() => this.#captionChanged());
  /** While this holds, the next revival replaces the divider and does not add another. */
  unchangedSinceDivider = true;
  #output: PaneOutput | undefined;
  readonly #unopened: {size: Size; isRevived: boolean};
  #isRefreshing = false;

  constructor(
    readonly workspace: PaneWorkspace,
    {record, size, env, argv, isRevived = false}: PaneOptions,
  ) {
    const {mux} = workspace;
    [this.mux, this.record, this.#unopened] = [mux, record, {size, isRevived}];
    this.saver = new PaneSaver(this);
    this.status = new PaneStatus(mux.clock, from => {
      workspace.redrawEverywhere();
      this.input.ahead.statusChanged();
      this.emit({type: 'status-shown', from});
    });
    this.binding = new ConversationBinding(mux.store, record, mux.claims);
    this.setup = new PaneSetup(this, argv);
    this.commandLine = new CommandLine(this);
    this.launcher = new Launcher(this, env, isRevived);
    this.attention = new Attention(this);
    if (isRevived && mux.store.isLockedOut(record.id))
      this.note('earlier output is stored under another key, and is kept until that key is back');
  }

  get id(): string {
    return this.record.id;
  }

  /** It is made when it is first needed, so that panes out of sight do not hold up a revival's first screen. */
  get output(): PaneOutput {
    if (this.#output) return this.#output;
    const {workspace, mux} = this;
    const {size, isRevived} = this.#unopened;
    const files = mux.store.historyFiles(this.id);
    const history = new History(files);
    if (isRevived) history.replay(dividerText(), {shown: mux.config.settings['scrollback.persist']});
    this.#output = new PaneOutput(
      history,
      size,
      {
        reply: text => this.program?.reply(text),
        palette: () => workspace.palette,
        cell: () => workspace.cell,
        title: title => this.#titled(title),
        bell: () => this.attention.bell(),
        notification: text => this.attention.call(text),
        clipboard: text => workspace.copied(text),
        status: report => this.#reported(parseStatusReport(report)),
        shellMark: report => this.program?.shell?.marked(report),
        changed: () => this.#shown(),
      },
      mux.clock,
    );
    this.saver.files = files;
    this.saver.applySettings();
    if (isRevived) files?.removeDrafts().catch(log);
    return this.#output;
  }

  get program(): Program | undefined {
    return this.launcher.program;
  }

  /** The watch on the agent that runs here, whether Reprise launched it or the user did. */
  get watch(): AgentWatch | undefined {
    return this.program?.watch;
  }

  get screenText(): string {
    return ownRows(plainRows(this.output.emulator), this.program?.earlierRows ?? []).join('\n');
  }

  get otherSearches(): PromptSearch[] {
    const others = this.mux.panes.filter(other => other !== this && other.record.agent === this.record.agent);
    return others.flatMap(({watch}) => watch?.tracker.search ?? []);
  }

  /** A command calls this after a wait, since the pane may have closed meanwhile. */
  checkOpen(): this {
    if (this.launcher.isClosing) throw new Failure(`pane ${this.id} has closed`);
    return this;
  }

  emit(change: PaneChange): void {
    if (change.type === 'program-ended') this.recap.agentEnded();
    if (change.type === 'agent-started') this.program?.shell?.agentStarted();
    if (change.type === 'recap') this.workspace.redraw();
    void this.mux.emitPane({...change, pane: this});
  }

  note(text: string): void {
    this.output.write(Buffer.from(`\x1b[0;2m[${printable(text)}]\x1b[m\r\n`));
  }

  print(data: Buffer): void {
    if (this.attention.inView) this.workspace.printing(this, data);
    this.output.write(data);
  }

  noteActivity(): void {
    if (this.unchangedSinceDivider) this.saver.touch();
    this.unchangedSinceDivider = false;
  }

  setStatus(to: Status): void {
    const {status} = this;
    // A report can be parsed after its program has gone, and must not overrule what the launcher has set since.
    if (to === status.current || STATUS_IN[this.launcher.phase] || this.launcher.isAsleep) return;
    // A dialog before the first prompt is part of the start, and must not pass for a turn.
    const from = status.isAtStartDialog ? 'starting' : status.current;
    const isNews = from !== 'starting' || (to !== 'blocked' && to !== 'starting');
    if (to === 'working') this.noteActivity();
    this.input.composer.statusChanged(from, to);
    this.recap.statusChanging(from, to);
    status.set(to);
    if (isNews) this.emit({type: 'status', from, to});
    this.attention.statusChanged(to);
    if (!this.#isRefreshing) void this.refreshRecord().then(() => (this.#isRefreshing = false));
    this.#isRefreshing = true;
  }

  repeatStatus(): void {
    this.emit({type: 'status-repeated'});
    this.attention.statusChanged(this.status.current);
  }

  resize(size: Size): void {
    if (!this.#output) {
      this.#unopened.size = size;
      return;
    }
    const {cols, rows} = this.output.emulator.size;
    if (size.cols === cols && size.rows === rows) return;
    this.output.resize(size);
    this.program?.resize(size);
  }

  /** Brings the record up to date with the program, as far as that is cheap. A caller that relies on it asks for `thorough`. */
  async refreshRecord(options: LookOptions = {}): Promise<void> {
    if (options.thorough) await within(LONGEST_DECISION_MS, this.launcher.decided);
    await this.program?.refreshRecord(options).catch(log);
  }

  /** With `keep`, the pane is saved for revival. Without, the caller removes its record before anything waits. */
  async close({keep}: {keep: boolean}): Promise<void> {
    this.launcher.beginClosing();
    if (keep) await this.refreshRecord();
    this.commandLine.save();
    await Promise.all([keep ? this.saver.close() : this.saver.discard(), this.launcher.close()]).catch(log);
    this.binding.close();
    await this.mux.setups.settled;
    await this.mux.emitPane({type: 'closed', pane: this});
    this.#output?.dispose();
  }

  #shown(): void {
    if (this.launcher.phase === 'closed') return;
    this.saver.touch();
    if (this.attention.inView) this.workspace.printed(this);
  }

  /** A working agent keeps changing its title, and out of sight only the overview can show that. */
  #captionChanged(): void {
    if (this.attention.inView) this.workspace.redraw();
    else this.mux.changes.signal();
  }

  #titled(title: string): void {
    if (title === this.caption.title) return;
    this.caption.title = title;
    this.watch?.titled(title);
  }

  #reported(report: StatusReport | undefined): void {
    if (report && this.watch) this.watch.statusReport(report);
    else if (report && report.id === undefined) {
      this.status.describe(report);
      this.setStatus(report.status);
    }
  }
}
