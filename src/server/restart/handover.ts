/**
 * What a server hands to the next: all that it has in memory and a user would miss. It travels through a pipe,
 * as V8 serializes it, and is never stored. Outside `live`, its shape is the same in every release.
 */
import {closeSync} from 'node:fs';
import {loadDriver} from '../../agents/driver.js';
import {agentStoreOf} from '../../agents/store.js';
import {fitVersion} from '../../agents/versions.js';
import type {Environment} from '../../base/environment.js';
import {Failure} from '../../base/failure.js';
import type {Launch} from '../../base/handle.js';
import type {CellPixels, Palette} from '../../base/input.js';
import type {Status} from '../../base/status.js';
import {PromptQueue} from '../../features/queue/prompt-queue.js';
import {type Address, bringUp} from '../../mux/opening.js';
import type {Composer} from '../../mux/pane/composer.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {LiveProgram} from '../../mux/pane/program.js';
import type {LiveSetup} from '../../mux/pane/setup.js';
import {SshAgentLink} from '../../mux/ssh-agent-link.js';
import type {AgentRun} from '../../mux/tracking/agent-run.js';
import type {LiveWatch} from '../../mux/tracking/watch.js';
import {Workspace} from '../../mux/workspace.js';
import {platform} from '../../platform/current.js';
import type {LiveOutput} from '../../scrollback/pane-output.js';
import {log} from '../../storage/log.js';
import {Sealer} from '../../storage/sealed.js';
import type {Server} from '../server.js';

interface LivePane {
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
  detail?: string;
  stale: boolean;
  unseen: boolean;
  draft: string;
  composer: ReturnType<Composer['handOver']>;
  queueHeld: boolean;
}

interface LiveWorkspace extends Address {
  palette: Palette;
  cell?: CellPixels;
  sshAgent: Pick<SshAgentLink, 'path' | 'target'>;
  lastTab: number;
  declinesCheckpoints: boolean;
  panes: LivePane[];
}

export type Stopped = Address & {env: Environment};

export interface Estate {
  /** Of `live`. A change that the next build cannot read as it is needs a new one, and a way up from this. */
  version: number;
  /** The descriptor on which clients connect. */
  listener: number;
  secret: string | undefined;
  pasteBuffer: string;
  live: LiveWorkspace[];
  /** To be revived. */
  stopped: Stopped[];
}

const VERSION = 1;

function livePane(pane: Pane): LivePane {
  const {id, words, title, idle, status, input} = pane;
  const {env, launch, returned} = pane.launcher;
  return {
    id,
    env,
    words,
    title,
    idle,
    output: pane.output.handOver(),
    program: pane.program?.handOver(),
    launcher: {launch, holdsHandle: pane.binding.isOpen, returned},
    setup: pane.setup.handOver(),
    status: status.current,
    detail: status.detail,
    stale: status.stale,
    unseen: pane.attention.unseen,
    draft: input.draft,
    composer: input.composer.handOver(),
    queueHeld: PromptQueue.of(pane).held,
  };
}

export function estateOf(server: Server, stopped: Stopped[]): Estate {
  const live = server.running.map(
    ({record, palette, cell, sshAgent: {path, target}, lastTab, declinesCheckpoints, panes}) => ({
      project: record.project,
      name: record.name,
      palette,
      cell,
      sshAgent: {path, target},
      lastTab: record.tabs.findIndex(tab => tab === lastTab),
      declinesCheckpoints,
      panes: [...panes.values()].map(livePane),
    }),
  );
  return {
    version: VERSION,
    listener: server.listener.fd,
    secret: server.store.sealer?.secret,
    pasteBuffer: server.pasteBuffer,
    live,
    stopped,
  };
}

const programsOf = ({live}: Estate): LiveProgram[] =>
  live.flatMap(({panes}) => panes.flatMap(({program}) => program ?? []));

/**
 * Returns the descriptors that the next process is to get from 3 up, and numbers them so in the estate.
 * Node keeps an inherited descriptor from its own children only if no gap comes before it.
 */
export function renumber(estate: Estate): number[] {
  const descriptors = [estate.listener];
  estate.listener = 3;
  for (const {pty} of programsOf(estate)) if (pty.fd !== undefined) pty.fd = 2 + descriptors.push(pty.fd);
  return descriptors;
}

/** node-pty's masters stay open across exec, so each also arrives at its former number, where it would never be closed. */
export function closeStrayMasters(estate: Estate): void {
  const named = new Set(programsOf(estate).map(({pty}) => pty.fd));
  for (const fd of platform.ptyMasters()) if (!named.has(fd)) closeSync(fd);
}

async function runOf({config}: Server, {origin, probed, env}: LiveWatch): Promise<AgentRun | undefined> {
  const declared = config.agents.get(origin.agent);
  if (!declared) return undefined;
  const [agent, driver] = [fitVersion(declared, probed), await loadDriver(declared)];
  return {agent, driver, origin, agentStore: agentStoreOf(agent, origin, env), prompt: ''};
}

/** For an agent that was launched by a release which kept no setup. */
async function learnVariables({setup, server}: Pane, run: AgentRun): Promise<void> {
  const variables = await server.setups.fingerprints(run);
  setup.set({...setup.current, variables});
  await setup.share();
}

function adoptPane(workspace: Workspace, live: LivePane, run: AgentRun | undefined): void {
  const {id, env, words, output, program, title, idle} = live;
  const record = workspace.record.panes.find(record => record.id === id);
  if (!record) throw new Failure(`pane ${id} is not in the saved state`);
  const pane = workspace.bringToLife(record, {env, words, from: 'live', size: output.emulator.size});
  Object.assign(pane, {title, idle});
  const {holdsHandle, ...launcher} = live.launcher;
  Object.assign(pane.launcher, launcher);
  if (holdsHandle) pane.binding.open();
  pane.setup.inherit(live.setup ?? {setup: undefined, env: program?.host && run?.agentStore.env});
  pane.output.inherit(output);
  if (program) pane.launcher.inherit({...program, run});
  pane.status.describe({status: live.status, message: live.detail});
  pane.status.set(live.status);
  if (live.stale) pane.status.submitted();
  pane.attention.unseenSince = live.unseen ? performance.now() : undefined;
  pane.input.draft = live.draft;
  pane.input.composer.inherit(live.composer);
  setImmediate(() => {
    PromptQueue.of(pane).held = live.queueHeld;
    if (run) pane.turns.agentStarted();
    if (run && !live.setup) learnVariables(pane, run).catch(log);
  });
}

export function reviveStopped(server: Server, stopped: readonly Stopped[]): Promise<unknown> {
  const workspaces = stopped.flatMap(({project, name, env}) => {
    const record = server.store.find(project, name);
    return record && !server.workspaceOf(record) ? bringUp(server, {env, screen: false}, record) : [];
  });
  return Promise.all(
    workspaces.flatMap(({panes}) => [...panes.values()].map(({launcher}) => launcher.revive())),
  );
}

/**
 * Does what takes waiting, and returns the function that does the rest. That one reads no terminal and writes no
 * file before the event loop next turns, so until then the former server can still carry on.
 */
export async function prepareToInherit(server: Server, estate: Estate): Promise<() => void> {
  if (estate.version !== VERSION && estate.live.length > 0)
    throw new Failure('it cannot take over running programs from this version');
  if (server.store.wasDamaged) throw new Failure('it cannot read the saved state');
  server.store.sealer = estate.secret === undefined ? undefined : await Sealer.create(estate.secret);
  server.pasteBuffer = estate.pasteBuffer;
  const programs = programsOf(estate);
  const runs = await Promise.all(programs.map(async ({watch}) => watch && runOf(server, watch)));
  return () => {
    for (const {project, name, palette, cell, sshAgent, lastTab, declinesCheckpoints, panes} of estate.live) {
      const record = server.store.find(project, name);
      if (!record) throw new Failure(`workspace ${name} of ${project} is not in the saved state`);
      const workspace = new Workspace(server, record, new SshAgentLink(sshAgent));
      Object.assign(workspace, {palette, cell, declinesCheckpoints, lastTab: record.tabs[lastTab]});
      for (const pane of panes)
        adoptPane(workspace, pane, pane.program && runs[programs.indexOf(pane.program)]);
    }
  };
}
