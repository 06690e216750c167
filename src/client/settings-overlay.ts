/** Edits config.json from the screen, one `set` at a time. */
import {messageOf} from '../base/failure.js';
import {splitLine} from '../protocol/parse-command.js';
import {
  CLIENT_SETTINGS,
  type Setting,
  SETTING_NAMES,
  type SettingName,
  type Settings,
  SETTINGS,
} from '../settings/table.js';
import {ignoreCancelled, type ScreenContext} from './screen-context.js';
import {Picker} from './ui/picker.js';
import {Prompt} from './ui/prompt.js';

function shown(value: Settings[SettingName]): string {
  if (value === null) return 'not set';
  if (Array.isArray(value)) return value.join(', ') || 'none';
  return typeof value === 'object' ? `${Object.keys(value).length} set` : String(value);
}

/** Resolves to the operands of `set` that follow the name, or to undefined if the user leaves. */
async function askValue({screen}: ScreenContext, name: SettingName): Promise<[string?, string?] | undefined> {
  const value = screen.settings[name];
  const {choices} = SETTINGS[name] as Setting<unknown>;
  if (choices) return [String(choices[(choices.indexOf(value) + 1) % choices.length])];
  const ask = (label: string, initial: string): Promise<string | undefined> =>
    screen.open<string>(host => new Prompt({label: ` ${label} `, initial}, host));
  if (value === null || typeof value !== 'object' || Array.isArray(value)) {
    const text = (await ask(name, value === null ? '' : String(value)))?.trim();
    return text === undefined ? undefined : text === '' ? [] : [text];
  }
  const key = (await ask('key, such as M-Left', ''))?.trim();
  const line = key ? await ask(`command for ${key}`, value[key] ?? '') : undefined;
  if (!key || line === undefined) return undefined;
  return splitLine(line).length > 0 ? [key, line.trim()] : [key];
}

export async function editSettings(context: ScreenContext): Promise<void> {
  const {screen, call} = context;
  const preview = (name: SettingName): string[] => {
    const value = screen.settings[name];
    const bound =
      value !== null && typeof value === 'object' && !Array.isArray(value)
        ? Object.entries(value).map(([key, line]) => `${key}  ${line ?? 'null'}`)
        : undefined;
    return [SETTINGS[name].summary, '', ...(bound ?? [`Default: ${shown(SETTINGS[name].default)}`])];
  };
  for (let last: SettingName | undefined; ;) {
    const items = SETTING_NAMES.map(name => ({
      label: name,
      detail: shown(screen.settings[name]),
      value: name,
    }));
    const selected = (name: SettingName): boolean => name === last;
    last = await screen.open<SettingName>(
      host => new Picker({title: 'Settings', items, action: 'change', selected, preview}, host),
    );
    if (!last) return;
    try {
      const operands = await askValue(context, last);
      const host = CLIENT_SETTINGS.includes(last) ? null : undefined;
      if (operands) await call('set', {operands: [last, ...operands]}, {host}).catch(ignoreCancelled);
    } catch (error) {
      screen.notices.add(messageOf(error));
    }
  }
}
