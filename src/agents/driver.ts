/** What an agent's own folder adds to its entry in agents.json. Every part is optional, and none writes a turn. */
import type {Status} from '../base/status.js';
import type {ProcessInfo} from '../platform/platform.js';
import type {Follow} from './recap.js';
import type {Agent} from './registry.js';
import type {DatedChange, SetupChange} from './setup.js';
import type {StatusReport} from './status-report.js';
import type {AgentStore, Written} from './store.js';
import type {ToolCall} from './tool-calls.js';

export interface RunningAgent {
  agentStore: AgentStore;
  /** The job is the agent's process and those that it started, nearest first. */
  job: readonly ProcessInfo[];
  title: string;
  /** The pane believes that the agent has this conversation open. */
  conversation: string | undefined;
  /** While the pane believes a turn is under way, this is the time of the last prompt, or 0 if that is not known. */
  turnSince?: number;
}

export interface Observation {
  conversation?: string;
  status?: Status;
  /** The turn of `turnSince` was stopped or has failed. No hook says so, and the whole turn may fall between two observations. */
  cutShort?: boolean;
  /** The agent works in this folder, and would be resumed in it. A `cd` in its shell does not change that. */
  cwd?: string;
}

export interface Driver {
  /** Returns the setup changes recorded after `since`, oldest first. `options` are the agent's options until then. */
  setupSince?(
    id: string,
    store: AgentStore,
    known: {since: number; options: readonly string[]},
  ): Promise<DatedChange[]>;
  /** Reads the setup from the agent's screen. Text from the model or a tool must not be able to pass for it. */
  setupOnScreen?(screen: string, options: readonly string[], agent: Agent): SetupChange | undefined;
  /** When the user switches to another conversation, the agent takes up the setup that is recorded there, or these aspects of it. */
  restoresSetup?: true | readonly string[];
  /** Sets in the agent's store what no flag of its screen sets. Returns the options that the launch is then given. */
  prepare?(options: readonly string[], id: string | undefined, store: AgentStore): Promise<readonly string[]>;
  /** Names the variables that choose the provider or account only under this environment or these agent settings. */
  variables?(store: AgentStore): Promise<string[]>;
  /** Reads the agent's current state from its own files. Only a change from the last answer counts. */
  observe?(agent: RunningAgent): Promise<Observation>;
  /** `observe` sees every switch of conversation as it happens. */
  seesEverySwitch?: true;
  /** Whether a conversation is a subagent's or a side chat, and so can never be a pane's conversation. */
  isSide?(id: string, store: AgentStore): Promise<boolean>;
  /** Returns the pid of the process that has a conversation open. */
  owner?(id: string, store: AgentStore): Promise<number | undefined>;
  /** An agent needs this if a file in its store does not prove that there was a turn, or if its store is not files. */
  hasTurns?(id: string, store: AgentStore): Promise<boolean>;
  /** Returns the conversations that were given a prompt since a time, each with its recent text. */
  recent?(since: number, store: AgentStore): Promise<Written[]>;
  /** Readies the store for a launch. Returns the conversation to resume, if that is now another. */
  beforeLaunch?(id: string | undefined, store: AgentStore): Promise<string | undefined>;
  /** Returns the function that keeps up with a conversation, from its end. */
  follow?(id: string, store: AgentStore): Follow;
  /** Reads the agent's own wording in a status report. `cwd` is the folder from which files are named. */
  readReport?(report: StatusReport, cwd: string): StatusReport;
  /** Whether the screen says that the agent will go on by itself when its limit resets. Undefined if it does not show. */
  retriesAtReset?(screen: string): boolean | undefined;
  /** What the transcript shows to be under way or scheduled. Only what began after `since` is of the present process. */
  leftBehind?(
    id: string,
    store: AgentStore,
    times: {since: number; now: number},
  ): Promise<'work' | 'wake-up' | undefined>;
  /** Finds a tool call of the last turn that has no result. */
  unfinishedCall?(id: string, store: AgentStore): Promise<ToolCall | undefined>;
}

export async function loadDriver({driver}: Agent): Promise<Driver> {
  return driver === undefined ? {} : ((await import(`./${driver}/driver.js`)) as {driver: Driver}).driver;
}
