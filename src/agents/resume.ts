/** Decides how an agent's pane comes back, and with what command line. Pure. */
import type {Handle, Launch} from '../model/handle.js';
import type {Agent} from './registry.js';

export interface Evidence {
  handle: Handle | undefined;
  /** Whether the agent's store holds the handle's conversation; undefined if it cannot be told. */
  stored: boolean | undefined;
  /** Another pane that has this conversation open. */
  openIn: string | undefined;
}

export interface Decision extends Launch {
  /** The handle names a conversation that may yet be had, so it is kept aside. */
  keepAside: boolean;
}

export function decideResume(agent: Agent, {handle, stored, openIn}: Evidence): Decision {
  const fresh = (reason: string): Decision => ({outcome: 'fresh', reason, keepAside: handle !== undefined});
  if (agent.resume.strategy === 'none') return fresh(`agents.json gives ${agent.name} no resume strategy`);
  if (!handle || !(stored || handle.recorded)) return {outcome: 'new', reason: null, keepAside: false};
  if (stored === false)
    return fresh(`the transcript of conversation ${handle.id} is no longer in ${agent.name}'s store`);
  if (openIn) return fresh(`conversation ${handle.id} is open in pane ${openIn}`);
  return {outcome: 'resumed', reason: null, keepAside: false};
}

export interface Invocation {
  /** The conversation to resume, or the id to assign to a new one. */
  conversation: {id: string; resume: boolean} | undefined;
  cwd: string;
  inline: boolean;
  userArgs: readonly string[];
}

export function agentArgs(agent: Agent, {conversation, cwd, inline, userArgs}: Invocation): string[] {
  const template = conversation ? (conversation.resume ? agent.resume.args : agent.resume.start) : [];
  const values: Record<string, string> = {id: conversation?.id ?? '', cwd};
  const choosing = template.map(word =>
    word.replace(/\{(id|cwd)\}/g, (_, name: string) => values[name] ?? ''),
  );
  // Some agents refuse a switch that is given twice.
  const ours = [...agent.args, ...(inline ? agent.inline.args : [])].filter(
    word => !(agent.options.switches.includes(word) && userArgs.includes(word)),
  );
  return [...choosing, ...ours, ...userArgs];
}
