/** How the multiplexer tells others what happens, without knowing who they are. They are called in the order of `Mux.extensions`. */
import type {HookedCall, HookReply} from '../agents/hook-input.js';
import type {Agent} from '../agents/registry.js';
import type {Environment} from '../base/environment.js';
import type {CommandName, Flags} from '../protocol/command-table.js';
import type {Pane, PaneEvent} from './pane/pane.js';
import type {Client} from './view/viewer.js';
import type {Workspace} from './workspace.js';

export type WorkspaceEvent = {workspace: Workspace} & (
  | /** It has just been created or revived by a client with this environment, and has no live pane yet. */
    {type: 'started'; env: Environment}
    /** A client has started or joined it. The client waits for what listeners return, so they may ask it questions. */
  | {type: 'opened'; client: Client}
  /** It is the workspace of an `attach` command, which was given this environment. */
  | {type: 'attached'; env: Environment}
  | {type: 'stopped'}
);

interface ProjectMove {
  from: string;
  to: string;
  /** Gives the new path of one that was in the project, and leaves any other as it is. */
  moved: (path: string) => string;
}

export type HookEvent = {conversation: string | undefined; gone: AbortSignal} & (
  | {type: 'turn-start' | 'turn-pause' | 'turn-fail'}
  /** The answer is read from the hook's input, so only a listener that needs it asks for it. */
  | {type: 'turn-end'; answer: () => Promise<string>}
  | {type: 'tool-start' | 'tool-end'; call: HookedCall}
);

export interface Extension {
  /** A fault in one of these two is logged, and stops neither the multiplexer nor the other listeners. */
  onPane?(event: PaneEvent): void | Promise<void>;
  onWorkspace?(event: WorkspaceEvent): void | Promise<void>;
  onProjectMoved?(move: ProjectMove): void;
  /** The agent waits for this. After a reply that drops its prompt or has it go on with its turn, no later listener is called. */
  onHook?(pane: Pane, event: HookEvent): Promise<HookReply | undefined>;
  /** Checks the flags of `new-tab` or `split` before anything is changed, and returns what to do to the pane before its launch. */
  onNewPane?(request: {
    name: CommandName;
    flags: Flags<'new-tab'>;
    agent: Agent | undefined;
  }): ((pane: Pane) => void) | undefined;
}
