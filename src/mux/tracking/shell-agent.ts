/**
 * An agent that the user started by hand in a shell's pane. While it runs, the pane's record is an
 * agent's, so that a revival launches it. When the user ends it, the record is the shell's again.
 */
import {basename, resolve} from 'node:path';
import {loadDriver} from '../../agents/driver.js';
import {findInJob} from '../../agents/hand-started.js';
import {homeIn} from '../../agents/launch-home.js';
import {readOptions} from '../../agents/options.js';
import {withChange} from '../../agents/setup.js';
import {agentStoreOf} from '../../agents/store.js';
import type {Environment} from '../../base/environment.js';
import {platform} from '../../platform/current.js';
import {canonical, isFolder} from '../../platform/paths.js';
import type {ProcessInfo} from '../../platform/platform.js';
import {jobOf} from '../../platform/processes.js';
import {log} from '../../storage/log.js';
import type {PaneRecord} from '../../workspace/records.js';
import type {Pane} from '../pane/pane.js';
import {launchSetup} from '../pane/setup.js';
import {chosenHandle} from './agent-run.js';
import {AgentWatch} from './watch.js';

export interface Host {
  record: Pick<PaneRecord, 'kind' | 'words'>;
  words: string[] | undefined;
}

export class Guests {
  watch: AgentWatch | undefined;
  /** The shell's own record. It is put back once the guest has gone, and the user has moved on. */
  host: Host | undefined;
  /** The name of the program that has the terminal, while that is not the shell. */
  running: string | undefined;
  #last: Promise<void> = Promise.resolve();

  constructor(
    private readonly pane: Pane,
    private readonly shell: {pid: number; env: Environment},
  ) {}

  look(maxAgeMs = 0): Promise<void> {
    const look = this.#last.then(async () => {
      const table = await platform.terminalProcesses(maxAgeMs);
      if (this.watch && !table.find(this.watch.pid)) await this.#gone(this.watch);
      if (this.watch) return;
      const foreground = table.find(this.shell.pid)?.foreground ?? 0;
      const job = foreground > 0 ? jobOf(foreground, table) : [];
      this.#name(job[0]);
      await this.#notice(job);
    });
    this.#last = look.catch(() => undefined);
    return look;
  }

  /** A command was entered in the shell, so a guest that was cut short is not coming back by itself. */
  movedOn(): void {
    const {pane} = this;
    if (this.watch) this.#enteredAfter(this.watch).catch(log);
    if (this.watch || !this.host) return;
    pane.launcher.leaveAgent();
    // A plain shell keeps the agent's options, for if its conversation is reopened.
    if (this.host.record.kind !== 'shell') {
      Object.assign(pane.record, this.host.record);
      pane.words = this.host.words;
      pane.setup.forget();
    }
    this.host = undefined;
    pane.server.changed();
  }

  #name(leader: ProcessInfo | undefined): void {
    // A program that sets its own title, as npm does, has all its words in the first.
    const [program] = (leader?.pid !== this.shell.pid && leader?.argv[0]?.split(' ')) || [];
    const running = program ? basename(program) : undefined;
    if (running === this.running) return;
    this.running = running;
    this.pane.workspace.redraw();
  }

  /** The guest may have ended since the last look, and then the line went to the shell. */
  async #enteredAfter({pid}: AgentWatch): Promise<void> {
    if (await platform.processInfo(pid)) return;
    await this.look();
    if (!this.watch) this.movedOn();
  }

  async #gone(watch: AgentWatch): Promise<void> {
    const {pane} = this;
    this.watch = undefined;
    await watch.finish(pane.program?.takeLastWords());
    if (pane.program?.guests !== this) return;
    pane.binding.close();
    pane.setStatus('unknown');
    void pane.turns.end();
    // Its exit status went to the shell, so the keys are all there is to go by.
    if (pane.input.askedToQuit || !pane.record.handle) this.movedOn();
  }

  async #notice(job: readonly ProcessInfo[]): Promise<void> {
    const {pane} = this;
    const {record, server} = pane;
    const found = await findInJob(job, [...server.config.agents.values()], this.shell);
    if (!found) return;
    const {process, declared, file, args, env, cwd, unread} = found;

    const [agent, driver] = await Promise.all([server.probes.fit(declared, file, env), loadDriver(declared)]);
    const options = readOptions(agent, args);
    // The agent may have moved to that folder already.
    const folder = [resolve(cwd, options.folder ?? '.')].find(isFolder) ?? cwd;
    const origin = {agent: agent.id, cwd: folder, home: homeIn(agent, env, args)};
    const run = {agent, driver, origin, agentStore: agentStoreOf(agent, origin, env), prompt: options.prompt};
    const [chosen, variables] = await Promise.all([
      chosenHandle(run, options),
      server.setups.fingerprints(run),
    ]);
    if (pane.program?.guests !== this) return;

    this.host ??= {
      record: {kind: record.kind === 'command' ? 'command' : 'shell', words: record.words},
      words: pane.words,
    };
    pane.launcher.leaveAgent();
    Object.assign(record, {...origin, kind: 'agent'});
    pane.binding.open();
    pane.binding.adopt(chosen);
    pane.setup.env = env;
    // It may have gone to a worktree of its own before it was noticed.
    const setup = launchSetup(agent, args, {options: options.lasting, cwd: canonical(env['PWD'] ?? folder)});
    pane.setup.launched({...withChange(agent, setup, {cwd: folder}), variables, unread}, process.startedAt);
    this.watch = new AgentWatch(pane, run, process.pid, process.startedAt);
    // A start is rounded down, and the line that started it must not seem to come later, as a prompt.
    pane.catchUp(this.watch, process.startedAt + platform.startGrainMs);
    server.changed();
  }
}
