/** Keeps a pane's setup on what its running agent does. The agent's record is read first, so that its screen, which is later, wins. */
import {optionsOf, type Setup, type SetupChange, withChange, worktreeOption} from '../../agents/setup.js';
import type {Handle} from '../../model/handle.js';
import {isFolder, isWorkTreeTop, projectOf} from '../../storage/project.js';
import {jobOf} from '../../terminal/process-table.js';
import {currentFolder} from '../../terminal/processes.js';
import type {Setups} from '../setups.js';
import type {AgentRun} from './agent-run.js';
import type {ConversationBinding} from './binding.js';
import {withoutFirstPrompt} from './first-prompt.js';
import type {PaneSetup} from './setup.js';

interface Host {
  readonly record: {readonly handle?: Handle};
  readonly server: {readonly setups: Setups};
  readonly binding: ConversationBinding;
  readonly setup: PaneSetup;
}

export interface Look {
  /** The agent may have recorded something since the last look. */
  mayHaveRecorded: boolean;
  turnIsOver: boolean;
  /** Undefined while the screen may still be an earlier program's. */
  screen: (() => string) | undefined;
  /** The folder that the agent says it works in. */
  cwd: string | undefined;
  pid: number;
  /** When the user last gave it a prompt. */
  promptedAt: number | undefined;
}

/** An agent that makes a worktree and says nothing of it may still have a process there. */
async function worktreeOf(pid: number, launchedIn: string): Promise<string | undefined> {
  const folders = await Promise.all((await jobOf(pid)).map(process => currentFolder(process.pid)));
  return folders.find(
    folder =>
      folder !== undefined && projectOf(folder) !== projectOf(launchedIn) && isWorkTreeTop(projectOf(folder)),
  );
}

export class SetupWatch {
  #conversation: Handle | undefined;
  #wasRecorded = false;

  constructor(
    private readonly pane: Host,
    private readonly run: AgentRun,
  ) {
    this.#conversation = pane.record.handle;
  }

  async look({mayHaveRecorded, turnIsOver, screen, cwd: said, pid, promptedAt}: Look): Promise<void> {
    const {pane, run} = this;
    const {agent, driver} = run;
    const {handle} = pane.record;
    const before = pane.setup.current;
    const cwd = said ?? (worktreeOption(agent, before) && (await worktreeOf(pid, before.cwd)));
    let setup = before;
    const hasSwitched = handle?.id !== this.#conversation?.id;
    if (hasSwitched) {
      // The process keeps its setup, so what the next conversation recorded before it was opened here is void.
      setup = await this.#caughtUp(setup, this.#conversation);
      setup = {...setup, at: Math.max(setup.at, promptedAt ?? 0)};
    }
    const seen = (): SetupChange => ({
      ...(screen && driver.setupOnScreen?.(screen(), optionsOf(agent, setup))),
      cwd,
    });
    const isNewlyRecorded = Boolean(handle?.recorded) && !this.#wasRecorded;
    if (hasSwitched || isNewlyRecorded || mayHaveRecorded || withChange(agent, setup, seen()) !== setup)
      setup = await this.#caughtUp(setup, handle);
    if (turnIsOver && mayHaveRecorded && handle) setup = await withoutFirstPrompt(setup, run, handle.id);
    const shown = withChange(agent, setup, seen());
    if (shown !== setup) setup = {...shown, at: Date.now()};
    if (!pane.binding.isOpen || pane.record.handle?.id !== handle?.id) return;
    [this.#conversation, this.#wasRecorded] = [handle, Boolean(handle?.recorded)];
    if (setup !== before) this.#follow(setup, before);
    await pane.setup.share();
  }

  async #caughtUp(setup: Setup, handle: Handle | undefined): Promise<Setup> {
    // A fork that has no file yet names its source, whose record is another process's.
    return handle && !handle.fork ? this.pane.server.setups.caughtUp(setup, handle.id, this.run) : setup;
  }

  #follow(setup: Setup, {cwd, startedIn}: Setup): void {
    const {pane, run} = this;
    const followed = isFolder(setup.cwd) ? setup : {...setup, cwd, startedIn};
    run.origin.cwd = run.place.cwd = followed.cwd;
    pane.binding.followAgent(followed.cwd);
    pane.setup.set(followed);
  }
}
