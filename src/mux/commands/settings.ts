import {UsageError} from '../../base/failure.js';
import {didYouMean} from '../../base/nearest.js';
import {allBindings} from '../../protocol/bindings.js';
import {parseScreenLine, usageError} from '../../protocol/parse-command.js';
import {type Change, editConfig} from '../../settings/config-file.js';
import {
  CLIENT_SETTINGS,
  holdsBindings,
  isSettingName,
  SETTING_NAMES,
  SETTINGS,
} from '../../settings/table.js';
import {withPurgeOffer} from '../purge.js';
import type {Call, Handlers} from './call.js';

/** A word is text, unless it reads as a number, true, false or null for a setting that takes those. */
function changeOf({operands: [name, value, command]}: Call<'set'>): Change {
  if (!isSettingName(name))
    throw new UsageError(`unknown setting "${name}"${didYouMean(name, SETTING_NAMES)}`);
  if (holdsBindings(name)) return {name, key: value, value: command === 'null' ? null : command};
  if (command !== undefined)
    throw usageError('set', `unexpected "${command}" (quote text that holds spaces)`);
  const kind = typeof SETTINGS[name].default;
  if (value === undefined || value === 'null') return {name, value: undefined};
  // A list is its names, with commas or spaces between them, or as JSON has it.
  if (Array.isArray(SETTINGS[name].default))
    return {
      name,
      value: value
        .replace(/^\[\s*(".*"|)\s*\]$/s, '$1')
        .split(/[\s,"]+/)
        .filter(Boolean),
    };
  if (kind === 'boolean' && /^(true|on|false|off)$/.test(value))
    return {name, value: /^(true|on)$/.test(value)};
  const takesNumber = kind === 'number' || SETTINGS[name].isNumber;
  return {name, value: takesNumber && /^\d*\.?\d+$/.test(value) ? Number(value) : value};
}

export const SETTINGS_HANDLERS: Handlers<'keys' | 'settings' | 'set'> = {
  keys: ({mux}) => allBindings(mux.config.settings),

  settings({mux, client}) {
    const {settings, problems} = mux.config;
    for (const problem of problems) client.notice(problem);
    return SETTING_NAMES.map(name => ({name, value: settings[name], default: SETTINGS[name].default}));
  },

  set: call =>
    withPurgeOffer(call.client, async () => {
      await editConfig(call.mux.config.folder, [changeOf(call)], parseScreenLine);
      call.mux.config.reload();
      const [{remote}, [name]] = [call.client.caller, call.operands];
      if (remote && CLIENT_SETTINGS.some(own => own === name))
        call.client.notice(
          `${name} is set on ${remote.host}; your screen goes by this machine's, even there`,
        );
    }),
};
