/** What an agent's own folder adds to its entry in agents.json. */
import type {Agent} from './registry.js';

export interface RunningAgent {
  pid: number;
  /** The folder that holds its store. */
  home: string;
  launchedAt: number;
  title: string;
}

export interface Driver {
  /** The conversation that the agent has open now, if that can be told for certain. */
  currentConversation(agent: RunningAgent): Promise<string | undefined>;
  /** The part of the terminal title that is for the user. */
  readableTitle?(title: string): string;
}

export async function loadDriver({driver}: Agent): Promise<Driver | undefined> {
  return driver === undefined
    ? undefined
    : ((await import(`./${driver}/driver.js`)) as {driver: Driver}).driver;
}
