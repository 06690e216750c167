/**
 * What a server hands to the next: all that it has in memory and a user would miss. It travels through a pipe,
 * as V8 serializes it, and is never stored. Outside `live`, its shape is the same in every release.
 */
import type {Environment} from '../../base/environment.js';
import type {Launch} from '../../base/handle.js';
import type {CellPixels, Palette} from '../../base/input.js';
import type {Status} from '../../base/status.js';
import type {Feature, HandedOver} from '../../features/feature.js';
import type {CommandEnding} from '../../mux/pane/attention.js';
import type {Composer} from '../../mux/pane/composer.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {LiveProgram} from '../../mux/pane/program.js';
import type {LiveRecap} from '../../mux/pane/recap.js';
import type {LiveSetup} from '../../mux/pane/setup.js';
import type {LiveStatus} from '../../mux/pane/status.js';
import type {SshAgentLink} from '../../mux/ssh-agent-link.js';
import type {Workspace} from '../../mux/workspace.js';
import type {LiveOutput} from '../../scrollback/pane-output.js';
import type {Address} from '../../workspace/records.js';
import type {ServerParts} from '../parts.js';

/** Features add their own fields to this and to `LiveWorkspace`. The names are those that release 0.1.0 sends. */
export type LivePane = HandedOver & {
  id: string;
  env: Environment;
  words: string[] | undefined;
  output: LiveOutput;
  program: LiveProgram | undefined;
  launcher: {launch: Launch; holdsHandle: boolean; returned: boolean};
  /** Release 0.1.0 hands over none. */
  setup?: LiveSetup;
  title: string;
  idle: boolean;
  status: Status;
  /** Release 0.1.0 hands over none of these three. */
  aboutStatus?: LiveStatus;
  recap?: LiveRecap;
  unseenSince?: number;
  commandEnding?: CommandEnding;
  stale: boolean;
  unseen: boolean;
  draft: string;
  composer: ReturnType<Composer['handOver']>;
};

type LiveWorkspace = HandedOver &
  Address & {
    palette: Palette;
    cell?: CellPixels;
    sshAgent: Pick<SshAgentLink, 'path' | 'target'>;
    lastTab: number;
    panes: LivePane[];
  };

export type Stopped = Address & {env: Environment};

export interface Handover {
  /** The version of `live`. A change that the next build cannot read as it is needs a new one, and a way up from this. */
  version: number;
  /** The descriptor on which clients connect. */
  listener: number;
  secret: string | undefined;
  pasteBuffer: string;
  live: LiveWorkspace[];
  /** The workspaces that `restart --stop` has stopped, which the next server revives. */
  stopped: Stopped[];
}

export const HANDOVER_VERSION = 1;

function livePane(pane: Pane, features: readonly Feature[]): LivePane {
  const {id, status, input, setup} = pane;
  const {env, launch, returned} = pane.launcher;
  return {
    ...features.reduce((fields, feature) => ({...fields, ...feature.handOverPane?.(pane)}), {}),
    id,
    env,
    words: setup.argv,
    title: pane.caption.title,
    idle: pane.unchangedSinceDivider,
    output: pane.output.handOver(),
    program: pane.program?.handOver(),
    launcher: {launch, holdsHandle: pane.binding.isOpen, returned},
    setup: setup.handOver(),
    status: status.current,
    aboutStatus: status.handOver(),
    recap: pane.recap.handOver(),
    unseenSince: pane.attention.unseenSince,
    commandEnding: pane.attention.commandEnding,
    stale: status.stale,
    unseen: pane.attention.unseen,
    draft: input.draft,
    composer: input.composer.handOver(),
  };
}

function liveWorkspace(workspace: Workspace, features: readonly Feature[]): LiveWorkspace {
  const {record, palette, cell, sshAgent, lastTab, panes} = workspace;
  return {
    ...features.reduce((fields, feature) => ({...fields, ...feature.handOverWorkspace?.(workspace)}), {}),
    project: record.project,
    name: record.name,
    palette,
    cell,
    sshAgent: {path: sshAgent.path, target: sshAgent.target},
    lastTab: record.tabs.findIndex(tab => tab === lastTab),
    panes: [...panes.values()].map(pane => livePane(pane, features)),
  };
}

export const handoverOf = ({mux, features, listener}: ServerParts, stopped: Stopped[]): Handover => ({
  version: HANDOVER_VERSION,
  listener: listener.fd,
  secret: mux.store.sealer?.secret,
  pasteBuffer: mux.pasteBuffer,
  live: mux.running.map(workspace => liveWorkspace(workspace, features)),
  stopped,
});

export const programsOf = ({live}: Handover): LiveProgram[] =>
  live.flatMap(({panes}) => panes.flatMap(({program}) => program ?? []));

/**
 * Returns the descriptors that the next process is to get from 3 up, and numbers them so in the handover.
 * Node keeps an inherited descriptor from its own children only if no gap comes before it.
 */
export function renumber(handover: Handover): number[] {
  const descriptors = [handover.listener];
  handover.listener = 3;
  for (const {pty} of programsOf(handover)) if (pty.fd !== undefined) pty.fd = 2 + descriptors.push(pty.fd);
  return descriptors;
}
