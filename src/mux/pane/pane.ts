/** A pane of a running workspace. It outlives the programs that run in it, one after another. */
import {setTimeout as delay} from 'node:timers/promises';
import {quote} from 'shlex';
import {parseStatusReport, type StatusReport} from '../../agents/status-report.js';
import type {Environment} from '../../base/environment.js';
import type {Size} from '../../base/geometry.js';
import {printable, spelledOut} from '../../base/printable.js';
import type {Status} from '../../base/status.js';
import {PaneTurns} from '../../features/checkpoints/pane-turns.js';
import {History} from '../../scrollback/history.js';
import {PaneOutput} from '../../scrollback/pane-output.js';
import type {Server} from '../../server/server.js';
import {log} from '../../storage/log.js';
import type {PaneRecord} from '../../workspace/records.js';
import {Launcher} from '../launch/launcher.js';
import type {AgentWatch} from '../tracking/watch.js';
import type {Workspace} from '../workspace.js';
import {Attention} from './attention.js';
import {ConversationBinding} from './binding.js';
import {PaneInput} from './input.js';
import type {Program} from './program.js';
import {PaneSaver} from './saver.js';
import {PaneSetup} from './setup.js';
import {PaneStatus} from './status.js';

export interface PaneOptions {
  record: PaneRecord;
  size: Size;
  /** The environment of the client that opened or revived it. */
  env: Environment;
  /** Undefined if they cannot be decrypted. */
  words: string[] | undefined;
  /** Where it comes from: nowhere, the disk, or a server that had it running. */
  from: 'new' | 'stored' | 'live';
}

/** A launch that takes longer, as with a probe that hangs, is described as still starting. */
const LONGEST_DECISION_MS = 5000;

function dividerText(): string {
  const now = new Date();
  return `restored from previous session · ${now.getDate()} ${now.toDateString().slice(4, 7)} ${now.toTimeString().slice(0, 5)}`;
}

export class Pane {
  readonly record: PaneRecord;
  readonly server: Server;
  readonly saver: PaneSaver;
  readonly launcher: Launcher;
  readonly binding: ConversationBinding;
  readonly setup = new PaneSetup(this);
  readonly status = new PaneStatus();
  readonly input = new PaneInput(this);
  readonly attention = new Attention(this);
  readonly turns = new PaneTurns(this);
  words: string[] | undefined;
  title = '';
  /** Nothing has happened since the divider, so the next revival need not add another. */
  idle = true;
  #output: PaneOutput | undefined;
  readonly #unopened: {size: Size; revived: boolean};
  #closed = false;
  #glancing = false;

  constructor(
    readonly workspace: Workspace,
    {record, size, env, words, from}: PaneOptions,
  ) {
    const revived = from === 'stored';
    const {server} = workspace;
    [this.server, this.record, this.words] = [server, record, words];
    this.binding = new ConversationBinding(record, server.claims);
    this.launcher = new Launcher(this, env, revived);
    this.#unopened = {size, revived};
    this.saver = new PaneSaver(server, this);
    if (revived && server.store.isLockedOut(record.id))
      this.note('earlier output is stored under another key, and is kept until that key is back');
  }

  get id(): string {
    return this.record.id;
  }

  /** Made when it is first needed, so that panes out of sight do not hold up a revival's first screen. */
  get output(): PaneOutput {
    if (this.#output) return this.#output;
    const {workspace, server} = this;
    const {size, revived} = this.#unopened;
    const files = server.store.historyFiles(this.id);
    const history = new History(files);
    if (revived) history.replay(dividerText(), {shown: server.config.settings['scrollback.persist']});
    this.#output = new PaneOutput(history, size, {
      reply: text => this.program?.reply(text),
      palette: () => workspace.palette,
      cell: () => workspace.cell,
      title: title => this.#titled(title),
      bell: () => this.attention.bell(),
      notification: text => this.attention.call(text),
      clipboard: text => workspace.copied(text),
      status: report => this.#reported(parseStatusReport(report)),
      changed: () => this.#shown(),
    });
    this.saver.files = files;
    this.saver.applySettings();
    if (revived) files?.removeDrafts().catch(log);
    return this.#output;
  }

  get program(): Program | undefined {
    return this.launcher.program;
  }

  /** On the agent that runs here, whether Reprise launched it or the user did. */
  get watch(): AgentWatch | undefined {
    return this.program?.watch;
  }

  /** As a shell would show it. */
  get commandLine(): string {
    return spelledOut((this.record.kind === 'script' ? this.words : this.words?.map(quote))?.join(' ') ?? '');
  }

  /** Writes a line of Reprise's own into the pane. */
  note(text: string): void {
    this.output.write(Buffer.from(`\x1b[0;2m[${printable(text)}]\x1b[m\r\n`));
  }

  setStatus(status: Status): void {
    if (status === this.status.current) return;
    if (status === 'working') this.idle = false;
    this.input.composer.statusChanged(this.status.current, status);
    this.turns.statusChanged(this.status.current, status);
    this.status.set(status);
    this.attention.statusChanged(status);
    if (!this.#glancing) void this.glance().then(() => (this.#glancing = false));
    this.#glancing = true;
    this.workspace.redraw();
  }

  /** Tells the watch on an agent that was noticed late what it missed. */
  catchUp(watch: AgentWatch, since: number): void {
    for (const {typed, at} of this.input.submittedSince(since)) watch.tracker.submitted(typed, at);
    if (this.status.current === 'unknown') watch.titled(this.title);
    this.turns.agentStarted();
  }

  resize(size: Size): void {
    if (!this.#output) {
      this.#unopened.size = size;
      return;
    }
    const {cols, rows} = this.output.emulator.size;
    if (size.cols === cols && size.rows === rows) return;
    this.workspace.redraw();
    this.output.resize(size);
    this.program?.resize(size);
  }

  /** Brings the record up to date, as far as that is cheap. */
  async glance(maxAgeMs = 0): Promise<void> {
    await this.program?.observe({thorough: false, maxAgeMs}).catch(log);
  }

  /** Brings the record up to date, for someone who is about to rely on it. */
  async observe(): Promise<void> {
    await Promise.race([this.launcher.decided, delay(LONGEST_DECISION_MS)]);
    await this.program?.observe({thorough: true}).catch(log);
  }

  /** With `keep`, the pane is saved for revival. Without, the caller removes its record before anything waits. */
  async close({keep}: {keep: boolean}): Promise<void> {
    this.launcher.abandon();
    if (keep) await this.glance();
    this.#closed = true;
    const saving = keep ? this.saver.close() : this.saver.discard();
    const {program} = this;
    this.launcher.program = undefined;
    this.status.ended();
    await Promise.all([saving, program?.dismiss()]).catch(log);
    this.binding.close();
    await this.server.setups.settled;
    await this.turns.close();
    this.#output?.dispose();
  }

  #shown(): void {
    if (this.#closed) return;
    this.saver.touch();
    if (this.attention.inView) this.workspace.printed(this);
  }

  #titled(title: string): void {
    if (title === this.title) return;
    this.title = title;
    this.watch?.titled(title);
    this.workspace.redraw();
  }

  #reported(report: StatusReport | undefined): void {
    if (report && report.id === undefined) this.status.describe(report);
    if (report && this.watch) this.watch.statusReport(report);
    else if (report && report.id === undefined) this.setStatus(report.status);
  }
}
