/** One run of an agent: which program it is, and where its conversations are. */
import type {DoubtfulWord} from '../../agents/doubtful-word.js';
import type {Driver} from '../../agents/driver.js';
import type {LaunchOptions} from '../../agents/options.js';
import {isStored, type AgentStore} from '../../agents/store.js';
import type {Fitted} from '../../agents/versions.js';
import type {Handle} from '../../base/handle.js';

export interface AgentRun {
  agent: Fitted;
  driver: Driver;
  agentStore: AgentStore;
  /** What any conversation of this run is recorded with. Its folder follows the agent. */
  origin: Pick<Handle, 'agent' | 'cwd' | 'home'>;
  /** The prompt that it was launched with. */
  prompt: string;
  /** What this launch left out, as it may have been the first prompt. */
  leftOut?: DoubtfulWord;
}

/** The stored conversation that the user's own arguments open or fork. */
export async function chosenHandle(
  {driver, agentStore, origin}: AgentRun,
  {chosen, forks}: LaunchOptions,
): Promise<Handle | undefined> {
  if (chosen === undefined || (await isStored(agentStore, driver, chosen)) === false) return undefined;
  return {...origin, id: chosen, recorded: true, ...(forks && {fork: true})};
}
