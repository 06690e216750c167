/** A conversation's turns, the same for every agent. */
import type {Home} from './handle.js';

export interface ToolUse {
  id: string;
  name: string;
  input: string;
  /** It is null if the transcript has none. */
  result: string | null;
  error: boolean;
  /** The input or the result was longer, and is cut. */
  truncated: boolean;
  /** Where a branch that stops just before this call, and those made along with it, is cut. */
  at: number;
}

/** The time is in milliseconds since 1970. */
export interface Interval {
  from: number;
  to: number;
}

/** When a tool call ran. `from` is 0 if that is not known. */
export interface ToolSpan extends Interval {
  /** An `opaque` tool may write files, and neither names them nor is a command. */
  kind: 'edit' | 'command' | 'opaque';
  /** The files that an edit names. */
  paths: string[];
  /** A command's text, and the folder that it started in. */
  command?: string;
  cwd?: string;
  /** The agent did not wait for it: it is a subagent's call, or a command that ran on after its call had returned. */
  background?: 'subagent' | 'detached';
}

export interface Turn {
  /** Turns are numbered from 1. */
  number: number;
  /** The agent's own id for the turn. */
  id: string | null;
  time: string | null;
  prompt: string;
  /** All that the agent said. */
  answer: string;
  /** What the agent said after its last tool call. */
  conclusion: string;
  tools: ToolUse[];
  /** Only the calls that can change files have a span. */
  spans: ToolSpan[];
  /** The files that the turn read or wrote. */
  files: string[];
  written: string[];
  subthreads: {id: string; report: string | null}[];
  /** The agent compacted its context during this turn or after it. */
  compacted: boolean;
  interrupted: boolean;
  /** The place of its last event. A subagent's report, and the reply to it, can come after later turns. */
  endAt: number;
  /** Where a branch that stops just before this turn is cut. */
  at: number;
}

/** This much of a turn is enough to recognise it, and to cut a branch at it. */
export type TurnMark = Pick<Turn, 'number' | 'id' | 'time' | 'at' | 'prompt'>;

export interface Summary {
  id: string;
  agent: string;
  cwd: string;
  title: string;
  turns: number;
  updated: string;
  /** Why it cannot be read. Its folder and its title are then empty where they are not known. */
  unreadable: string | null;
  /** What chose the store in which it was found. */
  home?: Home;
}
