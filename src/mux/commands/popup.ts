import {basename} from 'node:path';
import {Failure} from '../../base/failure.js';
import {printable} from '../../base/printable.js';
import {canonical, isFolder} from '../../platform/paths.js';
import {spelledLike} from '../../platform/typed-path.js';
import {usageError} from '../../protocol/parse-command.js';
import {describeExit} from '../launch/ending.js';
import {paneEnvironment} from '../launch/environment.js';
import {planShell} from '../launch/plan.js';
import {processShortage, shortageFor, whyNotStarted} from '../launch/shortage.js';
import {worktreeNumber} from '../launch/worktree-number.js';
import type {Pane} from '../pane/pane.js';
import type {Popup, PopupOptions} from '../view/popup.js';
import {lastUsed} from '../view/tab-views.js';
import type {Viewer} from '../view/viewer.js';
import {type Call, consent, extentOf, type Handlers} from './call.js';
import {callingViewer, pathOf, workspaceOf} from './targets.js';

function viewerToUse(call: Call): Viewer {
  const viewer = callingViewer(call) ?? lastUsed(call.mux.viewersOf(workspaceOf(call)));
  if (!viewer) throw new Failure('no client shows the workspace, so there is no screen for a popup');
  return viewer;
}

/** From a key, a popup starts where the focused pane is. From a shell, it starts where that is. */
function folderFor(call: Call<'popup'>, pane: Pane): string {
  const {client, flags} = call;
  const own = client.viewer && flags.directory === undefined ? pane.record.cwd : pathOf(call);
  if (flags.cwd === undefined) return [own].find(isFolder) ?? pane.workspace.record.project;
  const cwd = canonical(pathOf(call, flags.cwd));
  if (!isFolder(cwd)) throw new Failure(`${cwd} is not a folder`);
  return cwd;
}

async function optionsOf(call: Call<'popup'>, pane: Pane): Promise<PopupOptions> {
  const {mux, flags} = call;
  const [name, ...args] = call.rest;
  if (name !== undefined && flags.shell !== undefined)
    throw usageError('popup', 'give --shell or a program after --, not both');
  const [width, height] = [extentOf(call, flags.width ?? '80%'), extentOf(call, flags.height ?? '80%')];
  const [cwd, id] = [folderFor(call, pane), mux.store.newPaneId()];
  const env = paneEnvironment(call.env, mux.config.agents, {
    pane: id,
    socket: mux.socket,
    sshAgent: pane.workspace.sshAgent.path,
    worktreeNumber: worktreeNumber(mux.store, cwd),
  });
  const shell = planShell(pane, env);
  const found =
    name === undefined ? {file: shell.file, env} : await mux.config.finder.program(name, {env, cwd});
  if (!found)
    throw new Failure(
      `"${name ?? ''}" is not a program on PATH${/\s/.test(name ?? '') ? '; for shell text, use --shell' : ''}`,
    );
  const {file} = found;
  const program = {
    file,
    args: name !== undefined ? args : flags.shell !== undefined ? ['-c', flags.shell] : shell.args,
    cwd,
    pwd: spelledLike(cwd, call.client.viewer ? pane.record.pwd : call.env['PWD']),
    env: found.env,
  };
  const title = printable(flags.title ?? flags.shell ?? [basename(name ?? file), ...args].join(' '));
  return {id, title, width, height, program, isShell: name === undefined && flags.shell === undefined};
}

function open(viewer: Viewer, options: PopupOptions): Popup {
  const shortage = shortageFor(1) ?? processShortage();
  if (shortage !== undefined) throw new Failure(`no popup was opened, because ${shortage}`);
  if (!viewer.isAttached) throw new Failure('the client has detached');
  if (viewer.popup || viewer.isCovered)
    throw new Failure(`${viewer.popup ? 'a popup' : 'the overview'} is open on that screen already`);
  try {
    return viewer.openPopup(options);
  } catch (error) {
    throw new Failure(`no popup was opened: ${whyNotStarted(error)}`);
  }
}

export const POPUP: Handlers<'popup'> = {
  async popup(call) {
    const viewer = viewerToUse(call);
    if (call.flags.close) {
      const {popup} = viewer;
      if (popup?.isRunning) await consent(call, `End ${popup.state.title}, and close the popup?`);
      popup?.close();
      return;
    }
    const pane = viewer.focusedPane;
    await pane.refreshRecord({thorough: true});
    const popup = open(viewer, await optionsOf(call, pane));
    // A screen holds its keys until the command is over, and they are for the popup.
    if (call.client.viewer) return;
    call.cancelled.addEventListener('abort', () => popup.close());
    const exit = await popup.closed;
    if (!exit) throw new Failure('the popup was closed');
    if (exit.code !== 0 || exit.signal !== 0) throw new Failure(`${popup.state.title} ${describeExit(exit)}`);
  },
};
