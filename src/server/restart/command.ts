/** Replaces this process with the build that the client runs. */
import {setTimeout as delay} from 'node:timers/promises';
import {counted} from '../../base/amounts.js';
import {Failure, messageOf} from '../../base/failure.js';
import {isMidTurn} from '../../base/status.js';
import {within} from '../../base/within.js';
import {type Call, consent} from '../../mux/commands/call.js';
import {paneName} from '../../mux/pane/description.js';
import {scrollbackFailure} from '../../mux/pane/saver.js';
import {Viewer} from '../../mux/view/viewer.js';
import {logFile} from '../../storage/paths.js';
import {thisBuild} from '../../storage/version.js';
import type {ServerParts} from '../parts.js';
import {handoverOf, renumber, type Stopped} from './handover.js';
import {reviveStopped} from './inheriting.js';
import {lastingObstacle, passingObstacle} from './obstacles.js';
import {handOverTo} from './succession.js';

/** Work that is under way gets this long to end, and an attached client to say that it has sent its last key. */
const TIMEOUT_MS = {work: 8000, client: 1000};
const POLL_MS = 5;

const refusal = (obstacle: string): Failure =>
  new Failure(`not restarted, because ${obstacle}; run "reprise restart" again when that is over`);

/** `then` runs in the same turn of the event loop that finds nothing under way. */
async function whenIdle(
  server: ServerParts,
  {signal, then}: {signal?: AbortSignal; then?: () => never},
): Promise<void> {
  for (const began = performance.now(); ;) {
    signal?.throwIfAborted();
    const [lasting, passing] = [lastingObstacle(server), passingObstacle(server)];
    const obstacle = lasting ?? (performance.now() - began > TIMEOUT_MS.work ? passing : undefined);
    if (obstacle !== undefined) throw refusal(obstacle);
    if (passing === undefined) break;
    await delay(POLL_MS);
  }
  then?.();
}

/** A restart in place carries over what is only in memory, and one that stops would lose it. */
async function saveBeforeStopping({mux}: Call): Promise<void> {
  await Promise.all(mux.panes.map(({saver}) => saver.save()));
  const failure = scrollbackFailure(mux.panes);
  if (failure)
    throw new Failure(
      `not restarted, because scrollback cannot be saved (${failure}); mend that, or run "reprise restart" without --stop, which keeps it`,
    );
}

async function consentToStop(call: Call<'restart'>): Promise<void> {
  const panes = call.mux.panes.filter(({program}) => program);
  const working = panes.filter(({status}) => isMidTurn(status.current));
  const names = working.map(pane => `${pane.id} ${paneName(pane)}`).join(', ');
  const state = working.length > 0 ? `Still working: ${names}.` : 'No agent is working.';
  await consent(
    call,
    `End ${counted(panes.length, 'program')}, and bring their panes back as after a reboot? ${state} Unsent drafts are lost.`,
  );
}

async function replaceProcess(server: ServerParts, {mux, client, flags}: Call<'restart'>): Promise<void> {
  const {dataDir} = mux.store;
  const views = mux.viewers.map(({client, workspace: {record}, focusedPane}) => ({
    client,
    record,
    pane: focusedPane.id,
  }));
  const build = client.caller.build ?? thisBuild();
  const stopped: Stopped[] = [];
  try {
    // Screens stand still from here on, for seconds if the new build hangs.
    for (const view of views) view.client.notice('Restarting…');
    await Promise.all(mux.viewers.map(({client}) => within(TIMEOUT_MS.client, client.request('hold', {}))));
    if (flags.stop) {
      for (const workspace of mux.running) {
        const {project, name} = workspace.record;
        const env = server.features.reduce(
          (given, feature) => feature.revivalEnvironment?.(workspace, given) ?? given,
          workspace.focusedPane.launcher.env,
        );
        stopped.push({project, name, env});
      }
      // With no reason given, their clients stay.
      await Promise.all(mux.running.map(workspace => workspace.stop('')));
    }
    await Promise.all([...mux.panes.map(({saver}) => saver.save()), mux.store.flush()]);
    mux.restarting = 'imminent';
    const handOver = (): never => {
      for (const each of server.connections) {
        const former = views.find(view => view.client === each);
        const {project, name} = each.viewer?.workspace.record ?? former?.record ?? {};
        const pane = each.viewer?.focusedPane.id ?? former?.pane;
        each.send({type: 'restart', state: 'begun', build, project, name, pane});
      }
      try {
        const handover = handoverOf(server, stopped);
        handOverTo(build, handover, renumber(handover), [dataDir, mux.config.folder]);
      } catch (error) {
        server.listener.makeNonBlocking();
        for (const {program} of mux.panes) program?.makeNonBlocking();
        throw new Failure(
          `the new build did not start, so this one carries on: ${messageOf(error)}. See ${logFile(dataDir)}; once it is mended, run "reprise restart" again, or "reprise kill-server; reprise revive --all"`,
        );
      }
    };
    await whenIdle(server, {then: handOver});
  } catch (error) {
    for (const view of views) if (view.client !== client) view.client.notice(messageOf(error));
    throw error;
  } finally {
    // Only a failure gets here. The new build may have set aside a saved state that it could not read.
    await mux.store.flush();
    if (!mux.jobs.isStopped) await reviveStopped(mux, stopped);
    for (const {client, record} of views) {
      const workspace = mux.workspaceAt(record);
      if (workspace && !client.viewer && !client.gone.aborted) new Viewer(client, workspace);
    }
    for (const each of server.connections) each.send({type: 'restart', state: 'abandoned'});
  }
}

export async function restart(server: ServerParts, call: Call<'restart'>): Promise<void> {
  const {mux, flags} = call;
  const [unsaved] = await Promise.all([
    Promise.all(server.features.map(async feature => feature.unsaved?.())),
    mux.store.flush(),
  ]);
  const obstacle = unsaved.find(Boolean) ?? lastingObstacle(server);
  if (obstacle !== undefined) throw refusal(obstacle);
  if (flags.stop) {
    await saveBeforeStopping(call);
    await consentToStop(call);
  }
  if (mux.restarting) throw new Failure('a restart is in progress already');
  mux.restarting = 'preparing';
  try {
    // It cannot be called off after this wait, since --stop ends a client that runs in a pane.
    await whenIdle(server, {signal: call.cancelled});
    await replaceProcess(server, call);
  } finally {
    mux.restarting = undefined;
  }
}
