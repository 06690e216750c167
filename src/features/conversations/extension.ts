/** How conversations tell other features what happens, without knowing who they are. */
import type {Turn} from '../../base/turn.js';
import type {Call} from '../../mux/commands/call.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {Result} from '../../protocol/results/results.js';
import type {Found} from './found.js';

export interface HeadlessTurnListener {
  /** The agent is started only once this has resolved. */
  beforeStart(): Promise<void>;
  /** The conversation stays claimed until this has resolved. `hasRun` is false if the agent was never started. */
  afterEnd(outcome: {hasRun: boolean}): Promise<void>;
  /** This is awaited last, and only if the agent has run. */
  afterRelease(): Promise<void>;
}

export interface Rewind {
  pane: Pane;
  turn: Turn;
  /** Puts the turn's prompt into the composer, once the pane has the branch open. */
  arrived: () => Promise<void>;
}

export interface ConversationExtension {
  /** A branch was cut from `source` at `before`, in the same folder. It exists already, so this must not fail. */
  onBranched?(source: Found, branch: {id: string; before: number}): Promise<void>;
  /** The absolute paths of files that the conversation changed, which its transcript need not name. This must not fail. */
  filesChangedIn?(found: Found): Promise<string[]>;
  /** The work of one pane has been given to the agent of another. */
  onHandoff?(from: Pane, to: Pane): void;
  onHeadlessTurn?(call: Call, found: Found): HeadlessTurnListener;
  /** May carry out a rewind in its own way. If it resolves to nothing, the conversation alone is rewound. */
  onRewind?(call: Call<'rewind'>, rewind: Rewind): Promise<Result<'rewind'>>;
}
