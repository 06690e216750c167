/** The settings and agents in force. A file with a mistake leaves the last good ones as they were. */
import {Finder} from '../agents/finder.js';
import {type Agent, type Agents, loadAgents, userAgentsFile} from '../agents/registry.js';
import {Failure, messageOf} from '../base/failure.js';
import {didYouMean} from '../base/nearest.js';
import {parseScreenLine} from '../protocol/parse-command.js';
import {configFile, readConfig} from '../settings/config-file.js';
import type {Settings} from '../settings/table.js';
import {watchFiles} from '../settings/watch.js';
import {log} from '../storage/log.js';
import {withoutParents} from './launch/environment.js';

export type Configured = Pick<Configuration, 'settings' | 'problems'>;

export class Configuration {
  settings: Settings;
  agents: Agents = loadAgents();
  /** What is wrong with the files now. */
  problems: string[];
  readonly finder: Finder = new Finder(this, env => withoutParents(env, this.agents));
  #agentsProblem: string | undefined;

  readonly #listeners: ((before: Configured) => void)[] = [];

  constructor(readonly folder: string) {
    // At the start there are no last good settings, so whatever is valid applies.
    const {settings, problem, skipped} = readConfig(folder, parseScreenLine);
    this.settings = settings;
    this.problems = [problem ?? [], skipped, this.#readAgents()].flat();
  }

  onReload(listener: (before: Configured) => void): void {
    this.#listeners.push(listener);
  }

  watch(): void {
    watchFiles([configFile(this.folder), userAgentsFile(this.folder)], () => this.reload(), log).catch(log);
  }

  reload(): void {
    const before = {settings: this.settings, problems: this.problems};
    const {settings, problem, skipped} = readConfig(this.folder, parseScreenLine);
    if (!problem) this.settings = settings;
    this.problems = [problem ?? [], skipped, this.#readAgents()].flat();
    for (const listener of this.#listeners) listener(before);
  }

  agent(id: string): Agent {
    const agent = this.agents.get(id);
    if (!agent && this.#agentsProblem) throw new Failure(`unknown agent "${id}": ${this.#agentsProblem}`);
    if (!agent) throw new Failure(`unknown agent "${id}"${didYouMean(id, [...this.agents.keys()])}`);
    return agent;
  }

  #readAgents(): string[] {
    try {
      this.agents = loadAgents(this.folder);
      this.#agentsProblem = undefined;
      return [];
    } catch (error) {
      this.#agentsProblem = messageOf(error);
      return [this.#agentsProblem];
    }
  }
}
