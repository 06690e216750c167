/** The command that makes a new worktree ready. It runs in the pane, before the pane's own program. */
import type {Environment} from '../../base/environment.js';
import {spelledOut} from '../../base/printable.js';
import type {PaneCore} from '../pane/core.js';
import {type Plan, planShell} from './plan.js';

/** A program that closes or redirects its terminal, as `cp` does on its way out, would be hung up on unless another holds it open. */
const HOLDING_TERMINAL = '"$@"; exit $?';

export class SetupCommand {
  /** It is kept here too, since with no key the record cannot give it back. */
  #text: string | undefined;

  constructor(private readonly pane: PaneCore) {
    [this.#text] = pane.mux.store.openStrings(this.#label, pane.record.setupCommand) ?? [];
  }

  /** With no text, there is no longer any to run. */
  set(text: string | undefined): void {
    const {mux, record} = this.pane;
    this.#text = text;
    mux.store.update(record, {
      setupCommand: mux.store.sealStrings(this.#label, text === undefined ? [] : [text]),
    });
  }

  /** Returns undefined if there is none to run. `firstArgs` are for the launch that follows it. */
  plan(env: Environment, firstArgs: readonly string[] | undefined): Plan | undefined {
    const {pane} = this;
    if (this.#text === undefined) return undefined;
    const shell = planShell(pane, {...env, REPRISE_PROJECT: pane.workspace.record.project});
    // With the worktree gone, the command would run in the project.
    if (shell.cwd !== pane.record.cwd) return undefined;
    const notes = [`setting up: ${spelledOut(this.#text)}`];
    const args = ['-c', HOLDING_TERMINAL, 'sh', shell.file, '-c', this.#text];
    return {...shell, runs: 'command', file: '/bin/sh', args, notes, setsUp: {firstArgs}};
  }

  get #label(): string {
    return `${this.pane.id} setup command`;
  }
}
