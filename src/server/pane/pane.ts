/** A pane of a running workspace. It outlives the programs that run in it, one after another. */
import {quote} from 'shlex';
import {parseStatusReport} from '../../agents/status-report.js';
import {messageOf} from '../../model/failure.js';
import type {Size} from '../../model/geometry.js';
import type {Launch} from '../../model/handle.js';
import {printable, spelledOut} from '../../model/printable.js';
import type {Status} from '../../model/status.js';
import {History} from '../../scrollback/history.js';
import {PaneOutput} from '../../scrollback/pane-output.js';
import type {Exit} from '../../terminal/pty.js';
import type {PaneRecord} from '../../workspace/records.js';
import {type Environment, paneEnvironment} from '../environment.js';
import {log} from '../log.js';
import type {Server} from '../server.js';
import type {Workspace} from '../workspace.js';
import {Attention} from './attention.js';
import {describeExit} from './ending.js';
import {PaneInput} from './input.js';
import {isShell, NEW, type Plan, planLaunch} from './plan.js';
import {Program} from './program.js';
import {PaneSaver} from './saver.js';
import {PaneStatus} from './status.js';

export interface PaneOptions {
  record: PaneRecord;
  size: Size;
  /** The environment of the client that opened or revived it. */
  env: Environment;
  /** Undefined if they cannot be decrypted. */
  words: string[] | undefined;
  revived: boolean;
}

function dividerText(): string {
  const now = new Date();
  return `restored from previous session · ${now.getDate()} ${now.toDateString().slice(4, 7)} ${now.toTimeString().slice(0, 5)}`;
}

export class Pane {
  readonly record: PaneRecord;
  readonly server: Server;
  readonly output: PaneOutput;
  readonly saver: PaneSaver;
  readonly status = new PaneStatus();
  readonly input = new PaneInput(this);
  readonly attention = new Attention(this);
  program: Program | undefined;
  words: string[] | undefined;
  title = '';
  launch: Launch = NEW;
  /** The program now in it follows an earlier one, so how it came back is worth a badge. */
  returned: boolean;
  holdsConversation = false;
  /** Nothing has happened since the divider, so the next revival need not add another. */
  idle = true;
  readonly #env: Environment;
  /** Changes whenever a launch under way is overtaken. */
  #turn = 0;
  #closed = false;

  constructor(
    readonly workspace: Workspace,
    {record, size, env, words, revived}: PaneOptions,
  ) {
    const {server} = workspace;
    [this.server, this.record, this.words, this.returned, this.#env] = [server, record, words, revived, env];
    const files = server.store.historyFiles(record.id);
    const history = new History(files);
    if (revived) history.replay(dividerText());
    this.output = new PaneOutput(history, size, {
      reply: text => this.program?.reply(text),
      palette: () => workspace.palette,
      title: title => this.#titled(title),
      bell: () => this.attention.bell(),
      clipboard: text => workspace.copied(text),
      status: report => this.#reported(parseStatusReport(report)),
      changed: () => this.#shown(),
    });
    this.saver = new PaneSaver(server, this);
    if (revived) files?.removeDrafts().catch(log);
    if (revived && server.store.isLockedOut(record.id))
      this.note('earlier output is stored under another key, and is kept until that key is back');
  }

  get id(): string {
    return this.record.id;
  }

  /** As a shell would show it. */
  get commandLine(): string {
    return spelledOut((this.record.kind === 'script' ? this.words : this.words?.map(quote))?.join(' ') ?? '');
  }

  /** Writes a line of Reprise's own into the pane. */
  note(text: string): void {
    this.output.write(Buffer.from(`\x1b[0;2m[${printable(text)}]\x1b[m\r\n`));
  }

  /** A one-off command may not be safe to run twice, so it waits for the user. */
  async revive(): Promise<void> {
    if (this.record.kind !== 'command' || isShell(this) || !this.words?.length)
      return this.start({queued: true});
    this.status.ended();
    this.note(`press Enter to run again: ${this.commandLine}`);
  }

  /** Resolves once the launch is decided. A `queued` agent may start later. */
  async start({
    firstArgs,
    queued = false,
  }: {firstArgs?: readonly string[]; queued?: boolean} = {}): Promise<void> {
    const turn = ++this.#turn;
    const {server, workspace} = this;
    this.status.set('starting');
    const env = paneEnvironment(this.#env, server.config.agents, {
      pane: this.id,
      socket: server.socket,
      sshAgent: workspace.sshAgent.path,
    });
    try {
      const plan = await planLaunch(this, env, firstArgs);
      if (turn !== this.#turn) return;
      this.launch = plan.launch;
      for (const note of plan.notes) this.note(note);
      server.changed();
      if (!queued || !plan.agent) this.#spawn(plan);
      else {
        server.launchQueue.add({
          isVisible: () => workspace.shows(this),
          start: ready => {
            if (turn === this.#turn) this.#spawn(plan);
            void this.status
              .waitFor(
                plan.agent?.agent.reportsStatus ? ['idle', 'done', 'working', 'blocked'] : [],
                new AbortController().signal,
              )
              .then(ready);
          },
        });
      }
    } catch (error) {
      this.#stayEnded(`could not start: ${messageOf(error)}`);
    }
  }

  /** Ends whatever runs here, lets `change` edit the record, and launches from that. */
  async relaunch(change?: () => void): Promise<void> {
    const turn = ++this.#turn;
    const {program} = this;
    this.program = undefined;
    this.status.set('starting');
    await program?.dismiss();
    if (turn !== this.#turn) return;
    if (program) this.#clearAway();
    change?.();
    this.returned = true;
    await this.start();
  }

  resize(size: Size): void {
    const {cols, rows} = this.output.emulator.size;
    if (size.cols === cols && size.rows === rows) return;
    this.output.resize(size);
    this.program?.resize(size);
  }

  async observe(): Promise<void> {
    await this.program?.observe().catch(log);
  }

  /** With `keep`, the pane is saved for revival. Without, its scrollback is deleted before this first waits. */
  async close({keep}: {keep: boolean}): Promise<void> {
    this.#turn++;
    if (keep) await this.observe();
    this.#closed = true;
    const saving = keep ? this.saver.close() : this.saver.discard();
    this.status.ended();
    await Promise.all([saving, this.program?.dismiss()]).catch(log);
    this.output.dispose();
  }

  #spawn(plan: Plan): void {
    try {
      this.program = new Program(this, plan, {
        output: (data, isNews) => {
          if (isNews) this.idle = false;
          this.output.write(data);
        },
        ended: (exit, own) => void this.#ended(exit, own),
      });
    } catch (error) {
      this.#stayEnded(`could not start: ${messageOf(error)}`);
      return;
    }
    if (!plan.agent?.agent.reportsStatus) this.status.set('unknown');
    this.input.release();
    this.server.redraw();
  }

  async #ended(exit: Exit, own: boolean): Promise<void> {
    const {program, record} = this;
    const turn = this.#turn;
    this.program = undefined;
    await program?.tracker?.finish().catch(log);
    if (turn !== this.#turn) return;
    const runs = program?.plan.runs;
    if (own && (runs === 'shell' || runs === 'stand-in')) return this.workspace.closePanes([this]);
    this.#clearAway();
    if (!own || runs !== 'agent') {
      this.#stayEnded(describeExit(exit));
      return;
    }
    this.status.ended();
    if (record.handle?.recorded) record.aside = record.handle;
    Object.assign(record, {kind: 'shell', agent: undefined, handle: undefined});
    await this.start();
  }

  #clearAway(): void {
    this.title = '';
    this.holdsConversation = false;
    this.output.programEnded();
  }

  #stayEnded(how: string): void {
    this.holdsConversation = false;
    this.status.ended();
    this.input.drop();
    this.note(`${how} · Enter relaunches, ${this.server.config.settings.prefix} x closes`);
    this.server.redraw();
  }

  #shown(): void {
    if (this.#closed) return;
    this.saver.touch();
    if (this.attention.inView) this.workspace.redraw();
  }

  #titled(title: string): void {
    if (title === this.title) return;
    this.title = title;
    this.workspace.redraw();
  }

  #reported(status: Status | undefined): void {
    if (status === undefined || status === this.status.current) return;
    if (status === 'working') this.idle = false;
    if (status !== 'idle' && status !== 'unknown') this.program?.tracker?.prompted();
    this.status.set(status);
    this.attention.statusChanged(status);
    void this.observe();
    this.workspace.redraw();
  }
}
