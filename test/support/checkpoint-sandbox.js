// A sandbox with a project of two files, and the scripted Claude Code with its hooks.
import {existsSync, readFileSync} from 'node:fs';
import {relative} from 'node:path';
import {Sandbox} from './sandbox.js';

export class CheckpointSandbox extends Sandbox {
  constructor(t, {hooks = true, ...options} = {}) {
    super(t, options);
    this.installAgents();
    if (hooks) this.env.STAND_IN_HOOKS = '1';
    for (const name of ['a.txt', 'b.txt']) this.write(name, 'old\n');
  }

  /** The project's files and their text. */
  get tree() {
    return Object.fromEntries(
      this.files(this.project).map(path => [relative(this.project, path), this.read(path)]),
    );
  }

  read(path) {
    return existsSync(this.path(path)) ? readFileSync(this.path(path), 'utf8').trimEnd() : undefined;
  }

  /** Opens an agent, and takes a turn for each prompt. */
  async agent(...prompts) {
    const pane = await this.run('new-tab', '--agent', 'claude');
    for (const prompt of prompts) await this.prompt(pane, prompt);
    return pane;
  }

  async checkpoint(pane, when, turn) {
    return (await this.json('checkpoints', '-t', pane)).find(
      listed => listed.when === when && listed.turn === turn,
    ).id;
  }

  /** As `before 1`, `after 1`. */
  async listed(pane) {
    return (await this.json('checkpoints', '-t', pane)).map(
      ({when, turn, name}) => name ?? `${when} ${turn}`,
    );
  }

  /** Each file that a restore lists, with its author, and with a star if it would go back. */
  async foreseen(...args) {
    const {files} = await this.json('restore', '--dry-run', ...args);
    return Object.fromEntries(files.map(({path, author, chosen}) => [path, author + (chosen ? '*' : '')]));
  }
}
