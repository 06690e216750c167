/**
 * What chose an agent's store at a launch. A string is the value of its home variable, and says nothing of any other.
 * For an agent with more ways to choose, it is the value of every such variable or flag that was given, by name.
 */
export type Home = string | Record<string, string>;

/** What a pane needs to reopen its conversation. */
export interface Handle {
  agent: string;
  id: string;
  /** The folder that the agent ran in. */
  cwd: string;
  home?: Home;
  /** The agent's store has been seen to hold this conversation, so its absence means a loss. */
  recorded: boolean;
  /** The pane has a fork of this conversation, which has no file of its own yet. */
  fork?: boolean;
}

/** How the program now in a pane came to have its conversation. */
export interface Launch {
  outcome: 'new' | 'resumed' | 'fresh' | 'asking';
  reason: string | null;
  /** The tool whose call the conversation's last turn left without a result. */
  unfinishedTool?: string;
}
