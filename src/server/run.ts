/** Gives a command line to its handler. */
import type {Environment} from '../base/environment.js';
import {Failure} from '../base/failure.js';
import {type Call, type Handlers, resultsOf, viewerOf} from '../mux/commands/call.js';
import {folderOf} from '../mux/commands/targets.js';
import {LATE_KEYS} from '../mux/view/link-watch.js';
import {canonical, isFolder} from '../platform/paths.js';
import {type CommandName, COMMANDS, type GlobalFlags} from '../protocol/command-table.js';
import {GLOBAL_OPTIONS, type Option} from '../protocol/commands/definition.js';
import {hostOf} from '../protocol/on-host.js';
import type {Invocation} from '../protocol/parse-command.js';
import type {Route} from '../protocol/routes.js';

/** The variables that the global switches stand for. */
const variablesOf = (flags: GlobalFlags): Environment =>
  Object.fromEntries(
    Object.entries<Option>(GLOBAL_OPTIONS).flatMap(([name, {sets = {}}]) =>
      name in flags ? Object.entries(sets) : [],
    ),
  );

const TYPING: readonly CommandName[] = ['send', 'send-keys', 'send-prefix', 'paste'];

function check(call: Call): void {
  const {mux, client, name, flags} = call;
  const {configDir, remote} = client.caller;
  // These two are how a server with the wrong folder is found and stopped.
  const isExempt = name === 'status' || name === 'kill-server';
  if (configDir !== undefined && canonical(configDir) !== canonical(mux.config.folder) && !isExempt)
    throw new Failure(
      `the running server reads its settings from ${mux.config.folder}, not ${configDir}; stop it with "reprise kill-server", or give another --data-dir`,
    );
  if (COMMANDS[name].only === 'screen') viewerOf(call);
  if (TYPING.includes(name) && client.viewer?.link?.stops()) throw new Failure(LATE_KEYS);
  if (hostOf(flags) !== undefined) {
    // Only an `attach` that is typed in a pane comes here, for the client to go there.
    if (name !== 'attach') throw new Failure(`${name} reaches a host only from a client`);
    return;
  }
  if (flags.directory === undefined) return;
  const folder = folderOf(call);
  // A workspace can be stopped or deleted after its folder has gone.
  if (!isFolder(folder) && !mux.store.state.workspaces.some(({project}) => project === folder))
    throw new Failure(
      `${folder} is not a folder${remote ? ` on ${remote.host}; -C shop, or -C '~/shop' in quotes, names one in the home there` : ''}`,
    );
}

/** Yields the command's results, and ends once what it changed is on disk. */
export async function* runCommand(
  handlers: Partial<Handlers<Route>>,
  {name, route, flags, operands, rest}: Invocation & {route: Route},
  context: Pick<Call, 'mux' | 'client' | 'cancelled'>,
): AsyncGenerator {
  const {mux, client} = context;
  const env = {...client.caller.env, ...variablesOf(flags)};
  const call: Call = {...context, name, flags, operands, rest, env};
  for (const part of [call, flags, operands, rest, env]) Object.freeze(part);
  check(call);
  // The parser has checked the arguments against the table, from which the handler's types come.
  const handler = handlers[route] as ((call: Call) => unknown) | undefined;
  if (!handler) throw new Failure(`${name} runs in the client`);
  const {changes} = mux.store;
  yield* resultsOf(handler(call));
  // What a listing shows may have been noticed a moment before it.
  if (mux.store.changes === changes && name !== 'list') return;
  await mux.store.saved().catch((failure: unknown) => {
    // A screen stays open on a full disk; the store has told it so.
    if (!client.viewer && !COMMANDS[name].onlyReads) throw failure;
  });
}
