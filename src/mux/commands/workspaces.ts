import {basename} from 'node:path';
import {quote} from 'shlex';
import {Failure} from '../../base/failure.js';
import {abbreviateHome, canonical, isFolder} from '../../platform/paths.js';
import {hostOf, wordsForHost} from '../../protocol/on-host.js';
import type {Result} from '../../protocol/results/results.js';
import type {Address} from '../../workspace/records.js';
import {checkStarted} from '../launch/unstarted.js';
import {adopt} from '../moved-projects.js';
import {openWorkspace} from '../opening.js';
import type {Pane} from '../pane/pane.js';
import {forgetShown} from '../recent.js';
import {workspaceTitle} from '../workspace.js';
import {type Call, checkedName, consent, type Handlers, operandOrAsk, showWorkspace} from './call.js';
import {
  callingViewer,
  folderOf,
  holderOf,
  isPaneId,
  namedAddress,
  pathOf,
  recordOf,
  typedPathOf,
  workspaceOf,
} from './targets.js';

const isReturning = ({client, flags}: Call<'attach'>): boolean =>
  client.caller.reloaded === true && !client.viewer && flags.workspace !== undefined;

/** What `attach -t` names: a pane, a workspace of this project, or any project by its folder's name. */
function attachAddress(call: Call<'attach'>): Address {
  const {target} = call.flags;
  const here = namedAddress(call);
  if (target === undefined) return here;
  // A client that has reloaded names its workspace too, and its pane may have closed meanwhile.
  if (isPaneId(target)) return isReturning(call) ? here : holderOf(call, target);
  const {store} = call.mux;
  const [match, rival] = store.state.workspaces.filter(
    record => workspaceTitle(record) === target || record.name === target,
  );
  const found = store.find(here.project, target) ?? (rival ? undefined : match);
  if (!found)
    throw new Failure(
      `${match ? 'several workspaces are' : 'no workspace is'} named "${target}"; use -C and -w, as "reprise workspaces" lists them`,
    );
  return found;
}

/** A client can be slow to reload, and must not undo a stop or a deletion of its workspace that followed the restart. */
function returnsTooLate(call: Call<'attach'>, {project, name}: Address): boolean {
  const {mux, client} = call;
  const record = mux.store.find(project, name);
  const hasCrashed = client.caller.remote !== undefined && record !== undefined && !record.stoppedOnPurpose;
  // The workspaces that `restart --stop` stops are about to come back.
  return isReturning(call) && !mux.restarting && !mux.workspaceAt({project, name}) && !hasCrashed;
}

/** Reprise does not nest, so the screen that shows the pane goes to the host. */
function sendToHost(call: Call<'attach'>, host: string): Result<'attach'> {
  const {client} = callingViewer(call) ?? {};
  if (!client || client.caller.remote)
    throw new Failure(
      `no screen of this machine shows this pane; use "attach --host ${host}" at the prompt, or unset REPRISE_PANE`,
    );
  client.send({
    type: 'attach',
    words: ['--host', host, ...wordsForHost({...call, operands: [], named: true})],
  });
  return {outcome: 'switched', title: host, prefix: call.mux.config.settings.prefix};
}

export const WORKSPACES: Handlers<
  'attach' | 'detach' | 'revive' | 'stop' | 'delete' | 'rename-workspace' | 'adopt'
> = {
  async attach(call) {
    const {mux, client, flags} = call;
    const host = hostOf(flags);
    if (host !== undefined) return sendToHost(call, host);
    const {project, name} = attachAddress(call);
    if (returnsTooLate(call, {project, name})) throw new Failure('the workspace has stopped');
    const earlier = new Set(mux.panes);
    const workspace = await openWorkspace(call, {
      project,
      name,
      cwd: folderOf(call),
      pwd: typedPathOf(call),
      layout: flags.layout,
      trust: flags.trust,
    });
    void mux.emitWorkspace({type: 'attached', workspace, env: call.env});
    const viewer = flags.detached || client.caller.screen ? undefined : callingViewer(call);
    const own = (viewer ?? mux.pane(client.caller.pane))?.workspace;
    const pane = isPaneId(flags.target) ? workspace.panes.get(flags.target) : undefined;
    if (pane && isReturning(call)) workspace.views.activate(workspace.tabOf(pane.id), client);
    else if (pane) workspace.select(pane, viewer?.client ?? client);
    if (flags.detached) {
      await mux.store.saved('the workspace is running');
      checkStarted([...workspace.panes.values()].filter(pane => !earlier.has(pane)));
    }
    if (flags.detached || client.gone.aborted) return undefined;
    if (workspace.stopped) throw new Failure('the workspace has stopped');
    if (client.caller.screen) {
      showWorkspace(call, workspace);
      return undefined;
    }
    viewer?.show(workspace);
    const outcome = own === workspace ? 'already' : viewer ? 'switched' : 'started';
    return {outcome, title: workspace.title, prefix: mux.config.settings.prefix};
  },

  detach(call) {
    for (const viewer of call.client.viewer ? [call.client.viewer] : call.mux.viewersOf(workspaceOf(call)))
      viewer.detach(`detached from ${viewer.workspace.title}`);
  },

  async revive(call) {
    const {mux, client, flags} = call;
    const started: Pane[] = [];
    for (const record of flags.all ? [...mux.store.state.workspaces] : [recordOf(call)]) {
      const {project, name} = record;
      const running = mux.workspaceAt(record);
      if (!mux.store.find(project, name)) continue;
      if (running) {
        const failed = [...running.panes.values()].filter(({launcher}) => launcher.failure !== undefined);
        await Promise.all(failed.map(({launcher}) => launcher.retry()));
        started.push(...failed);
      } else if (flags.all && !isFolder(project))
        client.notice(`${workspaceTitle(record)} stays stopped, because ${abbreviateHome(project)} is gone`);
      else started.push(...(await openWorkspace(call, {project, name, cwd: project})).panes.values());
    }
    checkStarted(started);
  },

  async stop(call) {
    const workspace = workspaceOf(call);
    call.mux.store.update(workspace.record, {stoppedOnPurpose: true});
    await workspace.stop('stopped; "reprise" brings it back');
    call.mux.checkStopped(workspace.panes.values());
  },

  async delete(call) {
    const {mux} = call;
    const record = recordOf(call);
    const details = record.tabs.map(({name}, index) => `${index + mux.config.settings.baseIndex} ${name}`);
    await consent(
      call,
      `Delete workspace "${record.name}" of ${abbreviateHome(record.project)}, with its tabs and scrollback?`,
      details,
    );
    forgetShown(mux.store, record);
    const live = [...mux.workspaces].find(workspace => workspace.record === record);
    if (live) await live.delete('the workspace was deleted');
    else await mux.store.remove(record);
  },

  async 'rename-workspace'(call) {
    const {record} = workspaceOf(call);
    const name = checkedName(call, await operandOrAsk(call, 'name of the workspace', record.name));
    if (name !== record.name && call.mux.store.find(record.project, name))
      throw new Failure(`${basename(record.project)} already has a workspace "${name}"`);
    call.mux.store.update(record, {name});
    if (name !== 'main') call.client.viewer?.client.notice(`It opens with: reprise -w ${quote(name)}`);
  },

  adopt(call) {
    const {mux} = call;
    const former = canonical(pathOf(call, call.operands[0]));
    const {project} = namedAddress(call);
    const records = mux.store.state.workspaces.filter(record => record.project === former);
    if (records.length === 0 || former === project)
      throw new Failure(`no other project at ${former} has a workspace; "reprise workspaces" lists them`);
    adopt(mux, former, project);
    return records.map(({name}) => name);
  },
};
