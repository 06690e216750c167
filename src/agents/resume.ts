/** Decides how an agent's pane comes back, and with what command line. Pure. */
import {randomUUID} from 'node:crypto';
import type {Handle, Launch} from '../base/handle.js';
import type {Settings} from '../settings/table.js';
import {installedFile} from '../storage/installation.js';
import {packaged} from '../storage/paths.js';
import type {Agent} from './registry.js';
import {historyFile} from './store.js';
import type {Fitted} from './versions.js';

export interface Evidence {
  handle: Handle | undefined;
  /** Whether the agent's store holds the handle's conversation; undefined if it cannot be told. */
  stored?: boolean;
  /** The other pane or process that has the conversation open. */
  owner?: string;
  /** Why the attempt to resume that was just made failed. */
  failure?: string;
  /** The pane was given a prompt, whether or not its conversation was learned. */
  prompted?: boolean;
  /** The `resume` setting, or the user's answer to its question. */
  policy: Settings['resume'] | 'declined';
}

export interface Decision extends Launch {
  /** What becomes of a handle that is not resumed: `retry` is tried again at the next revival, `offer` only on request. */
  aside?: 'retry' | 'offer';
}

export function decideResume(
  {name, cannotResume}: Fitted,
  {handle, stored, owner, failure, prompted, policy}: Evidence,
): Decision {
  const hadTurn = handle !== undefined && (stored === true || handle.recorded);
  const fresh = (reason: string, aside: Decision['aside']): Decision => ({
    outcome: 'fresh',
    reason,
    ...(hadTurn && {aside}),
  });
  if (cannotResume) return fresh(cannotResume, 'retry');
  if (!handle && prompted) return fresh(`${name} did not show which conversation this pane had`, undefined);
  if (!hadTurn) return {outcome: 'new', reason: null};
  if (policy === 'never') return fresh('the resume setting is "never"', 'offer');
  if (policy === 'declined') return fresh('you chose to start fresh', 'offer');
  if (failure !== undefined)
    return fresh(`conversation ${handle.id} could not be resumed: ${failure}`, 'retry');
  if (stored === false)
    return fresh(`the transcript of conversation ${handle.id} is no longer in ${name}'s store`, 'retry');
  if (owner && !handle.fork) return fresh(`conversation ${handle.id} is open in ${owner}`, 'retry');
  return {outcome: policy === 'ask' ? 'asking' : 'resumed', reason: null};
}

/** The id for a new conversation, if the strategy is for Reprise to choose it. */
export function newId({resume}: Agent): string | undefined {
  if (resume.strategy !== 'assigned-id' && resume.strategy !== 'history-file') return undefined;
  const uuid = randomUUID();
  return resume.id.replace('{uuid}', uuid).replace('{hex}', uuid.replaceAll('-', ''));
}

export interface Invocation {
  /** The conversation to resume, or the id to assign to a new one. */
  conversation: {id: string; resume: boolean; fork?: boolean} | undefined;
  cwd: string;
  inline: boolean;
  hooks: boolean;
  statusLine?: boolean;
  /** The path by which hooks run Node. */
  node: string;
  userArgs: readonly string[];
}

/** The arguments of a launch, and the variables that it adds. */
export function agentCommand(
  agent: Agent,
  {conversation, cwd, inline, hooks, statusLine, node, userArgs}: Invocation,
): {args: string[]; env: Record<string, string>} {
  const {start, args, fork} = agent.resume;
  const id = conversation?.id ?? '';
  const values: Record<string, string> = {id, cwd, file: historyFile(agent, id), hooks: packaged('hooks')};
  const filled = (word: string): string =>
    word.replace(/\{(id|cwd|file|hooks)\}/g, (_, name: string) => values[name] ?? '');
  const choosing = !conversation
    ? []
    : conversation.resume || start.length === 0
      ? [...args, ...(conversation.fork && fork ? [fork] : [])]
      : start;
  const noVariables: Record<string, string> = {};
  const line = hooks && statusLine && agent.hooks && {args: agent.statusLine?.args ?? [], env: noVariables};
  const additions = [agent, inline && agent.inline, hooks && agent.hooks, line].flatMap(each => each || []);
  // Some agents refuse a switch that is given twice.
  const ours = additions
    .flatMap(({args}) => args)
    .filter(word => !(agent.options.switches.includes(word) && userArgs.includes(word)));
  const env = Object.fromEntries(
    additions.flatMap(({env}) => Object.entries(env).map(([name, value]) => [name, filled(value)])),
  );
  const reporter = hooks && agent.hooks && {REPRISE_NODE: node, REPRISE_HOOK: installedFile('dist/hook.js')};
  return {args: [...[...choosing, ...ours].map(filled), ...userArgs], env: {...env, ...reporter}};
}
