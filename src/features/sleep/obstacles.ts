/** Why an agent may not sleep. Each answer is a clause, and in doubt there is one. */
import {basename} from 'node:path';
import {isStored} from '../../agents/store.js';
import {printable} from '../../base/printable.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {TranscriptReader} from '../../mux/pane/sleeper.js';
import {platform} from '../../platform/current.js';
import type {ProcessInfo} from '../../platform/platform.js';
import {descendantsOf} from '../../platform/processes.js';
import type {Goals} from '../goals/goals.js';
import type {Limits} from '../limits/limits.js';

export interface SleepServices {
  goals: Goals;
  limits: Limits;
}

const LEFT_BEHIND = {work: 'it has work in the background', 'wake-up': 'it has a wake-up scheduled'};
const NO_CONVERSATION = 'it has no conversation that is known to resume';
/** No status shows a menu that the user has opened, but agents name the key that leaves it on their last line. */
const ENDS_IN_MENU = /\besc(ape)? (to )?(cancel|back|go back|close|dismiss|exit)\b.*\s*$/i;

/** What the pane's record shows, which holds for an agent that has not started too. */
export function storedObstacle(pane: Pane, {goals, limits}: SleepServices): string | undefined {
  const {handle, queue, retryAside, setupCommand} = pane.record;
  const [limit, {locked, unread}] = [limits.of(pane), pane.setup.current];
  if (queue !== undefined) return 'it has queued prompts';
  if (goals.of(pane)?.state === 'active') return 'it has a goal';
  if (limit && ['itself', 'continue'].includes(limits.planOf(pane, limit)))
    return 'it is to go on when its usage limit resets';
  if (!handle?.recorded || handle.fork || retryAside || setupCommand !== undefined) return NO_CONVERSATION;
  return (locked ?? unread)
    ? 'the options that it was started with cannot be read, so it would not come back as it is'
    : undefined;
}

/** What can be told of a running agent without waiting. */
export function liveObstacle(pane: Pane, services: SleepServices): string | undefined {
  const {watch, status, input, recap, launcher} = pane;
  if (launcher.choice || status.current === 'blocked') return 'it is asking something';
  if (pane.record.agent !== undefined && (status.current === 'starting' || input.ahead.isHolding))
    return 'it is starting';
  if (!watch) return 'no agent runs in it';
  const {name, cannotResume} = watch.run.agent;
  if (status.current === 'working') return 'it is working';
  if (ENDS_IN_MENU.test(pane.screenText)) return 'it has a menu open';
  if (status.stale) return 'it has just been given a prompt';
  if (status.current === 'unknown') return `${name} has not said that it is idle`;
  if (cannotResume) return cannotResume;
  if (input.composer.mayHoldText) return 'it may have a draft, which End and C-u clear';
  if (input.composer.mayHaveRewound)
    return 'it may have been rewound, which it records only with the next prompt';
  if (watch.hasBusyParts) return LEFT_BEHIND.work;
  if (recap.leaves !== undefined && recap.leaves !== 'nothing') return LEFT_BEHIND[recap.leaves];
  return watch.tracker.search.pending ? NO_CONVERSATION : storedObstacle(pane, services);
}

/** What the agent's store shows. `since` is when its process started. */
export async function transcriptObstacle(
  pane: Pane,
  {run}: TranscriptReader,
  since: number,
): Promise<string | undefined> {
  const {driver, agentStore} = run;
  const id = pane.record.handle?.id ?? '';
  // Where the store cannot be looked into, only a resume that has worked shows that the next one will.
  if (!((await isStored(agentStore, driver, id)) ?? pane.launcher.launch.outcome === 'resumed'))
    return NO_CONVERSATION;
  const left = pane.recap.leaves
    ? undefined
    : await driver.leftBehind?.(id, agentStore, {since, now: pane.mux.clock.wall()});
  return left && LEFT_BEHIND[left];
}

/**
 * Agents run commands in sessions of their own, and their helpers, such as MCP servers, on the pane's terminal. So a
 * descendant that is not on that terminal is work. For an agent that was typed into a shell, so is another job of the shell.
 */
function workAmong(
  all: readonly ProcessInfo[],
  {root, agent}: {root: number; agent: ProcessInfo},
): ProcessInfo | undefined {
  const own = descendantsOf(agent.pid, all);
  const leadsToAgent = ({pid}: ProcessInfo): boolean => descendantsOf(pid, all).includes(agent);
  return descendantsOf(root, all).find(process =>
    own.includes(process)
      ? process.foreground !== agent.foreground
      : process.group !== agent.group && !leadsToAgent(process),
  );
}

/** Looks at the agent's processes and its store. The caller must ask `liveObstacle` again afterwards. */
export async function slowObstacle(pane: Pane): Promise<string | undefined> {
  const {program, watch} = pane;
  const all = await platform.allProcesses();
  const agent = all.find(({pid}) => pid === watch?.pid);
  if (!program || !watch || !agent) return 'no agent runs in it';
  const [work] = workAmong(all, {root: program.pid, agent})?.argv ?? [];
  if (work !== undefined) return `${LEFT_BEHIND.work} (${printable(basename(work))})`;
  return transcriptObstacle(pane, watch, agent.startedAt);
}
