/** Gives a command line to its handler. The types see to it that every command of the table has one. */
import {Failure} from '../../model/failure.js';
import {type CommandName, COMMANDS} from '../../protocol/command-table.js';
import type {Invocation} from '../../protocol/parse-command.js';
import {canonical} from '../../storage/paths.js';
import {isFolder} from '../../storage/project.js';
import {AGENTS} from './agents.js';
import {ATLAS} from './atlas.js';
import {BRANCHING} from './branching.js';
import {type Call, type Context, type Handlers, viewerOf} from './call.js';
import {CANVAS} from './canvas.js';
import {CHECKPOINTS} from './checkpoints.js';
import {CREATING} from './creating.js';
import {GENERAL} from './general.js';
import {HANDOFF} from './handoff.js';
import {HISTORY} from './history.js';
import {LAYOUTS} from './layouts.js';
import {LISTING} from './listing.js';
import {PANES} from './panes.js';
import {RESTART} from './restart.js';
import {RESTORING} from './restoring.js';
import {RESUME} from './resume.js';
import {STEERING} from './steering.js';
import {STORAGE} from './storage.js';
import {TABS} from './tabs.js';
import {folderOf} from './targets.js';
import {TEXT} from './text.js';
import {TRANSFER} from './transfer.js';
import {WORKSPACES} from './workspaces.js';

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
