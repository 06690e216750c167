/** What an agent's own folder adds to its entry in agents.json. Every part is optional, and none writes a turn. */
import type {Status} from '../base/status.js';
import type {ProcessInfo} from '../platform/platform.js';
import type {Agent} from './registry.js';
import type {DatedChange, SetupChange} from './setup.js';
import type {AgentStore, Written} from './store.js';
import type {ToolCall} from './tool-calls.js';

export interface RunningAgent {
  agentStore: AgentStore;
  /** Its process, and those that it started, nearest first. */
  job: readonly ProcessInfo[];
  title: string;
  /** The conversation that the pane takes it to have open. */
  conversation: string | undefined;
  /** Set while the pane takes it to be in a turn: the time of the last prompt, or 0 if that is not known. */
  turnSince?: number;
}

export interface Observation {
  conversation?: string;
  status?: Status;
  /** The user has stopped the turn of `turnSince`. No hook says so, and the turn may have fallen between two looks. */
  interrupted?: boolean;
  /** The folder that it works in, and would be resumed in. A `cd` in its shell does not change that. */
  cwd?: string;
}

export interface Driver {
  /** The changes of setup that a conversation records after a time, oldest first. `options` are the agent's until then. */
  setupSince?(
    id: string,
    agentStore: AgentStore,
    known: {since: number; options: readonly string[]},
  ): Promise<DatedChange[]>;
  /** What the agent's screen shows of its setup. Text from the model or a tool must not be able to pass for that. */
  setupOnScreen?(screen: string, options: readonly string[], agent: Agent): SetupChange | undefined;
  /** When the user switches to another conversation, the agent takes up the setup that is recorded there, or these aspects of it. */
  restoresSetup?: true | readonly string[];
  /** Sets in the agent's store what no flag of its screen sets. Returns the options that the launch is then given. */
  prepare?(
    options: readonly string[],
    id: string | undefined,
    agentStore: AgentStore,
  ): Promise<readonly string[]>;
  /** Variables that choose its provider or account only under this environment, or these settings of its own. */
  variables?(agentStore: AgentStore): Promise<string[]>;
  /** What the agent's own files say of it now. Only a change from the last answer counts. */
  observe?(agent: RunningAgent): Promise<Observation>;
  /** `observe` sees every switch of conversation as it happens. */
  seesEverySwitch?: true;
  /** A subagent's or a side chat's, which is never a pane's conversation. */
  isSide?(id: string, agentStore: AgentStore): Promise<boolean>;
  /** The process that has a conversation open. */
  owner?(id: string, agentStore: AgentStore): Promise<number | undefined>;
  /** For a store in which a file does not prove a turn, or that is not files. */
  hasTurns?(id: string, agentStore: AgentStore): Promise<boolean>;
  /** The conversations that were given a prompt since a time, each with its recent text. */
  recent?(since: number, agentStore: AgentStore): Promise<Written[]>;
  /** Readies the store for a launch. Returns the conversation to resume, if that is now another. */
  beforeLaunch?(id: string | undefined, agentStore: AgentStore): Promise<string | undefined>;
  /** A call of the last turn that has no result. */
  unfinishedCall?(id: string, agentStore: AgentStore): Promise<ToolCall | undefined>;
}

export async function loadDriver({driver}: Agent): Promise<Driver> {
  return driver === undefined ? {} : ((await import(`./${driver}/driver.js`)) as {driver: Driver}).driver;
}
