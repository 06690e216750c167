import {UsageError} from '../../base/failure.js';
import {didYouMean} from '../../base/nearest.js';
import {allBindings} from '../../protocol/bindings.js';
import {PROTOCOL} from '../../protocol/messages.js';
import {parseScreenLine, usageError} from '../../protocol/parse-command.js';
import {type Change, editConfig} from '../../settings/config-file.js';
import {holdsBindings, isSettingName, SETTING_NAMES, SETTINGS} from '../../settings/table.js';
import {VERSION} from '../../storage/version.js';
import {type Call, columns, type Handlers, printListing} from './call.js';

/** A word is text, unless it reads as a number, true, false or null for a setting that takes those. */
function changeOf({operands: [name = '', value, command]}: Call<'set'>): Change {
  if (!isSettingName(name))
    throw new UsageError(`unknown setting "${name}"${didYouMean(name, SETTING_NAMES)}`);
  if (holdsBindings(name)) {
    if (value === undefined) throw usageError('set', `set ${name} needs a key`);
    return {name, key: value, value: command === 'null' ? null : command};
  }
  if (command !== undefined)
    throw usageError('set', `unexpected "${command}" (quote text that holds spaces)`);
  const kind = typeof SETTINGS[name].default;
  if (value === undefined || value === 'null') return {name, value: undefined};
  if (kind === 'boolean' && /^(true|on|false|off)$/.test(value))
    return {name, value: /^(true|on)$/.test(value)};
  return {name, value: kind === 'number' && /^\d*\.?\d+$/.test(value) ? Number(value) : value};
}

export const GENERAL: Handlers<'keys' | 'settings' | 'set' | 'status' | 'kill-server'> = {
  keys: call =>
    printListing(call, allBindings(call.server.config.settings), {
      KEY: ({key}) => key,
      COMMAND: ({command}) => command,
      DOES: ({summary}) => summary,
    }),

  settings(call) {
    const {settings, problems} = call.server.config;
    for (const problem of problems) call.client.notice(problem);
    const listed = SETTING_NAMES.map(name => ({
      name,
      value: settings[name],
      default: SETTINGS[name].default,
    }));
    return printListing(call, listed, {SETTING: ({name}) => name, VALUE: ({value}) => JSON.stringify(value)});
  },

  async set(call) {
    const {server, client} = call;
    client.changingSettings = true;
    try {
      await editConfig(server.config.folder, changeOf(call), parseScreenLine);
      server.config.reload();
    } finally {
      client.changingSettings = false;
    }
    await client.offering;
  },

  status({server, flags, print}) {
    const status = {
      pid: process.pid,
      version: VERSION,
      protocol: PROTOCOL,
      started: server.startedAt.toISOString(),
      socket: server.socket,
      dataDir: server.store.dataDir,
      configDir: server.config.folder,
      workspaces: server.running.length,
      panes: server.panes.length,
      clients: server.viewers.length,
      problems: [...new Set([...server.config.problems, ...server.untold, ...server.unsaved])],
    };
    const rows = Object.entries(status).flatMap(([name, value]) =>
      [value].flat().map(item => [name, String(item)]),
    );
    return print(flags.json ? `${JSON.stringify(status, undefined, 2)}\n` : columns(rows));
  },

  'kill-server'({server, client}) {
    const finishing = server.jobs.find({onStop: 'finish'});
    if (finishing !== undefined) client.notice(`Waiting, because ${finishing}`);
    return server.stopAll();
  },
};
