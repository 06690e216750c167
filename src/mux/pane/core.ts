/**
 * What the parts of a pane may use of it. They take this in place of `Pane`, which imports them, and they tell of
 * what happens by `emit`, so none of them knows who listens.
 */
import type {Status} from '../../base/status.js';
import type {PaneOutput} from '../../scrollback/pane-output.js';
import type {PaneRecord, WorkspaceRecord} from '../../workspace/records.js';
import type {Services} from '../services.js';
import type {SshAgentLink} from '../ssh-agent-link.js';
import type {PromptSearch} from '../tracking/prompt-search.js';
import type {Attention} from './attention.js';
import type {ConversationBinding} from './binding.js';
import type {Caption} from './caption.js';
import type {CommandLine} from './command-line.js';
import type {PaneInput} from './input.js';
import type {PaneRecap} from './recap.js';
import type {PaneSetup} from './setup.js';
import type {Sleeper} from './sleeper.js';
import type {PaneStatus} from './status.js';

export type PaneChange =
  /** The pane exists, and nothing runs in it yet. One that `isInherited` was open under the server before a restart. */
  | {type: 'opened'; isInherited: boolean; isRevived: boolean}
  | {type: 'launching'}
  | {type: 'launch-failed'; reason: string}
  | {type: 'program-started'}
  /** Reprise launched an agent, noticed one that was started by hand, or took one over in a restart. */
  | {type: 'agent-started'}
  /** The pane's program has ended, or an agent that was started by hand in it has. One that `isAsleep` will be back. */
  | {type: 'program-ended'; isAsleep?: true}
  /** The program changed the status. The statuses that a launch goes through are not told. */
  | {type: 'status'; from: Status; to: Status}
  /** The status has changed, whoever set it, or the program has said something else with it. */
  | {type: 'status-shown'; from: Status}
  /** The program has reported the end of another turn, and never showed that turn's start. */
  | {type: 'status-repeated'}
  /** More is known of what the agent was asked, what it is at or what it has used. */
  | {type: 'recap'}
  /** The pane wants the user, who is not looking at it. */
  | {type: 'wants-user'; news: string}
  /** The agent's setup is being stored as that of its conversation. */
  | {type: 'setup-stored'}
  /** The program has ended and the output is saved. The closing waits for what listeners return. */
  | {type: 'closed'};

/** What the parts of a pane may use of its workspace. */
export interface CoreWorkspace {
  readonly record: WorkspaceRecord;
  readonly sshAgent: SshAgentLink;
  shows(pane: {id: string}): boolean;
  closePanes(panes: readonly {id: string}[]): Promise<void>;
  redraw(): void;
}

export interface PaneCore {
  readonly id: string;
  readonly record: PaneRecord;
  readonly mux: Services;
  readonly workspace: CoreWorkspace;
  readonly launcher: {leaveAgent(): void};
  readonly status: PaneStatus;
  readonly binding: ConversationBinding;
  readonly setup: PaneSetup;
  readonly commandLine: CommandLine;
  readonly input: PaneInput;
  readonly attention: Attention;
  readonly recap: PaneRecap;
  readonly output: PaneOutput;
  readonly caption: Caption;
  readonly sleeper: Sleeper;
  readonly unchangedSinceDivider: boolean;
  /** A part compares these with itself, to tell whether it has been replaced while it waited. */
  readonly program: object | undefined;
  readonly watch: object | undefined;
  /** The rows that the running program drew. The others may show what an earlier launch said. */
  readonly screenText: string;
  /** The searches of the other panes that run this pane's agent. */
  readonly otherSearches: PromptSearch[];
  /** Takes a status from the program, its hooks or its files. */
  setStatus(status: Status): void;
  repeatStatus(): void;
  emit(change: PaneChange): void;
  /** Writes a line of Reprise's own into the pane. */
  note(text: string): void;
  /** Shows what the program printed. */
  print(data: Buffer): void;
  /** Records that something has happened which the next launch would not do again by itself. */
  noteActivity(): void;
}
