/** Reads the arguments that a user gave an agent, to tell what holds for every launch from what was for the first. */
import type {Agent} from './registry.js';
import {isId} from './store.js';

export interface LaunchOptions {
  /** Every later launch gets these arguments, which hold no prompt and nothing that picks a conversation. */
  lasting: string[];
  /** The user picked the conversation, so Reprise must not assign one. */
  choosesConversation: boolean;
  /** The user picked the conversation by this value, which may be an id. */
  chosen: string | undefined;
  /** The agent is to copy the chosen conversation, and leave it as it is. */
  forks: boolean;
  /** The folder that the user told the agent to work in. */
  folder: string | undefined;
  /** The words that may be a first prompt. */
  prompt: string;
  /** The arguments ask for a run with no screen, or for one of the agent's other commands. */
  headless: boolean;
}

/** A flag and its values, or a word that belongs to no flag: a subcommand or a prompt. */
export interface Option {
  flag: string | undefined;
  words: string[];
  /** This is the flag's first value, whether it follows the flag or is attached by `=`. */
  value: string | undefined;
}

/** A flag that agents.json does not list is given the word that follows it. What follows `--` stays in one piece. */
export function splitOptions({options}: Agent, args: readonly string[]): Option[] {
  const split: Option[] = [];
  const rest = [...args];
  const valueFollows = (): boolean => rest[0] !== undefined && !/^-\S*(=|$)/.test(rest[0]);
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') return [...split, {flag: word, words: [word, ...rest], value: rest.join(' ')}];
    const [, flag, attached] = /^(-[^\s=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const hasNone =
      flag === undefined
        ? !options.choosing.includes(word)
        : attached !== undefined || options.switches.includes(flag);
    const most = hasNone ? 0 : options.lists.includes(flag ?? word) ? Infinity : 1;
    const values: string[] = [];
    while (values.length < most && valueFollows()) values.push(...rest.splice(0, 1));
    split.push({flag, words: [word, ...values], value: attached ?? values[0]});
  }
  return split;
}

export function readOptions(agent: Agent, args: readonly string[]): LaunchOptions {
  const {options, resume} = agent;
  const read: LaunchOptions = {
    lasting: [],
    choosesConversation: false,
    chosen: undefined,
    forks: false,
    folder: undefined,
    prompt: '',
    headless: false,
  };
  for (const {flag, words, value} of splitOptions(agent, args)) {
    const name = flag ?? words[0] ?? '';
    read.headless ||= options.headless.includes(name);
    read.forks ||= name === resume.fork;
    if (options.choosing.includes(name)) {
      read.choosesConversation = true;
      // A flag that forks by itself names a source, which the pane does not have open.
      if (isId(value) && !name.includes('fork')) read.chosen ??= value;
    } else if (options.folder.includes(name)) read.folder = value;
    else if (flag === '--' && words.length === 1) break;
    else if (flag !== undefined && flag !== '--') {
      if (!options.once.includes(flag)) read.lasting.push(...words);
      else read.prompt ||= value ?? '';
    } else if (options.operands === 'lasting') read.lasting.push(...words);
    else read[options.operands] = value ?? name;
  }
  // With no store to ask, only the agent's own form of resuming tells an old conversation from the name of a new one.
  const resumes = resume.args.every(word => word.includes('{') || args.includes(word));
  if (resume.strategy === 'assigned-id' && resume.store.length === 0 && !resumes) read.chosen = undefined;
  return read;
}
