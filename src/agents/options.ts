/** Reads the arguments that a user gave an agent, to tell what holds for every launch from what was for the first. */
import type {Agent} from './registry.js';
import {isId} from './store.js';

export interface LaunchOptions {
  /** What every later launch gets: no prompt, and nothing that picks a conversation. */
  lasting: string[];
  /** The user picked the conversation, so Reprise must not assign one. */
  choosesConversation: boolean;
  /** What they picked it by, which may be an id. */
  chosen: string | undefined;
  /** The agent is to copy that conversation, and leave it as it is. */
  forks: boolean;
  /** The folder that the user told the agent to work in. */
  folder: string | undefined;
  /** The words that may be a first prompt. */
  prompt: string;
  /** It is a run with no screen, or one of the agent's other commands. */
  headless: boolean;
}

export function readOptions({options, resume}: Agent, args: readonly string[]): LaunchOptions {
  const read: LaunchOptions = {
    lasting: [],
    choosesConversation: false,
    chosen: undefined,
    forks: false,
    folder: undefined,
    prompt: '',
    headless: false,
  };
  const rest = [...args];
  const valueFollows = (): boolean => rest[0] !== undefined && !/^-\S*(=|$)/.test(rest[0]);
  const choose = (value: string | undefined): void => {
    read.choosesConversation = true;
    if (isId(value)) read.chosen ??= value;
  };
  const operand = (word: string): void => {
    if (options.operands === 'lasting') read.lasting.push(word);
    else read[options.operands] = word;
  };
  for (let word = rest.shift(); word !== undefined && word !== '--'; word = rest.shift()) {
    const [, flag, attached] = /^(-[^\s=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const name = flag ?? word;
    read.headless ||= options.headless.includes(name);
    read.forks ||= name === resume.fork;
    // A word that belongs to no flag is a subcommand or a prompt. A flag that agents.json does not list has one value.
    const hasNone =
      flag === undefined
        ? !options.choosing.includes(name)
        : attached !== undefined || options.switches.includes(flag);
    const most = hasNone ? 0 : options.lists.includes(name) ? Infinity : 1;
    const values: string[] = [];
    while (values.length < most && valueFollows()) values.push(...rest.splice(0, 1));
    const value = attached ?? values[0];
    // A flag that forks by itself names a source, which the pane does not have open.
    if (options.choosing.includes(name)) choose(name.includes('fork') ? undefined : value);
    else if (options.folder.includes(name)) read.folder = value;
    else if (flag === undefined) operand(word);
    else if (options.once.includes(flag)) read.prompt ||= value ?? '';
    else read.lasting.push(word, ...values);
  }
  if (rest.length > 0 && options.operands === 'lasting') read.lasting.push('--', ...rest);
  else if (rest.length > 0) operand(rest.join(' '));
  // With no store to ask, only the agent's own form of resuming tells an old conversation from the name of a new one.
  const resumes = resume.args.every(word => word.includes('{') || args.includes(word));
  if (resume.strategy === 'assigned-id' && resume.store.length === 0 && !resumes) read.chosen = undefined;
  return read;
}
