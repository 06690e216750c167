/** Gives a command line to its handler. The types see to it that every command of the table has one. */
import {Failure} from '../base/failure.js';
import {ATLAS} from '../features/atlas/commands/atlas.js';
import {CANVAS} from '../features/atlas/commands/canvas.js';
import {CHECKPOINTS} from '../features/checkpoints/commands/checkpoints.js';
import {RESTORING} from '../features/checkpoints/commands/restoring.js';
import {STORAGE} from '../features/checkpoints/commands/storage.js';
import {TRANSFER} from '../features/checkpoints/commands/transfer.js';
import {BRANCHING} from '../features/conversations/commands/branching.js';
import {HANDOFF} from '../features/conversations/commands/handoff.js';
import {HISTORY} from '../features/conversations/commands/history.js';
import {RESUME} from '../features/conversations/commands/resume.js';
import {STEERING} from '../features/queue/feature.js';
import {AGENTS} from '../mux/commands/agents.js';
import {type Call, type Context, type Handlers, viewerOf} from '../mux/commands/call.js';
import {CREATING} from '../mux/commands/creating.js';
import {GENERAL} from '../mux/commands/general.js';
import {LAYOUTS} from '../mux/commands/layouts.js';
import {LISTING} from '../mux/commands/listing.js';
import {PANES} from '../mux/commands/panes.js';
import {TABS} from '../mux/commands/tabs.js';
import {folderOf} from '../mux/commands/targets.js';
import {TEXT} from '../mux/commands/text.js';
import {WORKSPACES} from '../mux/commands/workspaces.js';
import {canonical, isFolder} from '../platform/paths.js';
import {type CommandName, COMMANDS} from '../protocol/command-table.js';
import type {Invocation} from '../protocol/parse-command.js';
import {RESTART} from './restart/command.js';

type InClient = 'help' | 'completions' | 'prompt' | 'redraw' | 'tree' | 'show-panes' | 'doctor';

const HANDLERS: Handlers<Exclude<CommandName, InClient>> = {
  ...WORKSPACES,
  ...LAYOUTS,
  ...LISTING,
  ...CREATING,
  ...TABS,
  ...PANES,
  ...TEXT,
  ...GENERAL,
  ...RESTART,
  ...AGENTS,
  ...HISTORY,
  ...RESUME,
  ...BRANCHING,
  ...HANDOFF,
  ...STEERING,
  ...CHECKPOINTS,
  ...RESTORING,
  ...STORAGE,
  ...TRANSFER,
  ...ATLAS,
  ...CANVAS,
};

/** These may note a pane's folder or conversation in passing, but their answer does not depend on its being saved. */
const READING: readonly CommandName[] = [
  'list',
  'workspaces',
  'info',
  'capture',
  'wait',
  'status',
  'history',
  'show',
];

/** Resolves once what the command changed is on disk. */
export async function runCommand(context: Context, invocation: Invocation): Promise<void> {
  const declined = invocation.flags['no-checkpoints'] && {REPRISE_CHECKPOINTS: 'false'};
  const call: Call = {...context, ...invocation, env: {...context.client.caller.env, ...declined}};
  const {server, client, name, flags} = call;
  const {configDir} = client.caller;
  // These two are how a server with the wrong folder is found and stopped.
  if (
    configDir !== undefined &&
    canonical(configDir) !== canonical(server.config.folder) &&
    name !== 'status' &&
    name !== 'kill-server'
  ) {
    throw new Failure(
      `the running server reads its settings from ${server.config.folder}, not ${configDir}; stop it with "reprise kill-server", or give another --data-dir`,
    );
  }
  if (COMMANDS[name].only === 'screen') viewerOf(call);
  // A workspace can be stopped or deleted after its folder has gone.
  if (
    flags.directory !== undefined &&
    !isFolder(folderOf(call)) &&
    !server.store.state.workspaces.some(({project}) => project === folderOf(call))
  ) {
    throw new Failure(`${folderOf(call)} is not a folder`);
  }
  const handler = (HANDLERS as Partial<Record<CommandName, (call: Call) => void | Promise<void>>>)[name];
  if (!handler) throw new Failure(`${name} runs in the client`);
  const {changes} = server.store;
  await handler(call);
  // What a listing shows may have been noticed a moment before it.
  if (server.store.changes === changes && name !== 'list') return;
  await server.store.saved().catch((failure: unknown) => {
    // A screen stays open on a full disk; the store has told it so.
    if (!client.viewer && !READING.includes(name)) throw failure;
  });
}
