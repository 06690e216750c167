/** Keeps a pane's setup on what its running agent does. The agent's record is read first, so that its screen, which is later, wins. */
import {optionsOf, type Setup, withChange, worktreeOption} from '../../agents/setup.js';
import type {Handle} from '../../base/handle.js';
import {isMidTurn, type Status} from '../../base/status.js';
import {isWorkTreeTop} from '../../git/git-folder.js';
import {projectOf} from '../../git/project.js';
import {platform} from '../../platform/current.js';
import {isFolder} from '../../platform/paths.js';
import {jobOf} from '../../platform/processes.js';
import type {PaneCore} from '../pane/core.js';
import type {AgentRun} from './agent-run.js';
import {withoutFirstPrompt} from './first-prompt.js';

export interface Look {
  status: Status;
  thorough: boolean;
  maxAgeMs: number;
  hadPrompt: boolean;
  /** Undefined while the screen may be another program's. */
  screen: string | undefined;
  /** The folder that the agent says it works in. */
  cwd: string | undefined;
  pid: number;
  /** When the user last gave it a prompt. */
  promptedAt: number | undefined;
}

/** An agent that makes a worktree and says nothing of it may still have a process there. */
async function worktreeOf({pid, status, maxAgeMs}: Look, launchedIn: string): Promise<string | undefined> {
  const job = jobOf(pid, await platform.terminalProcesses(maxAgeMs));
  const folders = await Promise.all(
    job.map(process => platform.folderOf(process, maxAgeMs > 0 ? status : undefined)),
  );
  return folders.find(
    folder =>
      folder !== undefined && projectOf(folder) !== projectOf(launchedIn) && isWorkTreeTop(projectOf(folder)),
  );
}

export class SetupWatch {
  /** How things stood when the agent's record was last read. Finding that record is slow, so it waits for a sign of news. */
  #read: {handle: Handle | undefined; status?: Status; screen?: string};

  constructor(
    private readonly pane: PaneCore,
    private readonly run: AgentRun,
  ) {
    this.#read = {handle: pane.record.handle && {...pane.record.handle}};
  }

  async look(look: Look): Promise<void> {
    const {pane, run} = this;
    const {agent, driver} = run;
    const {status, screen, hadPrompt, promptedAt = 0} = look;
    const handle = pane.record.handle && {...pane.record.handle};
    const [before, seenAt] = [pane.setup.current, Date.now()];
    const cwd = look.cwd ?? (worktreeOption(agent, before) && (await worktreeOf(look, before.cwd)));
    const seen = {...(screen && driver.setupOnScreen?.(screen, optionsOf(agent, before), agent)), cwd};
    if (!this.#mayHaveNews(look, handle) && withChange(agent, before, seen) === before) return;

    let setup = before;
    if (handle?.id !== this.#read.handle?.id) {
      // A process that keeps its setup makes void what the next conversation recorded before it was opened here.
      setup = await this.#caughtUp(setup, this.#read.handle);
      setup = {...setup, at: Math.max(setup.at, promptedAt)};
    }
    if (this.#read.handle && this.#isNewRecord(handle)) setup = await this.#withRestored(setup, handle);
    setup = await this.#caughtUp(setup, handle);
    if (handle && hadPrompt && !isMidTurn(status)) setup = await withoutFirstPrompt(setup, run, handle.id);
    const shown = withChange(agent, setup, seen);
    if (shown !== setup) setup = {...shown, at: Math.max(setup.at, seenAt)};
    // What changed while this look waited is left to the next one.
    const isOvertaken =
      pane.record.handle?.id !== handle?.id || pane.setup.current.variables !== before.variables;
    if (!pane.binding.isOpen || isOvertaken) return;
    this.#read = {handle, status, screen};
    if (setup !== before) this.#follow(setup, before);
    await pane.setup.share();
  }

  /** Where the agent restores a conversation's own setup, all of that conversation's record counts, however it is dated. */
  async #withRestored(setup: Setup, handle: Handle | undefined): Promise<Setup> {
    const restored = this.run.driver.restoresSetup;
    if (!restored) return setup;
    const recorded = await this.#caughtUp({...setup, at: 0}, handle);
    if (restored === true) return recorded;
    const changes = Object.entries(recorded.changes).filter(([aspect]) => restored.includes(aspect));
    return {...setup, changes: {...setup.changes, ...Object.fromEntries(changes)}};
  }

  #isNewRecord(handle: Handle | undefined): boolean {
    const read = this.#read.handle;
    return handle?.id !== read?.id || handle?.recorded !== read?.recorded;
  }

  #mayHaveNews({status, thorough, screen}: Look, handle: Handle | undefined): boolean {
    const read = this.#read;
    return (
      status !== read.status ||
      this.#isNewRecord(handle) ||
      (thorough && (screen === undefined || screen !== read.screen))
    );
  }

  async #caughtUp(setup: Setup, handle: Handle | undefined): Promise<Setup> {
    // A fork that has no file yet names its source, whose record is another process's.
    return handle && !handle.fork ? this.pane.mux.setups.caughtUp(setup, handle.id, this.run) : setup;
  }

  #follow(setup: Setup, {cwd, startedIn}: Setup): void {
    const {pane, run} = this;
    const followed = isFolder(setup.cwd) ? setup : {...setup, cwd, startedIn};
    run.origin.cwd = run.agentStore.cwd = followed.cwd;
    pane.binding.followAgent(followed.cwd);
    pane.setup.set(followed);
  }
}
