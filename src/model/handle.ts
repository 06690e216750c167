/** What a pane needs to reopen its conversation. */
export interface Handle {
  agent: string;
  id: string;
  /** The folder that the agent ran in. */
  cwd: string;
  /** The value of the agent's home variable at launch, if it was set. */
  home?: string;
  /** The agent's store has been seen to hold this conversation, so its absence means a loss. */
  recorded: boolean;
  /** The pane has a fork of this conversation, which has no file of its own yet. */
  fork?: boolean;
}

/** How the program now in a pane came to have its conversation. */
export interface Launch {
  outcome: 'new' | 'resumed' | 'fresh' | 'asking';
  reason: string | null;
}
