/**
 * Notices an agent that the user starts by hand in a shell's pane. While it runs, the pane's record is an
 * agent's, so that a revival launches it. When the user ends it, the record is the shell's again.
 */
import {basename, resolve} from 'node:path';
import {loadDriver} from '../../agents/driver.js';
import {findInJob} from '../../agents/hand-started.js';
import {homeIn} from '../../agents/launch-home.js';
import {readOptions} from '../../agents/options.js';
import {argumentsOf} from '../../agents/recognition.js';
import {withChange} from '../../agents/setup.js';
import {agentStoreOf} from '../../agents/store.js';
import type {Environment} from '../../base/environment.js';
import {Serial} from '../../base/serial.js';
import {platform} from '../../platform/current.js';
import {canonical, isFolder} from '../../platform/paths.js';
import type {ProcessInfo} from '../../platform/platform.js';
import {type Foreground, foregroundOf, isInteractiveShell} from '../../platform/processes.js';
import {log} from '../../storage/log.js';
import type {PaneCore} from '../pane/core.js';
import {launchSetup, type ShellSetup} from '../pane/setup.js';
import {chosenHandle} from './agent-run.js';
import {AgentWatch} from './watch.js';

interface Host {
  readonly pid: number;
  readonly plan: {readonly env: Environment};
  takeLastOutput(): string;
  catchUp(): Promise<void>;
  readonly shell: {foundIdle(ageMs: number): void} | undefined;
}

export class ShellAgentDetector {
  #watch: AgentWatch | undefined;
  #shellSetup: ShellSetup | undefined;
  readonly #looks = new Serial();

  constructor(
    private readonly pane: PaneCore,
    private readonly program: Host,
  ) {}

  get watch(): AgentWatch | undefined {
    return this.#watch;
  }

  /** It is put back once the agent has gone and the user has entered another command. */
  get shellSetup(): ShellSetup | undefined {
    return this.#shellSetup;
  }

  inherit(shellSetup: ShellSetup | undefined, watch: AgentWatch | undefined): void {
    [this.#shellSetup, this.#watch] = [shellSetup, watch];
  }

  look(maxAgeMs = 0): Promise<void> {
    return this.#looks.run(async () => {
      const table = await platform.terminalProcesses(maxAgeMs);
      if (this.#watch && !table.find(this.#watch.pid)) await this.#agentEnded(this.#watch);
      if (this.#watch) return;
      const front = foregroundOf(this.program.pid, table, process => this.#isAgent(process));
      this.#name(front);
      if (!front) return;
      if (front.job[0]?.pid === this.program.pid && front.job.every(({argv}) => isInteractiveShell(argv)))
        this.program.shell?.foundIdle(maxAgeMs);
      await this.#findAgent(front);
    });
  }

  /** A command in the shell shows that an agent which was cut short is not coming back by itself. */
  commandEntered(): void {
    const {pane} = this;
    if (this.#watch) this.#enteredDuring(this.#watch).catch(log);
    if (this.#watch || !this.#shellSetup) return;
    pane.launcher.leaveAgent();
    pane.setup.returnToShell(this.#shellSetup);
    this.#shellSetup = undefined;
  }

  get #isReplaced(): boolean {
    return this.pane.program !== this.program;
  }

  /** What an agent runs on a pty of its own is its work, and never the pane's agent. */
  #isAgent({argv}: ProcessInfo): boolean {
    return [...this.pane.mux.config.agents.values()].some(agent => argumentsOf(agent, argv));
  }

  #name(front: Foreground | undefined): void {
    const [leader] = front?.job ?? [];
    const isAtPrompt =
      leader?.pid === this.program.pid ||
      (leader?.pid === front?.root.pid && isInteractiveShell(leader?.argv ?? []));
    // A program that sets its own title, as npm does, has all its words in the first.
    const [program] = (!isAtPrompt && leader?.argv[0]?.split(' ')) || [];
    if (!this.#isReplaced) this.pane.caption.foreground = program ? basename(program) : undefined;
  }

  /** The agent may have ended since the last look, and then the line went to the shell. */
  async #enteredDuring({pid}: AgentWatch): Promise<void> {
    if (await platform.processInfo(pid)) return;
    await this.look();
    if (!this.#watch) this.commandEntered();
  }

  async #agentEnded(watch: AgentWatch): Promise<void> {
    const {pane} = this;
    this.#watch = undefined;
    await watch.finish(this.program.takeLastOutput());
    if (this.#isReplaced) return;
    pane.binding.close();
    pane.setStatus('unknown');
    pane.emit({type: 'program-ended'});
    // Its exit status went to the shell, so the keys are all there is to go by.
    if (pane.input.askedToQuit || !pane.record.handle) this.commandEntered();
  }

  async #findAgent({root, job}: Foreground): Promise<void> {
    const {
      pane,
      program: {plan},
    } = this;
    const {config, probes, setups} = pane.mux;
    const found = await findInJob(job, [...config.agents.values()], {pid: root.pid, env: plan.env});
    if (!found) return;
    const {process, declared, file, words, args, env, cwd, unread} = found;
    const [agent, driver] = await Promise.all([probes.fit(declared, file, env), loadDriver(declared)]);
    const options = readOptions(agent, args);
    // The agent may have moved to that folder already.
    const folder = [resolve(cwd, options.folder ?? '.')].find(isFolder) ?? cwd;
    const origin = {agent: agent.id, cwd: folder, home: homeIn(agent, env, args)};
    const run = {agent, driver, origin, agentStore: agentStoreOf(agent, origin, env), prompt: options.prompt};
    const [chosen, variables] = await Promise.all([chosenHandle(run, options), setups.fingerprints(run)]);
    // The table can be ahead of the output, and a shell's late mark for the agent's line would have that line kept.
    await this.program.catchUp();
    if (this.#isReplaced) return;

    this.#shellSetup ??= pane.setup.asShell;
    pane.launcher.leaveAgent();
    pane.setup.becomeAgent(origin);
    pane.binding.open();
    pane.binding.adopt(chosen);
    pane.setup.env = env;
    // It may have gone to a worktree of its own before it was noticed.
    const setup = launchSetup(agent, args, {options: options.lasting, cwd: canonical(env['PWD'] ?? folder)});
    const program = {agent: agent.id, words, path: env['PATH']};
    pane.setup.launched(
      {...withChange(agent, setup, {cwd: folder}), variables, unread, program},
      process.startedAt,
    );
    const watch = (this.#watch = new AgentWatch(pane, run, process.pid, process.startedAt));
    // A start is rounded down, and the line that started the agent must not seem to come later, as a prompt.
    for (const {typed, at} of pane.input.submittedSince(process.startedAt + platform.startGrainMs))
      watch.submitted(typed, at);
    if (pane.status.current === 'unknown') watch.titled(pane.caption.title);
    pane.emit({type: 'agent-started'});
  }
}
