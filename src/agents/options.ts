/** Reads the arguments that a user gave an agent, to tell what holds for every launch from what was for the first. */
import type {Agent} from './registry.js';

export interface LaunchOptions {
  /** What every later launch gets: no prompt, and nothing that picks a conversation. */
  lasting: string[];
  /** The user picked the conversation, so Reprise must not assign one. */
  choosesConversation: boolean;
  /** The folder that the user told the agent to work in. */
  folder: string | undefined;
}

export function readOptions({options}: Agent, args: readonly string[]): LaunchOptions {
  const read: LaunchOptions = {lasting: [], choosesConversation: false, folder: undefined};
  const rest = [...args];
  const valueFollows = (): boolean => rest[0] !== undefined && !/^-\S*(=|$)/.test(rest[0]);
  for (let word = rest.shift(); word !== undefined && word !== '--'; word = rest.shift()) {
    // A word that belongs to no flag is a prompt or a subcommand.
    const [, flag, attached] = /^(-[^\s=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (flag === undefined) continue;
    // A flag that agents.json does not list is taken to have one value.
    const most =
      attached !== undefined || options.switches.includes(flag)
        ? 0
        : options.lists.includes(flag)
          ? Infinity
          : 1;
    const values: string[] = [];
    while (values.length < most && valueFollows()) values.push(...rest.splice(0, 1));
    if (options.choosing.includes(flag)) read.choosesConversation = true;
    else if (options.folder.includes(flag)) read.folder = attached ?? values[0];
    else if (!options.once.includes(flag)) read.lasting.push(word, ...values);
  }
  return read;
}
