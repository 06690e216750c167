/** Makes what a former server handed over into running workspaces. */
import {closeSync} from 'node:fs';
import {loadDriver} from '../../agents/driver.js';
import {agentStoreOf} from '../../agents/store.js';
import {fitVersion} from '../../agents/versions.js';
import {Failure} from '../../base/failure.js';
import type {Launch} from '../../base/handle.js';
import type {Mux} from '../../mux/mux.js';
import {startWorkspace} from '../../mux/opening.js';
import type {Pane} from '../../mux/pane/pane.js';
import {SshAgentLink} from '../../mux/ssh-agent-link.js';
import type {AgentRun} from '../../mux/tracking/agent-run.js';
import type {LiveWatch} from '../../mux/tracking/watch.js';
import {Workspace} from '../../mux/workspace.js';
import {platform} from '../../platform/current.js';
import {log} from '../../storage/log.js';
import {Sealer} from '../../storage/sealed.js';
import type {ServerParts} from '../parts.js';
import {type Handover, HANDOVER_VERSION, type LivePane, programsOf, type Stopped} from './handover.js';

/** node-pty's masters stay open across exec, so each also arrives at its former number, where it would never be closed. */
export function closeStrayMasters(handover: Handover): void {
  const named = new Set(programsOf(handover).map(({pty}) => pty.fd));
  for (const fd of platform.ptyMasters()) if (!named.has(fd)) closeSync(fd);
}

async function runOf({config}: Mux, {origin, probed, env}: LiveWatch): Promise<AgentRun | undefined> {
  const declared = config.agents.get(origin.agent);
  if (!declared) return undefined;
  const [agent, driver] = [fitVersion(declared, probed), await loadDriver(declared)];
  return {agent, driver, origin, agentStore: agentStoreOf(agent, origin, env), prompt: ''};
}

/** Release 0.1.0 kept no setup, so the variables of an agent that it launched are fingerprinted now. */
async function learnVariables({setup, mux}: Pane, run: AgentRun): Promise<void> {
  const variables = await mux.setups.fingerprints(run);
  setup.set({...setup.current, variables});
  await setup.share();
}

/** Release 0.1.0 names the tool only within the reason. */
const withUnfinishedTool = (launch: Launch): Launch => ({
  unfinishedTool: /a call of (\S+)/.exec(launch.reason ?? '')?.[1],
  ...launch,
});

function inheritPane(workspace: Workspace, live: LivePane, run: AgentRun | undefined): Pane {
  const {id, env, words, output, program, launcher} = live;
  const record = workspace.record.panes.find(record => record.id === id);
  if (!record) throw new Failure(`pane ${id} is not in the saved state`);
  const pane = workspace.openPane(record, {env, argv: words, size: output.emulator.size, isInherited: true});
  pane.caption.title = live.title;
  pane.unchangedSinceDivider = live.idle;
  if (launcher.holdsHandle) pane.binding.open();
  pane.setup.inherit(live.setup ?? {setup: undefined, env: program?.host && run?.agentStore.env});
  pane.output.inherit(output);
  pane.launcher.inherit(program && {...program, run}, {
    launch: withUnfinishedTool(launcher.launch),
    returned: launcher.returned,
  });
  pane.status.inherit(live.status, live.aboutStatus ?? {});
  if (live.recap) pane.recap.inherit(live.recap);
  if (live.stale) pane.status.submitted();
  pane.attention.unseenSince = live.unseen ? (live.unseenSince ?? pane.mux.clock.wall()) : undefined;
  pane.attention.commandEnding = live.commandEnding;
  pane.input.draft = live.draft;
  pane.input.composer.inherit(live.composer);
  return pane;
}

export function reviveStopped(mux: Mux, stopped: readonly Stopped[]): Promise<unknown> {
  const workspaces = stopped.flatMap(({project, name, env}) => {
    const record = mux.store.find(project, name);
    return record && !mux.workspaceAt(record) ? startWorkspace(mux, {env, screen: false}, record) : [];
  });
  return Promise.all(
    workspaces.flatMap(({panes}) => [...panes.values()].map(({launcher}) => launcher.revive())),
  );
}

/**
 * Does what takes waiting, and returns the function that does the rest. That one reads no terminal and writes no
 * file before the event loop next turns, so until then the former server can still carry on.
 */
export async function prepareToInherit(
  {mux, features}: ServerParts,
  handover: Handover,
): Promise<() => void> {
  if (handover.version !== HANDOVER_VERSION && handover.live.length > 0)
    throw new Failure('it cannot take over running programs from this version');
  if (mux.store.wasDamaged) throw new Failure('it cannot read the saved state');
  mux.store.sealer = handover.secret === undefined ? undefined : await Sealer.create(handover.secret);
  mux.pasteBuffer = handover.pasteBuffer;
  const programs = programsOf(handover);
  const runs = await Promise.all(programs.map(async ({watch}) => watch && runOf(mux, watch)));
  return () => {
    for (const live of handover.live) {
      const {project, name, palette, cell, sshAgent, lastTab} = live;
      const record = mux.store.find(project, name);
      if (!record) throw new Failure(`workspace ${name} of ${project} is not in the saved state`);
      const workspace = new Workspace(mux, record, new SshAgentLink(sshAgent));
      Object.assign(workspace, {palette, cell});
      workspace.views.last = record.tabs[lastTab];
      for (const feature of features) feature.inheritWorkspace?.(workspace, live);
      for (const livePane of live.panes) {
        const run = livePane.program && runs[programs.indexOf(livePane.program)];
        const pane = inheritPane(workspace, livePane, run);
        setImmediate(() => {
          for (const feature of features) feature.inheritPane?.(pane, livePane);
          if (run) pane.emit({type: 'agent-started'});
          if (run) void pane.recap.look();
          if (run && !livePane.setup) learnVariables(pane, run).catch(log);
        });
      }
    }
  };
}
