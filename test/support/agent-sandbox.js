// A sandbox with every stand-in installed, each under its real command's name.
import {join} from 'node:path';
import {AGENT_TABLE} from './agent-table.js';
import {Sandbox} from './sandbox.js';
import {until} from './until.js';

const loading = file => `import(${JSON.stringify(new URL(file, import.meta.url))});\n`;
const answersIn = text => [...text.matchAll(/^heard: (.*)/gm)].map(([, heard]) => heard);

export class AgentSandbox extends Sandbox {
  constructor(t) {
    super(t);
    for (const name of Object.keys(AGENT_TABLE)) this.reinstall(name);
    for (const name of ['claude', 'codex'])
      this.install(
        name,
        `#!/usr/bin/env node\nprocess.argv.splice(2, 0, '${name}');\n${loading('stand-in.js')}`,
      );
  }

  /** As an upgrade would. `changes` are the table's stand-in's. */
  reinstall(name, changes = {}) {
    this.write('../stand-in.json', JSON.stringify(changes));
    this.install(name, `#!/usr/bin/env node\n${loading('table-stand-in.js')}`);
  }

  declare(agents) {
    this.write(join(this.configDir, 'agents.json'), JSON.stringify(agents));
  }

  async open(agent, ...args) {
    const pane = await this.run('new-tab', '--agent', agent, ...args);
    await this.captured(pane, 'stand-in');
    return pane;
  }

  /** Gives a prompt that the pane has not just had, and resolves to all the prompts of its conversation. */
  async say(pane, prompt) {
    await this.ask('send', '-t', pane, '--enter', prompt);
    return this.answered(pane, prompt);
  }

  async answered(pane, prompt) {
    let text;
    return until(
      async () => {
        const heard = answersIn((text = await this.ask('capture', '-t', pane, '--history'))).at(-1);
        return heard?.endsWith(prompt) && heard;
      },
      () => `an answer to ${prompt}:\n${text}`,
    );
  }

  /** Waits until a pane's listing passes a check, and resolves to it. */
  async listed(id, check) {
    let pane;
    await until(
      async () => check((pane = await this.pane(id))),
      () => `${check} of ${JSON.stringify(pane)}`,
    );
    return pane;
  }

  /** Listing first brings every record up to date, in place of the second that a crash may cost. */
  async crashAndRevive(meanwhile = () => {}) {
    await this.ask('list');
    await this.crash();
    await meanwhile();
    await this.run('-d');
  }
}
